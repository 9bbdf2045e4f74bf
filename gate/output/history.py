"""Stored runs and restarts, for the terminal and as JSON."""

from collections.abc import Sequence
from typing import Any

from gate.model import Measurement, Record, Restart, fields, label
from gate.model.listing import some
from gate.output.numbers import quantity
from gate.output.terminal import aligned
from gate.output.words import clean, count

_MOST_CHANGED = 20


def as_json(stored: Record | Restart) -> dict[str, Any]:
    """An entry of `history list --json`. `cases` is a run's number of cases, or the names that a restart is for."""
    return {
        "id": stored.id,
        "suite": stored.suite,
        "machine": stored.machine,
        "commit": stored.commit,
        "time": fields.stamp(stored.time),
        "cases": len(stored.columns) if isinstance(stored, Record) else sorted(stored.cases),
    }


def table(stored: Sequence[Record | Restart]) -> str:
    """A row for each run or restart."""
    cells = {
        "Id": [each.id for each in stored],
        "Time (UTC)": [_time(each) for each in stored],
        "Commit": [(each.commit or "")[:10] for each in stored],
        "Suite": [each.suite or "" for each in stored],
        "Machine": [each.machine or "" for each in stored],
        "Cases": [f"{len(each.columns):,}" if isinstance(each, Record) else "" for each in stored],
        "Restart of": [_restarted(each) if isinstance(each, Restart) else "" for each in stored],
    }
    return "\n".join(aligned({heading: column for heading, column in cells.items() if any(column)}, ["Cases"]))


def details(stored: Record | Restart, *, removed: bool) -> str:
    """All that is stored of one run or restart."""
    facts = {"Time (UTC)": _time(stored), "Commit": stored.commit, "Suite": stored.suite, "Machine": stored.machine}
    if isinstance(stored, Record):
        title, rest = "Run", ["", *_cases(stored)]
        facts["Toolchain"] = stored.toolchain
    else:
        title, rest = "Restart", []
        facts["Cases"] = ", ".join(sorted(stored.cases)) or "all"
    lines = [f"{name + ':':<12}{clean(fact)}" for name, fact in facts.items() if fact]
    return "\n".join([f"{title} {stored.id}{' (removed)' if removed else ''}", *lines, *rest])


def _cases(record: Record) -> list[str]:
    def beside(side: Measurement | None, unit: str, value: float | None) -> str:
        return quantity(side.value, unit, like=value) if side else ""

    cases = record.cases()
    cells = {
        "Case": [label(*case.key) for case in cases],
        "Value": [quantity(case.value or 0.0, case.unit) for case in cases],
        "Base": [beside(case.base, case.unit, case.value) for case in cases],
        "Reference": [beside(case.reference, case.unit, case.value) for case in cases],
    }
    return aligned({heading: column for heading, column in cells.items() if any(column)}, list(cells)[1:])


def repaired(verb: str, stored: Sequence[Record | Restart], damaged: Sequence[str], where: str) -> str:
    """What was removed or restored, or would be."""
    restarts = sum(isinstance(each, Restart) for each in stored)
    amounts = {"run": len(stored) - restarts, "restart": restarts, "damaged file": len(damaged)}
    what = " and ".join(count(amount, thing) for thing, amount in amounts.items() if amount)
    if not what:
        return f"Nothing to do in {where}."
    lines = [f"{verb} {what} in {where}."]
    if len(stored) > _MOST_CHANGED:
        lines.append(f"The first is from {_time(stored[0])}, and the last from {_time(stored[-1])} (UTC).")
    elif stored:
        lines.append(table(stored))
    return "\n".join(lines)


def restarted(verb: str, restart: Restart, where: str) -> str:
    """Where a new level begins, and for what."""
    place = f"commit {restart.commit[:10]}" if restart.commit else f"{_time(restart)} UTC"
    suite = f" of the suite {restart.suite}" if restart.suite else ""
    machine = f" on {restart.machine}" if restart.machine else ""
    return clean(f"{verb} {_restarted(restart)}{suite}{machine} at {place} in {where}; earlier runs are no baseline.")


def _restarted(restart: Restart) -> str:
    return some(sorted(restart.cases)) if restart.cases else "every case"


def _time(stored: Record | Restart) -> str:
    return stored.time.isoformat(" ")[:16] if stored.time else ""

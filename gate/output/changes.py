"""The shifts and drifts that have landed, in words."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from gate.changes import CaseChange, Change
from gate.model import Direction, fields, units
from gate.output import change as wording
from gate.output.numbers import number, quantity
from gate.output.terminal import aligned
from gate.output.words import clean, count

_HASH = re.compile("[0-9a-f]{7,64}", re.IGNORECASE)


def size(extra_cost: float, unit: str, better: Direction | None) -> str:
    """A change in the usual words, or words for what has no percentage: no change, and to or from zero."""
    if wording.is_tiny(extra_cost):
        return "no change"
    if extra_cost in (math.inf, -1):
        rose = (extra_cost > 0) != (better == "higher")
        return "up from zero" if rose else "down to zero"
    return wording.change(extra_cost, unit, better)


def summary(change: Change) -> str:
    """`Up to 26% slower in 3 cases, and 1 improved`. It holds no name, so it is safe in any markup."""
    leading = change.leading_cases
    text = extent(leading)
    if change.kind == "drift":
        text += ", in small steps"
    if improved := len(change.cases) - len(leading):
        text += f", and {improved:,} improved"
    return text[0].upper() + text[1:]


def extent(cases: Sequence[CaseChange]) -> str:
    """`up to 26% slower in 3 cases`, for cases that moved the same way, the largest first."""
    largest = cases[0]
    bound = "up to " if len(cases) > 1 and math.isfinite(largest.size) else ""
    return f"{bound}{size(largest.change, largest.unit, largest.better)} in {count(len(cases), 'case')}"


def levels(case: CaseChange) -> str:
    """`12 → 15 ms`, or `35 µs → 41 ms`."""
    unit, factor = units.readable(case.after, case.unit)
    if case.before and units.readable(case.before, case.unit)[0] != unit:
        return f"{quantity(case.before, case.unit)} → {quantity(case.after, case.unit)}"
    return f"{number(case.before * factor)} → {quantity(case.after, case.unit)}"


def outcome(case: CaseChange) -> str:
    """What happened to a case's change since; nothing if it is still the same."""
    if case.machine_changed:
        return "the machine changed"
    if case.undone:
        return "undone since"
    if case.retired:
        return "no longer measured"
    return "" if case.remaining == case.change else f"now {size(case.remaining, case.unit, case.better)}"


def duration(change: Change) -> str:
    """For how many runs the new level has been seen, or the drift has gone on."""
    if change.kind == "drift":
        return f"over {count(change.runs, 'run')}"
    return "one run so far" if change.runs == 1 else f"seen in {count(change.runs, 'run')}"


def commit_range(change: Change | CaseChange) -> str:
    """From the last commit before the change to the first after it; empty if the runs name none."""
    commits = [commit for commit in (change.from_commit, change.to_commit) if commit and change.to_commit]
    return "..".join(commit[:7] if _HASH.fullmatch(commit) else commit for commit in dict.fromkeys(commits))


def range_link(change: Change | CaseChange, repository_url: str | None) -> str | None:
    """The page of the commits that may have caused it. An imported run's own repository comes first."""
    repository = change.repository or repository_url
    last = commit_link(repository, change.to_commit)
    if not last or not commit_link(repository, change.from_commit) or change.from_commit == change.to_commit:
        return last
    return f"{web_address(repository)}/compare/{change.from_commit}...{change.to_commit}"


def commit_link(repository_url: str | None, commit: str | None) -> str | None:
    """A commit's page, if there can be one."""
    address = web_address(repository_url)
    return f"{address}/commit/{commit}" if address and _HASH.fullmatch(commit or "") else None


def web_address(url: str | None) -> str | None:
    """Only a web address may become a link, and never with the credentials that a git remote can hold."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}" if parts.scheme in ("http", "https") and host else None


def as_json(changes: Sequence[Change]) -> list[dict[str, Any]]:
    """What `history changes --json` prints: one object for each case. A rise from zero has no `change`."""
    return [
        {
            "suite": case.suite,
            "machine": case.machine,
            "name": case.name,
            "metric": case.metric,
            "change": units.tidy(case.change) if math.isfinite(case.change) else None,
            "from": case.from_commit,
            "to": case.to_commit,
            "time": fields.stamp(case.time) if case.time else None,
            "kind": case.kind,
            "before": units.tidy(case.before),
            "after": units.tidy(case.after),
            "unit": case.unit,
            "runs": case.runs,
            "undone": case.undone,
        }
        for change in changes
        for case in change.cases
    ]


def terminal(changes: Sequence[Change], repository_url: str | None = None) -> str:
    """The list, with a paragraph for each entry."""
    if not changes:
        return "No shift or drift has landed."
    several_scopes = len({(case.suite, case.machine) for change in changes for case in change.cases}) > 1
    return "\n\n".join("\n".join(_entry(change, repository_url, with_scopes=several_scopes)) for change in changes)


def _entry(change: Change, repository_url: str | None, *, with_scopes: bool) -> Iterator[str]:
    day = change.time.date().isoformat() if change.time else ""
    yield clean("  ".join(filter(None, [day, commit_range(change), f"{summary(change)} ({duration(change)})"])))
    if link := range_link(change, repository_url):
        yield f"  {clean(link)}"
    cells = {
        "Case": [case.label for case in change.cases],
        "Scope": [" on ".join(filter(None, [case.suite, case.machine])) for case in change.cases],
        "Change": [size(case.change, case.unit, case.better) for case in change.cases],
        "Levels": [levels(case) for case in change.cases],
        "Outcome": [outcome(case) for case in change.cases],
    }
    if not with_scopes:
        del cells["Scope"]
    _, *rows = aligned(cells, ["Change"])
    yield from (f"  {row}" for row in rows)

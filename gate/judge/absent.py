"""What thresholds.yaml or the history expects, and the results lack."""

from collections.abc import Iterator, Sequence

from gate.judge.case import unmeasured
from gate.model import CaseVerdict, Column, Key, label
from gate.model.errors import nearest, quote
from gate.model.group import Group
from gate.thresholds import Thresholds
from gate.thresholds.rules import LIMIT_KEYS
from gate.thresholds.tree import place

# Looking for the nearest name compares with every case, so only the first few entries get a suggestion.
_SUGGESTIONS = 5


def audit_entries(groups: Sequence[Group], thresholds: Thresholds) -> tuple[list[CaseVerdict], list[str]]:
    """The cases that have a limit under their full name and were not measured, and warnings of unused entries."""
    if not thresholds.entries:
        return [], []
    used = {
        id(entry)
        for group in groups
        for name, metric in group.attempts
        for entry in thresholds.entries_for(name, group.suite, group.machine)
        if entry.addresses(metric) or (entry.metric is None and not entry.settings.keys() & LIMIT_KEYS)
    }
    missing: dict[tuple[Key, int], CaseVerdict] = {}
    warnings: list[str] = []
    for entry in thresholds.entries:
        group = next((group for group in groups if entry.covers(group.suite, group.machine)), None)
        if id(entry) in used or group is None:
            continue
        where = place(thresholds.source or "thresholds", entry.line)
        like = None
        if len(missing) + len(warnings) < _SUGGESTIONS:
            like = nearest(entry.name, {name for name, _ in group.attempts} - {entry.name}, cutoff=0.8)
        hint = f" The nearest name is {quote(like)}." if like else ""
        rule = thresholds.rule(entry.name, entry.metric, group.suite, group.machine)
        if not (entry.exact and entry.settings.keys() & LIMIT_KEYS):
            warnings.append(f"{where}: {quote(label(entry.name, entry.metric))} matches no case.{hint}")
        elif not rule.ignore:
            note = f"It has a limit ({where}) and {_fate(entry.name, group)}.{hint}"
            key = entry.name, entry.metric
            missing[key, id(group)] = unmeasured(key, "missing", rule, group, note)
    return list(missing.values()), warnings


def dropped(columns: Sequence[Column], group: Group, thresholds: Thresholds) -> Iterator[CaseVerdict]:
    """The cases of the baseline's last run that this one lacks. They are shown, and do not block."""
    failed = {name for (name, _), attempts in group.attempts.items() if any(case.error for case in attempts)}
    gone = {column.name for column in columns if column.metric is None}
    for name, metric, unit, _ in columns:
        explained = (name, metric) in group.attempts or name in failed or (metric is not None and name in gone)
        if not explained and not thresholds.rule(name, metric, group.suite, group.machine).ignore:
            note = f"It is in the baseline and {_fate(name, group)}."
            yield CaseVerdict(
                name, metric, "missing", False, unit=unit, suite=group.suite, machine=group.machine, note=note
            )


def _fate(name: str, group: Group) -> str:
    return "was skipped" if any(name in run.skipped for run in group.runs) else "is not in the results"

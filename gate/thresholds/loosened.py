"""What one version of thresholds.yaml lets through that another did not."""

import math
from collections.abc import Iterator, Sequence

from gate.model import Direction, Run, label, units
from gate.model.errors import quote
from gate.thresholds.rules import Limit, Rule
from gate.thresholds.settings import Thresholds

_Subject = tuple[str, str | None, str | None, str | None]


def loosened(old: Thresholds, new: Thresholds, runs: Sequence[Run]) -> tuple[str, ...]:
    """One sentence for each change. Rules are compared case by case, so a reordering or a new wildcard shows too."""
    suite_wide = list(_shared(old, new))
    # The smaller the budget, the higher the bar, and the more slowdowns pass.
    if new.false_alarms < old.false_alarms:
        suite_wide.append(f"false_alarms went from {old.false_alarms * 100:g}% to {new.false_alarms * 100:g}%")
    suite_wide += [
        f"{key} changed"
        for key in ("pattern", "patterns", "queries", "own", "statistic")
        if getattr(old, key) != getattr(new, key)
    ]
    subjects: dict[_Subject, Direction | None] = {}
    for run in runs:
        subjects |= {(*case.key, run.suite, run.machine): case.direction for case in run.cases}
        # A limit may go together with the benchmark that it held.
        for entry in old.entries:
            if entry.exact and entry.covers(run.suite, run.machine):
                subjects.setdefault((entry.name, entry.metric, run.suite, run.machine), None)
    renamed = {(name, *s[1:]) for s in subjects for name in new.rule(*s).renamed_from} - {
        (*case.key, run.suite, run.machine) for run in runs for case in run.cases
    }
    affected: dict[str, dict[str, None]] = {}
    for subject, direction in subjects.items():
        before, after = old.rule(*subject), new.rule(*subject)
        if after.renamed_from and not before.renamed_from:
            before = old.rule(after.renamed_from[0], *subject[1:])
        for change in _changes(before, after, direction) if before.gates and subject not in renamed else ():
            if change not in suite_wide:
                affected.setdefault(change, {})[label(*subject[:2])] = None
    return (*suite_wide, *(f"{change} for {_some(list(names))}" for change, names in affected.items()))


def _some(names: list[str]) -> str:
    return quote(names[0]) + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def _raised(key: str, old: float | None, new: float | None) -> Iterator[str]:
    if old is not None and new is None:
        yield f"{key} of {old * 100:g}% was removed"
    elif old is not None and new is not None and new > old:
        yield f"{key} went from {old * 100:g}% to {new * 100:g}%"


def _shared(old: Rule | Thresholds, new: Rule | Thresholds) -> Iterator[str]:
    yield from _raised("min_change", old.min_change, new.min_change)
    yield from _raised("max_drift", old.max_drift, new.max_drift)
    yield from (f"{k} was switched on" for k in ("soft_limits", "advisory") if getattr(new, k) and not getattr(old, k))


def _changes(old: Rule, new: Rule, direction: Direction | None) -> Iterator[str]:
    if new.ignore or not new.asked:
        yield "ignore was switched on" if new.ignore else "the entry under metrics was removed"
        return
    yield from _shared(old, new)
    if (was := old.better or direction) and was != (now := new.better or direction):
        yield f"better went from {was} to {now or 'unset'}"
    kept = {limit.key: limit for limit in new.limits}
    for limit in old.limits:
        if limit.key not in kept:
            yield f"{limit.key} of {limit} was removed"
        elif _looser(limit, kept[limit.key]):
            yield f"{limit.key} went from {limit} to {kept[limit.key]}"


def _looser(old: Limit, new: Limit) -> bool:
    amount = new.amount * (units.factor(new.unit, old.unit) or 1.0)
    return not math.isclose(amount, old.amount) and (amount > old.amount) == (old.key == "max")

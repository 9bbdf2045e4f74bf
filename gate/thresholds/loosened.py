"""What one version of thresholds.yaml lets through that another did not."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gate.model import Direction, Run, label, units
from gate.model.listing import some
from gate.model.rounds import CaseId
from gate.thresholds.rules import Amount, Entry, Limit, Rule
from gate.thresholds.settings import Thresholds

_HOW_RESULTS_ARE_READ = ("pattern", "patterns", "queries", "own", "statistic")


class _Place(NamedTuple):
    """A case in its scope: the arguments of `Thresholds.rule`."""

    name: str
    metric: str | None
    suite: str | None
    machine: str | None


def loosened(old: Thresholds, new: Thresholds, runs: Sequence[Run], gone: Iterable[CaseId] = ()) -> tuple[str, ...]:
    """One sentence for each change. Rules are compared case by case, so a reordering or a new wildcard shows too.

    `gone` are the cases that the runs lack, though the base or the history has them.
    """
    old, new = old.under_present_names(runs), new.under_present_names(runs)
    everywhere = list(_for_the_whole_file(old, new))
    affected: dict[str, dict[str, None]] = {}
    machines = dict.fromkeys(run.machine for run in runs)
    absent = {_Place(case.name, case.metric, case.suite, machine): None for case in gone for machine in machines}
    for place, direction in {**absent, **_cases(old, new, runs)}.items():
        before, after = old.rule(*place), new.rule(*place)
        if after.renamed_from and not before.renamed_from:
            before = old.rule(*place._replace(name=after.renamed_from[0]))
        if not before.gates:
            continue
        for change in _for_one_case(before, after, direction):
            if change not in everywhere:
                affected.setdefault(change, {})[label(place.name, place.metric)] = None
    return (*everywhere, *(f"{change} for {some(list(names), most=1)}" for change, names in affected.items()))


def reads_differently(old: Thresholds, new: Thresholds) -> bool:
    """Whether the two would take other cases or numbers from the same output."""
    return old.reading != new.reading


def with_renames(old: Thresholds, new: Thresholds, runs: Sequence[Run]) -> Thresholds:
    """The old settings, carried over to the names that the new file declares. A rename loosens nothing."""
    new = new.under_present_names(runs)
    carried: list[Entry] = []
    replaced: set[str] = set()
    for name, suite, machine in dict.fromkeys(
        (case.name, run.suite, run.machine) for run in runs for case in run.cases
    ):
        earlier = new.rule(name, None, suite, machine).renamed_from
        if earlier and earlier != old.rule(name, None, suite, machine).renamed_from:
            carried += [replace(entry, name=name) for entry in old.entries_for(earlier[0], suite, machine)]
            carried.append(Entry(name, None, suite, machine, {"renamed_from": earlier}, None))
            replaced.update(earlier)
    replaced -= {case.name for run in runs for case in run.cases}
    return replace(old, entries=(*(entry for entry in old.entries if entry.name not in replaced), *carried))


def _cases(old: Thresholds, new: Thresholds, runs: Sequence[Run]) -> dict[_Place, Direction | None]:
    """The measured cases, and those that the old file named: a limit may be removed together with its benchmark."""
    measured = {_Place(*case.key, run.suite, run.machine): case.direction for run in runs for case in run.cases}
    renamed = {place._replace(name=name) for place in measured for name in new.rule(*place).renamed_from}
    scopes = dict.fromkeys((run.suite, run.machine) for run in runs)
    named = [_Place(e.name, e.metric, *scope) for scope in scopes for e in old.entries if e.exact and e.covers(*scope)]
    return measured | {place: None for place in named if place not in measured and place not in renamed}


def _for_the_whole_file(old: Thresholds, new: Thresholds) -> Iterator[str]:
    if old.source and not new.source:
        yield f"{old.source} was deleted"
    yield from _for_file_or_case(old, new)
    # A smaller budget of false alarms asks for more evidence, so more slowdowns pass.
    if new.false_alarms < old.false_alarms:
        yield f"false_alarms went from {_percent(old.false_alarms)} to {_percent(new.false_alarms)}"
    if _narrower(old.paths, new.paths):
        yield "paths was narrowed"
    if old.strict and not new.strict:
        yield "strict was switched off"
    yield from (f"{key} changed" for key in _HOW_RESULTS_ARE_READ if getattr(old, key, None) != getattr(new, key, None))


def _for_one_case(old: Rule, new: Rule, direction: Direction | None) -> Iterator[str]:
    if new.ignore:
        yield "ignore was switched on"
        return
    if not new.asked:
        yield "the entry under metrics was removed"
        return
    yield from _for_file_or_case(old, new)
    if _narrower(old.paths, new.paths):
        yield "paths was narrowed"
    was, now = old.better or direction, new.better or direction
    if was and was != now:
        yield f"better went from {was} to {now or 'unset'}"
    kept = {limit.key: limit for limit in new.limits}
    for limit in old.limits:
        if limit.key not in kept:
            yield f"{limit.key} of {limit} was removed"
        elif _looser(limit, kept[limit.key]):
            yield f"{limit.key} went from {limit} to {kept[limit.key]}"


def _for_file_or_case(old: Rule | Thresholds, new: Rule | Thresholds) -> Iterator[str]:
    if new.min_change > old.min_change or _larger(old.min_amount, new.min_amount):
        yield f"min_change went from {_min_change(old)} to {_min_change(new)}"
    if old.max_drift is not None and new.max_drift is None:
        yield f"max_drift of {_percent(old.max_drift)} was removed"
    if old.max_drift is not None and new.max_drift is not None and new.max_drift > old.max_drift:
        yield f"max_drift went from {_percent(old.max_drift)} to {_percent(new.max_drift)}"
    if new.soft_limits and not old.soft_limits:
        yield "soft_limits was switched on"
    if new.advisory and not old.advisory:
        yield "advisory was switched on"


def _narrower(old: tuple[str, ...] | None, new: tuple[str, ...] | None) -> bool:
    """A list selects at least as much if it only gains filters without `!`."""
    if new is None or old is None:
        return new is not None
    return tuple(each for each in new if each in old or each.startswith("!")) != old


def _min_change(settings: Rule | Thresholds) -> str:
    if settings.min_amount is None:
        return _percent(settings.min_change)
    if not settings.min_change:
        return str(settings.min_amount)
    return f"{_percent(settings.min_change)} and {settings.min_amount}"


def _percent(share: float) -> str:
    return f"{share * 100:g}%"


def _larger(old: Amount | None, new: Amount | None) -> bool:
    """An amount where there was none, or one of another kind, lets more through for some value."""
    if new is None or old is None:
        return new is not None
    size = new.within(old.unit)
    return size is None or size > old.size


def _looser(old: Limit, new: Limit) -> bool:
    amount = new.amount * (units.factor(new.unit, old.unit) or 1.0)
    return not math.isclose(amount, old.amount) and (amount > old.amount) == (old.key == "max")

"""The shifts and the drift of each case."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from typing import Literal

import numpy as np

from gate import stats
from gate.changes.timeline import CaseHistory, Timeline
from gate.model import Case, Direction, GateError
from gate.model.case import label
from gate.model.units import is_timed
from gate.thresholds.rules import DEFAULT_MIN_CHANGE

Kind = Literal["shift", "drift"]
# A single unusual run is the most common kind of noise, so a new level needs at least two runs.
_FEWEST_RUNS = 2


@dataclass(frozen=True, slots=True)
class CaseChange:
    """One case going from one level to another. `change` and `remaining` are extra cost: 0.1 is 10% slower."""

    suite: str | None
    machine: str | None
    name: str
    metric: str | None
    unit: str
    better: Direction
    kind: Kind
    before: float
    after: float
    change: float
    from_row: int
    """The last run at the old level, as a row of the timeline."""
    to_row: int
    """The first run at the new level; for a drift, the newest run."""
    from_commit: str | None
    to_commit: str | None
    time: datetime | None
    repository: str | None
    """The commits' repository, if the run was imported with one."""
    runs: int
    """How many runs the new level lasted, or the drift has taken."""
    gates: bool
    retired: bool
    remaining: float = 0.0
    """The case's level today against `before`."""
    undone: bool = False
    """Later changes have reversed this one."""
    machine_changed: bool = False
    """The code is not the cause: the base moved too, or runs imported from elsewhere ended here."""

    @property
    def label(self) -> str:
        """The name as people see it."""
        return label(self.name, self.metric)

    @property
    def worse(self) -> bool:
        """Whether the cost rose."""
        return self.change > 0

    @property
    def size(self) -> float:
        """The size in either direction, on a scale where halving and doubling are equally large."""
        return _size(self.change)


def in_timeline(timeline: Timeline) -> Iterator[CaseChange]:
    """Every change that is larger than its case's `min_change`, case by case and oldest first."""
    judged = [case for case in timeline.cases if case.better]
    for case, drift in zip(judged, _drifts(timeline, judged), strict=True):
        # Inside a drift, a shift would blame one commit for the work of many.
        changes = [shift for shift in _shifts(timeline, case) if not drift or shift.to_row <= drift.from_row]
        if drift:
            changes.append(drift)
        yield from _with_outcomes(changes, case)


def matters(extra_cost: float, case: CaseHistory, level: float) -> bool:
    """Whether a change from `level`, in either direction, is larger than the case's `min_change`."""
    return _size(extra_cost) > _size(least_change(case, level))


def least_change(case: CaseHistory, level: float) -> float:
    """The case's `min_change` as a share of `level`."""
    measured = Case(case.name, case.metric, case.unit, level, better=case.better)
    try:
        return case.rule.min_share(measured, level)
    except GateError:
        # An amount of another kind than the case's unit. `check` reports that; old runs can still be listed.
        return DEFAULT_MIN_CHANGE


def combined(changes: list[CaseChange]) -> float:
    """The extra cost of several changes of one case, taken together. Those of the machine do not count."""
    own = [change for change in changes if not change.machine_changed]
    ratio = math.prod(1 + change.change for change in own)
    if own and not 0 < ratio < math.inf:
        # A count that passed through zero has no ratios to multiply.
        return extra_cost(own[0].before, own[-1].after, own[0].better)
    return ratio - 1


def extra_cost(before: float, after: float, better: Direction) -> float:
    """How much more `after` costs than `before`; infinite for a rise from nothing."""
    old, new = (after, before) if better == "higher" else (before, after)
    if old == new:
        return 0.0
    return new / old - 1 if old else math.inf


def _size(change: float) -> float:
    return abs(math.log1p(change)) if change > -1 else math.inf


def _shifts(timeline: Timeline, case: CaseHistory) -> Iterator[CaseChange]:
    """The runs between two restarts are searched separately, so that a restart is not reported as a shift."""
    rows = case.measured_rows
    for start, end in pairwise([0, *case.restarts, len(case.values)]):
        for shift in stats.shifts(case.values[start:end], higher=case.better == "higher", timed=is_timed(case.unit)):
            if shift.runs >= _FEWEST_RUNS:
                first = start + shift.row
                previous = int(rows[rows < first][-1])
                change = between(timeline, case, "shift", (previous, first), (shift.before, shift.after), shift.runs)
                yield replace(change, machine_changed=_machine_changed(timeline, case, change))


def _machine_changed(timeline: Timeline, case: CaseHistory, shift: CaseChange) -> bool:
    """Whether imported runs end here, or the base measured in the same job lay nearer the new level than the old."""
    if timeline.runs[shift.from_row].machine is None and timeline.runs[shift.to_row].machine is not None:
        return True
    bases = timeline.table.bases
    base = math.nan if bases is None else bases[shift.to_row, case.column]
    return bool(abs(base - shift.after) < abs(base - shift.before))


def _drifts(timeline: Timeline, cases: list[CaseHistory]) -> Iterator[CaseChange | None]:
    """For each case, the drift that its newest run is part of, over as many runs as the gate looks at."""
    if not cases:
        return
    start = max(len(timeline.runs) - 1 - stats.WINDOW, 0)
    recent = np.column_stack([case.values[start:] for case in cases])
    for index, case in enumerate(cases):
        recent[: max([start, *case.restarts]) - start, index] = np.nan
    totals, first_rows = stats.drift(
        recent,
        higher=np.array([case.better == "higher" for case in cases]),
        min_change=np.array([least_change(case, case.last_value) for case in cases]),
    )
    for case, total, first_row in zip(cases, totals.tolist(), first_rows.tolist(), strict=True):
        yield _drift(timeline, case, total, start + first_row) if math.isfinite(total) else None


def _drift(timeline: Timeline, case: CaseHistory, total: float, first_row: int) -> CaseChange:
    rows = case.measured_rows
    previous, last = int(rows[rows < first_row].max(initial=rows[0])), int(rows[-1])
    after = case.last_value
    before = after * (1 + total) if case.better == "higher" else after / (1 + total)
    return between(timeline, case, "drift", (previous, last), (before, after), last - first_row)


def between(
    timeline: Timeline, case: CaseHistory, kind: Kind, rows: tuple[int, int], levels: tuple[float, float], runs: int
) -> CaseChange:
    """The change of a case from the first of `levels` to the second, between two `rows`."""
    old_run, new_run = (timeline.runs[row] for row in rows)
    better = case.better or "lower"
    change = extra_cost(*levels, better)
    return CaseChange(
        suite=timeline.scope.suite,
        machine=timeline.scope.machine,
        name=case.name,
        metric=case.metric,
        unit=case.unit,
        better=better,
        kind=kind,
        before=levels[0],
        after=levels[1],
        change=change,
        from_row=rows[0],
        to_row=rows[1],
        from_commit=old_run.commit,
        to_commit=new_run.commit,
        time=new_run.time,
        repository=new_run.repository,
        runs=runs,
        gates=case.rule.gates,
        retired=case.retired,
        remaining=change,
    )


def _with_outcomes(changes: list[CaseChange], case: CaseHistory) -> Iterator[CaseChange]:
    """The changes that matter, each with what is left of it today."""
    for index, change in enumerate(changes):
        if not matters(change.change, case, change.before):
            continue
        # Once it was undone, a later change in the same direction is a change of its own.
        since = [combined(changes[index:end]) for end in range(index + 1, len(changes) + 1)]
        undone = any((left > 0) != change.worse or not matters(left, case, change.before) for left in since)
        yield replace(change, remaining=since[-1] if len(since) > 1 else change.change, undone=undone)

"""A history of several suites and machines, as one table for each scope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gate.baseline import Scope, StoredRun, runs_of
from gate.baseline.table import CaseColumn, RunTable, Table, level_starts
from gate.judge.replay import Series, all_series
from gate.model import Direction, Key, Record
from gate.thresholds import Rule, Thresholds

MOST_RUNS = 2000
"""Older runs are left out, so that the report stays small enough to open at once."""
# A scope that has not run for this long, while others have, is retired.
_IDLE = timedelta(days=90)
# A shard that came late or a benchmark that failed twice does not retire a case.
_GRACE_RUNS = 3


@dataclass(frozen=True, slots=True)
class CaseHistory:
    """One case through the runs of a timeline."""

    name: str
    metric: str | None
    unit: str
    better: Direction | None
    rule: Rule
    column: int
    """Its place in the timeline's table."""
    values: Table
    """NaN where a run lacks it."""
    restarts: list[int]
    """The rows that begin a new level on purpose, and are not comparable with those before."""
    retired: bool

    @property
    def key(self) -> Key:
        """What identifies the case within its scope."""
        return self.name, self.metric

    @property
    def measured_rows(self) -> NDArray[np.intp]:
        """The runs that have it."""
        return np.flatnonzero(np.isfinite(self.values))

    @property
    def last_value(self) -> float:
        """Its newest value; 0 if no run has it."""
        rows = self.measured_rows
        return float(self.values[rows[-1]]) if len(rows) else 0.0


@dataclass(frozen=True, slots=True)
class Timeline:
    """The last runs of one scope, and its cases without the ignored ones."""

    series: Series
    columns: list[CaseColumn]
    table: RunTable
    cases: list[CaseHistory]

    @property
    def scope(self) -> Scope:
        """Its suite and machine."""
        return self.series.scope

    @property
    def runs(self) -> list[StoredRun]:
        """A run for each row."""
        return self.table.rows

    @property
    def left_out(self) -> int:
        """How many runs of the series come before the first row."""
        return len(self.series.runs) - len(self.runs)


def timelines(records: Sequence[Record], thresholds: Thresholds, upcoming: Sequence[Record] = ()) -> Iterator[Timeline]:
    """A timeline for each scope. `upcoming` runs get no rows, but add their scopes, cases and newest names."""
    newest = max((record.time for record in records if record.time), default=None)
    for whole in _all_series(records, upcoming, thresholds):
        stored = Series(whole.scope, runs_of(whole.scope, records), thresholds)
        runs = stored.runs[-MOST_RUNS:]
        columns = [whole.column(case) for case in whole.cases]
        table, starts = RunTable.of_runs(runs, columns), level_starts(runs, columns)
        idle = _idle(runs, newest) and not any(map(whole.scope.admits, upcoming))
        cases = []
        for index, case in enumerate(whole.cases):
            rule = thresholds.rule(case.name, case.metric, whole.scope.suite, whole.scope.machine)
            values, restarts = table.values[:, index], np.flatnonzero(starts[:, index]).tolist()
            better, retired = rule.better or case.better, idle or _absent_for_long(values)
            if not rule.ignore:
                cases.append(CaseHistory(*case.key, case.unit, better, rule, index, values, restarts, retired))
        yield Timeline(stored, columns, table, cases)


def _all_series(records: Sequence[Record], upcoming: Sequence[Record], thresholds: Thresholds) -> list[Series]:
    """The series of each scope. An upcoming run always gets a scope of its own, even if it names no machine."""
    everything = [*records, *upcoming]
    series = all_series(everything, thresholds)
    covered = {(each.scope.suite, each.scope.machine) for each in series}
    lacking = dict.fromkeys(Scope(r.suite, r.machine) for r in upcoming if (r.suite, r.machine) not in covered)
    return [*series, *(Series(scope, runs_of(scope, everything), thresholds) for scope in lacking)]


def _absent_for_long(values: Table) -> bool:
    """Whether the case has been absent for longer than ever before. Long gaps are normal for a nightly case."""
    rows = np.flatnonzero(np.isfinite(values))
    absent = len(values) - 1 - int(rows.max(initial=-1))
    return absent > max(_GRACE_RUNS, int(np.diff(rows).max(initial=0)))


def _idle(runs: Sequence[StoredRun], newest: datetime | None) -> bool:
    """Whether the scope has stopped running.

    A suite that runs only for releases has long pauses, so the present pause must be its longest.
    """
    times = sorted(run.time for run in runs if run.time)
    if not times or not newest:
        return False
    longest_pause = max((later - earlier for earlier, later in pairwise(times)), default=_IDLE)
    return newest - times[-1] > max(_IDLE, longest_pause)

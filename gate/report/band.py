"""The band in which the gate expected each run."""

from typing import NamedTuple

import numpy as np

from gate import stats
from gate.baseline.table import Table, baseline_table
from gate.changes.timeline import Timeline
from gate.model.units import is_timed

# A row costs as much as a `check`, so only the newest all get one. The older ones share as many again.
_EXACT_ROWS = 100
# A band is written again once an edge has moved by this share of its width, which keeps the file small.
_VISIBLE_MOVE = 0.1


class Step(NamedTuple):
    """A band that holds from `row` until the next step."""

    row: int
    low: float
    high: float


def bands(timeline: Timeline) -> list[list[Step]]:
    """The steps for each column of the timeline. A case has none while it has too few runs to be judged."""
    steps: list[list[Step]] = [[] for _ in timeline.columns]
    written_low = written_high = np.full(len(steps), np.nan)
    higher, timed = np.zeros(len(steps), dtype=bool), np.zeros(len(steps), dtype=bool)
    for case in timeline.cases:
        higher[case.column], timed[case.column] = case.better == "higher", is_timed(case.unit)
    for row in _rows(len(timeline.runs)) if timeline.cases else ():
        earlier = _baseline(timeline, row)
        with_run = np.vstack([earlier, timeline.table.values[row]])
        band = stats.bands(with_run, [len(earlier)], higher=higher, timed=timed)
        low, high = band.low[0], band.high[0]
        move = np.maximum(np.abs(low - written_low), np.abs(high - written_high))
        moved = np.isfinite(high) & (np.isnan(move) | (move > _VISIBLE_MOVE * (high - low)))
        for column in np.flatnonzero(moved).tolist():
            steps[column].append(Step(row, float(low[column]), float(high[column])))
        written_low, written_high = np.where(moved, low, written_low), np.where(moved, high, written_high)
    return steps


def _rows(runs: int) -> list[int]:
    older = max(runs - _EXACT_ROWS, 0)
    return [*range(0, older, older // _EXACT_ROWS + 1), *range(older, runs)]


def _baseline(timeline: Timeline, row: int) -> Table:
    """The values that `check` would hold the run against."""
    versions = {name: version for shard in timeline.runs[row].shards for name, version in shard.versions}
    columns = timeline.columns
    if versions:
        columns = [column._replace(version=versions.get(column.name)) for column in columns]
    records = timeline.series.baseline(timeline.left_out + row)
    return baseline_table(records, timeline.scope, columns, stats.WINDOW).values

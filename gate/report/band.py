"""The band in which the gate expected each run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gate import stats
from gate.baseline import StoredRun, pick
from gate.baseline.table import Table
from gate.changes.timeline import Timeline
from gate.model.units import is_timed

# Working out a band is slow. Each of this many newest runs gets one, and as many are spread over the older runs.
_EXACT_ROWS = 100
# To keep the file small, a new step starts only when an edge has moved by this share of the band's width.
_VISIBLE_MOVE = 0.1


def bands(timeline: Timeline) -> list[Table]:
    """For each column of the timeline, a table of steps: (row, low, high). A step holds until the next one.

    A case has no steps while it has too few runs to be judged.
    """
    columns, rows = len(timeline.columns), _rows(len(timeline.runs)) if timeline.cases else []
    higher, timed = np.zeros((2, columns), dtype=bool)
    for case in timeline.cases:
        higher[case.column], timed[case.column] = case.better == "higher", is_timed(case.unit)
    lows, highs = np.empty((2, len(rows), columns))
    starts_step = np.empty((len(rows), columns), dtype=bool)
    step_low = step_high = np.full(columns, np.nan)
    for index, earlier in enumerate(_baselines(timeline, rows)):
        with_run = np.vstack([earlier, timeline.table.values[rows[index]]])
        band = stats.bands(with_run, [len(earlier)], higher=higher, timed=timed)
        low, high = band.low[0], band.high[0]
        move = np.maximum(np.abs(low - step_low), np.abs(high - step_high))
        moved = np.isfinite(high) & (np.isnan(move) | (move > _VISIBLE_MOVE * (high - low)))
        lows[index], highs[index], starts_step[index] = low, high, moved
        step_low, step_high = np.where(moved, low, step_low), np.where(moved, high, step_high)
    return [np.column_stack([rows, lows[:, c], highs[:, c]])[starts_step[:, c]] for c in range(columns)]


def _rows(runs: int) -> list[int]:
    older = max(runs - _EXACT_ROWS, 0)
    return [*range(0, older, older // _EXACT_ROWS + 1), *range(older, runs)]


def _baselines(timeline: Timeline, rows: Sequence[int]) -> Iterator[Table]:
    """For each row, the earlier values that `check` compared it with.

    They are cut from the timeline's table, because building a table for each row would take most of the report's time.
    """
    # A restart applies only to the rows after it, so it is left out here and applied for each row below.
    runs = [
        StoredRun(tuple(replace(shard, later_restarts=frozenset()) for shard in run.shards))
        for run in timeline.series.runs
    ]
    row_of = {id(run): index - timeline.left_out for index, run in enumerate(runs)}
    last_restart = np.zeros(timeline.table.values.shape, dtype=int)
    for case in timeline.cases:
        for row in case.restarts:
            last_restart[row:, case.column] = row
    for row in rows:
        picked = np.array([row_of[id(run)] for run in pick(runs[: timeline.left_out + row], stats.WINDOW)], dtype=int)
        picked = picked[picked >= 0]
        values = timeline.table.values[picked]
        values[picked[:, None] < last_restart[row]] = np.nan
        yield values

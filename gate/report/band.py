"""The band in which the gate expected each run."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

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
    for row, earlier in _baselines(timeline) if timeline.cases else ():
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


def _baselines(timeline: Timeline) -> Iterator[tuple[int, Table]]:
    """Each row that gets a band, with the values that `check` compared it with.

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
    for row in _rows(len(timeline.runs)):
        picked = np.array([row_of[id(run)] for run in pick(runs[: timeline.left_out + row], stats.WINDOW)], dtype=int)
        picked = picked[picked >= 0]
        yield row, np.where(picked[:, None] >= last_restart[row], timeline.table.values[picked], np.nan)

"""The level of each case over time: steady through noise, and quick to follow a shift."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gate.stats.arrays import Floats, close_gaps, median, resistant_quantile, zero_filled
from gate.stats.tuning import LASTING_RUNS, LEVEL_MEMORY, OUTLIER

# Under normal noise, three in four differences between neighbours are smaller than this many deviations.
_UPPER_QUARTILE_OF_STEPS = 1.627


@dataclass(frozen=True)
class Level:
    """An exponentially weighted average of winsorised costs, which starts afresh at a shift."""

    cost: Floats
    """Each case's level after its last run."""
    errors: Floats
    """How far each run was from the level before it.

    A level's first run has NaN, so a shift does not count as noise.
    """

    @classmethod
    def of(cls, costs: Floats) -> Self:
        """From runs × cases, oldest first."""
        if not np.isnan(costs).any():  # The usual case. Closing and reopening gaps would take a third of the time.
            return cls._without_gaps(costs)
        series, rows = close_gaps(costs)
        level = cls._without_gaps(series)
        errors_by_run = np.empty_like(series)
        np.put_along_axis(errors_by_run, rows, level.errors, 0)
        return cls(level.cost, errors_by_run)

    @classmethod
    def _without_gaps(cls, series: Floats) -> Self:
        reach = OUTLIER * step_deviation(series)
        lowest, highest = _plausible_levels(series, reach)
        level, runs_averaged = np.full(series.shape[1], np.nan), np.zeros(series.shape[1])
        errors = np.empty_like(series)
        for row, cost in enumerate(series):
            holds = (level >= lowest[row]) & (level <= highest[row])
            errors[row] = np.where(holds, cost - level, np.nan)
            runs_averaged = np.minimum(runs_averaged * holds + 1, LEVEL_MEMORY)
            winsorised = np.minimum(np.maximum(errors[row], -reach), reach)
            level = np.where(holds, level + winsorised / runs_averaged, cost)
        return cls(level, errors)


def step_deviation(series: Floats) -> Floats:
    """Each column's deviation, from the differences between neighbours. A few shifts or outliers do not move it."""
    steps = np.abs(np.diff(series, axis=0))
    # A spike makes two large steps.
    return zero_filled(resistant_quantile(steps, 0.75, outliers=2)) / _UPPER_QUARTILE_OF_STEPS


def _plausible_levels(series: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """For each run, the levels within reach of it or of one of the next few runs. Any other level has ended."""
    lowest, highest = np.full_like(series, -np.inf), np.full_like(series, np.inf)
    if len(series) >= LASTING_RUNS:
        ahead = sliding_window_view(series, LASTING_RUNS, axis=0).transpose(2, 0, 1)
        lowest[: ahead.shape[1]] = ahead.min(axis=0) - reach
        highest[: ahead.shape[1]] = ahead.max(axis=0) + reach
        # The newest two runs have no third to confirm them. A level that is too low causes false blocks, so they lower
        # it only if
        # they are better than every run before them, or back where most runs were.
        better, worse = np.sort(series[-2:], axis=0)
        is_record = worse + reach < np.fmin.reduce(series[:-2])
        is_return = np.abs(worse - median(series)) <= reach
        lowest[-2] = better - reach
        highest[-2] = np.where(is_record | is_return, worse + reach, np.inf)
    return lowest, highest

"""The level of each case over time: steady through noise, and quick to follow a shift."""

import numpy as np

from gate.stats.arrays import Floats, close_gaps, known, quantile

# The level is an average of about this many runs.
_MEMORY = 8
# In usual deviations: how far runs must lie from the level to count as a shift, and the most that one run may pull.
_SHIFT = 2.0
_PULL = 2.0
# The usual deviation comes from this many of the newest runs.
_RECENT = 40


def follow(cost: Floats) -> tuple[Floats, Floats]:
    """Each column's level after its last run, and each run's error: how far it lay from the level before it.

    The first run of a level has no error, which keeps shifts out of the noise.
    """
    series, rows = close_gaps(cost)
    # For normal noise, four steps in five are below 1.8 deviations. A few shifts or outliers do not move this.
    usual = known(quantile(np.abs(np.diff(series[-_RECENT:], axis=0)), 0.8)) / 1.8
    lowest, highest = _room(series, _SHIFT * usual)
    most, least = _PULL * usual, -_PULL * usual
    level, age = np.full(cost.shape[1], np.nan), np.zeros(cost.shape[1])
    errors = np.empty_like(series)
    for row, values in enumerate(series):
        holds = (level >= lowest[row]) & (level <= highest[row])
        errors[row] = error = np.where(holds, values - level, np.nan)
        age = np.minimum(age * holds + 1, _MEMORY)
        level = np.where(holds, level + np.minimum(np.maximum(error, least), most) / age, values)
    in_place = np.empty_like(errors)
    np.put_along_axis(in_place, rows, errors, 0)
    return level, in_place


def _room(series: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """The range that the level may have at each run, given that run and the next two. Outside it, it has shifted."""
    lowest, highest = np.full_like(series, -np.inf), np.full_like(series, np.inf)
    lowest[:-2] = np.minimum(np.minimum(series[:-2], series[1:-1]), series[2:]) - margin
    highest[:-2] = np.maximum(np.maximum(series[:-2], series[1:-1]), series[2:]) + margin
    if len(series) > 2:
        # The newest two runs have no third. A level that is too low blocks the innocent, so two lucky runs must
        # not lower it: they count only if they are far better than every run before them.
        better, worse = np.sort(series[-2:], axis=0)
        lowest[-2] = better - margin
        highest[-2] = np.where(worse + 2 * margin < np.fmin.reduce(series[:-2]), worse + margin, np.inf)
    return lowest, highest

"""Small slowdowns that add up."""

import numpy as np

from gate.stats.arrays import Bools, Floats, Ints, close_gaps, count, known, mean, middle, to_cost, to_share

# A rise over fewer runs than this is a step.
_SHORTEST = 5
# In standard errors, as for a shift.
_BAR = 6.0
# A slope must leave no more than this share of what the best single step leaves unexplained.
_BETTER_THAN_A_STEP = 0.7


def creep(series: Floats, *, higher: Bools, min_change: Floats) -> tuple[Floats, Ints]:
    """For each column that is gradually getting worse up to its last row: the total, and the rise's first row.

    The total is NaN for the others.
    """
    if len(series) <= _SHORTEST:
        return np.full(len(higher), np.nan), np.zeros(len(higher), dtype=np.int64)
    cost, rows = close_gaps(to_cost(series, higher))
    least = np.log1p(min_change)
    cost = _since_last_jump(cost, least)
    runs, centre = np.maximum(count(cost), 1), mean(cost)

    # Row k of each table below fits a change to the newest k + 1 runs: a step, or a straight rise from a flat level.
    newest_first = known(cost - centre)[::-1]
    length = np.arange(1.0, len(cost) + 1)[:, None]
    fits = length < runs
    step_sum = np.cumsum(newest_first, axis=0)
    step_gain = np.where(fits, step_sum**2 / np.where(fits, length - length**2 / runs, 1), 0).max(axis=0)
    ramp_sum, ramp_area = np.cumsum(step_sum, axis=0), np.cumsum(length, axis=0)
    slope = np.where(fits, ramp_sum / np.where(fits, np.cumsum(length**2, axis=0) - ramp_area**2 / runs, 1), 0)
    best = (slope * ramp_sum).argmax(axis=0)

    columns = np.arange(len(higher))
    slope, gain = slope[best, columns], (slope * ramp_sum)[best, columns]
    whole = (newest_first**2).sum(axis=0)
    start = centre - slope * ramp_area[best, 0] / runs
    # The newest run may have won some of it back.
    total = np.minimum(slope * (best + 1), cost[-1] - start)
    gradual = (best + 1 >= _SHORTEST) & (whole - gain < _BETTER_THAN_A_STEP * (whole - step_gain))
    certain = gain * (runs - 3) > _BAR**2 * (whole - gain)
    return np.where(gradual & certain & (total > least), to_share(total), np.nan), rows[len(cost) - 1 - best, columns]


def _since_last_jump(cost: Floats, least: Floats) -> Floats:
    """Lone outliers smoothed away, and NaN before the last abrupt step, which would bend any line through it."""
    smooth = cost.copy()
    smooth[1:-1] = np.where(np.isnan(cost[:-2]), cost[1:-1], middle(cost[:-2], cost[1:-1], cost[2:]))
    abrupt = np.maximum(2 * least, 4 * mean(np.abs(np.diff(cost, axis=0))))
    cost = np.where(np.abs(cost - smooth) > abrupt / 2, smooth, cost)
    jumps = np.abs(np.diff(smooth, axis=0)) > abrupt
    cost[:-1][np.logical_or.accumulate(jumps[::-1], axis=0)[::-1]] = np.nan
    return cost

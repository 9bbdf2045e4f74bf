"""Drift: small slowdowns that add up."""

import numpy as np

from gate.stats.arrays import (
    Bools,
    Floats,
    Ints,
    close_gaps,
    count,
    mean,
    median,
    median_of_three,
    to_cost,
    to_share,
    zero_filled,
)
from gate.stats.evidence import least_change
from gate.stats.level import step_deviation
from gate.stats.tuning import DRIFT_FIT, OUTLIER, SHIFT_CRITICAL, SHORTEST_LEVEL

# The level, the slope and the place where it starts.
_PARAMETERS = 3


def drift(
    series: Floats, *, higher: Bools, min_change: Floats, min_amount: Floats | float = 0.0
) -> tuple[Floats, Ints]:
    """For each column that is gradually getting worse up to its last row: the total, and the rise's first row.

    The total is NaN for the others.
    """
    if len(series) <= SHORTEST_LEVEL:
        return np.full(len(higher), np.nan), np.zeros(len(higher), dtype=np.int64)
    costs, rows = close_gaps(to_cost(series, higher))
    least = least_change(median(series), higher, min_change, min_amount)
    costs = _since_last_jump(costs, least)
    runs, centre = np.maximum(count(costs), 1), mean(costs)
    newest_first = zero_filled(costs - centre)[::-1]

    # Row k of each table is the least-squares fit of a change in the newest k + 1 runs, after a flat level:
    # either a step, which is 1 in each of them, or a ramp, which is 1, 2, … k + 1.
    lengths = np.arange(1.0, len(costs) + 1)[:, None]
    ramp_sums = np.cumsum(lengths, axis=0)
    step_products = np.cumsum(newest_first, axis=0)
    ramp_products = np.cumsum(step_products, axis=0)
    possible = lengths < runs
    heights = _coefficients(step_products, lengths - lengths**2 / runs, possible)
    slopes = _coefficients(ramp_products, np.cumsum(lengths**2, axis=0) - ramp_sums**2 / runs, possible)

    explained_by_ramps = slopes * ramp_products
    best, cases = explained_by_ramps.argmax(axis=0), np.arange(len(higher))
    slope, length, explained = slopes[best, cases], best + 1, explained_by_ramps[best, cases]
    total_squares = (newest_first**2).sum(axis=0)
    left_by_ramp = total_squares - explained
    left_by_step = total_squares - (heights * step_products).max(axis=0)

    flat_level = centre - slope * ramp_sums[best, 0] / runs
    # The newest run may already have recovered part of the rise.
    total = np.minimum(slope * length, costs[-1] - flat_level)
    gradual = (length >= SHORTEST_LEVEL) & (left_by_ramp < DRIFT_FIT * left_by_step)
    significant = explained * (runs - _PARAMETERS) > SHIFT_CRITICAL**2 * left_by_ramp
    drifts = gradual & significant & (total > least)
    return np.where(drifts, to_share(total), np.nan), rows[len(costs) - length, cases]


def _coefficients(products: Floats, squares: Floats, possible: Bools) -> Floats:
    coefficients: Floats = np.divide(products, squares, out=np.zeros_like(products), where=possible)
    return coefficients


def _since_last_jump(costs: Floats, least: Floats) -> Floats:
    """Lone outliers smoothed away, and NaN before the last abrupt step, which would bend any line through it."""
    smooth = costs.copy()
    running_median = median_of_three(costs[:-2], costs[1:-1], costs[2:])
    smooth[1:-1] = np.where(np.isnan(running_median), costs[1:-1], running_median)
    # Smoothing can join the steps of two merges, each of them too small to block.
    abrupt = np.maximum(2 * least, OUTLIER * step_deviation(costs))
    costs = np.where(np.abs(costs - smooth) > abrupt / 2, smooth, costs)
    jumps = np.abs(np.diff(smooth, axis=0)) > abrupt
    before_a_jump = np.logical_or.accumulate(jumps[::-1], axis=0)[::-1]
    costs[:-1][before_a_jump] = np.nan
    return costs

"""Small array tools that skip NaN, and the scale on which everything is compared."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]

# Stands in for zero, which has no logarithm. Far below any measurement, in any unit.
ZERO = 1e-30


def to_cost(values: Floats, higher: Bools) -> Floats:
    """Logarithms, with the sign turned so that worse is positive."""
    return np.log(np.maximum(values, ZERO)) * np.where(higher, -1.0, 1.0)


def from_cost(cost: Floats, higher: Bools) -> Floats:
    values = np.exp(np.where(higher, -cost, cost))
    return np.where(values < 2 * ZERO, 0.0, values)


def extra_cost(value: Floats, baseline: Floats, higher: Bools) -> Floats:
    """Twice the time and half the throughput are both 1.0."""
    with np.errstate(all="ignore"):
        return np.where(value == baseline, 0.0, np.where(higher, baseline / value, value / baseline) - 1)


def median(values: Floats, axis: int = 0) -> Floats:
    """NaN where there is nothing. Sorting is several times faster than np.nanmedian, and never warns."""
    if not values.shape[axis]:
        return np.full(np.delete(values.shape, axis), np.nan)
    ordered = np.sort(values, axis=axis)
    count = (~np.isnan(values)).sum(axis=axis, keepdims=True)
    low = np.take_along_axis(ordered, np.maximum(count - 1, 0) // 2, axis)
    middle: Floats = (low + np.take_along_axis(ordered, count // 2, axis)).squeeze(axis) / 2
    return middle

"""Small array tools that skip NaN, and the scale on which everything is compared."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]

# Stands in for zero, which has no logarithm. Far below any measurement, in any unit.
ZERO = 1e-30
# The exponential of more than this overflows.
_LARGEST = 709.0
# Added to a limit, so that a change of exactly its size passes whichever way the logarithms were rounded.
ROUNDING_ERROR = 1e-9
# The median size of a standard normal value.
NORMAL_MAD = 0.6745


def to_cost(values: Floats, higher: Bools) -> Floats:
    """Logarithms, with the sign turned so that worse is positive."""
    return np.log(np.maximum(values, ZERO)) * np.where(higher, -1.0, 1.0)


def from_cost(cost: Floats, higher: Bools) -> Floats:
    values = np.exp(np.minimum(np.where(higher, -cost, cost), _LARGEST))
    return np.where(values < 2 * ZERO, 0.0, values)


def to_share(cost: Floats) -> Floats:
    """A difference of costs as extra cost: log 2 is 1.0."""
    return np.expm1(np.minimum(cost, _LARGEST))


def extra_cost(value: Floats, baseline: Floats, higher: Bools) -> Floats:
    """How much more the value costs than the baseline. Twice the time and half the throughput both give 1.0."""
    with np.errstate(all="ignore"):
        return np.where(value == baseline, 0.0, np.where(higher, baseline / value, value / baseline) - 1)


def padded(columns: Sequence[Sequence[float | None]]) -> Floats:
    """A table with these columns, in which NaN follows the end of each shorter one."""
    depth = max(map(len, columns))
    return np.array([[*column, *[None] * (depth - len(column))] for column in columns], dtype=float).T


def zero_filled(values: Floats) -> Floats:
    """Zero in place of NaN, for sums."""
    return np.where(np.isnan(values), 0.0, values)


def count(values: Floats) -> Ints:
    """How many numbers each column holds."""
    counts: Ints = (~np.isnan(values)).sum(axis=0)
    return counts


def mean(values: Floats) -> Floats:
    """The mean of each column; NaN for a column without numbers."""
    counts = count(values)
    return np.where(counts > 0, zero_filled(values).sum(axis=0) / np.maximum(counts, 1), np.nan)


def quantile(values: Floats, share: float) -> Floats:
    """The quantile of each column; NaN for a column without numbers.

    Sorting is many times faster than np.nanquantile, and gives no warnings.
    """
    if not len(values):
        return np.full(values.shape[1], np.nan)
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    place = np.maximum(count(values) - 1, 0) * share
    low, high = ordered[np.floor(place).astype(int), columns], ordered[np.ceil(place).astype(int), columns]
    between: Floats = low + (high - low) * (place % 1)
    return between


def median(values: Floats) -> Floats:
    return quantile(values, 0.5)


def median_of_three(a: Floats, b: Floats, c: Floats) -> Floats:
    """Element by element."""
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def close_gaps(values: Floats) -> tuple[Floats, Ints]:
    """Each column's numbers moved to its end, in order, and the row that each entry came from."""
    rows = np.argsort(~np.isnan(values), axis=0, kind="stable")
    return np.take_along_axis(values, rows, 0), rows


def newest_entries(values: Floats) -> tuple[Ints, Ints]:
    """The index of each column's last number; of its last entry, if it has no number."""
    rows = len(values) - 1 - np.isnan(values[::-1]).argmin(axis=0)
    return rows, np.arange(values.shape[1])


def resistant_quantile(values: Floats, share: float, outliers: int) -> Floats:
    """Each column's value at or below the quantile.

    It is never one of the `outliers` largest, unless the column has no other values.
    """
    if not len(values):
        return np.full(values.shape[1], np.nan)
    top_rank = count(values) - 1
    rank = np.minimum((top_rank * share).astype(int), top_rank - outliers)
    found: Floats = np.sort(values, axis=0)[np.maximum(rank, 0), np.arange(values.shape[1])]
    return found

"""What a series did over time: steps, and small steps that add up."""

from typing import NamedTuple

import numpy as np

from gate.stats.arrays import Bools, Floats, Ints, extra_cost, median, to_cost


class Shift(NamedTuple):
    row: int
    before: float
    after: float
    change: float


def creep(series: Floats, *, higher: Bools, min_change: Floats) -> tuple[Floats, Ints]:
    cost = to_cost(series, higher)
    if len(cost) < 8:
        return np.full(len(higher), np.nan), np.zeros(len(higher), dtype=np.int64)
    rising = np.cumprod(np.diff(cost, axis=0)[::-1] > 0, axis=0).sum(axis=0)
    since = len(cost) - rising
    total = np.expm1(cost[-1] - cost[since - 1, np.arange(len(higher))])
    return np.where((rising >= 7) & (total > min_change), total, np.nan), np.minimum(since, len(cost) - 1)


def shifts(series: Floats, *, higher: bool) -> list[Shift]:
    rows = np.flatnonzero(~np.isnan(series))
    values, found = series[rows], []
    for i in range(5, len(values) - 4):
        before, after = values[i - 5 : i], values[i : i + 5]
        if abs(after.mean() - before.mean()) > 3 * max(np.ptp(before), np.ptp(after)):
            old, new = median(before), median(after)
            found.append(Shift(int(rows[i]), float(old), float(new), float(extra_cost(new, old, np.array(higher)))))
    return found

"""The level and the noise that the gate uses, for drawing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gate.stats.arrays import Bools, Floats, from_cost, to_share
from gate.stats.past import History
from gate.stats.tuning import LANDED, MIN_RUNS


class Bands(NamedTuple):
    """Tables of rows × cases. `noise` is a share, and the others are in each case's unit."""

    level: Floats
    noise: Floats
    low: Floats
    high: Floats


def bands(series: Floats, rows: Sequence[int], *, higher: Bools, timed: Bools) -> Bands:
    """The baseline for each of these rows of runs × cases; NaN where too few runs came before it.

    The band reaches two deviations to either side of the level. A run outside it stands out, but need not block.
    """
    level, noise, low, high = np.full((4, len(rows), len(higher)), np.nan)
    for index, row in enumerate(rows):
        history = History.of(series[:row], series[row : row + 1], higher, timed)
        deviation = np.where(history.runs >= MIN_RUNS, history.noise.deviation, np.nan)
        edges = [from_cost(history.level + side * LANDED * deviation, higher) for side in (-1, 1)]
        level[index], noise[index] = history.baseline, to_share(deviation)
        low[index], high[index] = np.sort(edges, axis=0)
    return Bands(level, noise, low, high)

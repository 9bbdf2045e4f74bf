"""Which functions gained time, from their shares of each side's profile.

Two profiles' clocks differ as much as two runs do, and a harness that runs for a set time gives both sides the same
total. So only shares are compared, and sizes come from the slowdown that the rounds measured.
"""

from typing import NamedTuple

import numpy as np

from gate.profile import tuning
from gate.stats.arrays import Bools, Floats
from gate.stats.critical import student_critical

_SINGLE_RECORDING_FREEDOM = 10
_START_UP_POWER = 0.25
"""Unchanged functions' shares shrink by some factor. Start-up's shrinks by less than this power of that factor."""


class Shares(NamedTuple):
    """One side's recordings."""

    table: Floats
    """A row for each recording, and a column for each function. Each row adds up to 1."""
    samples: float
    """In all rows together."""

    @property
    def mean(self) -> Floats:
        """Each function's share."""
        return np.asarray(self.table.mean(axis=0))

    @property
    def variance(self) -> Floats:
        """Of the mean: what the recordings show, and at least what sampling alone would cause."""
        mean, rows = self.mean, len(self.table)
        # A function that was never sampled may still have had one sample's worth of time.
        sampling = (mean * (1 - mean) + 1 / self.samples) / self.samples
        shown = self.table.var(axis=0, ddof=1) if rows > 1 else (tuning.SINGLE_RECORDING_NOISE * mean) ** 2
        return np.asarray(np.maximum(shown / rows, sampling))


def gained(base: Shares, head: Shares, scale: float) -> Bools:
    """Which functions clearly take more time, if the head's whole profile stands for `scale` times the base's time."""
    freedom = len(base.table) + len(head.table) - 2 or _SINGLE_RECORDING_FREEDOM
    error = np.sqrt(base.variance + head.variance * scale**2)
    return np.asarray(head.mean * scale - base.mean > student_critical(freedom, tuning.GAIN_DOUBT) * error)


def added_time(base: Floats, head: Floats, change: float, grew: Bools, suspects: Bools) -> Floats:
    """Each function's added time as a share of the base's. Together they make up the measured `change`.

    Start-up and the profiler's overhead make the slowdown in a profile differ from the measured one. The functions
    that did not change show by how much: they shrink by the factor by which the whole grew.
    """
    others = ~suspects & (head > 0)
    if not grew.any() or not base[others].any():
        return head * (1 + change) - base
    ratios = base[others] / head[others]
    typical = np.quantile(ratios, 0.5, weights=base[others], method="inverted_cdf")
    scale = max(typical, base[~grew].sum() / head[~grew].sum())
    added = head * scale - base
    # A share that stayed much as it was, while those of the unchanged functions fell, belongs to start-up.
    added[others & (base < head * scale**_START_UP_POWER)] = 0.0
    # Noise can make that rule leave out too much, and the suspects cannot explain more than all of the slowdown.
    return np.asarray(added / max(added.sum(), added[suspects].sum()) * change)

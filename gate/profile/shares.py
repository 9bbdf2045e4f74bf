"""Which functions gained time, from profiles of two sides.

Two profiles' own clocks differ by as much as two runs do. Their shares do not, so the head's shares are scaled by the
change that the rounds measured.
"""

from typing import NamedTuple

import numpy as np

from gate.profile import tuning
from gate.stats.arrays import Bools, Floats
from gate.stats.critical import student_critical


class Gains(NamedTuple):
    """For each function, its added time as a share of the base's whole time."""

    added: Floats
    clear: Bools
    """It stands out of the profiles' noise, and is a fair part of the slowdown."""


def gains(base: Floats, head: Floats, samples: tuple[float, float], scale: float, least_scale: float) -> Gains:
    """Each table has a row of shares for each recording. `scale` is the head's whole time over the base's.

    A gain must stand out even at `least_scale`, the low end of that scale's interval.
    """
    added = head.mean(axis=0) * scale - base.mean(axis=0)
    least_added = head.mean(axis=0) * least_scale - base.mean(axis=0)
    error = np.sqrt(_variance(base, samples[0]) + _variance(head, samples[1]) * least_scale**2)
    critical = student_critical(len(base) + len(head) - 2, tuning.GAIN_DOUBT)
    clear = (least_added > critical * error) & (added > tuning.LEAST_GAIN * abs(scale - 1))
    return Gains(added, clear)


def _variance(shares: Floats, samples: float) -> Floats:
    """Of the mean share: what the recordings show, and at least what sampling alone would cause."""
    mean = shares.mean(axis=0)
    # A function that was never sampled may still have had a sample's worth of time.
    sampling = (mean * (1 - mean) + 1 / samples) / samples
    return np.asarray(np.maximum(shares.var(axis=0, ddof=1) / len(shares), sampling))

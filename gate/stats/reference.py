"""Another implementation, measured in the same job, as a witness of the machine."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Floats, count, known
from gate.stats.level import follow
from gate.stats.noise import Noise, variance, weights
from gate.stats.tuning import MIN_RUNS


@dataclass(frozen=True)
class Reference:
    """Tables are attempts × cases, and NaN where a case has no reference or too few runs with one."""

    moved: Floats
    """How much slower than usual the reference was."""
    effect: Floats
    """The same, but never negative; and NaN where the reference may have become faster by itself."""
    rest: Noise
    """Of the case against its reference."""

    @classmethod
    def fit(cls, past: Floats, now: Floats, past_ratio: Floats, now_ratio: Floats) -> Self:
        """From the cases' own errors, and their costs less their references'."""
        level, errors = follow(past_ratio)
        moved = np.where(count(past_ratio) >= MIN_RUNS, now - (now_ratio - level), np.nan)
        weight = weights(errors)
        usual = np.sqrt(variance(known(past - errors), weight)[0])
        return cls(moved, np.where(moved > -usual, np.maximum(moved, 0), np.nan), Noise.of(errors, weight))

"""The part of a run's errors that comes from the machine it happened to get."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Floats, count, known, median
from gate.stats.noise import Noise, variance, weights

# Of two cases that disagree, there is no telling which one changed.
_FEWEST_CASES = 3
# In deviations: the most that one case, which may be the slowed one, can pull the estimate of the machine.
_PULL = 1.5
# The median size of a score under normal noise.
_USUAL_SCATTER = 0.67


@dataclass(frozen=True)
class Machine:
    """Each case's errors split into its share of the machine's, and the rest."""

    effect: Floats
    """Attempts × cases. NaN for a case that nothing can be said of."""
    rest: Noise
    scatter: Floats
    """For each past run and then each attempt, how many times more than usual its cases disagree; at least one."""

    @classmethod
    def fit(cls, past: Floats, now: Floats, plain: Noise) -> Self | None:
        """From errors (runs × cases, attempts × cases) and their noise. None for too small a suite."""
        errors, runs = np.where(plain.constant, np.nan, np.vstack([past, now])), len(past)
        errors[count(errors.T) < _FEWEST_CASES] = np.nan
        present, filled, weight = ~np.isnan(errors), known(errors), weights(errors[:runs])
        if not present[runs:].any():
            return None
        # Every case has a voice in the estimate, so a part of its own noise passes for the machine's.
        hidden = 0.1 * plain.deviation**2 / np.count_nonzero(~plain.constant)

        speed = known(median(errors.T))
        share = _shares(filled[:runs], speed[:runs], weight)
        # The median is safe but coarse. Refine it with the cases that follow the machine most closely.
        rest = known(errors - np.outer(speed, share))
        spread = variance(rest[:runs], weight)[0] + hidden
        voice, most = share / spread, _PULL * np.sqrt(spread)
        speed += (np.clip(rest, -most, most) * voice).sum(axis=1) / ((present * (voice * share)).sum(axis=1) + 1e-9)
        share = _shares(filled[:runs], speed[:runs], weight)

        rest = errors - np.outer(speed, share)
        noise = Noise.of(rest[:runs], weight, hidden)
        deviation = np.where(noise.constant, np.nan, noise.deviation)
        scores = np.vstack([noise.scores, rest[runs:] / deviation])
        scatter = np.fmax(median(np.abs(scores).T) / _USUAL_SCATTER, 1)
        usable = present[runs:] & ~noise.constant
        return cls(np.where(usable, np.outer(speed[runs:], share), np.nan), noise, scatter[:, None])


def _shares(errors: Floats, speed: Floats, weight: Floats) -> Floats:
    """The slope of each case's errors on the machine's, drawn a third of the way to one, since few runs decide it."""
    weighted = weight * speed[:, None]
    slope = (weighted * errors).sum(axis=0) / ((weighted * speed[:, None]).sum(axis=0) + 1e-12)
    shares: Floats = np.clip((2 * slope + 1) / 3, 0, 3)
    return shares

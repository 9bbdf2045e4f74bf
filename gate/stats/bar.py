"""From a budget of false alarms to the number of deviations that blocks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from gate.stats.arrays import Floats, Ints, close_gaps, count, mean
from gate.stats.noise import Noise

# However long the history, the tails stay as heavy as a Student t with this many degrees of freedom.
_MOST_FREEDOM = 30
# Noise is taken to thin out no faster than this: twice as far is 2 ** 3 times as rare.
_TAIL = 3.0
# The scores of a case with fewer runs are wild, so they set the bar only where no case has more.
_SEASONED = 10
# In deviations. One absurd run must not raise the bar for a hundred more.
_WILDEST = 20.0
# A window of runs shows nothing rarer than about one in fifty, and real tails grow heavier beyond that.
# So of a budget between these two sizes, only a share between these two is spent.
_BUDGETS, _SPENT = (0.01, 0.02), (1 / 3, 1)
# What a second attempt is worth at best. Never a whole one: the two always have the day and the build in common.
_SECOND_ATTEMPT = 0.8
# Attempts count as separate jobs when they differ more than this share of neighbouring past runs did.
_APART = 0.15


@dataclass(frozen=True)
class Bar:
    """The higher of two bars: a Student t's, and the one that the suite's own worst scores call for."""

    cases: int
    reach: float
    """The worst case of a run passes a score with a chance of `(reach / score) ** _TAIL`."""

    @classmethod
    def learn(cls, scores: Floats, cases: int) -> Self:
        """From the scores of past runs (runs × cases)."""
        runs = count(scores)
        seasoned = runs >= min(_SEASONED, runs.max(initial=0))
        worst = np.fmax.reduce(scores[:, seasoned], axis=1, initial=np.nan)
        worst = np.sort(np.clip(worst[~np.isnan(worst)], 1, _WILDEST))
        if len(worst) < 4:
            return cls(cases, 0.0)
        top = worst[-(len(worst) // 4) :]
        # In such a tail, the mean logarithm of the scores beyond any point lies 1 / _TAIL above that point's.
        # A few scores place that point roughly, and too low costs more than too high saves, so lean upward.
        start = np.exp(np.log(top).mean() - (1 - 1 / len(top)) / _TAIL)
        return cls(cases, float(start * (len(top) / len(worst)) ** (1 / _TAIL)))

    def height(self, budget: float, runs: Ints, independence: Floats | float = 0.0) -> Floats:
        """What every attempt must pass, for cases whose noise is known from so many runs."""
        spent = budget * np.interp(budget, _BUDGETS, _SPENT)
        chance = np.minimum((spent / self.cases) ** (1 / (1 + _SECOND_ATTEMPT * independence)), 0.5)
        # Weighing the slower side more leaves two degrees of freedom for every three runs.
        student = -stdtrit(np.clip(runs * 2 / 3, 1, _MOST_FREEDOM), chance)
        height: Floats = np.maximum(student, self.reach / (chance * self.cases) ** (1 / _TAIL))
        return height


def independence(errors: Floats, noise: Noise) -> float:
    """From 0, for one attempt or for attempts that repeat each other, to 1 where they differ as separate jobs do.

    Attempts on one runner share its luck, and then a second one shows little that the first did not.
    """
    if len(errors) < 2:
        return 0.0
    now = (errors[0] - errors[1]) / np.where(noise.constant, np.nan, noise.deviation)
    past = np.diff(close_gaps(noise.scores)[0], axis=0)
    # The cap keeps one disturbed case from speaking for the run.
    distances = mean(np.minimum(np.abs(np.vstack([past, now])[:, ~np.isnan(now)]), 2).T)
    closer = np.sum(distances[:-1] < distances[-1]) / max(np.sum(distances[:-1] >= 0), 1)
    return min(float(closer) / _APART, 1.0)

"""From a budget of false blocks to the critical value: the score above which a case blocks."""

import numpy as np
from scipy.special import stdtrit

from gate.stats.arrays import Floats, Ints, count
from gate.stats.tuning import DEGREES_OF_FREEDOM_PER_RUN, LARGEST_SCORE, TAIL_INDEX, TAIL_SHARE


def critical_values(worst: Floats, runs: Ints, cases: int, budget: float) -> Floats:
    """For each case, the higher of a Student t's critical value and the one that the suite's past calls for.

    `worst` has each past run's highest score, and `runs` the number behind each case's deviation.
    """
    freedom, of_case = np.unique(np.maximum(runs * DEGREES_OF_FREEDOM_PER_RUN, 1), return_inverse=True)
    student = student_critical(freedom, budget / max(cases, 1))[of_case]
    return np.maximum(student, _tail_quantile(worst, budget))


def worst_scores(scores: Floats) -> Floats:
    """Each past run's highest score, as it would have been had the run measured all of today's cases."""
    cases_then = np.maximum(count(scores.T), 1)
    cases_now = int(np.count_nonzero(count(scores)))
    growth = (cases_now / cases_then) ** (1 / TAIL_INDEX)
    return np.asarray(np.fmax.reduce(scores, axis=1) * growth, dtype=np.float64)


def student_critical(freedom: Floats | float, chance: Floats | float) -> Floats:
    """The value that a Student t exceeds with this chance."""
    critical: Floats = np.asarray(-stdtrit(freedom, np.minimum(chance, 0.5)), dtype=np.float64)
    return critical


def _tail_quantile(worst: Floats, chance: float) -> float:
    """The score that a run's worst case exceeds with this chance, by a Pareto tail."""
    scores = np.clip(worst[~np.isnan(worst)], 1, LARGEST_SCORE)
    in_tail = int(len(scores) * TAIL_SHARE)
    if not in_tail:
        return 0.0
    # The start of the tail is estimated from all runs, because the few worst ones alone vary too much.
    root_mean_square = np.sqrt(np.mean(scores**2))
    # A short history gives a rough estimate. It is raised, because a value that is too low causes false blocks.
    start = root_mean_square * np.exp(1 / (in_tail * TAIL_INDEX))
    return float(start * (TAIL_SHARE / chance) ** (1 / TAIL_INDEX))

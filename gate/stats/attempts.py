"""What measuring again is worth."""

import numpy as np

from gate.stats.arrays import Floats, Ints, close_gaps, count, mean, quantile
from gate.stats.tuning import APART_QUANTILE, ATTEMPT_GAIN, ATTEMPTS_PER_LUCKY, LANDED, SHARED_LUCK


def deciding_attempts(excess: Floats) -> tuple[Ints, Ints]:
    """The index of each case's lower quartile in a table of attempts × cases: with up to four, its mildest attempt."""
    rank = np.maximum(count(excess) - 1, 0) // ATTEMPTS_PER_LUCKY
    cases = np.arange(excess.shape[1])
    return np.argsort(excess, axis=0, kind="stable")[rank, cases], cases


def noise_left(attempts: Ints | int, independence: float) -> Floats:
    """The share of one attempt's noise that can pass for a slowdown in the deciding attempt."""
    unshared = independence / np.maximum(attempts, 1) ** ATTEMPT_GAIN
    left: Floats = np.maximum(1 - independence + unshared, SHARED_LUCK)
    return left


def independence(scores: Floats, past_scores: Floats) -> float | None:
    """The share of the variance between jobs that also shows between these attempts; None if there is no telling.

    Attempts on one runner share its luck, and then a second one shows little that the first did not.
    """
    repeated = count(scores) > 1
    if not repeated.any():
        return None
    between_attempts = _distances(scores[:, repeated])
    between_runs = _distances(past_scores[:, repeated])
    if not len(between_runs):
        return None
    # Two separate jobs are often close by chance. A mean of many distances needs less of that allowance.
    usual, close = between_runs.mean(), quantile(between_runs[:, None], APART_QUANTILE)[0]
    expected = usual - (usual - close) / np.sqrt(len(between_attempts))
    distance = between_attempts.mean()
    return float((distance / expected) ** 2) if distance < expected else float(distance > 0)


def _distances(scores: Floats) -> Floats:
    """How far each row lies from the next, on average. The cap keeps one disturbed case from speaking for all."""
    steps = np.abs(np.diff(close_gaps(scores)[0], axis=0))
    distances = mean(np.minimum(steps, LANDED).T)
    return distances[~np.isnan(distances)]

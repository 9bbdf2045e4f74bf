"""How much repeated attempts reduce the noise."""

import numpy as np

from gate.stats.arrays import Floats, Ints, close_gaps, count, mean, quantile
from gate.stats.tuning import ATTEMPT_GAIN, ATTEMPTS_PER_DISCARD, INDEPENDENCE_QUANTILE, LANDED, SHARED_NOISE


def deciding_attempts(excess: Floats) -> tuple[Ints, Ints]:
    """The index of the attempt that decides each case, in a table of attempts × cases.

    It is the lower quartile, which is the best attempt if there are at most four.
    """
    rank = np.maximum(count(excess) - 1, 0) // ATTEMPTS_PER_DISCARD
    cases = np.arange(excess.shape[1])
    return np.argsort(excess, axis=0, kind="stable")[rank, cases], cases


def noise_left(attempts: Ints | int, independence: float) -> Floats:
    """The share of a single attempt's noise that remains in the deciding attempt."""
    unshared = independence / np.maximum(attempts, 1) ** ATTEMPT_GAIN
    left: Floats = np.maximum(1 - independence + unshared, SHARED_NOISE)
    return left


def independence(scores: Floats, past_scores: Floats) -> float | None:
    """The share of the variance between jobs that also shows between these attempts; None if it is unknown.

    Attempts on one runner share that runner's noise, and then a second attempt adds little information.
    """
    repeated = count(scores) > 1
    if not repeated.any():
        return None
    between_attempts = _distances(scores[:, repeated])
    between_runs = _distances(past_scores[:, repeated])
    if not len(between_runs):
        return None
    # Two separate jobs are often close by chance. A mean of many distances needs less of that allowance.
    usual, close = between_runs.mean(), quantile(between_runs[:, None], INDEPENDENCE_QUANTILE)[0]
    expected = usual - (usual - close) / np.sqrt(len(between_attempts))
    distance = between_attempts.mean()
    return float((distance / expected) ** 2) if distance < expected else float(distance > 0)


def _distances(scores: Floats) -> Floats:
    """The mean distance from each row to the next. Distances are capped, so that one disturbed case cannot dominate."""
    steps = np.abs(np.diff(close_gaps(scores)[0], axis=0))
    distances = mean(np.minimum(steps, LANDED).T)
    return distances[~np.isnan(distances)]

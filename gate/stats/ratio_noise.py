"""How far the ratio of head to base strays when nothing has changed."""

import numpy as np
from scipy.special import ndtri

from gate.stats.arrays import NORMAL_MAD, Bools, Floats, count, mean, median, zero_filled
from gate.stats.critical import student_critical
from gate.stats.tuning import (
    ASSUMED_FREEDOM,
    ASSUMED_NOISE,
    FEWEST_PEERS,
    LEAST_PRIOR_NOISE,
    MIN_RUNS,
    MOST_FREEDOM,
    MOST_PRIOR_FREEDOM,
    NOISE_FLOOR,
    NOISIEST_PEER,
    OUTLIER,
)

# The statistical efficiency of a median deviation: it is worth this share of its observations.
_MAD_EFFICIENCY = 0.37


def standard_error(ratios: Floats, past: Floats, exact: Bools) -> tuple[Floats, Floats]:
    """Of each case's mean ratio, with its degrees of freedom. The tables are rounds × cases and runs × cases.

    The variance is pooled from a prior, the case's past ratios and the differences between its rounds.
    """
    ratio, rounds, runs = mean(ratios), count(ratios), count(past)
    between_rounds = zero_filled((ratios - ratio) ** 2).sum(axis=0) / np.maximum(rounds, 1)
    repeated = ~exact & (rounds > 1)
    errors_of_rounds = np.sqrt(between_rounds[repeated] / (rounds[repeated] - 1))
    prior_variance, prior_freedom = _prior(ratio[~exact & (rounds > 0)], errors_of_rounds)

    knows_itself = (rounds > 1) | (runs >= MIN_RUNS)
    prior_weight = np.where(knows_itself, min(prior_freedom, MOST_PRIOR_FREEDOM), prior_freedom)
    freedom = prior_weight + runs + rounds - 1
    variance = (prior_weight * prior_variance + _winsorised_squares(past) + between_rounds) / freedom
    return np.sqrt(variance), np.minimum(freedom, MOST_FREEDOM)


def common_ratio(ratio: Floats, past: Floats, budget: float) -> float:
    """The change that two cases in three share, if the machine can explain it. Their scatter cannot show this."""
    if len(ratio) < FEWEST_PEERS:
        return 0.0
    past_common = median(past.T)[:, None]
    squares = ASSUMED_FREEDOM * ASSUMED_NOISE**2 + _winsorised_squares(past_common)
    (deviation,) = np.sqrt(squares / (ASSUMED_FREEDOM + count(past_common)))
    lower_third, upper_third = np.quantile(ratio, [1 / 3, 2 / 3])
    common = float(np.clip(0, lower_third, upper_third))
    return common if abs(common) < student_critical(MOST_FREEDOM, budget / 2) * deviation else 0.0


def _prior(ratio: Floats, errors_of_rounds: Floats) -> tuple[float, float]:
    """The prior variance of a ratio and its degrees of freedom, from the assumed noise and the cases' scatter."""
    if len(ratio) < FEWEST_PEERS:
        return ASSUMED_NOISE**2, ASSUMED_FREEDOM
    peer_freedom = _MAD_EFFICIENCY * len(ratio)
    freedom = ASSUMED_FREEDOM + peer_freedom
    squares = ASSUMED_FREEDOM * ASSUMED_NOISE**2 + peer_freedom * _scatter(ratio, errors_of_rounds) ** 2
    return squares / freedom, min(freedom, MOST_FREEDOM)


def _scatter(ratio: Floats, errors_of_rounds: Floats) -> float:
    """The deviation between the cases' ratios, as far as it can be noise."""
    # Real changes scatter the cases too. They leave the rounds alone, and slowdowns leave the faster side alone.
    pure_noise = errors_of_rounds if len(errors_of_rounds) >= FEWEST_PEERS else -ratio[ratio < 0]
    most = max(np.median(pure_noise) / NORMAL_MAD if len(pure_noise) else 0, ASSUMED_NOISE)
    centre = np.median(ratio)
    bulk = np.clip(np.median(np.abs(ratio - centre)) / NORMAL_MAD, LEAST_PRIOR_NOISE, most)

    # A few noisy cases give themselves away when the second fastest lies further out than the fastest should.
    second_fastest = np.sort(ratio)[1] - min(centre, 0)
    tail = second_fastest / ndtri(0.5 / len(ratio))
    return float(np.clip(tail, bulk, NOISIEST_PEER * bulk))


def _winsorised_squares(past: Floats) -> Floats:
    """The sum of squares of past ratios. A few were real changes, so none counts for much more than the rest."""
    sizes = np.abs(past)
    deviation = np.where(count(past) >= MIN_RUNS, np.maximum(median(sizes) / NORMAL_MAD, NOISE_FLOOR), ASSUMED_NOISE)
    squares: Floats = zero_filled(np.minimum(sizes, OUTLIER * deviation) ** 2).sum(axis=0)
    return squares

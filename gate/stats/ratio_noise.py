"""How far the ratio of head to base strays when nothing has changed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from gate.stats.arrays import NORMAL_MAD, Bools, Floats, count, mean, median, zero_filled
from gate.stats.critical import student_critical
from gate.stats.pairs import Pairs
from gate.stats.tuning import (
    ASSUMED_NOISE,
    ASSUMED_NOISE_FREEDOM,
    BARE_FREEDOM,
    BARE_TAIL_INDEX,
    FEWEST_PEERS,
    GROSS_CHANGE,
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
# The chance that the truth lies above a 95% interval.
_ABOVE_INTERVAL = 0.025


@dataclass(frozen=True)
class RatioNoise:
    """The standard errors of each case's mean ratio. They are zero for a counter."""

    pooled_error: Floats
    """From a prior variance, the case's past ratios and the differences between its rounds."""
    freedom: Floats
    """Of `pooled_error`."""
    own_error: Floats
    """What this run's samples or rounds show by themselves. Quiet peers must not talk it down."""
    bare: Bools
    """The cases with one value a side and no past ratios. Nothing shows which are the noisy ones."""

    @classmethod
    def of(cls, pairs: Pairs, ratios: Floats, past: Floats, exact: Bools) -> Self:
        """The tables of ratios are rounds × cases and runs × cases."""
        ratio, rounds, runs = mean(ratios), count(ratios), count(past)
        noisy = ~exact & (rounds > 0)
        between_rounds = zero_filled((ratios - ratio) ** 2).sum(axis=0) / np.maximum(rounds, 1)
        error_of_rounds = np.sqrt(between_rounds / np.maximum(rounds - 1, 1))
        error_of_samples = np.sqrt(mean(pairs.sampling_variance) / np.maximum(rounds, 1))
        prior_variance, prior_freedom = _prior(ratio[noisy], error_of_rounds[noisy & (rounds > 1)])

        knows_itself = (rounds > 1) | (runs >= MIN_RUNS)
        prior_weight = np.where(knows_itself, min(prior_freedom, MOST_PRIOR_FREEDOM), prior_freedom)
        freedom = prior_weight + runs + rounds - 1
        variance = (prior_weight * prior_variance + _winsorised_squares(past) + between_rounds) / freedom
        return cls(
            pooled_error=np.where(exact, 0.0, np.sqrt(variance)),
            freedom=np.minimum(freedom, MOST_FREEDOM),
            own_error=np.where(exact, 0.0, np.maximum(error_of_samples, error_of_rounds)),
            bare=noisy & (pairs.samples_in_all == 1) & (runs < MIN_RUNS),
        )

    def margin(self, chance: float) -> Floats:
        """The ratio that noise exceeds with this chance."""
        return np.maximum(student_critical(self.freedom, chance) * self.pooled_error, -ndtri(chance) * self.own_error)

    def bare_margin(self, ratio: Floats, budget: float, chance: float) -> Floats:
        """A wider margin for the bare cases, and zero for the others.

        Luck runs both ways, so the largest speed-up shows how large a lucky slowdown can be. In a Pareto tail, the
        worst case lies k times as far out as the best with a chance of about k ** -index. The fewer the cases, the
        less the best of them shows, so the lower the index. A real speed-up must not blind the test, hence the cap.
        """
        index = np.log10(max(int(self.bare.sum()), 1)) + BARE_TAIL_INDEX
        mirrored = -ratio[self.bare].min(initial=0) * budget ** (-1 / index)
        cap = np.minimum(student_critical(BARE_FREEDOM, chance) * self.pooled_error, np.log1p(GROSS_CHANGE))
        alone = student_critical(BARE_FREEDOM, budget) * ASSUMED_NOISE
        return np.where(self.bare, np.maximum(np.minimum(mirrored, cap), alone), 0.0)

    def interval_reach(self) -> Floats:
        """Half the width of the ratio's 95% interval."""
        if_bare = student_critical(BARE_FREEDOM, _ABOVE_INTERVAL) * self.pooled_error
        return np.where(self.bare, if_bare, self.margin(_ABOVE_INTERVAL))


def common_ratio(ratio: Floats, past: Floats, budget: float) -> float:
    """The change that two cases in three share, if the machine can explain it. Their scatter cannot show this."""
    if len(ratio) < FEWEST_PEERS:
        return 0.0
    past_common = median(past.T)[:, None]
    squares = ASSUMED_NOISE_FREEDOM * ASSUMED_NOISE**2 + _winsorised_squares(past_common)
    (deviation,) = np.sqrt(squares / (ASSUMED_NOISE_FREEDOM + count(past_common)))
    lower_third, upper_third = np.quantile(ratio, [1 / 3, 2 / 3])
    common = float(np.clip(0, lower_third, upper_third))
    return common if abs(common) < student_critical(MOST_FREEDOM, budget / 2) * deviation else 0.0


def _prior(ratio: Floats, errors_of_rounds: Floats) -> tuple[float, float]:
    """The prior variance of a ratio and its degrees of freedom, from the assumed noise and the cases' scatter."""
    if len(ratio) < FEWEST_PEERS:
        return ASSUMED_NOISE**2, ASSUMED_NOISE_FREEDOM
    peer_freedom = _MAD_EFFICIENCY * len(ratio)
    freedom = ASSUMED_NOISE_FREEDOM + peer_freedom
    squares = ASSUMED_NOISE_FREEDOM * ASSUMED_NOISE**2 + peer_freedom * _scatter(ratio, errors_of_rounds) ** 2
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

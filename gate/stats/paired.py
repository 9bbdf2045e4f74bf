"""Head against base, from results that were measured in one job."""

import numpy as np
from scipy.special import ndtri

from gate.stats.arrays import (
    Bools,
    Floats,
    count,
    extra_cost,
    from_cost,
    mean,
    median,
    median_of_three,
    to_cost,
    to_share,
)
from gate.stats.clock import Clock
from gate.stats.critical import student_critical
from gate.stats.evidence import Evidence, least_change
from gate.stats.pairs import Pairs, Samples, all_equal
from gate.stats.ratio_noise import common_ratio, standard_error
from gate.stats.tuning import ASSUMED_NOISE, BARE_FREEDOM, GROSS_CHANGE, MIN_RUNS, OWN_SHARE, WINDOW

# The chance that the truth lies above a 95% interval.
_ABOVE_INTERVAL = 0.025


def against_base(
    head: Samples,
    base: Samples,
    past_head: Floats,
    past_base: Floats,
    *,
    higher: Bools,
    min_change: Floats,
    budget: float,
    timed: Bools | None = None,
    min_amount: Floats | float = 0.0,
) -> Evidence:
    """Judge the samples. The past tables (runs × cases) only tell how noisy a ratio is."""
    timed = np.zeros_like(higher) if timed is None else timed
    pairs = Pairs.of(head, base, higher)
    clock = Clock.of(pairs.base, pairs.head, higher, timed)
    ratios = clock.costs(pairs.head) - clock.costs(pairs.base)
    past = clock.costs(past_head[-WINDOW:]) - clock.costs(past_base[-WINDOW:])
    rounds, runs = count(ratios), count(past)
    measured = rounds > 0
    # The mean, because it cancels a steady drift of the machine when the order alternates.
    ratio = mean(ratios)

    usually_equal = (median(np.abs(past)) == 0) & (pairs.constant | (rounds == 1))
    exact = ~timed & np.where(runs >= MIN_RUNS, usually_equal, pairs.constant)
    noisy = measured & ~exact
    bare = noisy & (pairs.samples_in_all == 1) & (runs < MIN_RUNS)
    error, freedom = standard_error(ratios, past, exact)
    sampling_error = np.sqrt(mean(pairs.sampling_variance) / np.maximum(rounds, 1))
    common = np.where(exact, 0.0, common_ratio(ratio[noisy], past[:, noisy], budget))

    def margin(chance: float) -> Floats:
        """What noise exceeds with this chance."""
        return np.where(
            exact, 0.0, np.maximum(student_critical(freedom, chance) * error, -ndtri(chance) * sampling_error)
        )

    def widened_if_bare(usual: Floats, bare_margin: Floats) -> Floats:
        return np.where(bare, np.maximum(usual, bare_margin), usual)

    chance = budget / max(int(noisy.sum()), 1)
    usual_margin = margin(chance)
    full_margin = widened_if_bare(usual_margin, _bare_margin((ratio - common)[bare], error, budget, chance))
    value, baseline = _typical(pairs.head, higher), _typical(pairs.base, higher)
    least = np.maximum(least_change(baseline, higher, min_change, min_amount), clock.tick_cost)
    limit = np.maximum(full_margin + np.maximum(common, 0), least)

    # Both the medians and the better quartiles must have moved, so the smaller move counts.
    agreed_ratios = median_of_three(np.zeros_like(ratios), ratios, pairs.quartile_ratio)
    agreed = mean(agreed_ratios)
    most_rounds_agree = 2 * (agreed_ratios > OWN_SHARE * limit).sum(axis=0) > rounds
    slower = (agreed > limit) & most_rounds_agree
    # Twice the rounds would narrow the margin by this much.
    limit_for_twice = usual_margin / np.sqrt(2) + np.maximum(common, 0)
    in_doubt = agreed > np.maximum(np.minimum(limit_for_twice, np.log1p(GROSS_CHANGE)), least)
    gain_margin = widened_if_bare(usual_margin, _bare_margin((common - ratio)[bare], error, budget, chance))
    faster = agreed < -np.maximum(gain_margin - np.minimum(common, 0), least)

    reach = widened_if_bare(margin(_ABOVE_INTERVAL), student_critical(BARE_FREEDOM, _ABOVE_INTERVAL) * error)
    reach = np.maximum(reach, np.where(timed, clock.tick_cost, 0))
    observed = to_cost(value, higher) - to_cost(baseline, higher)
    return Evidence(
        runs=runs,
        judged=count(pairs.head) > 0,
        value=value,
        baseline=baseline,
        change=extra_cost(value, baseline, higher),
        low=np.where(measured, to_share(observed - reach), np.nan),
        high=np.where(measured, to_share(observed + reach), np.nan),
        spread=np.where(exact, 0.0, to_share(np.maximum(error, sampling_error))),
        detectable=to_share(limit),
        slower=slower,
        suspect=~slower & (in_doubt | ~measured),
        faster=faster,
    )


def _typical(rounds: Floats, higher: Bools) -> Floats:
    """The geometric mean, without its rounding error where the rounds agree."""
    return np.where(all_equal(rounds), rounds[0], from_cost(mean(to_cost(rounds, higher)), higher))


def _bare_margin(ratio: Floats, error: Floats, budget: float, chance: float) -> Floats:
    """The margin for cases of one bare value a side, where nothing shows which of them are the noisy ones.

    Luck runs both ways, so the run's largest speed-up shows how large a lucky slowdown can be. In a Pareto tail, the
    worst case lies k times as far out as the best with a chance of about k ** -index. The fewer the cases, the less
    the best of them shows, so the index is lower. A real speed-up must not blind the test, which caps the margin.
    """
    index = np.log10(max(len(ratio), 1)) + 0.5
    mirrored = -ratio.min(initial=0) * budget ** (-1 / index)
    least = student_critical(BARE_FREEDOM, budget) * ASSUMED_NOISE
    most = np.minimum(student_critical(BARE_FREEDOM, chance) * error, np.log1p(GROSS_CHANGE))
    margin: Floats = np.maximum(np.minimum(mirrored, most), least)
    return margin

"""Head against base, from results that were measured in one job."""

import numpy as np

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
from gate.stats.evidence import Evidence, least_change
from gate.stats.pairs import Pairs, Samples, all_equal
from gate.stats.ratio_noise import RatioNoise, common_ratio
from gate.stats.tuning import GROSS_CHANGE, MIN_RUNS, OWN_SHARE, WINDOW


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
    noise = RatioNoise.of(pairs, ratios, past, exact)
    common = np.where(exact, 0.0, common_ratio(ratio[noisy], past[:, noisy], budget))
    value, baseline = _typical(pairs.head, higher), _typical(pairs.base, higher)
    least = np.maximum(least_change(baseline, higher, min_change, min_amount), clock.tick_cost)

    chance = budget / max(int(noisy.sum()), 1)
    margin = noise.margin(chance)

    def limit_for(sign: int) -> Floats:
        """The largest slowdown (1) or speed-up (-1) that noise explains."""
        widest = np.maximum(margin, noise.bare_margin(sign * (ratio - common), budget, chance))
        limit: Floats = np.maximum(widest + np.maximum(sign * common, 0), least)
        return limit

    limit = limit_for(1)
    # Both the medians and the better quartiles must have moved, so the smaller move counts.
    agreed_ratios = median_of_three(np.zeros_like(ratios), ratios, pairs.quartile_ratio)
    agreed = mean(agreed_ratios)
    most_rounds_agree = 2 * (agreed_ratios > OWN_SHARE * limit).sum(axis=0) > rounds
    slower = (agreed > limit) & most_rounds_agree
    # Twice the rounds would narrow the margin by this much.
    limit_for_twice = margin / np.sqrt(2) + np.maximum(common, 0)
    in_doubt = agreed > np.maximum(np.minimum(limit_for_twice, np.log1p(GROSS_CHANGE)), least)

    reach = np.maximum(noise.interval_reach(), np.where(timed, clock.tick_cost, 0))
    observed = to_cost(value, higher) - to_cost(baseline, higher)
    return Evidence(
        runs=runs,
        judged=count(pairs.head) > 0,
        value=value,
        baseline=baseline,
        change=extra_cost(value, baseline, higher),
        low=np.where(measured, to_share(observed - reach), np.nan),
        high=np.where(measured, to_share(observed + reach), np.nan),
        spread=to_share(np.maximum(noise.pooled_error, noise.own_error)),
        detectable=to_share(limit),
        slower=slower,
        suspect=~slower & (in_doubt | ~measured),
        faster=agreed < -limit_for(-1),
    )


def _typical(rounds: Floats, higher: Bools) -> Floats:
    """The geometric mean, without its rounding error where the rounds agree."""
    return np.where(all_equal(rounds), rounds[0], from_cost(mean(to_cost(rounds, higher)), higher))

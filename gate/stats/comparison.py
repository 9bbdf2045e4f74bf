"""The one test of a head against its base. All values are log ratios of cost, so a slowdown is positive.

The finding depends only on the rounds, and not on how often they were tested. Measuring stops early only on much
stronger evidence than a block needs, which is what keeps repeated tests within the budget.
"""

from typing import NamedTuple

import numpy as np

from gate.stats import tuning
from gate.stats.arrays import Bools, Floats, count, median, zero_filled
from gate.stats.ratio_noise import Estimate
from gate.stats.tuning import NoiseModel

# The chance that the truth lies beyond one end of a 95% interval.
_BEYOND_INTERVAL = 0.025


class Assessment(NamedTuple):
    """One entry for each case. `slower`, `suspect` and `faster` exclude one another."""

    change: Floats
    low: Floats
    high: Floats
    """With `low`, the 95% interval of `change`."""
    spread: Floats
    detectable: Floats
    """No smaller change would have blocked."""
    slower: Bools
    suspect: Bools
    faster: Bools
    large: Bools
    """The case is suspect, and looks so much slower that it must not merge without a decision."""
    settled: Bools
    """More rounds are unlikely to change the finding."""


def assess(
    ratios: Floats,
    errors: Floats,
    past: Floats,
    model: NoiseModel,
    *,
    least: Floats,
    chance: Floats,
    tick: Floats | float = 0.0,
    shards: int = 1,
) -> Assessment:
    """Judge rounds × cases from one job and method. NaN stands where a case has no round.

    `errors` are the rounds' known standard errors, or zero. `past` has earlier ratios by the same method, each scaled
    to one round. `least` is the smallest change that matters, and `chance` each case's share of the budget.
    `tick` is the change that rounding alone can cause. `shards` only makes measuring go on for longer.
    """
    rounds = count(ratios)
    estimate = Estimate.of(ratios, np.hypot(errors, _shared_shift(ratios, model)), past, model)
    change = estimate.change
    high = change + estimate.margin(_BEYOND_INTERVAL, 1)
    unrepeated = (rounds == 1) & (count(past) < tuning.MIN_RUNS)
    detectable = np.maximum(
        estimate.margin(chance, -1), np.maximum(least, unrepeated * np.log1p(model.min_change_in_one_round))
    )
    is_proven = change > detectable
    slower = is_proven & (change > tick)

    not_slower, too_small = estimate.chance_below(np.zeros_like(least)), estimate.chance_below(least)
    # A second round that is as clear as the first would about square this chance.
    nearly_proven = (not_slower < np.sqrt(chance)) & (too_small < 1 - tuning.NEAR_MIN_CHANGE)
    likely = (rounds > 1) & (change > least) & (not_slower < tuning.LIKELY_SLOWER)
    not_ruled_out = high > np.maximum(np.log1p(tuning.LARGEST_UNSEEN_CHANGE), tuning.WORTH_FINDING * least)
    suspect = ~slower & (is_proven | nearly_proven | likely | not_ruled_out)
    fairly_sure = not_slower < tuning.LARGE_CHANGE_ODDS * chance
    large = change > np.maximum(least, np.log1p(np.where(fairly_sure, tuning.LARGE_CHANGE, tuning.GROSS_CHANGE)) - 1e-6)

    beyond_doubt = (not_slower < chance / (tuning.EARLY_STOP_ODDS * shards)) & (too_small < tuning.NEAR_MIN_CHANGE)
    may_hide_slowdown = 1 - estimate.chance_below(tuning.WORTH_FINDING * least) > tuning.MISSED_BY_STOPPING
    cleared = (
        ~suspect & ~may_hide_slowdown & ((change < tuning.CLEARLY_SMALL * least) | (too_small > 1 - _BEYOND_INTERVAL))
    )
    return Assessment(
        change,
        change - estimate.margin(_BEYOND_INTERVAL, -1),
        high,
        estimate.spread,
        np.maximum(detectable, tick),
        slower,
        suspect,
        faster=~suspect & (change < -np.maximum(detectable, tick)),
        large=suspect & large & (change > tick),
        settled=np.where(is_proven, beyond_doubt & (rounds >= model.rounds_to_stop), cleared),
    )


def exactly(ratios: Floats, least: Floats) -> Assessment:
    """Judge cases that have no noise. One with no usable round, as when a time is zero, is suspect."""
    change, nothing = median(ratios), np.zeros(len(least), bool)
    findings = change > least, np.isnan(change), change < -least
    return Assessment(change, change.copy(), change.copy(), 0 * change, least.copy(), *findings, nothing, ~nothing)


def _shared_shift(ratios: Floats, model: NoiseModel) -> Floats:
    """For each round, the change that most cases share, as far as the machine can cause it."""
    shift = np.minimum(np.abs(zero_filled(median(ratios.T))), model.shared_shift)
    return np.where(count(ratios.T) >= tuning.FEWEST_PEERS, shift, 0.0)[:, None]

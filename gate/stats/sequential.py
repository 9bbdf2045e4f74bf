"""The sequential test on rounds of base and head. Values are differences of log cost: head less base.

A case blocks by a t-test on its own rounds alone, so no noisy case can borrow a quiet one's confidence. The budget is
spent over the looks in advance, and so holds however often one looks. What the other cases show of the noise only
helps to stop measuring a case, and to give it an interval while it has few rounds.
"""

from typing import NamedTuple

import numpy as np

from gate.stats import tuning
from gate.stats.arrays import Bools, Floats, Ints
from gate.stats.critical import student_critical

# The mean of a variance from two rounds, over its median.
_VARIANCE_SKEW = 2.2
# Exact counters vary by nothing, and a t statistic needs something to divide by.
_LEAST_DEVIATION = 1e-6


class Assessment(NamedTuple):
    """One entry for each case."""

    change: Floats
    low: Floats
    high: Floats
    spread: Floats
    slower: Bools
    looks_slower: Bools
    """Its estimate is above `min_change`, or most of its rounds are."""
    cleared: Bools
    """Its change is very likely below `min_change`, so it needs no more rounds."""


class _Estimate(NamedTuple):
    mean: Floats
    variance: Floats
    """Of one round, so that the mean's is this over the number of rounds, `size`."""
    size: Ints
    freedom: Floats


def summarise_turns(differences: Floats) -> tuple[float, float]:
    """The interquartile mean of one round's pairs of turns, and its standard error; that is NaN for too few pairs."""
    ordered = np.sort(differences)
    cut = (len(ordered) + 1) // 4
    middle = ordered[cut : len(ordered) - cut]
    if len(middle) < 2:
        return float(middle.mean()), float("nan")
    winsorised = np.clip(ordered, middle[0], middle[-1])
    return float(middle.mean()), float(winsorised.std(ddof=1) * np.sqrt(len(ordered)) / len(middle))


def assess(
    rounds: Floats, errors: Floats, *, min_change: Floats, budget: Floats, assumed_spread: Floats, final: bool
) -> Assessment:
    """Judge each column of rounds, in which NaN follows the last. `errors` are the rounds' own, where they are known.

    `budget` is each case's chance of a false block. `assumed_spread` is a cautious guess at its method's noise.
    With `final`, there will be no more rounds.
    """
    own = _estimate(rounds)
    likely = _likely(own, errors, assumed_spread)
    level = budget * share_of_budget(own.size, final=final)
    if final:
        # So few rounds prove next to nothing by themselves, but a gross change still stands out of any noise.
        few = own.size < tuning.FEW_ROUNDS
        level = np.where(few, level / 2, level)
        cautious = _shrunk(own, np.maximum(assumed_spread**2, likely.variance), tuning.ASSUMED_FREEDOM)
        # A single round may have met the core at its other speed.
        repeated = (own.size > 1) | (own.mean > np.log(2.5))
        proven = (_lower_bound(own, level) > 0) | (few & repeated & (_lower_bound(cautious, level) > 0))
        matters = own.mean > min_change
    else:
        proven = _lower_bound(own, level) > 0
        # Looking often, an estimate just below min_change would cross it sooner or later.
        matters = _lower_bound(own, tuning.EARLY_BLOCK_DOUBT) > min_change
    shown = _Estimate(*(np.where(own.size < tuning.FEW_ROUNDS, a, b) for a, b in zip(likely, own, strict=True)))
    margin = own.mean - _lower_bound(shown, 0.025)
    slower = proven & matters
    # The interval of a proven change must not reach below zero.
    margin = np.where(slower, np.minimum(margin, np.fmin(own.mean - _lower_bound(own, 0.025), own.mean)), margin)
    upper = 2 * own.mean - _lower_bound(likely, tuning.CLEARING_DOUBT)
    # One wild round can drag the mean far down before there are enough rounds to trim it.
    above = (rounds > min_change).sum(axis=0)
    cleared = (own.size >= tuning.LEAST_ROUNDS) & (upper < min_change) & (2 * above < own.size)
    looks_slower = (own.mean > min_change) | (2 * above > own.size)
    spread = np.sqrt(shown.variance)
    return Assessment(own.mean, own.mean - margin, own.mean + margin, spread, slower, looks_slower, cleared)


def share_of_budget(count: Ints, *, final: bool) -> Floats:
    """What the look after `count` rounds may spend. The shares add up to one; a final look gets all the rest."""

    def left(rounds: Ints) -> Floats:
        looks = np.maximum(rounds - tuning.FIRST_LOOK, 0)
        return np.asarray(tuning.SPENDING_ROUNDS / (tuning.SPENDING_ROUNDS + looks))

    return left(count) if final else left(count) - left(count + 1)


def detectable(spread: Floats, count: Ints, budget: Floats) -> Floats:
    """The least change that a final look after `count` rounds would prove."""
    count = np.maximum(count, 2)
    level = budget * share_of_budget(count, final=True)
    return np.asarray(student_critical(_freedom(count), level) * spread / np.sqrt(count))


def rounds_needed(change: Floats, spread: Floats, budget: Floats) -> Ints:
    """How many rounds in all would prove this change, up to the most that are taken."""
    counts = np.arange(2, tuning.MOST_ROUNDS + 1)[:, None]
    enough = detectable(spread, counts, budget) < change
    return np.where(enough.any(axis=0), counts[enough.argmax(axis=0), 0], tuning.MOST_ROUNDS)


def _trimmed(count: Ints) -> Ints:
    return count // tuning.ROUNDS_PER_TRIM


def _freedom(count: Ints) -> Floats:
    return (count - 2 * _trimmed(count) - 1).astype(float)


def _estimate(rounds: Floats) -> _Estimate:
    """The trimmed mean with Tukey and McLaughlin's standard error, so that one wild round hides no slowdown."""
    ordered = np.sort(rounds, axis=0)
    count = np.isfinite(rounds).sum(axis=0)
    cut, columns = _trimmed(count), np.arange(rounds.shape[1])
    rows = np.arange(len(rounds))[:, None]
    kept = count - 2 * cut
    mean = np.where((rows >= cut) & (rows < count - cut), ordered, 0.0).sum(axis=0) / kept
    winsorised = np.clip(ordered, ordered[cut, columns], ordered[count - cut - 1, columns])
    squares = np.nansum((winsorised - np.nanmean(winsorised, axis=0)) ** 2, axis=0)
    variance = squares * count / (kept * np.maximum(kept - 1, 1))
    return _Estimate(mean, np.maximum(variance, _LEAST_DEVIATION**2), count, _freedom(count))


def _likely(own: _Estimate, errors: Floats, assumed_spread: Floats) -> _Estimate:
    """The best guess at each case's noise, from its own rounds, its turns and the suite's typical case."""
    # Exact counters say nothing of the noise of times.
    varying = own.variance[(own.freedom > 0) & (own.variance > _LEAST_DEVIATION**2)]
    if len(varying) >= tuning.POOLED_CASES:
        # The median keeps one wild case from setting what is typical.
        typical = np.minimum(varying.mean(), _VARIANCE_SKEW * np.median(varying))
        prior = np.where((own.freedom > 0) & (own.variance <= _LEAST_DEVIATION**2), own.variance, typical)
        likely = _shrunk(own, prior, tuning.POOLED_FREEDOM)
    else:
        likely = _shrunk(own, assumed_spread**2, np.where(own.freedom > 0, 0.0, tuning.ASSUMED_FREEDOM))
    return likely._replace(variance=np.maximum(likely.variance, _mean_square(errors)))


def _shrunk(own: _Estimate, prior_variance: Floats, prior_freedom: Floats | float) -> _Estimate:
    freedom = own.freedom + prior_freedom
    variance = (own.freedom * own.variance + prior_freedom * prior_variance) / freedom
    return own._replace(variance=variance, freedom=freedom)


def _mean_square(errors: Floats) -> Floats:
    return np.asarray(np.nansum(errors**2, axis=0) / np.maximum(np.isfinite(errors).sum(axis=0), 1))


def _lower_bound(estimate: _Estimate, level: Floats | float) -> Floats:
    """The true change is below this with the chance `level`. NaN where nothing is known of the noise."""
    known = (estimate.freedom > 0) & (np.asarray(level) > 0)
    critical = student_critical(np.where(known, estimate.freedom, 1.0), np.where(known, level, 0.5))
    return np.where(known, estimate.mean - critical * np.sqrt(estimate.variance / estimate.size), np.nan)

"""A run against the runs before it."""

import numpy as np

from gate.stats.arrays import (
    Bools,
    Floats,
    count,
    extra_cost,
    to_cost,
    to_share,
    zero_filled,
)
from gate.stats.attempts import deciding_attempts
from gate.stats.evidence import HistoryAssessment, least_change
from gate.stats.limits import Views
from gate.stats.noise import Noise
from gate.stats.past import History
from gate.stats.tuning import GROSS_CHANGE, LANDED, LARGE_CHANGE, LARGEST_UNSEEN_CHANGE, MIN_RUNS, WINDOW
from gate.stats.view import View, reference_view


def against_history(
    now: Floats,
    past: Floats,
    *,
    higher: Bools,
    min_change: Floats,
    budget: float,
    timed: Bools | None = None,
    min_amount: Floats | float = 0.0,
    reference_now: Floats | None = None,
    reference_past: Floats | None = None,
) -> HistoryAssessment:
    """Judge attempts × cases against runs × cases, oldest first. NaN stands where a case was not measured.

    `budget` is the chance that any case is `slower` when nothing changed. `timed` marks times and rates.
    """
    history = History.of(past, now, higher, np.zeros_like(higher) if timed is None else timed)
    noise, tick_cost = history.noise, history.clock.tick_cost
    judged = (history.runs >= MIN_RUNS) & (count(now) > 0)
    costs = history.clock.costs(now)
    errors, attempts = costs - history.level, count(costs)

    reference = None
    if reference_now is not None and reference_past is not None and len(reference_past):
        past_ratios = history.costs - to_cost(reference_past[-WINDOW:], higher)
        reference = reference_view(history.errors, errors, past_ratios, costs - to_cost(reference_now, higher))
    views = Views.of(history.errors, errors, noise, reference, tick_cost)
    least = least_change(history.baseline, higher, min_change, min_amount)
    least_that_shows = np.maximum(least, tick_cost)
    one_tick = noise.landed + tick_cost

    limits = np.maximum(views.limit(budget, least, attempts), one_tick)
    deciding = deciding_attempts(np.where(judged, errors - limits, costs))
    error, value, limit = errors[deciding], now[deciding], limits[deciding]
    slower = error > limit

    limit_for_two = np.maximum(views.limit(budget, least, 2, independent=True), one_tick)[deciding]
    could_be_confirmed = (attempts == 1) & (error > limit_for_two)
    own_error = error - views.excused[deciding]
    gross = own_error - noise.landed > np.maximum(np.log1p(GROSS_CHANGE), least)
    # A single attempt may have run on a slow runner. That is common in real histories, so a single attempt needs a
    # larger change for a stop or a warning.
    repeated = attempts > 1
    beyond_all_runs = costs[deciding] - np.fmax.reduce(history.costs) > np.where(repeated, 0, np.log1p(GROSS_CHANGE))
    looks_slower = own_error - noise.landed > np.maximum(
        np.log1p(np.where(repeated, LARGEST_UNSEEN_CHANGE, LARGE_CHANGE)), least_that_shows
    )
    only_zeros = judged & (attempts == 0)

    mirrored_noise = Noise.of(-history.errors, may_be_exact=noise.deviation == 0)
    # If the newest run stood out, this run may be at the old level or the new one. If it is far from both, it is
    # suspect.
    two_levels = (noise.landed > 0) | (mirrored_noise.landed > 0)
    in_between = two_levels & _between_levels(own_error, history, views.critical(noise, budget), least_that_shows)
    suspect = ~slower & (could_be_confirmed | gross | looks_slower | in_between | only_zeros)
    faster = ~slower & ~suspect & _is_faster(errors, mirrored_noise, views, budget, least_that_shows)

    # With two levels, the nearer one is the baseline. For a suspect value between them, the lower one is.
    nearer_newest = np.abs(error - history.newest_error) < np.abs(error)
    against_newest = two_levels & np.where(in_between, history.newest_error < 0, nearer_newest)
    baseline = np.where(against_newest, history.newest, history.baseline)
    detectable = limit - np.where(against_newest, history.newest_error, 0)
    return HistoryAssessment(
        runs=history.runs,
        judged=judged,
        value=value,
        baseline=baseline,
        change=extra_cost(value, baseline, higher),
        spread=np.where(judged, to_share(noise.deviation), np.nan),
        detectable=np.where(judged, to_share(detectable), np.nan),
        slower=slower,
        suspect=suspect,
        faster=faster,
        large=suspect & gross & beyond_all_runs,
    )


def _between_levels(error: Floats, history: History, critical: Floats, least: Floats) -> Bools:
    """Whether it would block against the lower of the level and the newest run, and lies clearly below the other."""
    lower, upper = np.minimum(history.newest_error, 0), np.maximum(history.newest_error, 0)
    deviation = history.noise.deviation
    above_lower = error - lower > np.maximum(critical * deviation, least)
    below_upper = upper - error > np.maximum(LANDED * deviation, least)
    between: Bools = above_lower & below_upper
    return between


def _is_faster(errors: Floats, mirrored_noise: Noise, views: Views, budget: float, least: Floats) -> Bools:
    """The test for a slowdown, with the signs reversed. A gain that the reference also shows does not count."""
    reference_gain = zero_filled(views.reference.residuals - errors) if views.reference else np.zeros_like(errors)
    mirrored = View(np.maximum(reference_gain, 0), -errors, mirrored_noise)
    excess = -errors - mirrored.limit(views.critical(mirrored_noise, budget), 1.0, least)
    faster: Bools = excess[deciding_attempts(excess)] > 0
    return faster

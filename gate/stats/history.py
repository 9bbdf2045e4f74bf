"""A run against the runs before it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import (
    Bools,
    Floats,
    Ints,
    count,
    extra_cost,
    from_cost,
    newest_entries,
    to_cost,
    to_share,
)
from gate.stats.attempts import deciding_attempts
from gate.stats.clock import Clock
from gate.stats.evidence import Evidence, least_change
from gate.stats.level import Level
from gate.stats.limits import Views
from gate.stats.noise import Noise
from gate.stats.reference import reference_view
from gate.stats.tuning import GROSS_CHANGE, LANDED, MIN_RUNS, WINDOW
from gate.stats.view import View


@dataclass(frozen=True)
class History:
    """What the earlier runs say about each case. Cases with too few of them are NaN throughout."""

    clock: Clock
    runs: Ints
    costs: Floats
    errors: Floats
    noise: Noise
    level: Floats
    """As a cost."""
    baseline: Floats
    """The level in the case's unit."""
    newest: Floats
    """The newest run's value."""
    newest_error: Floats

    @classmethod
    def of(cls, past: Floats, now: Floats, higher: Bools, timed: Bools) -> Self:
        """The present values only help to tell how finely the clock reads."""
        past = past[-WINDOW:] if len(past) else np.full((1, len(higher)), np.nan)
        clock = Clock.of(past, now, higher, timed)
        readings = clock.readings(past)
        runs = count(readings)
        costs = np.where(runs >= MIN_RUNS, to_cost(readings, higher), np.nan)
        level, newest = Level.of(costs), newest_entries(costs)
        noise = Noise.of(level.errors, may_be_exact=~timed)
        # A newest run that stands out is not yet part of the level.
        level_cost = np.where(noise.landed > 0, costs[newest] - noise.landed, level.cost)
        newest_error = costs[newest] - level_cost
        # Going through logarithms would leave a counter's baseline a little off.
        baseline = np.where(newest_error == 0, past[newest], from_cost(level_cost, higher))
        return cls(clock, runs, costs, level.errors, noise, level_cost, baseline, past[newest], newest_error)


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
) -> Evidence:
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
    only_zeros = judged & (attempts == 0)

    # Where the newest run stood out, the next may lie at either level. Well clear of both, it is in doubt.
    mirrored = View(np.zeros_like(errors), -errors, Noise.of(-history.errors, may_be_exact=noise.deviation == 0))
    stood_out = (noise.landed > 0) | (mirrored.noise.landed > 0)
    lower, upper = np.minimum(history.newest_error, 0), np.maximum(history.newest_error, 0)
    above_lower = own_error - lower > np.maximum(views.critical(noise, budget) * noise.deviation, least_that_shows)
    below_upper = upper - own_error > np.maximum(LANDED * noise.deviation, least_that_shows)
    in_between = stood_out & above_lower & below_upper

    suspect = ~slower & (could_be_confirmed | gross | in_between | only_zeros)
    faster = ~slower & ~suspect & _is_faster(mirrored, views, budget, least_that_shows)

    nearer_newest = np.abs(error - history.newest_error) < np.abs(error)
    follows = stood_out & np.where(in_between, history.newest_error < 0, nearer_newest)
    baseline = np.where(follows, history.newest, history.baseline)
    unknown = np.full(len(higher), np.nan)
    return Evidence(
        runs=history.runs,
        judged=judged,
        value=value,
        baseline=baseline,
        change=extra_cost(value, baseline, higher),
        low=unknown,
        high=unknown,
        spread=np.where(judged, to_share(noise.deviation), np.nan),
        detectable=np.where(judged, to_share(limit - np.where(follows, history.newest_error, 0)), np.nan),
        slower=slower,
        suspect=suspect,
        faster=faster,
    )


def _is_faster(mirrored: View, views: Views, budget: float, least: Floats) -> Bools:
    """The plain test with the signs turned. A fast reference takes as much of the credit."""
    gains = mirrored.residuals
    if views.reference:
        gains = np.fmin(gains, np.where(np.isnan(gains), np.nan, -views.reference.residuals))
    excess = gains - mirrored.limit(views.critical(mirrored.noise, budget), np.ones(len(least)), least)
    faster: Bools = excess[deciding_attempts(excess)] > 0
    return faster

"""A run against the runs before it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Bools, Floats, close_gaps, count, extra_cost, from_cost, known, to_cost, to_share
from gate.stats.bar import Bar, independence
from gate.stats.evidence import Evidence
from gate.stats.level import follow
from gate.stats.machine import Machine
from gate.stats.noise import Noise, weights
from gate.stats.reference import Reference
from gate.stats.tuning import MIN_RUNS, WINDOW

# A case that stands out only beside the others must also be slower by itself: by this share of the bar.
_BY_ITSELF = 1 / 3


def against_history(
    now: Floats,
    past: Floats,
    *,
    higher: Bools,
    min_change: Floats,
    budget: float,
    reference_now: Floats | None = None,
    reference_past: Floats | None = None,
) -> Evidence:
    """Judge attempts × cases against runs × cases, oldest first. NaN stands where a case was not measured.

    `budget` is the chance that any case is `slower` when nothing changed.
    """
    past = past[-WINDOW:] if len(past) else np.full((1, len(higher)), np.nan)
    runs, columns = count(past), np.arange(len(higher))
    judged = (runs >= MIN_RUNS) & (count(now) > 0)
    cost, past_cost = to_cost(now, higher), np.where(judged, to_cost(past, higher), np.nan)
    ratios = None
    if reference_now is not None and reference_past is not None and len(reference_past):
        ratios = past_cost - to_cost(reference_past[-WINDOW:], higher), cost - to_cost(reference_now, higher)
    fit = _Fit.of(past_cost, cost, ratios)

    # A change of exactly `min_change` passes, whichever way its logarithm was rounded.
    least = np.log1p(min_change) + 1e-12
    repeated = count(now) > 1
    limit = fit.limit(budget, least, lambda errors, noise: np.where(repeated, independence(errors, noise), 0.0))
    # Only what every attempt shows can stand, so the mildest one decides.
    excess = np.where(judged, fit.now - limit, cost)
    mildest = np.where(np.isnan(excess), np.inf, excess).argmin(axis=0), columns
    error, value = fit.now[mildest], now[mildest]
    slower = error > limit[mildest]
    suspect = ~slower & ~repeated & (error > fit.limit(budget, least, lambda errors, noise: 1.0)[mildest])

    mirror = Noise.of(-fit.past, weights(fit.past))
    gain = -fit.now - (np.maximum(known(-fit.reference.moved), 0) if fit.reference else 0)
    faster = np.fmin.reduce(gain) > mirror.limit(fit.bar.height(budget, mirror.runs), least)

    # A newest run that stood out is the baseline, unless this run is back near the old level.
    newest = close_gaps(past)[0][-1]
    step = to_cost(newest, higher) - fit.level
    follows = (fit.plain.landed | mirror.landed) & (np.abs(error - step) < np.abs(error))
    baseline = np.where(follows | (step == 0), newest, from_cost(fit.level, higher))
    return Evidence(
        runs=runs,
        judged=judged,
        value=value,
        baseline=baseline,
        change=extra_cost(value, baseline, higher),
        spread=np.where(judged, to_share(fit.plain.deviation), np.nan),
        detectable=np.where(judged, to_share(limit[mildest] - np.where(follows, step, 0) - 1e-12), np.nan),
        slower=slower,
        suspect=suspect,
        faster=faster,
    )


@dataclass(frozen=True)
class _Fit:
    """Errors, past and present, seen in up to three ways: plain, beside the other cases, and beside a reference."""

    level: Floats
    past: Floats
    now: Floats
    plain: Noise
    machine: Machine | None
    reference: Reference | None
    bar: Bar

    @classmethod
    def of(cls, past_cost: Floats, cost: Floats, ratios: tuple[Floats, Floats] | None) -> Self:
        level, past = follow(past_cost)
        now = cost - level
        plain = Noise.of(past, weights(past))
        machine = Machine.fit(past, now, plain)
        reference = Reference.fit(past, now, *ratios) if ratios else None
        scores = plain.scores
        if machine:
            beside = machine.rest.scores / machine.scatter[: len(past)]
            scores = np.fmax(scores, np.minimum(beside, scores / _BY_ITSELF))
        # Counters raise no false alarms, so they take no part of the budget.
        bar = Bar.learn(scores[:, ~plain.constant], max(int(np.sum(~plain.constant)), 1))
        return cls(level, past, now, plain, machine, reference, bar)

    def limit(self, budget: float, least: Floats, apart: Callable[[Floats, Noise], Floats | float]) -> Floats:
        """The largest error that passes, for each attempt and case: the lowest that any of the ways allows.

        `apart` tells how independent the attempts are, in one way of seeing them.
        """

        def height(errors: Floats, noise: Noise) -> Floats:
            return self.bar.height(budget, noise.runs, apart(errors, noise))

        plain, machine, reference = self.plain, self.machine, self.reference
        deviations, landed = height(self.now, plain), plain.landed * plain.last
        limit = np.broadcast_to(plain.limit(deviations, least), self.now.shape)
        if machine:
            widened = height(self.now - machine.effect, machine.rest) * machine.scatter[len(self.past) :]
            by_itself = landed + np.maximum(_BY_ITSELF * deviations * plain.deviation, least)
            limit = np.fmin(limit, np.maximum(machine.effect + machine.rest.limit(widened, least), by_itself))
        if reference:
            beside = reference.rest.limit(height(self.now - reference.moved, reference.rest), least)
            limit = np.fmin(limit + known(reference.effect), np.maximum(reference.effect + beside, landed + least))
        return limit

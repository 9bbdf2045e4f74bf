"""A run against the runs before it."""

import numpy as np
from scipy.special import stdtrit

from gate.stats.arrays import (
    Bools,
    Floats,
    close_gaps,
    count,
    extra_cost,
    from_cost,
    known,
    mean,
    median,
    quantile,
    to_cost,
    to_share,
)
from gate.stats.evidence import MIN_RUNS, WINDOW, Evidence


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
    cost, _ = close_gaps(to_cost(past[-WINDOW:], higher))
    runs = count(cost)
    judged = runs >= MIN_RUNS
    steps = np.abs(np.diff(cost, axis=0))
    noise = np.sqrt(mean(np.minimum(steps, 3 * quantile(steps, 0.8)) ** 2) / 2)
    best = np.fmin.reduce(to_cost(now, higher))
    level, recent, last = median(cost[-11:]), median(cost[-3:]), median(cost[-1:])
    level = np.where(np.abs(recent - level) > 4 * noise, recent, level)
    level = np.where((last - level > 3 * noise) & (best > (level + last) / 2), last, level)
    level = np.where(judged, level, np.nan)
    chance = budget / max(int((known(noise) > 0).sum()), 1)
    bar = -stdtrit(np.minimum(np.maximum(runs - 1, 1), np.where(count(now) > 1, 30, 8)), chance)
    value, baseline = from_cost(best, higher), from_cost(level, higher)
    change = extra_cost(value, baseline, higher)
    detectable = np.maximum(to_share(noise * bar), min_change)
    slower = change > detectable + 1e-12
    suspect = ~slower & (change > np.maximum(detectable * 0.6, min_change) + 1e-12)
    faster = change < -detectable / (1 + detectable)
    return Evidence(runs, judged, value, baseline, change, to_share(noise), detectable, slower, suspect, faster)

"""A run against the runs before it."""

import numpy as np
from scipy.special import stdtrit

from gate.stats.arrays import Bools, Floats, extra_cost, from_cost, median, to_cost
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
    cost = to_cost(past[-WINDOW:], higher)
    cost = np.take_along_axis(cost, np.argsort(~np.isnan(cost), axis=0, kind="stable"), 0)
    runs = (~np.isnan(cost)).sum(axis=0)
    judged = runs >= MIN_RUNS
    level = np.where(judged, median(cost[-11:]), np.nan)
    noise = np.maximum(median(np.abs(np.diff(cost, axis=0))) * 1.2, 0.003)
    value = from_cost(np.fmin.reduce(to_cost(now, higher)), higher)
    baseline = from_cost(level, higher)
    change = extra_cost(value, baseline, higher)
    bar = -stdtrit(6, budget / max(judged.sum(), 1))
    detectable = np.maximum(np.expm1(np.minimum(bar * noise, 50)), min_change)
    slower = change > detectable
    suspect = ~slower & (change > np.maximum(detectable / 2, min_change))
    faster = change < -detectable / (1 + detectable)
    return Evidence(runs, judged, value, baseline, change, noise, detectable, slower, suspect, faster)

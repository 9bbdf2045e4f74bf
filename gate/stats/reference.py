"""Another implementation, measured in the same job, as a witness of the machine."""

import numpy as np

from gate.stats.arrays import Floats, count
from gate.stats.level import Level
from gate.stats.noise import Noise
from gate.stats.tuning import MIN_RUNS
from gate.stats.view import View


def reference_view(past: Floats, now: Floats, past_ratios: Floats, ratios: Floats) -> View:
    """From the cases' own errors, and their costs less their references'. A slow reference explains as much."""
    level = Level.of(past_ratios)
    residuals = np.where(count(past_ratios) >= MIN_RUNS, ratios - level.cost, np.nan)
    reference_error = now - residuals
    # A reference that ran unusually fast may have become faster by itself, and then it says nothing.
    credible = reference_error > -Noise.of(past - level.errors).deviation
    explained = np.where(credible, np.maximum(reference_error, 0), np.nan)
    return View(explained, residuals, Noise.of(level.errors))

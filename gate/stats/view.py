"""Views of a run's errors: as they are, or without the part that the suite or a reference explains."""

from dataclasses import dataclass

import numpy as np

from gate.stats.arrays import Floats, count, median
from gate.stats.level import Level
from gate.stats.noise import Noise
from gate.stats.tuning import MIN_RUNS


@dataclass(frozen=True)
class View:
    """Tables are attempts × cases, and NaN where this view has nothing to say."""

    explained: Floats
    """The part of each error that is not the case's own."""
    residuals: Floats
    noise: Noise
    """Of the past residuals."""
    dispersion: Floats | float = 1.0
    """For each attempt, how many times as noisy as usual it is."""

    @property
    def scores(self) -> Floats:
        """The residuals in deviations."""
        return self.residuals / np.where(self.noise.constant, np.nan, self.noise.deviation)

    def limit(self, critical: Floats, noise_left: Floats | float, least: Floats) -> Floats:
        """The largest error that passes.

        A slowdown that the newest stored run already showed is not blamed on this run.
        """
        deviation = self.noise.deviation * noise_left
        significant = self.noise.landed + critical * deviation * self.dispersion
        # One deviation is added, because a true change just under `least` measures above it half the time.
        large_enough = np.maximum(self.noise.newest, 0) + least + deviation
        return self.explained + np.maximum(significant, large_enough)


def suite_view(past: Floats, now: Floats, plain: Noise) -> View:
    """A view with one column, for the typical error of a run's cases.

    It shows a slowdown of the whole suite that each case's own noise would hide.
    """
    deviation = np.where(plain.constant, np.nan, plain.deviation)
    typical_deviation = median(deviation[:, None])

    def typical(errors: Floats) -> Floats:
        scores = (errors / deviation).T
        # The median of two is moved by either of them.
        return np.where(count(scores) > 2, median(scores) * typical_deviation, np.nan)[:, None]

    return View(np.zeros((len(now), 1)), typical(now), Noise.of(typical(past)))


def reference_view(past: Floats, now: Floats, past_ratios: Floats, ratios: Floats) -> View:
    """A view against a reference: another implementation that ran in the same job.

    If the reference was slow too, the machine explains that part of the error. The ratios are the cases' costs minus
    their references' costs.
    """
    level = Level.of(past_ratios)
    residuals = np.where(count(past_ratios) >= MIN_RUNS, ratios - level.cost, np.nan)
    reference_error = now - residuals
    # A reference that ran unusually fast may have become faster by itself, and then it says nothing.
    credible = reference_error > -Noise.of(past - level.errors).deviation
    explained = np.where(credible, np.maximum(reference_error, 0), np.nan)
    return View(explained, residuals, Noise.of(level.errors))

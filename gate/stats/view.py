"""One way of looking at a run's errors: plain, or less what something else explains."""

from dataclasses import dataclass

import numpy as np

from gate.stats.arrays import Floats
from gate.stats.noise import Noise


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
        """The largest error that passes. What the newest run already showed is never laid on this one."""
        deviation = self.noise.deviation * noise_left
        significant = self.noise.landed + critical * deviation * self.dispersion
        # With a deviation to spare, since a change that truly is just under `least` measures above it half the time.
        large_enough = np.maximum(self.noise.newest, 0) + least + deviation
        return self.explained + np.maximum(significant, large_enough)

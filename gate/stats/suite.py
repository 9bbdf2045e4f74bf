"""The typical error of a run's cases. It shows a slowdown of them all that each one's own noise would hide."""

import numpy as np

from gate.stats.arrays import Floats, count, median
from gate.stats.noise import Noise
from gate.stats.view import View


def suite_view(past: Floats, now: Floats, plain: Noise) -> View:
    """From errors, a view with one column."""
    deviation = np.where(plain.constant, np.nan, plain.deviation)
    typical_deviation = median(deviation[:, None])

    def typical(errors: Floats) -> Floats:
        scores = (errors / deviation).T
        # The median of two is moved by either of them.
        return np.where(count(scores) > 2, median(scores) * typical_deviation, np.nan)[:, None]

    return View(np.zeros((len(now), 1)), typical(now), Noise.of(typical(past)))

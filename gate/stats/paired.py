"""Head against base, measured in one job."""

from collections.abc import Sequence

import numpy as np

from gate.stats.arrays import Bools, Floats, extra_cost
from gate.stats.evidence import Evidence

Samples = Sequence[Sequence[Sequence[float]]]


def against_base(
    head: Samples,
    base: Samples,
    past_head: Floats,
    past_base: Floats,
    *,
    higher: Bools,
    min_change: Floats,
    budget: float,
) -> Evidence:
    value, baseline = (np.array([np.median([np.median(s) for s in case]) for case in side]) for side in (head, base))
    change = extra_cost(value, baseline, higher)
    detectable = np.maximum(min_change, 0.12)
    slower = change > detectable
    suspect = ~slower & (change > np.maximum(detectable / 2, min_change))
    faster = change < -detectable / (1 + detectable)
    runs = (~np.isnan(past_head + past_base)).sum(axis=0)
    return Evidence(runs, runs >= 0, value, baseline, change, detectable / 4, detectable, slower, suspect, faster)

"""What the test against the history hands back, and the smallest change that matters."""

from dataclasses import dataclass

import numpy as np

from gate.stats.arrays import ROUNDING_ERROR, Bools, Floats, Ints, to_cost


@dataclass(frozen=True)
class HistoryAssessment:
    """One entry for each case in every field. `slower`, `suspect` and `faster` exclude one another."""

    runs: Ints
    judged: Bools
    value: Floats
    baseline: Floats
    change: Floats
    spread: Floats
    detectable: Floats
    """No smaller change would have blocked this run."""
    slower: Bools
    suspect: Bools
    faster: Bools
    large: Bools
    """The case is suspect, and looks so much slower that it must not merge without a decision."""


def least_change(baseline: Floats, higher: Bools, share: Floats, amount: Floats | float) -> Floats:
    """`min_change` as a difference of costs. It may be a share of the baseline, or an amount in its unit."""
    worsened = baseline + np.where(higher, -amount, amount)
    by_amount = to_cost(worsened, higher) - to_cost(baseline, higher)
    least: Floats = np.fmax(np.log1p(share), by_amount) + ROUNDING_ERROR
    return least

"""The samples of head and base, summed up for each round."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from gate.stats.arrays import NORMAL_MAD, Bools, Floats, median, quantile, to_cost

Samples = Sequence[Sequence[Sequence[float]]]
"""Indexed by case, then by round."""


@dataclass(frozen=True)
class Pairs:
    """Tables of rounds × cases, padded with NaN. A ratio is a difference of costs."""

    head: Floats
    base: Floats
    """With `head`, the medians of the samples."""
    quartile_ratio: Floats
    """Of the two sides' better quartiles, which a disturbance in half of the samples leaves alone."""
    sampling_variance: Floats
    """What the scatter of the samples gives to the ratio of the medians."""
    samples: Floats
    """How many the side with fewer has."""
    sample_range: Floats
    """Of both sides' costs, added up."""

    @classmethod
    def of(cls, head: Samples, base: Samples, higher: Bools) -> Self:
        """Both sides have the same cases and rounds."""
        # Rounds with the same numbers of samples make one array, so no case is padded to the size of the largest.
        by_sizes: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for case, sides in enumerate(zip(head, base, strict=True)):
            for round_, (head_samples, base_samples) in enumerate(zip(*sides, strict=True)):
                by_sizes.setdefault((len(head_samples), len(base_samples)), []).append((round_, case))

        tables = np.full((len(fields(cls)), max(map(len, head), default=0), len(head)), np.nan)
        for places in by_sizes.values():
            rounds, cases = np.array(places).T
            heads = np.array([head[case][round_] for round_, case in places]).T
            bases = np.array([base[case][round_] for round_, case in places]).T
            tables[:, rounds, cases] = _summary(heads, bases, higher[cases])
        return cls(*tables)

    @property
    def samples_in_all(self) -> Floats:
        """For each case, on the side with fewer."""
        total: Floats = np.nansum(self.samples, axis=0)
        return total

    @property
    def constant(self) -> Bools:
        """For each case, whether each side was measured more than once and never varied."""
        samples_agree = np.nansum(self.sample_range, axis=0) == 0
        constant: Bools = samples_agree & all_equal(self.head) & all_equal(self.base) & (self.samples_in_all > 1)
        return constant


def all_equal(rounds: Floats) -> Bools:
    """For each column."""
    equal: Bools = np.fmin.reduce(rounds) == np.fmax.reduce(rounds)
    return equal


def _summary(heads: Floats, bases: Floats, higher: Bools) -> list[Floats]:
    """The fields of `Pairs`, in their order, from two tables of samples × cases."""
    head_costs, base_costs = to_cost(heads, higher), to_cost(bases, higher)
    size = min(len(heads), len(bases))
    # Sample against sample, so that a warm-up which both sides go through is not taken for noise.
    differences = head_costs[:size] - base_costs[:size]
    deviation = (quantile(differences, 0.75) - quantile(differences, 0.25)) / (2 * NORMAL_MAD)
    variance_of_median = deviation**2 * (np.pi / 2) / size
    return [
        median(heads),
        median(bases),
        quantile(head_costs, 0.25) - quantile(base_costs, 0.25),
        variance_of_median,
        np.full(len(higher), size),
        np.ptp(head_costs, axis=0) + np.ptp(base_costs, axis=0),
    ]

"""What the samples of two separate runs say about the error of their ratio."""

from collections.abc import Sequence

import numpy as np

from gate.stats.arrays import NORMAL_MAD, Bools, Floats, median, median_of_three, quantile, to_cost

Samples = Sequence[float]


def sampling_errors(pairs: Sequence[tuple[Samples, Samples]], higher: Bools) -> Floats:
    """The standard error of the log ratio for each pair of a base's and a head's samples; zero if it has none."""
    # Pairs with the same numbers of samples make one array, so none is padded to the size of the largest.
    by_sizes: dict[tuple[int, int], list[int]] = {}
    for index, (base, head) in enumerate(pairs):
        if min(len(base), len(head)) > 1:
            by_sizes.setdefault((len(base), len(head)), []).append(index)
    errors = np.zeros(len(pairs))
    for own in by_sizes.values():
        errors[own] = _errors(*(to_cost(_without_zeros([pairs[i][side] for i in own]), higher[own]) for side in (0, 1)))
    return errors


def _without_zeros(samples: Sequence[Samples]) -> Floats:
    """Samples × cases. A zero from a coarse clock has no logarithm, so it counts as the smallest other sample."""
    table = np.array(samples, dtype=float).T
    return np.asarray(np.fmax(table, np.fmin.reduce(np.where(table > 0, table, np.nan))))


def _errors(base: Floats, head: Floats) -> Floats:
    size = min(len(base), len(head))
    # Samples are compared in order, so that a warm-up which both sides go through is not taken for noise.
    differences = head[:size] - base[:size]
    deviation = (quantile(differences, 0.75) - quantile(differences, 0.25)) / (2 * NORMAL_MAD)
    error_of_median = deviation * np.sqrt(np.pi / 2 / size)
    # A disturbance in half of the samples moves the median and leaves the better quartile alone.
    ratio, quartile_ratio = median(head) - median(base), quantile(head, 0.25) - quantile(base, 0.25)
    unconfirmed = ratio - median_of_three(np.zeros_like(ratio), ratio, quartile_ratio)
    return np.asarray(np.maximum(error_of_median, np.abs(unconfirmed)))

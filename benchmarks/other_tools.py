"""Other tools' published rules, for scores.py. Each gives every case a score, and blocks above its setting."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from gate.stats.arrays import Floats, count


class Tool(NamedTuple):
    rule: Callable[[Floats, Floats], Floats]
    default: float


def ratio(past: Floats, now: Floats) -> Floats:
    return now / past[-1]


def z_score(past: Floats, now: Floats) -> Floats:
    return (now - np.nanmean(past, axis=0)) / np.nanstd(past, axis=0, ddof=1)


def t_test(past: Floats, now: Floats) -> Floats:
    """The negative logarithm of the p-value, against the last 64 runs."""
    return -np.log10(stats.t.sf(z_score(past[-64:], now), count(past[-64:]) - 1).clip(min=1e-300))


def fence(past: Floats, now: Floats) -> Floats:
    """How many interquartile ranges the change lies above the upper quartile of the last 30 changes."""
    changes = np.abs(np.diff(past, axis=0) / past[:-1])[-30:]
    lower, upper = np.nanquantile(changes, [0.25, 0.75], axis=0)
    return (ratio(past, now) - 1 - upper) / (upper - lower).clip(min=1e-6)


def rank_test(base: Floats, head: Floats) -> Floats:
    """The negative logarithm of the two-sided p-value, for tables of cases × samples."""
    one_sided = stats.mannwhitneyu(base, head, alternative="less", axis=1, method="asymptotic").pvalue
    return -np.log10(2 * one_sided)


def significant_ratio(base: Floats, head: Floats) -> Floats:
    significant = rank_test(base, head) > -np.log10(0.002)
    return significant * np.median(head, axis=1) / np.median(base, axis=1)


AGAINST_HISTORY = {
    "Ratio to the last run (github-action-benchmark)": Tool(ratio, 2),
    "t-test (Bencher)": Tool(t_test, -np.log10(0.01)),
    "z-score (Conbench)": Tool(z_score, 5),
    "IQR fence (rustc-perf)": Tool(fence, 3),
}
AGAINST_BASE = {
    "Rank test (benchstat)": Tool(rank_test, -np.log10(0.05)),
    "Ratio and rank test (asv)": Tool(significant_ratio, 1.1),
}

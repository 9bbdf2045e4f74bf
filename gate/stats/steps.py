"""The lasting steps in one series, found with hindsight."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gate.stats.arrays import Floats, extra_cost, median, middle, to_cost

# A pool of runners often deals the same odd machine three or four times in a row, so a level must last five runs.
_SHORTEST = 5
# The newest level has had no time to last that long.
_SHORTEST_LAST = 3
# In standard errors. High, because the place was picked from hundreds and neighbouring runs are not independent.
_BAR = 6.0
_SMALLEST = 0.01


class Shift(NamedTuple):
    """`row` is the first run at the new level, and `change` the extra cost."""

    row: int
    before: float
    after: float
    change: float


def shifts(series: Floats, *, higher: bool) -> list[Shift]:
    """Where the level changed and stayed, oldest first. NaN is a run without the case."""
    rows = np.flatnonzero(~np.isnan(series))
    if len(rows) < _SHORTEST + _SHORTEST_LAST:
        return []
    values, turned = series[rows], np.array(higher)
    cost = to_cost(values, turned)
    edges = _settle(cost, _prune(cost, _split(cost)))
    levels = [median(values[start:end, None])[0] for start, end in pairwise(edges)]
    return [
        Shift(int(rows[edge]), float(before), float(after), float(extra_cost(after, before, turned)))
        for edge, (before, after) in zip(edges[1:-1], pairwise(levels), strict=True)
    ]


def _split(cost: Floats) -> list[int]:
    """Cut where the two sides differ most, and cut the pieces again, for as long as a cut might be real."""
    padded = np.concatenate([cost[2:3], cost, cost[-3:-2]])
    smooth = middle(padded[:-2], cost, padded[2:])
    edges, pieces = [0, len(cost)], [(0, len(cost))]
    while pieces:
        start, end = pieces.pop()
        size, piece = end - start, smooth[start:end]
        left = np.arange(_SHORTEST, size - (_SHORTEST_LAST if end == len(cost) else _SHORTEST) + 1)
        if not len(left):
            continue
        contrast = np.abs(np.cumsum(piece - piece.mean())[left - 1]) * np.sqrt(size / (left * (size - left)))
        noise = np.abs(np.diff(cost[start:end])).mean()
        if contrast.max() > _BAR / 2 * noise > 0:
            edge = start + int(left[contrast.argmax()])
            edges.append(edge)
            pieces += [(start, edge), (edge, end)]
    return sorted(edges)


def _prune(cost: Floats, edges: list[int]) -> list[int]:
    """Drop the weakest cut until every one that is left clears the bar."""

    def strength(index: int) -> float:
        return _strength(cost[edges[index] : edges[index + 1]], cost[edges[index + 1] : edges[index + 2]])

    strengths = [strength(index) for index in range(len(edges) - 2)]
    while strengths and min(strengths) < _BAR:
        weakest = strengths.index(min(strengths))
        del edges[weakest + 1], strengths[weakest]
        for index in range(max(weakest - 1, 0), min(weakest + 1, len(strengths))):
            strengths[index] = strength(index)
    return edges


def _settle(cost: Floats, edges: list[int]) -> list[int]:
    """Move each cut to where runs stop being nearer the old level. It was placed before its neighbours were known."""
    for index in range(1, len(edges) - 1):
        start, edge, end = edges[index - 1 : index + 2]
        old, new = median(cost[start:edge, None]), median(cost[edge:end, None])
        inner = cost[start : end - 1]
        edges[index] = start + 1 + int(np.cumsum(np.abs(inner - old) - np.abs(inner - new)).argmin())
    return edges


def _strength(before: Floats, after: Floats) -> float:
    """Outliers move a mean and two modes flip a median, so both must have moved."""
    old, new = np.sort(before), np.sort(after)
    size = min(abs(new.mean() - old.mean()), abs(new[len(new) // 2] - old[len(old) // 2]))
    if size < _SMALLEST:
        return 0.0
    # A short level may be quiet by luck, so it is taken to be as noisy as the two together.
    pooled = (len(old) * old.var() + len(new) * new.var()) / (len(old) + len(new) - 2)
    return float(size / np.sqrt(sum(max(side.var(), pooled, 1e-12) / len(side) for side in (old, new))))

"""Shifts: the lasting steps in one series, found by binary segmentation."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gate.stats.arrays import ROUNDING_ERROR, Floats, extra_cost, median_of_three, to_cost
from gate.stats.clock import Clock
from gate.stats.noise import Noise
from gate.stats.tuning import LASTING_RUNS, MIN_RUNS, SHIFT_CRITICAL, SHORTEST_LEVEL, SMALLEST_SHIFT, WINDOW


class Shift(NamedTuple):
    """`row` is the first run at the new level, `change` the extra cost, and `runs` how long the level has lasted."""

    row: int
    before: float
    after: float
    change: float
    runs: int

    @property
    def confirmed(self) -> bool:
        """Whether it has lasted too long for a passing disturbance."""
        return self.runs >= LASTING_RUNS


def shifts(series: Floats, *, higher: bool, timed: bool = False) -> list[Shift]:
    """Where the level changed and stayed, oldest first; the last may be too new to be confirmed.

    NaN is a run without the case.
    """
    direction = np.array([higher])
    present = series[~np.isnan(series), None]
    clock = Clock.of(present, present[:0], direction, np.array([timed]))
    rows = np.flatnonzero(~np.isnan(clock.readings(series)))
    if len(rows) <= MIN_RUNS:
        return []
    values = series[rows]
    costs = to_cost(clock.readings(values), direction)
    edges = _refine_cuts(costs, _prune(costs, _split(costs)))
    if newest_runs := _newest_jump(costs[edges[-2] :], max(SMALLEST_SHIFT, clock.tick_cost[0])):
        edges.insert(-1, len(costs) - newest_runs)

    levels = [_median(values[start:end]) for start, end in pairwise(edges)]
    return [
        Shift(int(rows[start]), before.item(), after.item(), extra_cost(after, before, direction).item(), end - start)
        for (start, end), (before, after) in zip(pairwise(edges[1:]), pairwise(levels), strict=True)
    ]


def _median(values: Floats) -> Floats:
    """Of one series without NaN, as an array of one number. On short series it is many times faster than np.median."""
    ordered = np.sort(values)
    low, high = ordered[[(len(values) - 1) // 2]], ordered[[len(values) // 2]]
    return low + (high - low) / 2


def _newest_jump(level: Floats, least: float) -> int:
    """How many of a level's newest runs have clearly left it, to one side. They are too few to be a level yet."""
    for runs in range(LASTING_RUNS - 1, 0, -1):
        earlier = level[:-runs][-WINDOW:, None]
        if len(earlier) < SHORTEST_LEVEL:
            continue
        centre, side = _median(earlier[:, 0]), np.sign(level[-1] - earlier.mean())
        nearest = (side * (level[-runs:] - centre)).min()
        if nearest > least and nearest > SHIFT_CRITICAL * Noise.of(side * (earlier - centre)).deviation[0]:
            return runs
    return 0


def _split(costs: Floats) -> list[int]:
    """Cut where the two sides differ most, and cut the pieces again, for as long as a cut might be real."""
    padded = np.concatenate([costs[2:3], costs, costs[-3:-2]])
    smooth = median_of_three(padded[:-2], costs, padded[2:])
    edges, pieces = [0, len(costs)], [(0, len(costs))]
    while pieces:
        start, end = pieces.pop()
        size, piece = end - start, smooth[start:end]
        # The newest level has had no time to last long.
        shortest_right = LASTING_RUNS if end == len(costs) else SHORTEST_LEVEL
        left_sizes = np.arange(SHORTEST_LEVEL, size - shortest_right + 1)
        if not len(left_sizes):
            continue
        left_sums = np.cumsum(piece - piece.mean())[left_sizes - 1]
        contrasts = np.abs(left_sums) * np.sqrt(size / (left_sizes * (size - left_sizes)))
        noise = np.abs(np.diff(costs[start:end])).mean()
        # Half the critical value is used here, because several steps in one piece hide each other. Pruning applies the
        # full value.
        if noise > 0 and contrasts.max() > SHIFT_CRITICAL / 2 * noise:
            edge = start + int(left_sizes[contrasts.argmax()])
            edges.append(edge)
            pieces += [(start, edge), (edge, end)]
    return sorted(edges)


def _prune(costs: Floats, edges: list[int]) -> list[int]:
    """Drop the weakest cut until every one that is left exceeds the critical value."""

    def score(cut: int) -> float:
        start, edge, end = edges[cut : cut + 3]
        return _welch_score(costs[start:edge], costs[edge:end])

    scores = [score(cut) for cut in range(len(edges) - 2)]
    while scores and min(scores) < SHIFT_CRITICAL:
        weakest = scores.index(min(scores))
        del edges[weakest + 1], scores[weakest]
        for neighbour in range(max(weakest - 1, 0), min(weakest + 1, len(scores))):
            scores[neighbour] = score(neighbour)
    return edges


def _refine_cuts(costs: Floats, edges: list[int]) -> list[int]:
    """Move each cut to where runs stop being nearer the old level. It was placed before its neighbours were known."""
    for index in range(1, len(edges) - 1):
        start, edge, end = edges[index - 1 : index + 2]
        old, new = _median(costs[start:edge]), _median(costs[edge:end])
        inner = costs[start : end - 1]
        misfit_if_cut_after = np.cumsum(np.abs(inner - old) - np.abs(inner - new))
        edges[index] = start + 1 + int(misfit_if_cut_after.argmin())
    return edges


def _welch_score(before: Floats, after: Floats) -> float:
    """The step in standard errors. Outliers move a mean and two modes flip a median, so the smaller move counts."""
    old, new = np.sort(before), np.sort(after)
    size = min(abs(new.mean() - old.mean()), abs(new[len(new) // 2] - old[len(old) // 2]))
    if size < SMALLEST_SHIFT:
        return 0.0
    # A short level may be quiet by luck, so it is taken to be as noisy as the two together.
    sides = [(len(side), side.var()) for side in (old, new)]
    pooled = sum(runs * own for runs, own in sides) / (len(old) + len(new) - 2)
    variance = sum(max(own, pooled) / runs for runs, own in sides)
    return float(size / max(np.sqrt(variance), ROUNDING_ERROR))

"""Head against base, measured in one job."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from gate.stats.arrays import (
    Bools,
    Floats,
    count,
    extra_cost,
    from_cost,
    known,
    mean,
    median,
    middle,
    quantile,
    to_cost,
    to_share,
)
from gate.stats.evidence import Evidence
from gate.stats.tuning import MIN_RUNS, WINDOW

Samples = Sequence[Sequence[Sequence[float]]]

# How far two processes of the same code differ on a shared runner, assumed until the data says otherwise.
_ASSUMED_NOISE = 0.035
# That assumption counts for as much as this many measurements.
_ASSUMED_WEIGHT = 4
# What other cases lend is never less than this: the case at hand may be the suite's noisy one.
_LEAST_LENT = 0.015
# Fewer cases than this say nothing about one another, since half of them may really have changed.
_CROWD = 8
# Other cases count for no more than this many of a case's own measurements.
_MOST_LENT = 7
# However much is known, the tails stay as heavy as a Student t with this many degrees of freedom.
_MOST_FREEDOM = 20


class _Rounds(NamedTuple):
    """Rounds × cases, padded with NaN."""

    head: Floats
    base: Floats
    ratio: Floats
    """Of the two sides' medians, as a difference of costs."""
    quick_ratio: Floats
    """Of their better quartiles, which a disturbance in half of the samples leaves alone."""
    sampling: Floats
    """The variance that the scatter of the samples gives to the ratio."""
    constant: Bools
    """For each case, whether each side was measured more than once and never varied."""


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
    """Judge samples, indexed by case and round. The past tables (runs × cases) only tell how noisy a ratio is."""
    now = _rounds(head, base, higher)
    past = to_cost(past_head[-WINDOW:], higher) - to_cost(past_base[-WINDOW:], higher)
    rounds, runs = count(now.ratio), count(past)
    # The mean, because it cancels a steady drift of the machine when the order alternates.
    ratio = mean(now.ratio)
    exact = np.where(
        runs >= MIN_RUNS, (quantile(np.abs(past), 0.8) == 0) & (now.constant | (rounds == 1)), now.constant
    )
    noise, freedom = _noise(now.ratio, past, exact)
    common = _common(ratio[~exact], past[:, ~exact], budget)

    chance = budget / max(int((~exact).sum()), 1)
    sampling = np.sqrt(mean(now.sampling) / rounds)
    margin = np.where(exact, 0.0, np.maximum(-stdtrit(freedom, chance) * noise, -ndtri(chance) * sampling))
    bare = np.array([sum(map(len, case)) == 1 for case in head], dtype=bool) & ~exact & (runs < MIN_RUNS)
    margin = np.where(bare, np.maximum(margin, _luck(ratio[bare] - common, noise, budget, chance)), margin)
    least = np.log1p(min_change) + 1e-12
    bar = np.maximum(margin + np.where(exact, 0, max(common, 0)), least)
    fast_bar = np.maximum(margin - np.where(exact, 0, min(common, 0)), least)

    agreed = middle(np.zeros_like(now.ratio), now.ratio, now.quick_ratio)
    slower = (mean(agreed) > bar) & (2 * (agreed > bar / 3).sum(axis=0) > rounds)
    suspect = ~slower & (mean(agreed) > np.maximum(0.6 * bar, least))
    value, baseline = _typical(now.head, higher), _typical(now.base, higher)
    change, spread = extra_cost(value, baseline, higher), np.where(exact, 0.0, to_share(np.maximum(noise, sampling)))
    faster = mean(agreed) < -fast_bar
    return Evidence(runs, rounds > 0, value, baseline, change, spread, to_share(bar), slower, suspect, faster)


def _rounds(head: Samples, base: Samples, higher: Bools) -> _Rounds:
    tables = np.full((5, max(map(len, head), default=0), len(head)), np.nan)
    # Rounds with the same numbers of samples make one array, so no case is padded to the size of the largest.
    alike: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for case, sides in enumerate(zip(head, base, strict=True)):
        for turn, (new, old) in enumerate(zip(*sides, strict=True)):
            alike.setdefault((len(new), len(old)), []).append((turn, case))
    for sizes, places in alike.items():
        turns, cases = np.array(places).T
        heads, bases = (np.array([side[case][turn] for turn, case in places]).T for side in (head, base))
        new_cost, old_cost, size = to_cost(heads, higher[cases]), to_cost(bases, higher[cases]), min(sizes)
        # Sample against sample, so that a warm-up which both sides go through is not taken for noise.
        gaps = new_cost[:size] - old_cost[:size]
        tables[:, turns, cases] = (
            median(heads),
            median(bases),
            quantile(new_cost, 0.25) - quantile(old_cost, 0.25),
            # From the quartiles to a deviation, and from that to the variance of a median.
            ((quantile(gaps, 0.75) - quantile(gaps, 0.25)) / 1.35) ** 2 * (np.pi / 2) / size,
            np.where(np.ptp(new_cost, axis=0) + np.ptp(old_cost, axis=0) > 0, -np.inf, size),
        )
    heads, bases, quick_ratio, sampling, equal_samples = tables
    constant = _same(heads) & _same(bases) & (known(equal_samples).sum(axis=0) > 1)
    return _Rounds(heads, bases, to_cost(heads, higher) - to_cost(bases, higher), quick_ratio, sampling, constant)


def _same(rounds: Floats) -> Bools:
    same: Bools = np.fmin.reduce(rounds) == np.fmax.reduce(rounds)
    return same


def _typical(rounds: Floats, higher: Bools) -> Floats:
    """The geometric mean, without its rounding error where the rounds agree."""
    return np.where(_same(rounds), rounds[0], from_cost(mean(to_cost(rounds, higher)), higher))


def _noise(ratios: Floats, past: Floats, exact: Bools) -> tuple[Floats, Floats]:
    """The deviation of each case's mean ratio, pooled from all that tells of it, and its degrees of freedom."""
    ratio, rounds, runs = mean(ratios), count(ratios), count(past)
    between_rounds = known((ratios - ratio) ** 2).sum(axis=0) / rounds
    repeated = ~exact & (rounds > 1)
    lent, worth = _lent(ratio[~exact], np.sqrt(between_rounds[repeated] / (rounds[repeated] - 1)))
    # Cases differ, so the others count for little beside a case's own rounds and runs, if it has any.
    weight = np.where((rounds == 1) & (runs < MIN_RUNS), worth, min(worth, _MOST_LENT))
    freedom = weight + runs + rounds - 1
    return np.sqrt((weight * lent + _squares(past) + between_rounds) / freedom), np.minimum(freedom, _MOST_FREEDOM)


def _lent(ratio: Floats, wobble: Floats) -> tuple[float, float]:
    """The variance that the assumption and the scatter between cases suggest, and how many measurements it is worth.

    `wobble` is the standard error of each ratio that has several rounds behind it.
    """
    if len(ratio) < _CROWD:
        return _ASSUMED_NOISE**2, _ASSUMED_WEIGHT
    # Real changes scatter the cases too. They leave the rounds alone, and slowdowns leave the faster side alone.
    centre, pure = np.median(ratio), wobble if len(wobble) >= _CROWD else -ratio[ratio < 0]
    most = max(1.48 * np.median(pure) if len(pure) else 0, _ASSUMED_NOISE)
    bulk = np.clip(1.48 * np.median(np.abs(ratio - centre)), _LEAST_LENT, most)
    # A few noisy cases give themselves away when the second fastest lies further out than the fastest should.
    tail = (np.sort(ratio)[1] - min(centre, 0)) / ndtri(0.5 / len(ratio))
    scatter = np.clip(tail, bulk, min(3 * bulk, 1.5 * most))
    # A median deviation is worth about a third of its observations.
    worth = _ASSUMED_WEIGHT + len(ratio) / 3
    return (_ASSUMED_WEIGHT * _ASSUMED_NOISE**2 + len(ratio) / 3 * scatter**2) / worth, min(worth, _MOST_FREEDOM)


def _luck(ratio: Floats, noise: Floats, budget: float, chance: float) -> Floats:
    """The margin for cases of one bare value a side, where nothing shows which of them are the noisy ones.

    Luck runs both ways, and in a cubic tail the worst case lies k times as far out as the best once in k³ runs. A real
    speed-up must not blind the test, so the margin stops where the assumed noise's tails would put it.
    """
    mirrored = -ratio.min(initial=0) / budget ** (1 / 3)
    margin: Floats = np.minimum(mirrored, -stdtrit(_ASSUMED_WEIGHT, chance) * noise)
    return margin


def _squares(past: Floats) -> Floats:
    """The sum of squares of past ratios. A few were real changes, so none counts for much more than the rest."""
    size = np.abs(past)
    most = np.where(count(past) >= MIN_RUNS, 3 * quantile(size, 0.8), 3 * _ASSUMED_NOISE)
    squares: Floats = known(np.minimum(size, most) ** 2).sum(axis=0)
    return squares


def _common(ratio: Floats, past: Floats, budget: float) -> float:
    """The change that two cases in three share, if the machine can explain it. Their scatter cannot show this."""
    if len(ratio) < _CROWD:
        return 0.0
    earlier = median(past.T)[:, None]
    noise = np.sqrt((_ASSUMED_WEIGHT * _ASSUMED_NOISE**2 + _squares(earlier)) / (_ASSUMED_WEIGHT + count(earlier)))
    common = float(np.clip(0, *np.quantile(ratio, [1 / 3, 2 / 3])))
    return common if abs(common) < -stdtrit(_MOST_FREEDOM, budget / 2) * noise[0] else 0.0

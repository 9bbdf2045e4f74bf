"""How far a case strays from its level when nothing has changed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Bools, Floats, Ints, count, known

# Runner pools change, so a run counts half as much after this many more.
_HALF_LIFE = 30
# Lucky runs say little about how slow an unlucky one can be, so they count a quarter as much. The mean is one.
_SLOW_SIDE, _FAST_SIDE = 1.6, 0.4
# In deviations. Large errors are the tail that causes false blocks and must count, but one freak must not blind us.
_FREAK = 10.0
# No timing is steadier than this.
_FLOOR = 0.005
# In deviations. A newest run this much worse may be a slowdown that has just landed.
_LANDED = 2.0


@dataclass(frozen=True)
class Noise:
    """What a table of past errors (runs × cases) says about each case."""

    runs: Ints
    deviation: Floats
    scores: Floats
    """Each error in deviations of the other runs, as it would have scored had it been judged."""
    last: Floats
    landed: Bools
    """Whether the newest run stands out, in which case it is left out of the noise and the scores."""
    constant: Bools
    """Whether the runs before the newest all lay exactly on their level, as a counter's do."""

    @classmethod
    def of(cls, errors: Floats, weight: Floats, extra: Floats | float = 0.0) -> Self:
        """`weight` comes from `weights`, and `extra` is a variance that the errors do not show."""
        newest = len(errors) - 1 - np.isnan(errors[::-1]).argmin(axis=0), np.arange(errors.shape[1])
        filled = known(errors)
        whole, others = variance(filled, weight)
        scores = errors / np.sqrt(others + extra)
        last, last_scores = filled[newest], known(scores[newest])
        constant = np.count_nonzero(filled, axis=0) == (last != 0)
        # When the whole suite moved, a new runner image say, it moved the cases that do not stand out too.
        whole_suite = np.count_nonzero(last_scores > _LANDED / 2) > np.count_nonzero(~constant | (last != 0)) / 2
        landed = last_scores > np.where(constant | whole_suite, 0, _LANDED)
        scores[newest] = np.where(landed, np.nan, scores[newest])
        deviation = np.sqrt(np.where(landed, others[newest], whole) + extra)
        return cls(count(errors), np.where(constant, 0.0, deviation), scores, last, landed, constant)

    def limit(self, deviations: Floats, least: Floats) -> Floats:
        """The largest error that passes. What the newest run already showed is never laid on this one."""
        # With a deviation to spare, since a change that truly is just under `least` measures above it half the time.
        matters = np.maximum(self.last, 0) + least + self.deviation
        return np.maximum(self.landed * self.last + deviations * self.deviation, matters)


def weights(errors: Floats) -> Floats:
    """Each entry's weight, by the number of newer ones in its column. A column adds up to one, unless it is empty."""
    present = ~np.isnan(errors)
    decay = 0.5 ** (np.arange(len(errors) + 1) / _HALF_LIFE)
    weight = present * decay[np.cumsum(present[::-1], axis=0)[::-1]]
    shares: Floats = weight / np.maximum(weight.sum(axis=0), 1e-9)
    return shares


def variance(errors: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Each column's mean square; and, for each entry, the same without that entry."""
    squares = errors**2 * np.where(errors < 0, _FAST_SIDE, _SLOW_SIDE)
    rest = np.maximum(1 - weight, 1e-9)

    def without_each(parts: Floats) -> Floats:
        others: Floats = (parts.sum(axis=0) - parts) / rest + _FLOOR**2
        return others

    parts = weight * np.minimum(squares, _FREAK**2 * without_each(weight * squares))
    return parts.sum(axis=0) + _FLOOR**2, without_each(parts)

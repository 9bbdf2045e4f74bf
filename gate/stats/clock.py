"""Clock resolution. A rounded time is not exact, and a time of zero usually means that nothing was measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import ROUNDING_ERROR, ZERO, Bools, Floats, median, to_cost
from gate.stats.tuning import GROSS_CHANGE, MIN_RUNS

# With more significant digits, a tick is far below the noise floor.
_DIGITS = 3


@dataclass(frozen=True)
class Clock:
    """The resolution of each timed case, read from the digits of its values."""

    higher: Bools
    timed: Bools
    tick: Floats
    """In the case's unit; zero where the values are not rounded, or not timed."""
    tick_cost: Floats
    """The difference of costs that rounding alone can cause."""
    reads_zero: Bools
    """Whether the case is so quick that zero is a true reading."""

    @classmethod
    def of(cls, past: Floats, now: Floats, higher: Bools, timed: Bools) -> Self:
        """From earlier values and present ones, each a table with a column for each case."""
        positive = np.where(past > 0, past, np.nan)
        recent, smallest = positive[-MIN_RUNS:], np.fmin.reduce(positive, initial=np.nan)
        tick = np.where(timed, _tick(np.vstack([smallest, recent, now])), 0.0)
        typical = np.fmax(np.fmax(median(recent), smallest), tick)
        # One tick down changes the ratio more than one tick up, so that direction is used.
        one_tick = np.log(np.maximum(typical, ZERO)) - np.log(np.maximum(typical - tick, ZERO))
        tick_cost = np.minimum(one_tick + ROUNDING_ERROR, np.log1p(GROSS_CHANGE) - ROUNDING_ERROR)
        return cls(higher, timed, tick, tick_cost, ~(smallest > tick * (1 + ROUNDING_ERROR)))

    def readings(self, values: Floats) -> Floats:
        """The values with each zero time read as one tick, where that is plausible, and else as not measured."""
        return np.where(self.timed & (values == 0), np.where(self.reads_zero, self.tick, np.nan), values)

    def costs(self, values: Floats) -> Floats:
        """The costs of the values to judge. A rate of zero is kept, since that is as slow as a case can be."""
        return to_cost(np.where(self.higher & ~self.reads_zero, values, self.readings(values)), self.higher)


def _tick(values: Floats) -> Floats:
    """The largest power of ten, up to 1, that divides every value of a column; zero if it takes many digits."""
    smallest = np.fmin.reduce(np.where(values > 0, values, np.nan), initial=np.inf)
    tick = np.zeros(values.shape[1])
    with np.errstate(all="ignore"):
        first_digit = np.floor(np.log10(smallest) + ROUNDING_ERROR)
        for digit in reversed(range(_DIGITS)):
            # The zeros at the end of a whole number may well be significant.
            candidate = 10 ** np.minimum(first_digit - digit, 0)
            ticks = values / candidate
            divides = ~(np.abs(ticks - np.round(ticks)) > ROUNDING_ERROR * ticks).any(axis=0)
            tick = np.where(divides, candidate, tick)
    return tick

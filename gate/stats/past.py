"""What the earlier runs say about each case."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Bools, Floats, Ints, count, from_cost, newest_entries, to_cost
from gate.stats.clock import Clock
from gate.stats.level import Level
from gate.stats.noise import Noise
from gate.stats.tuning import MIN_RUNS, WINDOW


@dataclass(frozen=True)
class History:
    """Each case's level and noise. A case with too few runs is NaN throughout."""

    clock: Clock
    runs: Ints
    costs: Floats
    errors: Floats
    noise: Noise
    level: Floats
    """The level as a cost (see `to_cost`)."""
    baseline: Floats
    """The level in the case's unit."""
    newest: Floats
    """The newest run's value."""
    newest_error: Floats

    @classmethod
    def of(cls, past: Floats, now: Floats, higher: Bools, timed: Bools) -> Self:
        """Summarise `past`. The values in `now` are used only to find the clock's resolution."""
        past = past[-WINDOW:] if len(past) else np.full((1, len(higher)), np.nan)
        clock = Clock.of(past, now, higher, timed)
        readings = clock.readings(past)
        runs = count(readings)
        costs = np.where(runs >= MIN_RUNS, to_cost(readings, higher), np.nan)
        level, newest = Level.of(costs), newest_entries(costs)
        noise = Noise.of(level.errors, may_be_exact=~timed)
        # A newest run that stands out is not yet part of the level.
        level_cost = np.where(noise.landed > 0, costs[newest] - noise.landed, level.cost)
        newest_error = costs[newest] - level_cost
        # Going through logarithms would leave a counter's baseline a little off.
        baseline = np.where(newest_error == 0, past[newest], from_cost(level_cost, higher))
        return cls(clock, runs, costs, level.errors, noise, level_cost, baseline, past[newest], newest_error)

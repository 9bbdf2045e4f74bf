"""Times from a coarse clock.

Each reading is a whole number of ticks, and so are the median and the minimum: they jump by a tick or do not move at
all. The mean of many readings does follow the true time, so it is used to find the value between the ticks.
"""

from collections.abc import Sequence

from gate.model import units

_MOST_TICKS = 50
"""Above this, one tick is under 2% of the value."""
_FEWEST_SAMPLES = 20
_SAMPLES_SEARCHED = 500
_BROWSER_TICKS_NS = (1_000_000, 100_000, 20_000, 5_000)
"""To what browsers round `performance.now()`, coarsest first."""
_FLOAT_ERROR_NS = 2


def of_browser(readings: Sequence[float], unit: str) -> float | None:
    """The tick of a browser's clock, if every reading is a whole number of them."""
    if not (to_ns := units.factor(unit, "ns")):
        return None
    # A fine clock hits one multiple of a small tick by chance too often, but not three.
    for tick in _BROWSER_TICKS_NS if len(set(readings) - {0}) > 2 else _BROWSER_TICKS_NS[:2]:
        if all(abs(each * to_ns - round(each * to_ns / tick) * tick) <= _FLOAT_ERROR_NS for each in readings):
            return tick / to_ns
    return None


def refined_by_mean(value: float, mean: float, tick: float) -> float:
    """The mean, but at most one tick from the value, so that a few stalled calls cannot move it far."""
    return min(max(mean, value - tick), value + tick) if value <= _MOST_TICKS * tick else value


def refined_by_samples(value: float, samples: Sequence[float]) -> float:
    """If the samples show a coarse clock, their mean, with each limited to two ticks from the value. Else the value."""
    if len(samples) < _FEWEST_SAMPLES or not (tick := _tick_near(value, samples[:_SAMPLES_SEARCHED])):
        return value
    low, high = value - 2 * tick, value + 2 * tick
    return sum(min(max(sample, low), high) for sample in samples) / len(samples)


def _tick_near(value: float, samples: Sequence[float]) -> float | None:
    """The step from the value's level to the next, if the samples have few levels and that step divides the value."""
    levels = {float(f"{sample:.4g}") for sample in set(samples)}
    if not 2 <= len(levels) <= len(samples) / 3:
        return None
    level = min(levels, key=lambda each: abs(each - value))
    tick = min(abs(other - level) for other in levels - {level})
    count = level / tick
    return tick if 1 <= round(count) <= _MOST_TICKS and abs(count - round(count)) < 0.1 else None

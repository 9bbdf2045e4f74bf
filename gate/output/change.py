"""The one wording of a change. A change is extra cost: 0.1 is 10% slower, and -0.5 is half the time."""

from gate.model import Direction, units
from gate.output.numbers import number, percent, share, signed

# From a twofold gain on, a factor is clearer than a percentage: 99% less and 99.9% less differ tenfold.
_GAIN_AS_FACTOR = 2.0
# Nobody reads 117,244% at a glance.
_LOSS_AS_FACTOR = 10.0
_LEAST_COST = 1e-9


def change(extra_cost: float, unit: str = "s", better: Direction | None = None) -> str:
    """`24% slower`, `40% less time`, `2× faster`. What is neither a time nor a rate is `24% more` or `24% worse`."""
    meaning = units.parse(unit)
    higher = (better or meaning.better) == "higher"
    if higher:
        worse, improved = ("slower", "faster") if meaning.kind.endswith("/s") else ("worse", "better")
    else:
        worse, improved = ("slower", "faster") if meaning.kind.startswith("time") else ("more", "less")
    if extra_cost and is_tiny(extra_cost):
        # An exact count can block on less than the usual digits show.
        return f"{number(float(f'{abs(extra_cost) * 100:.1g}'))}% {worse if extra_cost > 0 else improved}"
    if extra_cost >= 0:
        return f"{_times(1 + extra_cost) if 1 + extra_cost >= _LOSS_AS_FACTOR else share(extra_cost)} {worse}"
    factor = 1 / max(1 + extra_cost, _LEAST_COST)
    if higher and round(factor, 2) == 1:
        return f"{share(extra_cost)} {improved}"
    if higher or (improved == "faster" and round(factor, 2) >= _GAIN_AS_FACTOR):
        return f"{_times(factor)} {improved}"
    return f"{share(extra_cost)} {'less time' if improved == 'faster' else 'less'}"


def is_tiny(extra_cost: float) -> bool:
    """Whether it would be printed as 0%."""
    return share(extra_cost) == "0%"


def with_interval(extra_cost: float, interval: tuple[float, float] | None) -> str:
    """`+5.1% (4.2 to 6.0)`; without an interval, `+5.1%`."""
    if interval is None:
        return signed(extra_cost)
    low, high = map(percent, interval)
    return f"{signed(extra_cost)} ({low} to {high})"


def _times(factor: float) -> str:
    return f"{factor:,.0f}×" if factor >= 100 else f"{factor:.3g}×"

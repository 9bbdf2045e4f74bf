"""The one wording of a change. A change is extra cost: 0.1 is 10% slower, and -0.5 is half the time."""

from gate.model import Direction, units
from gate.output.numbers import percent, share, signed

# From half the cost on, a share says little: 99% and 99.9% less are ten times apart.
_FACTOR_FROM = 2.0
_LEAST_COST = 1e-9


def change(extra_cost: float, unit: str = "s", better: Direction | None = None) -> str:
    """`24% slower`, `40% less time`, `2× faster`. What is neither a time nor a rate is `24% more` or `24% worse`."""
    meaning = units.parse(unit)
    factor = 1 / max(1 + extra_cost, _LEAST_COST)
    if (better or meaning.better) == "higher":
        worse, improved = ("slower", "faster") if meaning.kind.endswith("/s") else ("worse", "better")
        return f"{share(extra_cost)} {worse}" if extra_cost >= 0 else f"{_times(factor)} {improved}"
    if not meaning.kind.startswith("time"):
        return f"{share(extra_cost)} {'more' if extra_cost >= 0 else 'less'}"
    if extra_cost >= 0:
        return f"{share(extra_cost)} slower"
    return f"{_times(factor)} faster" if round(factor, 2) >= _FACTOR_FROM else f"{share(extra_cost)} less time"


def with_interval(extra_cost: float, interval: tuple[float, float] | None) -> str:
    """`+5.1% (4.2 to 6.0)`; without an interval, `+5.1%`."""
    if interval is None:
        return signed(extra_cost)
    low, high = map(percent, interval)
    return f"{signed(extra_cost)} ({low} to {high})"


def _times(factor: float) -> str:
    return f"{factor:,.0f}×" if factor >= 100 else f"{factor:.3g}×"

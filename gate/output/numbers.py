"""Numbers as people read them."""

import math
from collections.abc import Sequence

from gate.model import units

_BARS = "▁▂▃▄▅▆▇█"


def number(value: float, *, exact: bool = False) -> str:
    """Four significant digits or, with `exact`, all that it has."""
    value = units.tidy(value) if exact else units.significant(value)
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.12g}"
    whole = math.floor(math.log10(abs(value))) + 1
    text = f"{value:{',' if whole > 4 else ''}.{max((12 if exact else 4) - whole, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def quantity(value: float, unit: str, *, like: float | None = None, exact: bool = False) -> str:
    """A value with its unit. Times take the unit that suits `like`, so that one case's numbers share one."""
    shown, factor = units.readable(like or value, unit)
    return f"{number(value * factor, exact=exact)} {shown}".rstrip()


def percent(value: float) -> str:
    """0.06 as 6.0, and -1.5 as -150."""
    hundredths = value * 100
    if abs(hundredths) >= 1e15:
        return f"{hundredths:.3g}"
    return f"{hundredths:z,.{0 if abs(hundredths) >= 100 else 1}f}"


def share(value: float) -> str:
    """0.244 as 24.4%, without its sign."""
    return percent(abs(value)).removesuffix(".0") + "%"


def signed(value: float) -> str:
    """A change in cost: + is slower."""
    text = share(value)
    return text if text == "0%" else ("+" if value > 0 else "-") + text


def sparkline(values: Sequence[float]) -> str:
    """The values as bars. A range under a tenth of the level is not stretched, so that noise looks flat."""
    low, high = min(values), max(values)
    span = max(high - low, 0.1 * high) or 1.0
    return "".join(_BARS[round((value - low) / span * (len(_BARS) - 1))] for value in values)

"""Numbers as the page's data holds them."""

import math
import sys
from datetime import datetime
from typing import Any

from gate.baseline.table import Table

Json = dict[str, Any]


def short(value: float) -> float:
    """Six significant digits. JSON has no infinity, so the largest number stands in for it."""
    return float(f"{value:.6g}") if math.isfinite(value) else math.copysign(sys.float_info.max, value)


def listed(values: Table) -> str:
    """Comma-separated text, empty where a value is missing. The page parses it only for the cases that it draws."""
    numbers = tuple(values.ravel().tolist())
    # One format call for all the numbers is twice as fast as one for each.
    text = ("%.6g," * len(numbers) % numbers).removesuffix(",")
    return text.replace("nan", "").replace("-inf", "").replace("inf", "")


def seconds(time: datetime | None) -> int | None:
    """A time as seconds since 1970."""
    return int(time.timestamp()) if time else None

"""Numbers as the page's data holds them."""

import math
import sys
from collections.abc import Iterable
from datetime import datetime
from typing import Any

Json = dict[str, Any]


def short(value: float) -> float:
    """Six significant digits. JSON has no infinity, so the largest number stands in for it."""
    return float(f"{value:.6g}") if math.isfinite(value) else math.copysign(sys.float_info.max, value)


def listed(values: Iterable[float]) -> str:
    """Text, with nothing for a gap: the page splits it only for the cases that it draws."""
    return ",".join([f"{value:.6g}" if math.isfinite(value) else "" for value in values])


def seconds(time: datetime | None) -> int | None:
    """Since 1970."""
    return int(time.timestamp()) if time else None

"""What a unit measures, how it converts, and which way is better."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Direction = Literal["lower", "higher"]

_TIME_NAMES = {
    1e-12: "ps picosecond",
    1e-9: "ns nsec nanos nanosecond",
    1e-6: "µs μs us µsec usec micros microsecond",
    1e-3: "ms msec millis millisecond",
    1.0: "s sec second",
    60.0: "min minute",
    3600.0: "h hr hour",
}
_SECONDS = {
    name + plural: scale
    for scale, names in _TIME_NAMES.items()
    for name in names.split()
    for plural in (("", "s") if len(name) > 2 and not name.endswith("s") else ("",))
}
_PRINTED_TIMES = {1e-9: "ns", 1e-6: "µs", 1e-3: "ms", 1.0: "s"}
_PREFIXES = (("", "", ""), ("k", "kilo", "kibi"), ("m", "mega", "mebi"), ("g", "giga", "gibi"), ("t", "tera", "tebi"))
_BYTES = {
    name: float(base**power)
    for power, (letter, decimal, binary) in enumerate(_PREFIXES)
    for base, short, long in ((1000, letter, decimal), (1024, letter and letter + "i", binary))
    for name in (short + "b", long + "byte", long + "bytes")
}
_OPERATIONS = {"", "1", "op", "ops", "operation", "operations", "it", "iter", "iters", "iteration", "iterations"}
_COUNTED = r"([KkMG]?)(ops?|elem|elements|items?|req|requests)"
_BITS = r"([KMG])b(?:its?)?"
_RATE_WORDS = r"[kmgtp]?(?:flops|iops|bps|ibps|hz)|.*[-_]per[-_]s(?:ec(?:ond)?)?"
_COSTS = {"cycles", "instructions", "allocs", "allocations"}
_MULTIPLES = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}


@dataclass(frozen=True, slots=True)
class Unit:
    """Units of one `kind` convert by `scale`. An unknown unit is a kind of its own."""

    kind: str
    scale: float = 1.0
    better: Direction | None = None


@lru_cache(maxsize=1024)
def parse(text: str) -> Unit:
    """The meaning of a unit as people spell it: `us`, `ns/op`, `Megabytes`, `ops/ms`, `req per second`."""
    top, slash, bottom = (part.strip() for part in re.sub(r"(?i) per ", "/", text).partition("/"))
    if not slash and top.lower() in ("hz", "ips", "rps", "qps", "fps", "tps"):
        return Unit("req/s" if top.lower() == "rps" else "ops/s", 1.0, "higher")
    amount = _amount(top, bottom.lower() in _SECONDS)
    if not slash or bottom.lower() in _OPERATIONS:
        return amount
    if bottom.lower() in _SECONDS and amount.kind != "time":
        kind = "ops" if top.lower() in _OPERATIONS else amount.kind
        return Unit(f"{kind}/s", amount.scale / _SECONDS[bottom.lower()], "higher")
    is_rate = amount.kind != "time" and any(_is_span_of_time(divisor) for divisor in bottom.split("/"))
    return Unit(f"{amount.kind}/{bottom.lower()}", amount.scale, "higher" if is_rate else amount.better)


def _is_span_of_time(divisor: str) -> bool:
    """As in `MB/s/core`, `MB/s (read)` or `bytes/cycle`."""
    word = re.split(r"[ .(]", divisor.strip().lower())[0]
    return word in _SECONDS or word in ("cycle", "cycles")


def _amount(text: str, per_second: bool) -> Unit:
    word = text.lower().split(" (")[0]
    # Only the letter case distinguishes bits from bytes (Mb, MB), and megasamples from milliseconds (MS, ms).
    if per_second and (bits := re.fullmatch(_BITS, text)):
        return Unit("size", _MULTIPLES[bits[1]] / 8, "lower")
    if word in _SECONDS and not (per_second and text.endswith("S")):
        return Unit("time", _SECONDS[word], "lower")
    if word in _BYTES:
        return Unit("size", _BYTES[word], "lower")
    if counted := re.fullmatch(_COUNTED, text):
        things = {"op": "ops", "elements": "elem", "item": "items", "requests": "req"}.get(counted[2], counted[2])
        return Unit(things, _MULTIPLES[counted[1]])
    return Unit("%" if word == "percent" else word, better=_plain_direction(word))


def _plain_direction(word: str) -> Direction | None:
    """For a unit that converts to no other, and still shows which way is better."""
    if re.fullmatch(_RATE_WORDS, word):
        return "higher"
    # Go's own metrics are named like `p99-ns` and `peak-RSS-bytes`.
    _, hyphen, ending = word.rpartition("-")
    is_amount = bool(hyphen) and ending not in ("min", "h") and (ending in _SECONDS or ending in _BYTES)
    return "lower" if is_amount or word in _COSTS else None


def factor(source: str, target: str) -> float | None:
    """What to multiply a value in `source` by to have it in `target`; None when they are of different kinds."""
    if source == target:
        return 1.0
    a, b = parse(source), parse(target)
    return tidy(a.scale / b.scale) if a.kind == b.kind else None


def as_cost(value: float, unit: str, better: Direction | None) -> float:
    """A number that grows as the value gets worse, and is the same in every unit of one kind."""
    scaled = value * parse(unit).scale
    return 1 / max(scaled, 1e-100) if better == "higher" else scaled


def is_timed(unit: str) -> bool:
    """Whether the values come from a clock, as a time or a rate does. Such a case is never an exact counter."""
    kind = parse(unit).kind
    return kind.partition("/")[0] == "time" or kind.endswith("/s")


def reciprocal(source: str, target: str) -> float | None:
    """What to divide by a value in `source` to have it in `target`, for the time and the rate of one operation."""
    a, b = parse(source), parse(target)
    return tidy(1 / (a.scale * b.scale)) if {a.kind, b.kind} == {"time", "ops/s"} else None


def convert(value: float, source: str, target: str) -> float | None:
    """A value in another unit; None where they do not convert, or where a zero has no inverse."""
    if (scale := factor(source, target)) is not None:
        return value * scale
    dividend = reciprocal(source, target)
    return tidy(dividend / value) if dividend and value else None


@lru_cache(maxsize=1024)
def spelling(text: str) -> tuple[str, float]:
    """The unit as results.json spells it, and the factor to it. A time becomes s, ms, µs or ns."""
    unit = parse(text)
    if unit.kind != "time":
        return text.strip(), 1.0
    scale = min(max(unit.scale, 1e-9), 1.0)
    return _PRINTED_TIMES[scale], tidy(unit.scale / scale)


def tidy(value: float) -> float:
    """Round away the floating-point error of a conversion, so that 1.2 ms equals 1200 µs exactly."""
    return float(f"{value:.12g}")


def readable(value: float, unit: str) -> tuple[str, float]:
    """The unit in which a person would write this value, and the factor to it."""
    meaning = parse(unit)
    if meaning.kind != "time" or not value or 0.1 <= value < 10_000:
        return unit, 1.0
    scale = max((s for s in _PRINTED_TIMES if s <= value * meaning.scale), default=1e-9)
    return _PRINTED_TIMES[scale], tidy(meaning.scale / scale)


def significant(value: float) -> float:
    """A value at the four significant digits at which it is printed, and so compared with a limit."""
    return float(f"{value:.4g}")

"""Typed access to JSON from outside, with errors that name the key."""

import math
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

from gate.model.errors import GateError, nearest, quote

MAX_BYTES = 256 * 2**20
MAX_NAME = 2000
# Far above any measurement, and low enough that no conversion or ratio overflows.
MAX_VALUE = 1e100
_MAX_SPELL_CHECKS = 20


def mapping(value: object, what: str, keys: Collection[str] = ()) -> Mapping[str, Any]:
    """A JSON object. Unknown keys are allowed, unless one looks like a misspelling of a missing key from `keys`."""
    if not isinstance(value, Mapping):
        raise GateError(f"{what} must be an object, not {quote(value)}")
    foreign = [key for key in value if key not in keys] if keys else []
    for key in foreign[:_MAX_SPELL_CHECKS]:
        if meant := nearest(str(key), (known for known in keys if known not in value), cutoff=0.85):
            raise GateError(f"unknown key {quote(key)}; did you mean {meant!r}?")
    return value


def sequence(value: object, what: str) -> list[Any]:
    """A list; absent counts as empty."""
    if value is not None and not isinstance(value, list | tuple):
        raise GateError(f"{what} must be a list, not {quote(value)}")
    return list(value or ())


def text(value: object, what: str, limit: int = MAX_NAME) -> str:
    """A string that can be written as UTF-8."""
    if not isinstance(value, str):
        raise GateError(f"{what} must be text, not {quote(value)}")
    if len(value) > limit:
        raise GateError(f"{what} has {len(value):,} characters and the limit is {limit:,}; shorten it")
    return value if value.isascii() else value.encode("utf-8", "replace").decode()


def texts(data: Mapping[str, Any], key: str) -> tuple[str, ...]:
    """The list of strings under `key`. An absent key counts as an empty list."""
    return tuple(text(item, f"each of {key!r}") for item in sequence(data.get(key), repr(key)))


def optional_text(value: object, what: str) -> str | None:
    """A string, or None where it is absent or empty."""
    return None if value is None else text(value, what) or None


def text_if_any(value: object) -> str | None:
    """The value if it is a string, and otherwise None.

    This is for optional keys that a user's file may already use with another meaning.
    """
    return optional_text(value[:MAX_NAME], "it") if isinstance(value, str) else None


def check_given_name(name: str | None, what: str) -> None:
    """Refuse a name from the command line that a history could not hold."""
    if name is not None and text(name, what) != name:
        raise GateError(f"{what} is {quote(name)}, which is not UTF-8 text; type it again")


def number(value: object, what: str) -> float:
    """A measurement: finite and not negative."""
    if type(value) is float and 0 < value < MAX_VALUE:
        return value
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise GateError(f"{what} must be a number, not {quote(value)}")
    if not 0 <= value < MAX_VALUE:
        raise GateError(f"{what} is {quote(value)}; a measurement must be finite and not negative")
    return math.fabs(value)


def moment(value: object, what: str) -> datetime | None:
    """An ISO 8601 time in UTC; one without a zone is taken as UTC."""
    if value is None:
        return None
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(text(value, what))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise GateError(f"{what} is {quote(value)}; write it like 2026-03-01T12:00:00Z") from None


def stamp(time: datetime | None) -> str | None:
    """The inverse of `moment`."""
    return time.isoformat().replace("+00:00", "Z") if time else None


def filled(**values: object) -> dict[str, Any]:
    """A JSON object without its empty keys."""
    return {key: value for key, value in values.items() if value is not None and value != [] and value != {}}

"""Frozen dataclasses to JSON and back. msgspec checks the types, and this module adds the limits on size."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from gate.model import fields
from gate.model.errors import GateError, quote

T = TypeVar("T")
MAX_TEXT = 20_000
_MAX_NUMBER = 1e300


def dump(value: Any) -> Any:
    """The JSON form of a dataclass."""
    # The hook converts numpy's numbers. Going through text turns tuples into lists.
    return json.loads(json.dumps(msgspec.to_builtins(value, enc_hook=lambda number: number.item())))


def load(kind: type[T], data: object, place: str) -> T:
    """The inverse of `dump`, for untrusted data. Unknown keys are ignored, so that a later release may add some."""
    try:
        return msgspec.convert(_within_limits(data, place), kind)
    except (msgspec.ValidationError, RecursionError) as error:
        raise GateError(f"{place}: {str(error)[:300]}") from None


def _within_limits(value: object, place: str) -> object:
    if isinstance(value, Mapping):
        return {key: _within_limits(item, f"{place}.{str(key)[:50]}") for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_within_limits(item, f"{place}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, int | float) and not abs(value) < _MAX_NUMBER:
        raise GateError(f"{place} cannot be {quote(value)}")
    return fields.text(value, place, MAX_TEXT) if isinstance(value, str) else value

"""Frozen dataclasses to JSON and back, checked against their own annotations."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from gate.model import fields as checked
from gate.model.errors import GateError, quote

T = TypeVar("T")
_PLAIN = (str, float, bool, int, NoneType)
MAX_TEXT = 20_000
_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def dump(value: Any) -> Any:
    """The JSON form of a dataclass, a tuple or a plain value."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, tuple):
        return [dump(item) for item in value]
    if isinstance(value, datetime):
        return checked.stamp(value)
    return {key: item if type(item := getattr(value, key)) in _PLAIN else dump(item) for key in value.__slots__}


def load(kind: type[T], data: object, place: str) -> T:
    """The inverse of `dump`. Unknown keys are passed over, so that a later release may add some."""
    if not isinstance(data, Mapping):
        raise GateError(f"{place} must be an object, not {quote(data)}")
    values = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name in data:
            values[field.name] = _value(_hints(kind)[field.name], data[field.name], f"{place}.{field.name}")
        elif field.default is MISSING:
            raise GateError(f"{place} lacks the key {field.name!r}")
    return kind(**values)


def _value(hint: Any, value: object, place: str) -> Any:
    origin, options = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return None if value is None else _value(options[0], value, place)
    if origin is tuple:
        items = checked.sequence(value, place)
        if ... not in options and len(items) != len(options):
            raise GateError(f"{place} must hold {len(options)} values, not {len(items)}")
        return tuple(_value(options[0], item, f"{place}[{index}]") for index, item in enumerate(items))
    if isinstance(hint, type) and is_dataclass(hint):
        return load(hint, value, place)
    if hint is str:
        return checked.text(value, place, MAX_TEXT)
    if hint is datetime:
        return checked.moment(value, place)
    if origin is Literal:
        fits = value in options
    elif hint is bool:
        fits = isinstance(value, bool)
    else:
        fits = isinstance(value, int | hint) and not isinstance(value, bool) and abs(value) < 1e300
    if not fits:
        raise GateError(f"{place} cannot be {quote(value)}")
    return value

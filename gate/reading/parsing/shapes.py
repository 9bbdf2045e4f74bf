"""Tests of a JSON document's shape, which show its format. They take any value and never raise."""

from typing import Any


def first(value: Any) -> dict[str, Any]:
    """The object that a list begins with, or an empty one."""
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def has(value: Any, *keys: str) -> bool:
    """Whether this is an object with any of the keys."""
    return isinstance(value, dict) and not value.keys().isdisjoint(keys)


def lists(document: Any, key: str, *inner: str) -> bool:
    """Whether `key` holds a list that begins with an object with any of the `inner` keys."""
    return has(document, key) and has(first(document[key]), *inner)

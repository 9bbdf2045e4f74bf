"""Which format a file is in. The signs live here, so that only the reader that is needed gets imported."""

import re
from collections.abc import Callable
from typing import Any


def _first(value: Any) -> dict[str, Any]:
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def _has(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and any(key in value for key in keys)


def _lists(document: Any, key: str, *inner: str) -> bool:
    return _has(document, key) and _has(_first(document[key]), *inner)


JSON: dict[str, Callable[[Any], bool]] = {
    "native": lambda d: _has(d, "cases"),
}
"""A test for each JSON format, in the order they are tried."""

LOOSE_JSON = ("custom-json", "bmf")
"""Shapes that a line of logging could have by chance, so a text format comes first."""

TEXT = {
    "oneflow": r"(?m)^[^\w\n+]{0,20}+(?:Relative speed: |GPU Name:|\w\S*+ (?>[^\n]{1,2000}? time: )\S++ (?:\w++ )?\(=)",
}
"""A sign of each text format. One log may hold several, as `cargo bench` does."""


def json_format(document: Any) -> str | None:
    """The format of one JSON document."""
    return next((name for name, fits in JSON.items() if fits(document)), None)


def text_formats(text: str) -> list[str]:
    """The formats whose results stand in the text."""
    return [name for name, sign in TEXT.items() if re.search(sign, text)]

"""The keys of thresholds.yaml, and how each value is read."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from gate.model.errors import nearest, quote
from gate.thresholds.rules import LIMIT_KEYS, Amount, Entry, Limit, MinChange
from gate.thresholds.tree import Node, place

Reader = Callable[[str, Node], Any]

_NUMBER = r"(?:[0-9]{1,30}(?:_[0-9]{3}){0,9}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"
_QUANTITY = rf"({_NUMBER})\s*([^\s0-9.,+-].{{0,100}})?"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_text(key: str, node: Node) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        raise node.error(f"'{key}' needs one value after the colon")
    return node.value


def _share(key: str, node: Node) -> float:
    text = read_text(key, node).strip()
    if not (found := re.fullmatch(rf"({_NUMBER})\s*(%?)", text)):
        raise node.error(f"'{key}' is {quote(text)}; write a share like 3% or 2.5%")
    amount = float(found[1])
    if not found[2]:
        raise node.error(f"'{key}: {text}' is ambiguous; write {amount:g}% or {amount * 100:g}%, with the % sign")
    return amount / 100


def _min_change(key: str, node: Node) -> MinChange:
    """A share, an amount, or a list of one of each."""
    shares, amounts = [], []
    for item in node.value if isinstance(node.value, list) else [node]:
        found = re.fullmatch(_QUANTITY, read_text(key, item).strip())
        if found and found[2] and not found[2].startswith("%"):
            amounts.append(Amount(float(found[1]), found[2], place(item.source, item.line)))
        elif found:
            shares.append(_share(key, item))
        else:
            raise item.error(f"'{key}' is {quote(item.value)}; write a share like 3% or an amount like 0.5ms")
    if len(shares) > 1 or len(amounts) > 1 or not (shares or amounts):
        raise node.error(f"'{key}' takes a share, an amount or one of each, like [3%, 0.5ms]")
    return MinChange(shares[0] if shares else None, amounts[0] if amounts else None)


def _budget(key: str, node: Node) -> float:
    if not 1e-6 <= (share := _share(key, node)) <= 0.5:
        raise node.error(f"'{key}' must lie between 0.0001% and 50%; 2% suits most teams")
    return share


def _flag(key: str, node: Node) -> bool:
    if (text := read_text(key, node)).lower() not in _BOOLEANS:
        raise node.error(f"'{key}' is {quote(text)}; write true or false")
    return _BOOLEANS[text.lower()]


def read_direction(key: str, node: Node) -> str:
    if (text := read_text(key, node)) not in ("lower", "higher"):
        raise node.error(f"'{key}' is {quote(text)}; write lower or higher")
    return text


def _names(key: str, node: Node) -> tuple[str, ...]:
    return tuple(read_text(key, item) for item in (node.value if isinstance(node.value, list) else [node]))


def _paths(key: str, node: Node) -> tuple[str, ...]:
    items = node.value if isinstance(node.value, list) else [node]
    for item in items:
        path = read_text(key, item).removeprefix("!")
        # Such a filter would match no file, and so skip the benchmarks for every change.
        if not path or path.startswith(("/", "./", "../")) or path.endswith("/"):
            raise item.error(
                f"'{key}' has {quote(item.value)}, which matches no file; start at the repository's root, and end a "
                "folder with /**, like 'src/**'"
            )
    paths = _names(key, node)
    if all(path.startswith("!") for path in paths):
        raise node.error(f"'{key}' needs a filter without '!'; to name only what is left out, write '**' first")
    return paths


def _quantity(key: str, node: Node) -> tuple[float, str]:
    text = read_text(key, node).strip()
    if not (found := re.fullmatch(_QUANTITY, text)):
        raise node.error(f"'{key}' is {quote(text)}; write a number with no sign or comma and its unit, like 129.5ms")
    return float(found[1]), found[2] or ""


def _ratio(key: str, node: Node) -> tuple[float, str]:
    if not (found := re.fullmatch(rf"({_NUMBER})\s*[x×]?", read_text(key, node).strip())):
        raise node.error(f"'{key}' is {quote(node.value)}; write how many times faster than the reference, like 1.05")
    return float(found[1]), ""


def _mapping(key: str, node: Node) -> dict[str, Node]:
    if node.value is not None and not isinstance(node.value, dict):
        raise node.error(f"{quote(key)} must hold `key: value` lines, not {quote(node.value)}")
    return node.value or {}


_EVERYWHERE: dict[str, Reader] = {
    "min_change": _min_change,
    "max_drift": _share,
    "soft_limits": _flag,
    "advisory": _flag,
}
TOP_KEYS = _EVERYWHERE | {"false_alarms": _budget, "strict": _flag, "paths": _paths, "cases": _mapping}
METRIC_KEYS = _EVERYWHERE | {
    "max": _quantity,
    "min": _quantity,
    "min_relative_speed": _ratio,
    "ignore": _flag,
    "better": read_direction,
}
ENTRY_KEYS = METRIC_KEYS | {
    "renamed_from": _names,
    "paths": _paths,
    "suite": read_text,
    "machine": read_text,
    "metrics": _mapping,
}


def read_keys(what: str, node: Node, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """The values of a mapping that may hold only these keys."""
    values = {}
    for key, item in _mapping(what, node).items():
        if key not in readers:
            hint = f"the nearest valid key is {nearest(key, readers)!r}"
            if "cases" in readers and (key in ENTRY_KEYS or (isinstance(item.value, dict) and len(key) > 6)):
                hint += ", and a case's settings belong under 'cases:'"
            raise item.error(f"unknown key {quote(key)}; {hint}")
        values[key] = readers[key](key, item)
    if written := values.get("min_change"):
        values |= {"min_change": written.share or 0.0, "min_amount": written.amount}
    return values


def read_entries(cases: Mapping[str, Node]) -> Iterator[Entry]:
    """The entries under `cases`, in order. A name may hold a list of them, one for each suite or machine."""
    for name, listed in cases.items():
        for node in listed.value if isinstance(listed.value, list) else [listed]:
            settings = _settings(name, node, ENTRY_KEYS)
            scope = settings.pop("suite", None), settings.pop("machine", None)
            metrics = settings.pop("metrics", {})
            yield Entry(name, None, *scope, settings, node.line)
            for metric, inner in metrics.items():
                yield Entry(name, metric, *scope, _settings(name, inner, METRIC_KEYS), inner.line)


def _settings(name: str, node: Node, readers: Mapping[str, Reader]) -> dict[str, Any]:
    settings = read_keys(name, node, readers)
    for key in LIMIT_KEYS:
        if key in settings:
            amount, unit = settings[key]
            settings[key] = Limit(key, amount, unit, name, node.source, _mapping(name, node)[key].line)
    return settings

"""Bencher Metric Format: benchmark, then measure, then value."""

from operator import itemgetter
from typing import Any

from gate.model import GateError
from gate.reading.parsing.names import with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import Format, JsonForm

# The file has no units. These are Bencher's built-in measures, and the first that a benchmark has is its main one.
_MEASURES = {
    "latency": ("ns", None),
    "throughput": ("ops/s", None),
    "build-time": ("s", None),
    "file-size": ("B", None),
    "instructions": ("instructions", "lower"),
    "estimated-cycles": ("cycles", "lower"),
}


def _read_json(document: Node, out: Results) -> None:
    """A case for each benchmark or, since version 1, each of its variants. Other measures are secondary metrics."""
    for name, entry in document.items():
        if not isinstance(entry.raw, list):
            _add(name, {}, entry, out)
            continue
        for variant in entry:
            params = {
                key: str(value.raw) for key, value in sorted(variant.get("parameters").items(), key=itemgetter(0))
            }
            _add(with_params(name, params), params, variant["measures"], out)


def _add(name: str, params: dict[str, str], entry: Node, out: Results) -> None:
    measures = {_slug(key): _middle(measure) for key, measure in entry.items()}
    if not measures:
        raise GateError(f"{entry.path} has no measure; give it one, such as 'latency'")
    main = next((key for key in _MEASURES if key in measures), min(measures))
    for key in sorted(measures, key=lambda key: key != main):
        unit, better = _MEASURES.get(key, (key, None))
        if key == main:
            out.add(name, measures[key].number(), unit, better=better, params=params)
        else:
            out.secondary(name, key, measures[key].raw, unit, better=better)


def _middle(measure: Node) -> Node:
    """Version 1 lets a harness name its numbers freely."""
    return measure[next((key for key in ("value", "median", "typical", "mean") if measure.get(key)), "value")]


def _slug(key: str) -> str:
    """A built-in measure may be given by its name, such as `Build Time`."""
    return slug if (slug := key.lower().replace(" ", "-")) in _MEASURES else key


def fits(document: Any) -> bool:
    """Whether any benchmark has a measure with a value, or variants with measures."""
    entries = document.values() if isinstance(document, dict) else ()
    measures = (measure for entry in entries if isinstance(entry, dict) for measure in entry.values())
    return any(has(measure, "value") for measure in measures) or any(has(first(entry), "measures") for entry in entries)


FORMAT = Format("bmf", forms=(JsonForm(fits, _read_json, loose=True),))

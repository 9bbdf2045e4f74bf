"""Bencher Metric Format: benchmark, then measure, then value."""

from gate.model import GateError
from gate.readers.node import Node
from gate.readers.results import Results

# The file has no units. These are Bencher's built-in measures, in the order in which one becomes the main one.
_MEASURES = {
    "latency": ("ns", None),
    "throughput": ("ops/s", None),
    "build-time": ("s", None),
    "file-size": ("B", None),
    "instructions": ("instructions", "lower"),
    "estimated-cycles": ("cycles", "lower"),
}


def read_json(document: Node, out: Results) -> None:
    """A case for each benchmark; its other measures are secondary metrics."""
    for name, entry in document.items():
        measures = {_slug(key): measure["value"] for key, measure in entry.items()}
        if not measures:
            raise GateError(f"{entry.path} has no measure; give it one, such as 'latency'")
        main = next((key for key in _MEASURES if key in measures), min(measures))
        for key in sorted(measures, key=lambda key: key != main):
            unit, better = _MEASURES.get(key, (key, None))
            if key == main:
                out.add(name, measures[key].number(), unit, better=better)
            else:
                out.secondary(name, key, measures[key].raw, unit, better=better)


def _slug(key: str) -> str:
    """A built-in measure may be given by its name, such as `Build Time`."""
    return slug if (slug := key.lower().replace(" ", "-")) in _MEASURES else key

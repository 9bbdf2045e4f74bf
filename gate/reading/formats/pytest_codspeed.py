"""pytest-codspeed's results of its walltime mode, which it writes to the folder .codspeed."""

from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import lists
from gate.reading.protocol import Format, JsonForm


def read_json(document: Node, out: Results) -> None:
    """The median of each benchmark, under its node id."""
    for entry in document["benchmarks"]:
        median, mean, best = (entry["stats"][f"{key}_ns"].number() for key in ("median", "mean", "min"))
        out.add(entry["uri"].text(), median, "ns", median=median, mean=mean, best=best)


FORMAT = Format(
    "pytest-codspeed", forms=(JsonForm(lambda document: lists(document, "benchmarks", "uri", "stats"), read_json),)
)

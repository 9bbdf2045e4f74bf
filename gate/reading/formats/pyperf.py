"""pyperf's and pyperformance's JSON."""

from typing import Any

from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import lists
from gate.reading.protocol import Format, JsonForm

_UNITS = {"second": "s", "byte": "B", "integer": ""}


def _read_json(document: Node, out: Results) -> None:
    """The median of each benchmark's values. Metadata that all of them share stands once, at the top."""
    shared = {key: value.raw for key, value in document.get("metadata").items()}
    for entry in document["benchmarks"]:
        own = entry.get("metadata")
        metadata = Node(shared | {key: value.raw for key, value in own.items()}, own.path)
        name, unit = metadata["name"].text(), metadata.get("unit").words() or "second"
        out.on(metadata.get("cpu_model_name").words(), metadata.get("cpu_count").words())
        python_version = metadata.get("python_version").words().partition(" ")[0]
        out.built_with(metadata.get("python_implementation").words(), python_version)
        out.commit = metadata.get("commit_id").words() or None
        samples = []
        for run in entry["runs"]:
            samples += (run.get("values") or run.get("samples")).numbers()
            out.at(run.get("metadata").get("date").raw or metadata.get("date").raw)
        if samples:
            out.add(name, None, _UNITS.get(unit, unit), samples)
        else:
            out.fail(name, "it was calibrated and never measured")


def _fits(document: Any) -> bool:
    """mitata's benchmarks have runs too, under an alias."""
    return lists(document, "benchmarks", "runs") and not lists(document, "benchmarks", "alias")


FORMAT = Format(
    "pyperf",
    forms=(JsonForm(_fits, _read_json),),
    advice={"Mean +- std dev": "pyperf's summary; run it with -o FILE"},
)

"""Julia's `BenchmarkTools.save`, and PkgBenchmark's results, which wrap it."""

import re
from typing import Any

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing import documents
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import Format, Imported, JsonForm


def _read_json(document: Node, out: Results) -> None:
    """A case for each trial or estimate, named by the keys of its groups."""
    if isinstance(document.raw, dict):
        wrapped = document["benchmarkgroup"].raw
        found = documents.find(wrapped if isinstance(wrapped, str) else "")
        document = Node(found.documents[0] if found.documents and not found.fault else None, "benchmarkgroup")
    versions, values = _pair(document)
    if isinstance(versions.raw, dict):
        out.built_with("Julia", versions.get("Julia").words())
    saved = list(values)
    for position, value in enumerate(saved, 1):
        _add(value, [f"result {position}"] if len(saved) > 1 else [], out)


def _pair(node: Node) -> tuple[Node, Node]:
    if len(items := list(node)) != 2:
        raise GateError(f"{node.path or 'the JSON'} is not a pair; give the file as BenchmarkTools.save wrote it")
    return items[0], items[1]


def _add(node: Node, path: list[str], out: Results) -> None:
    tag, body = _pair(node)
    kind, name = tag.text().rpartition(".")[2], "/".join(path) or "benchmark"
    if kind == "BenchmarkGroup":
        for key, child in body["data"].items():
            _add(child, [*path, key], out)
        return
    if kind == "Trial":
        out.add(name, None, "ns", body["times"].numbers())
    elif kind == "TrialEstimate":
        out.add(name, body["time"].number(), "ns")
        out.secondary(name, "gctime", body.get("gctime").raw, "ns")
    else:
        raise GateError(f"{quote(name)} is a {quote(kind)}, not a measurement; save what `run` or `median` returns")
    out.secondary(name, "memory", body.get("memory").raw, "B")
    out.secondary(name, "allocations", body.get("allocs").raw, "allocs", better="lower")


def _fits(document: Any) -> bool:
    return has(first(document), "Julia", "BenchmarkTools") or has(document, "benchmarkgroup")


def _read_imported(benches: list[Node], out: Results) -> None:
    for bench in benches:
        name = bench["name"].text()
        out.add(name, bench["value"].number(), bench["unit"].text())
        for key, value in re.findall(r"(?m)^(memory|allocs)=([0-9]{1,30})$", bench.get("extra").words()):
            metric, unit = ("memory", "B") if key == "memory" else ("allocations", "allocs")
            out.secondary(name, metric, int(value), unit, better="lower")


FORMAT = Format(
    "julia",
    forms=(JsonForm(_fits, _read_json),),
    advice={"BenchmarkTools.Trial": "BenchmarkTools' display; write the results with BenchmarkTools.save"},
    imported=(Imported("julia", _read_imported, lambda bench: "gctime=" in bench.get("extra").words()),),
)

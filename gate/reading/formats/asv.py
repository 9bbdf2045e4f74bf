"""airspeed velocity's result files, one for each commit and environment."""

import math
import re
from itertools import product
from typing import Any

from gate.model import GateError
from gate.reading.parsing.names import numbered
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has
from gate.reading.protocol import Format, JsonForm

# The file has no units: asv knows a benchmark's kind by how its function's name begins.
_UNITS = {r"time(raw)?_|Time(raw)?[A-Z_]": "s", r"(peak)?mem_|(Peak)?Mem[A-Z_]": "B"}


def _read_json(document: Node, out: Results) -> None:
    """A case for each combination of each benchmark's parameters."""
    machine = document.get("params")
    out.on(machine.get("cpu").words(), machine.get("num_cpu").words())
    # asv keeps each environment's results apart, and so must we. An existing one is named by a path, which may change.
    if out.machine and (environment := document.get("env_name").words()) and not environment.startswith("existing"):
        out.machine += f", {environment[:200]}"
    out.commit = document.get("commit_hash").words() or None
    out.at(document.get("date").raw)
    out.built_with("Python", document.get("python").words())
    columns = [column.text() for column in document.get("result_columns")]
    for name, entry in document["results"].items():
        if columns:
            entry = Node(dict(zip(columns, (cell.raw for cell in entry), strict=False)), entry.path)
        elif not isinstance(entry.raw, dict):
            entry = Node({"result": entry.raw}, entry.path)
        version = entry.get("version") or document.get("benchmark_version").get(name)
        _add(name, entry, version.words(), out)


def _values(axis: Node) -> list[str]:
    """A parameter's value is its repr, and an object's repr holds an address that changes with every run."""
    return numbered([re.sub(r" at 0x[0-9a-fA-F]++", "", value.words()) for value in axis])


def _add(benchmark: str, entry: Node, version: str, out: Results) -> None:
    unit = next((unit for start, unit in _UNITS.items() if re.match(start, benchmark.rpartition(".")[2])), "")
    result, axes = entry["result"], [_values(axis) for axis in entry.get("params")]
    if not isinstance(result.raw, list):
        results, axes = [result], []
    elif len(results := list(result)) != math.prod(map(len, axes)):
        raise GateError(f"{result.path} does not have one value for each combination of 'params'")
    samples = list(entry.get("samples"))
    for index, (value, shown) in enumerate(zip(results, product(*axes), strict=True)):
        name = f"{benchmark}({', '.join(shown)})" if shown else benchmark
        params = {f"param{position}": param for position, param in enumerate(shown, 1)}
        if not value:
            out.fail(name, "failed", params)
        elif isinstance(value.raw, float) and math.isnan(value.raw):
            out.skip(name)
        else:
            own = samples[index].numbers() if index < len(samples) and isinstance(samples[index].raw, list) else []
            median = value.number()
            out.add(name, median, unit, own, median=median, params=params, handle=benchmark, version=version)


def _fits(document: Any) -> bool:
    return has(document, "result_columns") or (has(document, "commit_hash") and "results" in document)


FORMAT = Format(
    "asv",
    forms=(JsonForm(_fits, _read_json),),
    advice={"· Discovering benchmarks": "asv's log; find this commit's file in its results folder"},
)

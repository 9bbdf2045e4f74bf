"""pytest-benchmark's JSON, from --benchmark-json or --benchmark-save."""

import re
from typing import Any

from gate.model import units
from gate.model.errors import quote
from gate.reading.parsing.log import Log
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import CsvForm, Format, Imported, JsonForm, Table, TextForm


def read_json(document: Node, out: Results) -> None:
    """The median of each test's rounds, which one stalled round does not move."""
    machine = document.get("machine_info")
    cpu = machine.get("cpu")
    if isinstance(cpu.raw, dict):
        out.on(
            cpu.get("brand_raw").words() or cpu.get("brand").words(),
            cpu.get("count").words(),
            machine.get("system").words(),
        )
    out.built_with(machine.get("python_implementation").words(), machine.get("python_version").words())
    if re.fullmatch(r"[0-9a-f]{7,64}", commit := document.get("commit_info").get("id").words()):
        out.commit = commit
    out.at(document.get("datetime").raw)
    for entry in document["benchmarks"]:
        name, stats = entry["fullname"].text(), entry["stats"]
        samples = _samples(name, stats.get("data"), out)
        out.add(name, stats.middle(), "s", samples, **stats.statistics(), params=entry.get("params").raw)
        for metric, value in entry.get("extra_info").items():
            if metric and type(value.raw) in (int, float):
                out.secondary(name, metric, value.raw, "")


def _samples(name: str, data: Node, out: Results) -> list[float]:
    """The rounds make the file huge, so people put a remark in their place. The statistics are whole without them."""
    if isinstance(data.raw, list) and str in map(type, data.raw):
        out.warn(f"The samples of {quote(name)} are left out: {data.path} holds text")
        return []
    return data.numbers()


def _read_csv(table: Table, out: Results) -> None:
    for row in table:
        times = Node({key: table.number(row, key) for key in ("median", "mean", "min") if key in row})
        out.add(row["name"], times["median"].number(), "s", **times.statistics(), params=table.prefixed(row, "param:"))


def _fits(document: Any) -> bool:
    """The first mitata gave its benchmarks `stats` too, and named its runtime."""
    listed = (
        lists(document, "benchmarks", "fullname", "stats")
        and not lists(document, "benchmarks", "uri")
        and not has(document, "layout", "runtime")
    )
    return listed or has(document, "machine_info")


def _read_table(log: Log, out: Results) -> None:
    from gate.reading.formats.pytest_benchmark import table

    table.read(log, out)


def _read_imported(benches: list[Node], out: Results) -> None:
    for bench in benches:
        value, unit = bench["value"].number(), bench["unit"].text()
        # It stores calls per second, the inverse of the mean.
        if units.factor(unit, "ops/s") == 1 and value:
            value, unit = 1 / value, "s"
        out.add(bench["name"].text(), value, unit)


FORMAT = Format(
    "pytest-benchmark",
    forms=(
        JsonForm(_fits, read_json),
        CsvForm({"name", "median", "rounds"}, _read_csv),
        TextForm(("Name (time in ",), r"^ *+Name \(time in \w++\) ", _read_table),
    ),
    advice={"Name (time in ": "a damaged table of pytest-benchmark; run it with --benchmark-json FILE"},
    imported=(Imported("pytest", _read_imported, lambda bench: bench.get("unit").raw == "iter/sec"),),
)

"""JMH's -rf json. Its CSV comes here too."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from gate.model import GateError, fields, units
from gate.reading.parsing import documents
from gate.reading.parsing.log import Log
from gate.reading.parsing.names import with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import CsvForm, Format, Imported, JsonForm, Table, TextForm


def read_json(document: Node, out: Results) -> None:
    """A case for each method, combination of parameters and mode."""
    read_rows(list(document), out)


def read_rows(rows: Sequence[Node], out: Results) -> None:
    """JMH's score, with throughputs per second."""
    settings = defaultdict(set)
    for row in rows:
        for key in ("mode", "threads"):
            settings[row["benchmark"].text(), key].add(row.get(key).words())
    for row in rows:
        method, primary = row["benchmark"].text(), row["primaryMetric"]
        params = {key: value.words() for key, value in sorted(row.get("params").items(), key=lambda item: item[0])}
        own = {key: row.get(key).words() for key in ("mode", "threads")}
        varied = {key: value for key, value in own.items() if len(settings[method, key]) > 1}
        name, full_name = (with_params(with_params(method, params), shown) for shown in (varied, own))
        out.built_with(row.get("vmName").words(), row.get("jdkVersion").words())
        unit, scale = _unit(primary)
        samples = [sample * scale for sample in _samples(primary)]
        mean = primary["score"].number() * scale
        out.add(name, mean, unit, samples, mean=mean, params=params, handle=method, full_name=full_name)
        for key, secondary in row.get("secondaryMetrics").items():
            metric = _metric(key, method)
            unit, scale = _unit(secondary)
            # Profilers that give text, not a number, have the score "NaN".
            if type(score := secondary["score"].raw) in (int, float) and abs(score) < fields.MAX_VALUE:
                out.secondary(name, metric, score * scale, unit, better="lower" if metric.startswith("gc.") else None)


def _metric(key: str, method: str) -> str:
    """Versions differ in what they put before a metric's name: a middle dot, the method's name, or nothing."""
    return key.replace("·", ":").removeprefix(method.rpartition(".")[2] + ":").lstrip(":") or "secondary"


def _unit(metric: Node) -> tuple[str, float]:
    unit = metric["scoreUnit"].text()
    scale = units.factor(unit, "ops/s")
    return ("ops/s", scale) if scale else (unit, 1.0)


def _samples(metric: Node) -> list[float]:
    """One value for each iteration of each fork. In sample mode that is the mean of the iteration's histogram."""
    samples = [value for fork in metric.get("rawData") for value in fork.numbers()]
    for histogram in (iteration for fork in metric.get("rawDataHistogram") for iteration in fork):
        bins = [entry.numbers() for entry in histogram]
        if any(len(entry) != 2 for entry in bins):
            raise GateError(f"{histogram.path} must list pairs of a value and a count")
        if count := sum(n for _, n in bins):
            samples.append(sum(value * n for value, n in bins) / count)
    return samples


def _read_csv(table: Table, out: Results) -> None:
    entries: list[dict[str, Any]] = []
    # JMH never groups thousands, so a comma in a score is the locale's decimal mark.
    table.mark = table.mark or ("," if any("," in row["score"] for row in table.rows) else ".")
    for row in table:
        table.check_unit_not_cut(row, row["unit"])
        method, _, metric = row["benchmark"].partition(":")
        if metric and entries and entries[-1]["benchmark"] == method:
            if row["score"] != "NaN":
                entries[-1]["secondaryMetrics"][metric] = {
                    "score": table.counter(row, "score"),
                    "scoreUnit": row["unit"],
                }
            continue
        primary = {"score": table.number(row, "score"), "scoreUnit": row["unit"]}
        settings = {"mode": row["mode"], "threads": row.get("threads"), "params": table.prefixed(row, "param: ")}
        entries.append({"benchmark": row["benchmark"], "primaryMetric": primary, "secondaryMetrics": {}, **settings})
    read_rows([Node(entry) for entry in entries], out)


def _read_table(log: Log, out: Results) -> None:
    from gate.reading.formats import jmh_table

    jmh_table.read(log, out)


def _read_imported(benches: list[Node], out: Results) -> None:
    """The mode is not stored. The unit shows a throughput, and JMH lists the timed modes in a fixed order."""
    rows, timed = [], Counter[str]()
    for bench in benches:
        stored, unit = bench["name"].text(), bench["unit"].text()
        method, _, params = stored.partition(" ( ")
        is_time = units.parse(unit).kind == "time"
        mode = ("avgt", "sample", "ss")[min(timed[stored], 2)] if is_time else "thrpt"
        timed[stored] += is_time
        primary = {"score": bench["value"].raw, "scoreUnit": unit}
        threads = re.search(r"threads: ([0-9]++)", bench.get("extra").words())
        row = {"benchmark": method, "mode": mode, "threads": threads and threads[1], "primaryMetric": primary}
        rows.append(Node({**row, "params": next(iter(documents.find(params).documents), None)}, bench.path))
    read_rows(rows, out)


FORMAT = Format(
    "jmh",
    forms=(
        JsonForm(lambda document: has(first(document), "primaryMetric", "jmhVersion"), read_json),
        CsvForm({"benchmark", "mode", "score", "unit"}, _read_csv),
        TextForm(
            (" Mode ", "# Benchmark mode: "),
            r"^(?:\[\w++\])? *+(?:Benchmark ++(?:\(\S++ ++)*+Mode |# Benchmark mode: )",
            _read_table,
        ),
    ),
    advice={"# JMH version": "JMH's log without its results; run it with -rf json -rff FILE"},
    imported=(Imported("jmh", _read_imported, lambda bench: "\nforks: " in bench.get("extra").words()),),
)

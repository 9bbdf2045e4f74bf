"""JMH's -rf json. Its CSV comes here too."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gate.harnesses.protocol import CsvForm, Harness, JsonForm, Table, TextForm
from gate.model import GateError, units
from gate.parsing.log import Log
from gate.parsing.names import with_params
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.shapes import first, has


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
        varied = {key: row.get(key).words() for key in ("mode", "threads") if len(settings[method, key]) > 1}
        name = with_params(with_params(method, params), varied)
        unit, scale = _unit(primary)
        samples = [sample * scale for sample in _samples(primary)]
        out.add(name, primary["score"].number() * scale, unit, samples, params=params)
        for key, secondary in row.get("secondaryMetrics").items():
            metric = _metric(key, method)
            unit, scale = _unit(secondary)
            # Profilers that give text, not a number, have the score "NaN".
            if type(score := secondary["score"].raw) in (int, float) and abs(score) < 1e100:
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
    from gate.harnesses import jmh_table

    jmh_table.read(log, out)


HARNESS = Harness(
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
    advice={"# JMH version": "JMH's log; run it with -rf json -rff FILE"},
)

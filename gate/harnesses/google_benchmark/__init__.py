"""Google Benchmark's JSON. Its CSV has the same rows, and comes here too."""

from collections.abc import Iterator, Sequence
from typing import Any

from gate.harnesses.protocol import CsvForm, Harness, JsonForm, Table, TextForm
from gate.parsing.log import Log
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.shapes import has, lists

_STATISTICS = ("mean", "median", "stddev", "cv")
_RATES = {"bytes_per_second": "B/s", "items_per_second": "items/s"}
_NOT_COUNTERS = frozenset(
    [
        "family_index",
        "per_family_instance_index",
        "repetitions",
        "repetition_index",
        "threads",
        "iterations",
        "real_time",
        "cpu_time",
    ]
)


def read_json(document: Node, out: Results) -> None:
    """A case for each benchmark. The file names no processor, and its clock rate varies, so it gives no machine."""
    out.at(document.get("context").get("date").raw)
    read_rows(list(document["benchmarks"]), out)


def read_rows(rows: Sequence[Node], out: Results) -> None:
    """Repetitions are the samples. An aggregate counts only where they were left out."""
    aggregates: dict[str, dict[str, Node]] = {}
    for row, (name, statistic) in zip(rows, _identities(rows), strict=True):
        if row.get("error_occurred").raw:
            out.fail(name, row.get("error_message").words())
        elif row.get("skipped").raw:
            out.skip(name)
        elif statistic:
            aggregates.setdefault(name, {})[statistic] = row
        else:
            _add(name, row, out)
    for name, rows_by_statistic in aggregates.items():
        if not out.has(name) and (middle := rows_by_statistic.get("median") or rows_by_statistic.get("mean")):
            _add(name, middle, out)


def _identities(rows: Sequence[Node]) -> Iterator[tuple[str, str]]:
    """Each row's benchmark and, for an aggregate, its statistic."""
    names = {row["name"].text() for row in rows}
    summarised = None
    for row in rows:
        name, iterations = row["name"].text(), row.get("iterations").raw
        base, _, suffix = name.rpartition("_")
        if row.get("run_type").raw == "aggregate":
            yield row.get("run_name").words() or base, row.get("aggregate_name").words() or suffix
        elif row.get("run_type"):
            yield name, ""
        # CSV and old JSON mark an aggregate by suffix alone, and a benchmark's own name may end in _mean too.
        elif suffix in _STATISTICS and {f"{base}_mean", f"{base}_stddev"} <= names:
            summarised = base, iterations
            yield base, suffix
        elif (suffix in ("BigO", "RMS") and not iterations) or summarised == (base, iterations):
            yield base, suffix
        else:
            yield name, ""


def _add(name: str, row: Node, out: Results) -> None:
    unit = row.get("time_unit").words() or "ns"
    out.add(name, row["real_time"].number(), unit)
    out.secondary(name, "cpu_time", row.get("cpu_time").raw, unit)
    for key, value in row.raw.items():
        if key and key not in _NOT_COUNTERS and type(value) in (int, float):
            out.secondary(name, key, value, _RATES.get(key, ""))


def _read_csv(table: Table, out: Results) -> None:
    rows = []
    for row in table:
        entry: dict[str, Any] = {key: row.get(key, "") for key in ("name", "time_unit", "iterations", "error_message")}
        # A skipped benchmark has a message and `false`.
        entry["error_occurred"] = row.get("error_occurred", "").lower() == "true"
        entry["skipped"] = bool(entry["error_message"])
        if row["iterations"] and not (entry["error_occurred"] or entry["skipped"]):
            counters = [key for key in row if row[key] and key not in (*entry, "label", "real_time")]
            entry |= {table.columns[key]: table.counter(row, key) for key in counters}
            entry["real_time"] = table.counter(row, "real_time")
        rows.append(Node(entry, f"line {row.line}"))
    read_rows(rows, out)


def _fits(document: Any) -> bool:
    """Where no benchmark has a time, the context tells: mitata's has other keys."""
    if lists(document, "benchmarks", "real_time"):
        return True
    return has(document, "context") and "benchmarks" in document and not has(document, "layout", "runtime")


def _read_table(log: Log, out: Results) -> None:
    from gate.harnesses.google_benchmark import table

    table.read(log, out)


HARNESS = Harness(
    "google-benchmark",
    forms=(
        JsonForm(_fits, read_json),
        CsvForm({"name", "iterations", "real_time"}, _read_csv),
        TextForm((" Iterations",), r"^ *+Benchmark ++Time ++CPU ++Iterations\b", _read_table),
    ),
    advice={"CPU Caches:": "Google Benchmark's table; run it with --benchmark_out=FILE"},
)

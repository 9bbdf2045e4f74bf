"""Google Benchmark's JSON. Its CSV has the same rows, and comes here too."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gate.model.errors import quote
from gate.reading.parsing.log import Log
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import CsvForm, Format, Imported, JsonForm, Table, TextForm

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
    out.program = document.get("context").get("executable").words() or None
    read_rows(list(document["benchmarks"]), out)


def read_rows(rows: Sequence[Node], out: Results) -> None:
    """Repetitions are the samples. An aggregate counts only where they were left out."""
    aggregates: dict[str, dict[str, Node]] = {}
    families: dict[str, str] = {}
    for row, (name, statistic) in zip(rows, _identities(rows), strict=True):
        if row.get("error_occurred").raw:
            out.fail(name, row.get("error_message").words())
        elif row.get("skipped").raw:
            out.skip(name)
        elif statistic:
            aggregates.setdefault(name, {})[statistic] = row
        else:
            _add(name, row, {}, out)
            if families.setdefault(name, row.get("family_index").words()) != row.get("family_index").words():
                out.warn(f"Two benchmarks are called {quote(name)}, and are taken as one; rename one of them")
    for name, rows_by_statistic in aggregates.items():
        if not out.has(name) and (middle := rows_by_statistic.get("median") or rows_by_statistic.get("mean")):
            _add(name, middle, rows_by_statistic, out)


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


def _add(name: str, row: Node, aggregates: dict[str, Node], out: Results) -> None:
    unit = row.get("time_unit").words() or "ns"
    times = Node({statistic: aggregate.get("real_time").raw for statistic, aggregate in aggregates.items()})
    out.add(name, row["real_time"].number(), unit, **times.statistics())
    out.secondary(name, "cpu_time", row.get("cpu_time").raw, unit)
    for key, value in row.raw.items():
        if key and key not in _NOT_COUNTERS and type(value) in (int, float):
            out.secondary(name, key, value, _RATES.get(key, ""), better="higher" if _is_rate(key) else None)


def _is_rate(counter: str) -> bool:
    """The file gives a counter no unit, so only its name can tell."""
    return counter not in _RATES and counter.endswith(("_per_second", "/s", "/sec"))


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
    from gate.reading.formats.google_benchmark import table

    table.read(log, out)


def _read_imported(benches: list[Node], out: Results) -> None:
    rows = []
    for bench in benches:
        extra = dict(line.split(": ", 1) for line in bench.get("extra").words().splitlines() if ": " in line)
        row = {"name": bench["name"].text(), "real_time": bench["value"].raw, "iterations": extra.get("iterations")}
        row["time_unit"] = bench["unit"].text().removesuffix("/iter")
        if cpu := re.match(r"[0-9]++(?:\.[0-9]++)?(?:e[-+]?[0-9]++)? ", extra.get("cpu", "")):
            row["cpu_time"] = float(cpu[0])
        # It keeps a benchmark that failed or was skipped as one that took no time.
        row["skipped"] = row["real_time"] == 0
        rows.append(Node(row, bench.path))
    read_rows(rows, out)


FORMAT = Format(
    "google-benchmark",
    forms=(
        JsonForm(_fits, read_json),
        CsvForm({"name", "iterations", "real_time"}, _read_csv),
        TextForm((" Iterations",), r"^ *+Benchmark ++Time ++CPU ++Iterations\b", _read_table),
    ),
    advice={"CPU Caches:": "Google Benchmark's log without its table; run it with --benchmark_out=FILE"},
    imported=(Imported("googlecpp", _read_imported, lambda bench: "\ncpu: " in bench.get("extra").words()),),
)

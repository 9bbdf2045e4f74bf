"""Google Benchmark's JSON. Its CSV has the same rows, and comes here too."""

from collections.abc import Iterator, Sequence

from gate.parsing.node import Node
from gate.parsing.results import Results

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

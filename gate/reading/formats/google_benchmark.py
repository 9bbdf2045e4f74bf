"""Google Benchmark: its JSON, its CSV and its console table. The last two are turned into rows of the JSON."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from gate.model import Direction, fields
from gate.reading.parsing.console import Quantity, note_rounding
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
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
_HEADER = r" *+Benchmark ++Time ++CPU ++Iterations\b(.*)"
_UNIT = r"([nuµμm]?s|%)"
_TIMES = rf"(?<= )({NUMBER}) {_UNIT} ++({NUMBER}) {_UNIT} ++([0-9]++)(?= |$)"
_DAMAGED = rf"(?<=  )(?:{NUMBER}) [num]?s\b|[0-9] [num]?s  ++[0-9]|^BM_\S++ ++[0-9.]++ ?[num]?$"
_NO_RESULT = r"(?<= )(ERROR OCCURRED|SKIPPED): '(.*)"
_COUNTER = rf"({NUMBER})([kMGTPEZYmunpfazy]?|[KMGTPEZY]i)B?(/s|s|%)?"
_POWERS = {prefix: power for power, prefix in enumerate("yzafpnum kMGTPEZY", -8)} | {"": 0, "K": 1}

Row = dict[str, object]


def _read_json(document: Node, out: Results) -> None:
    """A case for each benchmark. The file names no processor, and its clock rate varies, so it gives no machine."""
    out.at(document.get("context").get("date").raw)
    out.program = document.get("context").get("executable").words() or None
    _read_rows(list(document["benchmarks"]), out)


def _read_rows(rows: Sequence[Node], out: Results) -> None:
    """Repetitions are the samples. An aggregate counts only where they were left out."""
    identities = list(_identities(rows))
    aggregates: dict[tuple[str, Hashable], dict[str, Node]] = {}
    measured = set()
    for row, (name, statistic), origin in zip(rows, identities, _origins(rows, identities, out.program), strict=True):
        if row.get("error_occurred").raw:
            out.fail(name, row.get("error_message").words(), origin=origin)
        elif row.get("skipped").raw:
            out.skip(name)
        elif statistic:
            aggregates.setdefault((name, origin), {})[statistic] = row
        else:
            _add(name, origin, row, {}, out)
            measured.add((name, origin))
    for benchmark, rows_by_statistic in aggregates.items():
        if benchmark not in measured and (middle := rows_by_statistic.get("median") or rows_by_statistic.get("mean")):
            _add(*benchmark, middle, rows_by_statistic, out)


def _origins(rows: Sequence[Node], identities: Sequence[tuple[str, str]], program: str | None) -> Iterator[Hashable]:
    """What the repetitions of one benchmark share, and another benchmark of the same name does not."""
    source = program or object()
    repeated = {name for name, statistic in identities if statistic}
    groups, previous = Counter[str](), dict[str, str]()
    for row, (name, statistic) in zip(rows, identities, strict=True):
        if row.get("family_index"):
            yield source, row["family_index"].words(), row.get("per_family_instance_index").words()
            continue
        # Without an index, only the order shows it: repetitions are followed by their aggregates.
        is_single = not (name in repeated or row.get("run_type") or row.get("error_occurred").raw)
        follows_aggregates = bool(previous.get(name)) and statistic in ("", "mean")
        groups[name] += is_single or follows_aggregates
        previous[name] = statistic
        yield source, groups[name]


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


def _add(name: str, origin: Hashable, row: Node, aggregates: dict[str, Node], out: Results) -> None:
    unit = row.get("time_unit").words() or "ns"
    times = Node({statistic: aggregate.get("real_time").raw for statistic, aggregate in aggregates.items()})
    out.add(name, row["real_time"].number(), unit, **times.statistics(), origin=origin)
    out.secondary(name, "cpu_time", row.get("cpu_time").raw, unit)
    for key, value in row.raw.items():
        if key and key not in _NOT_COUNTERS and type(value) in (int, float):
            out.secondary(name, key, value, _RATES.get(key, ""), better=_direction(key))


def _direction(counter: str) -> Direction | None:
    """The file gives a counter no unit, so only its name can tell."""
    if counter in ("allocs_per_iter", "max_bytes_used"):
        return "lower"
    return "higher" if counter not in _RATES and counter.endswith(("_per_second", "/s", "/sec")) else None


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
    _read_rows(rows, out)


def _fits(document: Any) -> bool:
    """Where no benchmark has a time, the context tells: mitata's has other keys."""
    if lists(document, "benchmarks", "real_time"):
        return True
    return has(document, "context") and "benchmarks" in document and not has(document, "layout", "runtime")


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
    _read_rows(rows, out)


def _read_table(log: Log, out: Results) -> None:
    """The names and values of the JSON, at the table's three digits."""
    rows: list[Row] = []
    columns: list[str] | None = None
    for line in log.lines(lambda line: bool(re.search(_TIMES, line))):
        if header := re.match(_HEADER, line):
            columns = [] if "UserCounters..." in header[1] else header[1].split()
        elif line.startswith("Running ") and columns is None:
            out.program = line.removeprefix("Running ")
        elif columns is None:
            continue
        elif times := re.search(_TIMES, line):
            rows.append(_row(line[: times.start()].strip(), times, columns, out))
        elif verdict := re.search(_NO_RESULT, line):
            key = "skipped" if verdict[1] == "SKIPPED" else "error_occurred"
            rows.append({"name": line[: verdict.start()].strip(), key: True, "error_message": verdict[2].rstrip("'")})
        elif re.search(_DAMAGED, line) and not line.startswith(" "):
            raise unreadable(line, "Google Benchmark")
    out.note_open_end(log.text)
    _read_rows([Node(row, "a row") for row in rows], out)


def _row(name: str, times: re.Match[str], columns: list[str], out: Results) -> Row:
    if not name:
        raise unreadable(times.string, "Google Benchmark")
    time = Quantity(fields.number(number(times[1]), "the time"), times[2], times[1])
    row: Row = {"name": name, "real_time": time.value, "time_unit": time.unit, "cpu_time": number(times[3])}
    row["iterations"] = number(times[5])
    if time.unit == "%":
        return row | {"run_type": "aggregate"}
    if not name.endswith("_stddev"):
        benchmark = name.removesuffix("_mean").removesuffix("_median")
        note_rounding(benchmark, time, "give it a smaller unit, or use --benchmark_out", out)
    return _counters(times.string[times.end() :].split(), columns) | row


def _counters(words: list[str], columns: list[str]) -> Row:
    """They stand as `name=value`, or under columns of their own. The benchmark's label follows them."""
    pairs = zip(columns, words, strict=False) if columns else (word.partition("=")[::2] for word in words)
    counters: Row = {}
    for key, text in pairs:
        if value := re.fullmatch(_COUNTER, text):
            # Before version 1.8.3, bytes were counted in 1,024s with no `i` to show it.
            base = 1024.0 if value[2].endswith("i") or key == "bytes_per_second" else 1000.0
            digits = value[1].replace("−", "-")
            amount = float(digits) if digits.lstrip("+-").isalpha() else number(digits)
            counters[key] = amount * base ** _POWERS[value[2][:1]]
    return counters


FORMAT = Format(
    "google-benchmark",
    forms=(
        JsonForm(_fits, _read_json),
        CsvForm({"name", "iterations", "real_time"}, _read_csv),
        TextForm((" Iterations",), r"^ *+Benchmark ++Time ++CPU ++Iterations\b", _read_table),
    ),
    failure=r"^terminate called .*|^.{0,200}?\b(?:Segmentation fault|Aborted) ++\(core dumped\).*",
    advice={"CPU Caches:": "Google Benchmark's log without its table; run it with --benchmark_out=FILE"},
    imported=(Imported("googlecpp", _read_imported, lambda bench: "\ncpu: " in bench.get("extra").words()),),
)

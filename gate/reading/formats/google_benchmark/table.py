"""Google Benchmark's console table, turned into the rows of its JSON."""

import re

from gate.model import fields
from gate.reading.formats.google_benchmark import read_rows
from gate.reading.parsing.console import Quantity, note_rounding
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results

_HEADER = re.compile(r" *+Benchmark ++Time ++CPU ++Iterations\b(.*)")
_UNIT = r"([nuµμm]?s|%)"
_TIMES = re.compile(rf"(?<= )({NUMBER}) {_UNIT} ++({NUMBER}) {_UNIT} ++([0-9]++)(?= |$)")
_DAMAGED = re.compile(rf"(?<=  )(?:{NUMBER}) [num]?s\b|[0-9] [num]?s  ++[0-9]|^BM_\S++ ++[0-9.]++ ?[num]?$")
_NO_RESULT = re.compile(r"(?<= )(ERROR OCCURRED|SKIPPED): '(.*)")
_COUNTER = re.compile(rf"({NUMBER})([kMGTPEZYmunpfazy]?|[KMGTPEZY]i)B?(/s|s|%)?")
_POWERS = {prefix: power for power, prefix in enumerate("yzafpnum kMGTPEZY", -8)} | {"": 0, "K": 1}

Row = dict[str, object]


def read(log: Log, out: Results) -> None:
    """The names and values of the JSON, at the table's three digits."""
    rows: list[Row] = []
    columns: list[str] | None = None
    for line in log.lines(lambda line: bool(_TIMES.search(line))):
        if header := _HEADER.match(line):
            columns = [] if "UserCounters..." in header[1] else header[1].split()
        elif line.startswith("Running ") and columns is None:
            out.program = line.removeprefix("Running ")
        elif columns is None:
            continue
        elif times := _TIMES.search(line):
            rows.append(_row(line[: times.start()].strip(), times, columns, out))
        elif verdict := _NO_RESULT.search(line):
            key = "skipped" if verdict[1] == "SKIPPED" else "error_occurred"
            rows.append({"name": line[: verdict.start()].strip(), key: True, "error_message": verdict[2].rstrip("'")})
        elif _DAMAGED.search(line) and not line.startswith(" "):
            raise unreadable(line, "Google Benchmark")
    out.note_open_end(log.text)
    read_rows([Node(row, "a row") for row in rows], out)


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
        if value := _COUNTER.fullmatch(text):
            # Before version 1.8.3, bytes were counted in 1,024s with no `i` to show it.
            base = 1024.0 if value[2].endswith("i") or key == "bytes_per_second" else 1000.0
            digits = value[1].replace("−", "-")
            amount = float(digits) if digits.lstrip("+-").isalpha() else number(digits)
            counters[key] = amount * base ** _POWERS[value[2][:1]]
    return counters

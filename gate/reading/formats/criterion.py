"""Criterion.rs: its console output, and cargo-criterion's JSON lines."""

import re

from gate.model import GateError
from gate.reading.formats import cargo
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.parsing.shapes import has
from gate.reading.parsing.text import is_logging
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm

_LABEL = r"(time|thrpt): {2,}+(?=\[)|(time|thrpt):\s*+$"
_BOUND = rf"\s*+{NUMBER} ++[^\s\]]++"
_INTERVAL = rf"\[{_BOUND}\s++({NUMBER}) ++(\S++){_BOUND}\s*+\]"
_PROGRESS = r"Benchmarking (.+?): (?:Warming up|Collecting|Analyzing)"
_REMARK = (
    r"\s*+(?:Found [0-9]++ outliers|[0-9]++ \([0-9.]++%\) |change:|(?:time|thrpt):  |Performance has |No change in "
    r"|Change within noise|Running .*\)$|Gnuplot not found|test result: )"
)
_THROUGHPUTS = {"bytes": "B/s", "elements": "elem/s"}


def read(log: Log, out: Results) -> None:
    """The middle of each interval, which is Criterion's estimate."""
    results: list[cargo.Result] = []
    begun: dict[str, str] = {}
    target = cargo.Target()
    previous = logged = current = ""
    named = False
    for line in log.lines(lambda line: "time:   [" in line):
        target = cargo.target(line, log.line) or target
        if progress := re.match(_PROGRESS, line):
            begun.setdefault(current := progress[1].strip(), "it began and gave no result")
        elif "panicked at" in line and current:
            begun[current] = line
        elif (label := re.search(_LABEL, line)) and "%" not in line[label.end() :]:
            _read_interval(line, label, previous or logged, target, results, log)
            previous, logged, named = "", "", False
            continue
        # A long name stands on a line of its own. One that Criterion announced wins over anything printed after it.
        if line.strip() in begun:
            previous, named = line.strip(), True
        elif is_logging(line):
            logged = line.strip()
        elif line and not named and not re.match(_REMARK, line):
            previous = line.strip()
    cargo.add(results, "mean", out)
    # With `--output-format bencher`, the results are lines that libtest's reader takes.
    in_bencher_format = re.findall(r"(?m)^test (.+) \.\.\. bench", log.text)
    finished = {result.name for result in results} | {name.strip() for name in in_bencher_format}
    for name, error in begun.items():
        if name not in finished:
            out.fail(name, error)
    cargo.check_ending(log, out)


def _read_interval(
    line: str, label: re.Match[str], previous: str, target: cargo.Target, results: list[cargo.Result], log: Log
) -> None:
    if not (interval := re.match(_INTERVAL, line[label.end() :])):
        # A bare `time:` is a cut-off result only if it stands in Criterion's own column.
        if label[1] or label.start() == 24:
            raise unreadable(line, "Criterion")
        return
    value, unit = number(interval[1]), interval[2]
    if label[1] == "time":
        # A long name has a line of its own.
        results.append(cargo.Result(target, line[: label.start()].strip() or previous, value, unit, log.line))
    elif results:
        results[-1] = results[-1]._replace(throughput=(value, unit))


def _read_json(document: Node, out: Results) -> None:
    """One `benchmark-complete` message."""
    name, typical = document["id"].text().strip(), document["typical"]
    value, unit = typical["estimate"].number(), typical["unit"].text()
    totals, counts = document.get("measured_values").numbers(), document.get("iteration_count").numbers()
    if len(totals) != len(counts) or 0 in counts:
        raise GateError("'measured_values' and 'iteration_count' do not match; give the file as the harness wrote it")
    samples = [total / count for total, count in zip(totals, counts, strict=True)]
    out.add(name, value, unit, samples, better="lower", handle=name)
    for throughput in list(document.get("throughput"))[:1] if unit == "ns" and value else ():
        rate, things = throughput["per_iteration"].number() / value * 1e9, throughput["unit"].text()
        out.secondary(name, "throughput", rate, _THROUGHPUTS.get(things, f"{things}/s"))


def _read_csv(table: Table, out: Results) -> None:
    for row in table:
        if not (count := table.number(row, "iteration_count")):
            raise GateError("'iteration_count' is 0; give the file as the harness wrote it")
        name = "/".join(filter(None, (row["group"], row.get("function"), row.get("value"))))
        out.add(name, table.number(row, "sample_measured_value") / count, row["unit"], better="lower", origin=REPEATS)


FORMAT = Format(
    "criterion",
    forms=(
        JsonForm(lambda document: has(document, "reason") and document["reason"] == "benchmark-complete", _read_json),
        TextForm(("time:  ", ": Warming up"), r"time: {2,}+\[|^Benchmarking .*: Warming up", read),
        CsvForm({"group", "sample_measured_value", "unit", "iteration_count"}, _read_csv),
    ),
)

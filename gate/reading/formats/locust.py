"""Locust: the `_stats.csv` of `--csv`, the list of `--json`, or the tables that it prints."""

import re
from collections.abc import Mapping

from gate.model.errors import quote
from gate.reading.parsing.console import failure_level, in_unit, note_rounding
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm

_HEADER = r"^ *+(?:Type ++)?Name ++# reqs ++# fails[ |]++Avg ++Min ++Max[ |]++Med"
_PERCENTILES = r" *+(?:Type ++)?Name ++(?:# reqs ++)?50% "
_FAILURES = r"(?<= )([0-9]++) ++([0-9]++)\([0-9.]++%\)"
_TOTALS = ("Aggregated", "Total")
_SHOWN_PERCENTILES = (95, 99)

Statistics = Mapping[str, float]


def _add(name: str, statistics: Statistics, out: Results) -> None:
    """The mean response time: Locust rounds its median to whole milliseconds and to two digits."""
    requests, failures = statistics["requests"], statistics["failures"]
    if not requests:
        out.skip(name)
        return
    if name in _TOTALS:
        # The total's time moves with the mix of requests, so it is shown and does not gate.
        name = "Aggregated"
        out.secondary(name, "time", statistics["mean"], "ms")
    elif failures >= requests:
        out.fail(name, "every request failed")
        return
    else:
        mean = statistics["mean"]
        median, best = statistics.get("median"), statistics.get("min")
        out.add(name, mean, "ms", mean=mean, median=median, best=best, version=failure_level(100 * failures / requests))
        if failures:
            out.warn(f"{failures:.0f} of the {requests:.0f} requests of {quote(name)} failed, and count in its time")
    out.secondary(name, "failures", 100 * failures / requests, "%", better="lower")
    out.secondary(name, "throughput", statistics.get("rate"), "req/s")
    for percent in _SHOWN_PERCENTILES:
        out.secondary(name, f"p{percent}", statistics.get(f"{percent}%"), "ms")


def _name(method: str, path: str) -> str:
    return f"{'' if method == 'None' else method} {path}".strip()


def _read_csv(table: Table, out: Results) -> None:
    table.mark = table.mark or "."
    is_old = "# requests" in table.columns
    columns = {
        "requests": "# requests" if is_old else "request count",
        "failures": "# failures" if is_old else "failure count",
        "mean": "average response time",
    }
    optional = {"median": "median response time", "min": "min response time", "rate": "requests/s"}
    optional |= {f"{percent}%": f"{percent}%" for percent in _SHOWN_PERCENTILES}
    for row in table:
        filled = {key: column for key, column in optional.items() if row.get(column, "") not in ("", "N/A")}
        statistics = {key: table.number(row, column) for key, column in (columns | filled).items()}
        _add(_name(row.get("type", row.get("method", "")), row["name"]), statistics, out)


def _read_json(document: Node, out: Results) -> None:
    for entry in document:
        requests = entry["num_requests"].number()
        timed = requests - (entry["num_none_requests"].number() if entry.get("num_none_requests") else 0)
        statistics = {"requests": requests, "failures": entry["num_failures"].number()}
        statistics["mean"] = entry["total_response_time"].number() / max(timed, 1)
        if entry.get("min_response_time"):
            statistics["min"] = entry["min_response_time"].number()
        if histogram := sorted((number(time), count.number()) for time, count in entry.get("response_times").items()):
            statistics["median"] = _percentile(histogram, 50)
            statistics |= {f"{percent}%": _percentile(histogram, percent) for percent in _SHOWN_PERCENTILES}
        _add(_name(entry.get("method").words(), entry["name"].text()), statistics, out)


def _percentile(histogram: list[tuple[float, float]], percent: int) -> float:
    remaining = sum(count for _, count in histogram) * percent / 100
    for time, count in histogram:
        remaining -= count
        if remaining < 0:
            return time
    return histogram[-1][0]


def _read_log(log: Log, out: Results) -> None:
    """The last table of each run, since Locust prints the totals so far every two seconds."""
    rows: dict[str, tuple[int | None, dict[str, float]]] = {}
    percentiles: list[str] = []
    in_table = False
    for line in log.lines(lambda line: "%)" in line):
        if re.match(_HEADER, line):
            # The percentiles come only when a run ends.
            if percentiles:
                _add_rows(rows, out)
            rows, percentiles, in_table = {}, [], True
        elif re.match(_PERCENTILES, line):
            percentiles = line.partition("Name")[2].replace("# reqs", "requests").split()
        elif in_table and (counts := re.search(_FAILURES, line)):
            name = " ".join(line[: counts.start()].split())
            rows[name] = log.line, {"requests": number(counts[1]), "failures": number(counts[2])}
            rows[name][1].update(_times(line[counts.end() :], line))
            in_table = name not in _TOTALS
        elif in_table and line.count("|") == 2:
            raise unreadable(line, "Locust")
        elif percentiles and (name := " ".join(line.split()[: -len(percentiles)])) in rows:
            cells = zip(percentiles, line.split()[-len(percentiles) :], strict=False)
            rows[name][1].update((column, number(cell)) for column, cell in cells if "%" in column and cell != "N/A")
    if in_table:
        raise log.ends_early("inside Locust's table")
    _add_rows(rows, out)


def _add_rows(rows: Mapping[str, tuple[int | None, Statistics]], out: Results) -> None:
    for name, (line_number, statistics) in rows.items():
        with at_line(line_number):
            _add(name, statistics, out)
        if out.has(name):
            note_rounding(name, in_unit(f"{statistics['mean']:.0f}", "ms"), "run Locust with --csv", out)


def _times(rest: str, line: str) -> Statistics:
    cells = rest.replace("|", " ").split()
    if len(cells) < 5:
        raise unreadable(line, "Locust")
    mean, best, _, median, rate = map(number, cells[:5])
    return {"mean": mean, "min": best, "median": median, "rate": rate}


FORMAT = Format(
    "locust",
    forms=(
        JsonForm(lambda document: has(first(document), "total_response_time"), _read_json),
        CsvForm({"name", "request count", "failure count", "average response time"}, _read_csv),
        CsvForm({"name", "# requests", "# failures", "average response time"}, _read_csv),
        TextForm(("# fails",), _HEADER, _read_log),
    ),
    advice={"Timestamp,User Count,Type,Name": "Locust's history; find the file beside it that ends in _stats.csv"},
)

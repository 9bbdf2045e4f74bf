"""pytest-benchmark: its JSON, its CSV and its console tables."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from gate.model import GateError, units
from gate.model.errors import quote
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import CsvForm, Format, Imported, JsonForm, Table, TextForm

_TITLE = r"-++ benchmark(?: '(.*)')?: [0-9]++ tests? -"
_HEADER = r"Name \(time in (\w++)\) (.*)"
_CELL = rf"{NUMBER}(?:;[0-9]++)?"
_TIME = r"  [0-9][0-9,]*+\.[0-9]{4}\b"
_RATIO = rf"\(>?{NUMBER}\)"
_FAILED = r"(?:FAILED|ERROR) ([^\s:]++::.*|\S+\.py(?: - .*)?$)"
_SAVED_RUN = r" \([0-9]{4}_[^()]*+\)$"
_NOW = " (NOW)"


def _read_json(document: Node, out: Results) -> None:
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
        out.add(
            name, stats.middle(), "s", samples, **stats.statistics(), params=entry.get("params").raw, origin=REPEATS
        )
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


def _read_imported(benches: list[Node], out: Results) -> None:
    for bench in benches:
        value, unit = bench["value"].number(), bench["unit"].text()
        # It stores calls per second, the inverse of the mean.
        if units.factor(unit, "ops/s") == 1 and value:
            value, unit = 1 / value, "s"
        out.add(bench["name"].text(), value, unit)


@dataclass(slots=True)
class _Row:
    name: str
    group: str
    table: int
    unit: str
    cells: dict[str, str]
    line: int | None


def _read_table(log: Log, out: Results) -> None:
    """The median. The table has a test's own name. Under `pytest -v` the log has its whole id, as the JSON does."""
    rows: list[_Row] = []
    ids: dict[str, set[str]] = defaultdict(set)
    group = unit = ""
    rules = tables = 0
    columns: list[str] = []
    for line in map(str.strip, log.lines(re.compile(_TIME).search)):
        if title := re.match(_TITLE, line):
            group = title[1] or ""
        elif header := re.match(_HEADER, line):
            unit, columns = header[1], re.sub(r"OPS \(\w*+/s\)", "OPS", header[2]).split()
            rules, tables = 0, tables + 1
        elif line.startswith("---"):
            # One rule stands under the header, and the second ends the table.
            rules += 1
            columns = columns if rules < 2 else []
        elif columns and (row := _split(line, columns)):
            rows.append(_Row(row[0], group, tables, unit, row[1], log.line))
        elif "::" in line and " PASSED" in line:
            test_id = line.rpartition(" PASSED")[0]
            ids[_own_name(test_id)].add(test_id)
        elif failed := re.match(_FAILED, line):
            name, _, message = failed[1].partition(" - ")
            out.fail(name, message, origin=REPEATS)
    if columns:
        raise log.ends_early("inside pytest-benchmark's table")
    # With --benchmark-compare, saved runs stand beside this one.
    if any(row.name.endswith(_NOW) for row in rows):
        rows = [row for row in rows if not re.search(_SAVED_RUN, row.name)]
    for name, each in zip(_names(rows, ids), rows, strict=True):
        with at_line(each.line):
            _add(name, each, out)


def _own_name(test_id: str) -> str:
    path, bracket, params = test_id.partition("[")
    return path.rpartition("::")[2] + bracket + params


def _split(line: str, columns: list[str]) -> tuple[str, dict[str, str]] | None:
    """A row's name and cells, taken from the right since a name may hold spaces. None for a line of noise."""
    words = line.split()
    cells: dict[str, str] = {}
    used = 0
    for column in reversed(columns):
        used += 2 if used < len(words) and re.fullmatch(_RATIO, words[-used - 1]) else 1
        if used >= len(words) or not re.fullmatch(_CELL, words[-used]):
            if re.search(_TIME, line):
                raise unreadable(line, "pytest-benchmark")
            return None
        cells[column] = words[-used]
    return line.rsplit(None, used)[0], cells


def _names(rows: list[_Row], ids: dict[str, set[str]]) -> list[str]:
    own = [row.name.removesuffix(_NOW) for row in rows]
    groups = Counter(name for name, _ in {(name, row.group) for name, row in zip(own, rows, strict=True)})
    names = []
    for name, row in zip(own, rows, strict=True):
        if len(ids[name]) == 1:
            names.append(min(ids[name]))
        else:
            names.append(f"{name} ({row.group})" if groups[name] > 1 and row.group else name)
    for (name, _), count in Counter(zip(names, (row.table for row in rows), strict=True)).items():
        if count > 1:
            raise GateError(
                f"{count} rows are named {quote(name)}, and their order follows their speed; "
                "run pytest with --benchmark-name=long, or with --benchmark-json FILE"
            )
    return names


def _add(name: str, row: _Row, out: Results) -> None:
    median, mean, best = (number(row.cells[key]) if key in row.cells else None for key in ("Median", "Mean", "Min"))
    stated = [value for value in (median, mean, best) if value is not None]
    if not stated:
        raise GateError(
            "pytest-benchmark's table has no median, mean or minimum; add one, or use --benchmark-json FILE"
        )
    out.add(name, stated[0], row.unit, median=median, mean=mean, best=best, origin=REPEATS if "::" in name else None)


FORMAT = Format(
    "pytest-benchmark",
    forms=(
        JsonForm(_fits, _read_json),
        CsvForm({"name", "median", "rounds"}, _read_csv),
        TextForm(("Name (time in ",), r"^ *+Name \(time in \w++\) ", _read_table),
    ),
    failure=r"^(?:=++ )?[0-9]++ (?:failed|(?:\w++, [0-9]++ )*+errors?)\b.* in [0-9.]++s.*",
    advice={"Name (time in ": "a damaged table of pytest-benchmark; run it with --benchmark-json FILE"},
    imported=(Imported("pytest", _read_imported, lambda bench: bench.get("unit").raw == "iter/sec"),),
)

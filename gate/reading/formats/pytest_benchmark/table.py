"""pytest-benchmark's console tables."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import numbered
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results

_TITLE = re.compile(r"-++ benchmark(?: '(.*)')?: [0-9]++ tests? -")
_HEADER = re.compile(r"Name \(time in (\w++)\) (.*)")
_CELL = re.compile(rf"{NUMBER}(?:;[0-9]++)?")
_TIME = re.compile(r"  [0-9][0-9,]*+\.[0-9]{4}\b")
_RATIO = re.compile(rf"\(>?{NUMBER}\)")
_FAILED = re.compile(r"(?:FAILED|ERROR) ([^\s:]++::.*)")
_SAVED_RUN = re.compile(r" \([0-9]{4}_[^()]*+\)$")
_NOW = " (NOW)"


@dataclass(slots=True)
class _Row:
    name: str
    group: str
    unit: str
    cells: dict[str, str]
    line: int | None


def read(log: Log, out: Results) -> None:
    """The median. The table has a test's own name. Under `pytest -v` the log has its whole id, as the JSON does."""
    rows: list[_Row] = []
    ids: dict[str, set[str]] = defaultdict(set)
    group = unit = ""
    rules = 0
    columns: list[str] = []
    for line in map(str.strip, log.lines(_TIME.search)):
        if title := _TITLE.match(line):
            group = title[1] or ""
        elif header := _HEADER.match(line):
            unit, columns = header[1], re.sub(r"OPS \(\w*+/s\)", "OPS", header[2]).split()
            rules = 0
        elif line.startswith("---"):
            # One rule stands under the header, and the second ends the table.
            rules += 1
            columns = columns if rules < 2 else []
        elif columns and (row := _split(line, columns)):
            rows.append(_Row(row[0], group, unit, row[1], log.line))
        elif "::" in line and " PASSED" in line:
            test_id = line.rpartition(" PASSED")[0]
            ids[_own_name(test_id)].add(test_id)
        elif failed := _FAILED.match(line):
            name, _, message = failed[1].partition(" - ")
            out.fail(name, message)
    if columns:
        raise log.ends_early("inside pytest-benchmark's table")
    # With --benchmark-compare, saved runs stand beside this one.
    if any(row.name.endswith(_NOW) for row in rows):
        rows = [row for row in rows if not _SAVED_RUN.search(row.name)]
    for name, each in zip(_names(rows, ids, out), rows, strict=True):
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
        used += 2 if used < len(words) and _RATIO.fullmatch(words[-used - 1]) else 1
        if used >= len(words) or not _CELL.fullmatch(words[-used]):
            if _TIME.search(line):
                raise unreadable(line, "pytest-benchmark")
            return None
        cells[column] = words[-used]
    return line.rsplit(None, used)[0], cells


def _names(rows: list[_Row], ids: dict[str, set[str]], out: Results) -> list[str]:
    own = [row.name.removesuffix(_NOW) for row in rows]
    counts = Counter(own)
    names = []
    for name, row in zip(own, rows, strict=True):
        if len(ids[name]) == 1:
            names.append(min(ids[name]))
        else:
            names.append(f"{name} ({row.group})" if counts[name] > 1 and row.group else name)
    for name, count in Counter(names).items():
        if count > 1:
            out.warn(f"{count} rows are named {quote(name)} and may swap places; use --benchmark-name=long")
    return numbered(names)


def _add(name: str, row: _Row, out: Results) -> None:
    median, mean, best = (number(row.cells[key]) if key in row.cells else None for key in ("Median", "Mean", "Min"))
    stated = [value for value in (median, mean, best) if value is not None]
    if not stated:
        raise GateError(
            "pytest-benchmark's table has no median, mean or minimum; add one, or use --benchmark-json FILE"
        )
    out.add(name, stated[0], row.unit, median=median, mean=mean, best=best)

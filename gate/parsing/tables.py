"""Finding CSV tables in a text, whatever their separator, decimal mark and surroundings."""

import csv
import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field

from gate.model import GateError, fields
from gate.model.errors import located, quote
from gate.parsing import numerals
from gate.parsing.log import Log, unreadable
from gate.parsing.text import is_logging

_CANDIDATE = re.compile(r"(?i)value|mean|time|score|median|avg|average")
_QUANTITY = re.compile(rf"([-+−]?[0-9.,][0-9.,_'’\s]*+(?:[eE][-+]?[0-9]++)?|{numerals.NUMBER})\s*+(\D.*)?")


class Row(dict[str, str]):
    """The cells under their columns' names in lower case."""

    line = 0


@dataclass(slots=True)
class Table:
    """One header and its rows. Iterating keeps the line number for errors."""

    owner: str
    separator: str
    header: list[str]
    log: Log
    line: int | None
    rows: list[Row] = field(default_factory=list)
    mark: numerals.Mark | None = None
    open_line: int = 0
    """The file's last line, if no newline ends it."""
    columns: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self.columns = {cell.lower(): cell for cell in self.header if cell}

    def __iter__(self) -> Iterator[Row]:
        for row in self.rows:
            self.log.line = row.line
            yield row
        self.log.line = None

    def is_cut(self, row: Row) -> bool:
        """Whether the file may have been cut off in this row."""
        return row.line == self.open_line

    def check_unit_not_cut(self, row: Row, unit: str) -> None:
        """Refuse a last row that ends before its unit."""
        if not unit and self.is_cut(row):
            raise GateError("the last row has no unit, so it may be cut off; check that the harness finished")

    def check_columns_differ(self) -> None:
        """Refuse a header in which one column would hide another."""
        if len(self.columns) < len([cell for cell in self.header if cell]):
            self.log.line = self.line
            raise GateError("the header names a column twice; remove or rename one")

    def number(self, row: Row, column: str) -> float:
        """A cell that is a measurement."""
        return self._measurement(row[column], column)

    def counter(self, row: Row, column: str) -> float:
        """A cell that may be negative or NaN."""
        if row[column].lower().lstrip("-+") in ("nan", "inf"):
            return float(row[column])
        with located(f"column {quote(self.columns[column])}"):
            return numerals.number(row[column], self.mark)

    def quantity(self, row: Row, column: str) -> tuple[float, str]:
        """A measurement, and the unit after it if the cell has one."""
        digits, unit = _split(row[column])
        return self._measurement(digits, column), unit

    def prefixed(self, row: Row, prefix: str) -> dict[str, str]:
        """The filled cells of the columns that begin with `prefix`, under the rest of their names."""
        return {self.columns[key][len(prefix) :]: cell for key, cell in row.items() if cell and key.startswith(prefix)}

    def _measurement(self, text: str, column: str) -> float:
        with located(f"column {quote(self.columns[column])}"):
            return fields.number(numerals.number(text, self.mark), "the value")


def find(log: Log, owner_of: Callable[[Set[str]], str | None]) -> list[Table]:
    """Each table, with its rows. `owner_of` names the harness of a header's columns, if it knows one."""
    found: list[Table] = []
    remaining = log.lines(lambda _: bool(found), strip=False)
    for line in remaining:
        if table := _header(line, log, owner_of):
            table.open_line = 0 if log.text.endswith("\n") else log.text.count("\n") + 1
            found.append(table)
        elif found and not line.startswith("# ") and (row := _row(line, remaining, found[-1])):
            found[-1].rows.append(row)
    for table in found:
        measured = [key for key in table.columns if _CANDIDATE.search(key)]
        table.mark = numerals.decimal_mark(_split(row.get(key, ""))[0] for row in table.rows for key in measured)
    return found


def _header(line: str, log: Log, owner_of: Callable[[Set[str]], str | None]) -> Table | None:
    for separator in ",;\t" if _CANDIDATE.search(line) else "":
        if separator in line:
            cells = _cells(line, separator)
            if owner := owner_of({cell.lower() for cell in cells}):
                return Table(owner, separator, cells, log, log.line)
    return None


def _row(line: str, remaining: Iterator[str], table: Table) -> Row | None:
    """The row that begins on this line; None for a blank line or log noise."""
    row = Row()
    row.line = table.log.line or 0
    if is_logging(line) and not re.search(rf"{table.separator}\"?{numerals.NUMBER}\"?(?:{table.separator}|$)", line):
        return None
    # A quoted cell may hold newlines.
    while line.count('"') % 2 and re.search(rf'(?:^|{table.separator}) *+"', line):
        if (more := next(remaining, None)) is None or len(line) > fields.MAX_NAME:
            table.log.line = row.line
            raise GateError("a quotation mark is never closed; check that the file is whole")
        line += "\n" + more
    cells, width = _cells(line, table.separator), max(i for i, name in enumerate(table.header, 1) if name)
    if not any(cells):
        return None
    # Google Benchmark leaves the counters off the row of an error.
    short = table.owner == "google-benchmark" and len(cells) == 10 and cells[9] and not cells[1]
    if (len(cells) < width and not short) or any(cells[len(table.header) :]):
        # Prose has a space after its commas, and a harness's row has none.
        numeric = any(re.fullmatch(numerals.NUMBER, cell) for cell in cells[1:])
        numeric = numeric and (table.owner == "csv" or bool(re.search(rf"{table.separator}\S", line)))
        if numeric or line.startswith('"') or table.is_cut(row) or (len(cells) == 2 and not cells[1]):
            raise GateError(
                f"the row has {len(cells)} cells and the header {width}; "
                f"check that it is whole, and put quotes around a cell that holds {table.separator!r}"
            )
        return None
    row.update((name.lower(), cell) for name, cell in zip(table.header, cells, strict=False) if name)
    return row


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        raise unreadable(line, "a CSV table") from None


def _split(cell: str) -> tuple[str, str]:
    match = _QUANTITY.fullmatch(cell)
    return (match[1].strip(), match[2] or "") if match else (cell, "")

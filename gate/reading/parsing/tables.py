"""Finding CSV tables in a text, whatever their separator, decimal mark and surroundings."""

import csv
import re
from collections.abc import Callable, Iterator, Set

from gate.model import GateError, fields
from gate.model.errors import located, quote
from gate.reading.parsing import numerals
from gate.reading.parsing.log import Log
from gate.reading.parsing.results import check_count
from gate.reading.parsing.text import is_logging

NAME_COLUMNS = ("name", "benchmark", "case", "test")
SEPARATORS = ",;\t"

_MEASURED = r"(?i)value|mean|time|score|median|avg|average"
"""Every known header has one of these words, and a column with one holds measurements."""
_QUANTITY = rf"([-+−]?[0-9.,][0-9.,_'’\s]*+(?:[eE][-+]?[0-9]++)?|{numerals.NUMBER})\s*+(\D.*)?"
_NUMBER = numerals.NUMBER
_NEVER_CLOSED = "a quotation mark is never closed; check that the file is whole"

OwnerOf = Callable[[Set[str]], str | None]
"""Names the harness that writes a header with these columns, if it knows one."""


class Row(dict[str, str]):
    """The cells under their columns' names in lower case."""

    __slots__ = ("line",)
    line: int


class Table:
    """One header and its rows. Iterating keeps the log's line number, for errors."""

    def __init__(self, owner: str, separator: str, header: list[str], log: Log) -> None:
        self.owner = owner
        self.separator = separator
        self.header = header
        self.columns = {cell.lower(): cell for cell in header if cell}
        self.log = log
        self.line = log.line or 0
        self.rows: list[Row] = []
        self.passed_over: list[int] = []
        """The lines below the header that hold the separator, and were taken for prose."""
        self.mark: numerals.Mark | None = None

    def __iter__(self) -> Iterator[Row]:
        for row in self.rows:
            self.log.line = row.line
            yield row
        self.log.line = None

    def is_cut(self, row: Row) -> bool:
        """Whether the file may have been cut off in this row."""
        return row.line == self.log.open_line

    def check_unit_not_cut(self, row: Row, unit: str) -> None:
        """Refuse a last row that ends before its unit."""
        if not unit and self.is_cut(row):
            raise GateError("the last row has no unit, so it may be cut off; check that the harness finished")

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
        digits, unit = split_quantity(row[column])
        return self._measurement(digits, column), unit

    def prefixed(self, row: Row, prefix: str) -> dict[str, str]:
        """The filled cells of the columns that begin with `prefix`, under the rest of their names."""
        return {self.columns[key][len(prefix) :]: cell for key, cell in row.items() if cell and key.startswith(prefix)}

    def _measurement(self, text: str, column: str) -> float:
        try:
            return fields.number(numerals.number(text, self.mark), "the value")
        except GateError as error:
            raise GateError(f"column {quote(self.columns[column])}: {error}") from None


def find(log: Log, owner_of: OwnerOf) -> list[Table]:
    """Each table, with its rows."""
    readers: list[_RowReader] = []
    lines = log.lines(lambda _: bool(readers), strip=False)
    for line in lines:
        if table := _header(line, log, owner_of):
            readers.append(_RowReader(table, line, lines))
        elif readers:
            readers[-1].read(line)
    tables = [reader.table for reader in readers]
    for table in tables:
        measured = [key for key in table.columns if re.search(_MEASURED, key)]
        cells = {row.get(key, "") for row in table.rows for key in measured}
        table.mark = numerals.decimal_mark(split_quantity(cell)[0] for cell in cells)
    return tables


def split_quantity(cell: str) -> tuple[str, str]:
    """The digits of a cell, and the unit after them."""
    match = re.fullmatch(_QUANTITY, cell)
    return (match[1].strip(), match[2] or "") if match else (cell, "")


def _header(line: str, log: Log, owner_of: OwnerOf) -> Table | None:
    if not re.search(_MEASURED, line):
        return None
    for separator in SEPARATORS:
        if separator in line:
            cells = _cells(iter([line]), separator)
            if owner := owner_of({cell.lower() for cell in cells}):
                return Table(owner, separator, cells, log)
    return None


def _cells(lines: Iterator[str], separator: str) -> list[str]:
    """The first row of the lines. The csv module takes further lines only for a quoted cell with newlines."""
    try:
        return [cell.strip() for cell in next(csv.reader(lines, delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        raise GateError(_NEVER_CLOSED) from None


class _RowReader:
    """Tells the rows of one table from the log's other lines."""

    def __init__(self, table: Table, header_line: str, lines: Iterator[str]) -> None:
        self.table = table
        self.lines = lines
        self.keys = [name.lower() for name in table.header]
        self.width = max(position for position, name in enumerate(table.header, 1) if name)
        self.spaced = f"{table.separator} " in header_line
        self.name_column = next((column for column in NAME_COLUMNS if column in table.columns), "")
        self.names: set[str | None] = set()
        self.last_line = table.line

    def read(self, line: str) -> None:
        """Add the row that begins on this line, if one does."""
        table, row = self.table, Row()
        row.line = table.log.line or 0
        if self._is_comment(line) or (is_logging(line) and not self._has_measurement(line)):
            return
        cells = _cells(self._from(line), table.separator)
        if not any(cells):
            return
        if self._is_whole(cells):
            row.update(zip(self.keys, cells, strict=False))
            row.pop("", None)
            table.rows.append(row)
            self.last_line = table.log.line or 0
            self.names.add(row.get(self.name_column))
            check_count(len(self.names))
        elif self._is_damaged(line, cells, row):
            table.log.line = row.line
            raise GateError(
                f"the row has {len(cells)} cells and the header {self.width}; "
                f"check that it is whole, and put quotes around a cell that holds {table.separator!r}"
            )
        elif len(cells) > 1:
            table.passed_over.append(row.line)

    def _from(self, line: str) -> Iterator[str]:
        start = self.table.log.line
        yield f"{line}\n"
        # A line with all of a row's separators is a row of its own, and no start of a cell.
        if line.count(self.table.separator) < self.width - 1 or not line.startswith('"'):
            for further in self.lines:
                yield f"{further}\n"
        self.table.log.line = start
        raise GateError(_NEVER_CLOSED)

    def _is_comment(self, line: str) -> bool:
        """A benchmark may be called `# of retries`. Its row has a cell for each column, and a number."""
        if not line.startswith("# "):
            return False
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=self.table.separator))]
        measured = (cell for key, cell in zip(self.keys, cells, strict=False) if re.search(_MEASURED, key))
        return not (self._is_whole(cells) and any(re.match(r"[-+.]?[0-9]", cell) for cell in measured))

    def _has_measurement(self, line: str) -> bool:
        """A benchmark may be called `ERROR handling`."""
        separator = self.table.separator
        return bool(re.search(rf'{separator}"?{numerals.NUMBER}(?: ?[^\s{separator}]++)?"?(?:{separator}|$)', line))

    def _is_whole(self, cells: list[str]) -> bool:
        if any(cells[len(self.keys) :]):
            return False
        if len(cells) >= self.width:
            return True
        # A harness may leave the columns after an error's message off its row.
        return self.keys[len(cells) - 1] == "error_message" and bool(cells[-1])

    def _is_damaged(self, line: str, cells: list[str], row: Row) -> bool:
        """Whether a line with too few or too many cells was meant as a row."""
        if line.startswith('"') or self.table.is_cut(row):
            return True
        if len(cells) == 1:
            return False
        # Prose has a space after its commas, and a harness's row has none.
        like_prose = not re.search(rf"{self.table.separator}\S", line)
        if any(re.fullmatch(_NUMBER, cell) for cell in cells[1:]):
            return self.table.owner == "csv" or not like_prose
        if len(cells) == 2 and not cells[1]:
            return True
        follows_a_row = row.line == self.last_line + 1
        return follows_a_row and (self.spaced or not like_prose) and not line.startswith(("{", "["))

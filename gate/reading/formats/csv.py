"""A plain table of names, values and units."""

import re
from collections.abc import Set

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing import numerals
from gate.reading.parsing.log import at_line
from gate.reading.parsing.results import REPEATS, Results, check_one_benchmark
from gate.reading.parsing.tables import NAME_COLUMNS, Row, Table, split_quantity
from gate.reading.protocol import Format

_VALUE_COLUMN = r"value(?: ?[(\[].*[)\]])?"
_OWN_COLUMNS = ("unit", "units", "metric", "better", "error", "status")
_FAILED_STATUS = r"(?i)fail|error|crash|time[d _-]*out|abort|killed"
_SAMPLE_NUMBER = r"(?:run|rep(?:eat|etition)?|iter(?:ation)?|trial|sample|round|attempt)(?:[ _](?:id|no|number|index))?"
_VARIES_BETWEEN_SAMPLES = (
    r"(?:run|rep(?:eat|etition)?|iter(?:ation)?|trial|sample|round|attempt|seed|index|idx|id|pid"
    r"|time|timestamp|date|datetime|std|stddev|stdev|sd|range|min|max|note|comment)s?(?:[ _(].*)?"
)


def fits(columns: Set[str]) -> bool:
    """Whether a header has a name and a value, under any of their spellings."""
    return not columns.isdisjoint(NAME_COLUMNS) and any(re.fullmatch(_VALUE_COLUMN, column) for column in columns)


def read(table: Table, out: Results) -> None:
    """A case for each name. Rows of one name are its samples."""
    if len(table.columns) < sum(map(bool, table.header)):
        table.log.line = table.line
        raise GateError("the header names a column twice; remove or rename one")
    if {"commit", "restart_cases"} <= table.columns.keys():
        raise GateError("it is an export of a history, not one run; bring it in with `speed-gate import`")
    name_column = next(column for column in NAME_COLUMNS if column in table.columns)
    value_column = next(column for column in table.columns if re.fullmatch(_VALUE_COLUMN, column))
    _check_rows_are_samples(table, name_column, value_column)
    _add_rows(table, name_column, value_column, out)
    _check_ending(table, out)
    _warn_of_unclear_point(table, value_column, out)


def _add_rows(table: Table, name_column: str, value_column: str, out: Results) -> None:
    header_unit = table.columns[value_column][len("value") :].strip(" ()[]")
    # A case is built once for all its rows, since samples come by the million.
    groups: dict[tuple[str, str | None, str, str], tuple[int, list[float]]] = {}
    for row in table:
        status = row.get("status", "")
        if error := row.get("error") or (status if re.match(_FAILED_STATUS, status) else ""):
            out.fail(row[name_column], error, origin=REPEATS)
            continue
        value, unit = table.quantity(row, value_column)
        unit = unit or row.get("unit") or row.get("units") or header_unit
        if "unit" in row:
            table.check_unit_not_cut(row, unit)
        if unit != "1" and re.fullmatch(numerals.NUMBER, unit):
            raise GateError(f"the unit {quote(unit)} is a number; put quotes around a value that holds a comma")
        key = row[name_column], row.get("metric"), unit, row.get("better", "").lower()
        groups.setdefault(key, (row.line, []))[1].append(value)
    is_numbered = _numbers_its_samples(table, name_column)
    for (name, metric, unit, better), (line, values) in groups.items():
        single = len(values) == 1
        with at_line(line):
            if not metric and not is_numbered:
                check_one_benchmark(name, values, unit)
            out.add(
                name,
                values[0] if single else None,
                unit,
                () if single else values,
                metric=metric,
                better=better or None,
                origin=REPEATS,
            )


def _check_ending(table: Table, out: Results) -> None:
    """A plain table is often typed, and then whole without a last newline. Only its very last cell is in doubt."""
    if not table.rows or not table.is_cut(table.rows[-1]):
        return
    *earlier, last = table.rows
    last_column = table.header[-1].lower()
    if re.fullmatch(_VALUE_COLUMN, last_column):
        out.note_open_end(table.log.text)
    elif last_column == "unit" and (unit := last.get("unit")):
        others = {row.get("unit", "") for row in earlier}
        if unit not in others and any(other.startswith(unit) for other in others):
            table.log.line = last.line
            raise GateError(f"the unit {quote(unit)} looks cut off; if it is whole, end the file with a newline")


def _check_rows_are_samples(table: Table, name_column: str, value_column: str) -> None:
    """A column such as `size` may tell benchmarks apart, or may be one more measurement. Only the user knows."""
    if _numbers_its_samples(table, name_column):
        return
    known = (name_column, value_column, *_OWN_COLUMNS)
    for column in table.columns:
        if column in known or re.fullmatch(_VARIES_BETWEEN_SAMPLES, column):
            continue
        if name := _name_with_several(column, table.rows, name_column):
            raise GateError(
                f"the rows of {quote(name)} differ in the column {quote(table.columns[column])}; if they are different "
                "benchmarks, put that column into the name; if they are samples of one, number them in a column 'run'"
            )


def _numbers_its_samples(table: Table, name_column: str) -> bool:
    """Whether a column such as `run` gives each row of a name its own number."""
    return any(
        len({(row[name_column], row.get("metric"), row.get(column)) for row in table.rows}) == len(table.rows)
        for column in table.columns
        if re.fullmatch(_SAMPLE_NUMBER, column)
    )


def _name_with_several(column: str, rows: list[Row], name_column: str) -> str | None:
    first_cells: dict[tuple[str, str | None], str | None] = {}
    for row in rows:
        if first_cells.setdefault((row[name_column], row.get("metric")), row.get(column)) != row.get(column):
            return row[name_column]
    return None


def _warn_of_unclear_point(table: Table, value_column: str, out: Results) -> None:
    """A spreadsheet that separates with `;` or tabs may write 1.840 for 1840."""
    if table.mark or table.separator == ",":
        return
    values = [split_quantity(row.get(value_column, ""))[0] for row in table.rows]
    # A program that prints three decimals prints them for every value.
    if table.separator == "\t" and all("." in value for value in values):
        return
    if unclear := next(filter(numerals.is_unclear, values), None):
        out.warn(
            f"The point in {quote(unclear)} is read as a decimal mark; "
            f"if it marks thousands, write {unclear.replace('.', '')}"
        )


FORMAT = Format("csv", forms=())

"""A plain table of names, values and units."""

import re
from collections.abc import Set

from gate.harnesses.protocol import Harness, Table
from gate.model import GateError
from gate.model.errors import quote
from gate.parsing.results import Results

_NAME_COLUMNS = ("name", "benchmark", "case", "test")
_VALUE_COLUMN = r"value(?: ?[(\[].*[)\]])?"


def fits(columns: Set[str]) -> bool:
    """Whether a header has a name and a value, under any of their spellings."""
    return not columns.isdisjoint(_NAME_COLUMNS) and any(re.fullmatch(_VALUE_COLUMN, column) for column in columns)


def read(table: Table, out: Results) -> None:
    """A case for each row."""
    table.check_columns_differ()
    # A plain table is often typed, and then whole without a last newline; only a value at its very end is in doubt.
    if re.fullmatch(_VALUE_COLUMN, table.header[-1].lower()):
        out.note_open_end(table.log.text)
    name = next(column for column in _NAME_COLUMNS if column in table.columns)
    column = next(column for column in table.columns if re.fullmatch(_VALUE_COLUMN, column))
    stated = table.columns[column][len("value") :].strip(" ()[]")
    for row in table:
        if row.get("error"):
            out.fail(row[name], row["error"])
            continue
        value, unit = table.quantity(row, column)
        unit = unit or row.get("unit") or row.get("units") or stated
        if "unit" in row:
            table.check_unit_not_cut(row, unit)
        out.add(row[name], value, unit, metric=row.get("metric"), better=row.get("better", "").lower() or None)
    if table.rows and table.is_cut(last := table.rows[-1]) and (unit := last.get("unit", "")):
        others = {row["unit"] for row in table.rows[:-1]}
        if unit not in others and list(table.columns)[-1] == "unit" and any(x.startswith(unit) for x in others):
            table.log.line = last.line
            raise GateError(f"the unit {quote(unit)} looks cut off; if it is whole, end the file with a newline")


HARNESS = Harness("csv", forms=())

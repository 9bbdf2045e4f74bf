"""Tinybench: `console.table(bench.table())`, those rows as JSON, or its results as JSON with their names."""

import re
from collections.abc import Mapping
from typing import Any

from gate.model import GateError
from gate.reading.parsing.console import NODE_CRASH, in_unit
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import Format, JsonForm, TextForm

_NAME_COLUMNS = ("Task name", "Task Name")
_TIME_COLUMN = r"(?i)(?:latency (avg|average|med|median)|average time) \((\w++)\)"


def _read_table(log: Log, out: Results) -> None:
    header: list[str] = []
    rows: list[tuple[int | None, dict[str, str]]] = []
    for line in map(str.strip, log.lines(lambda line: "│" in line)):
        cells = [cell.strip() for cell in line.strip("│").split("│")]
        if line.startswith("└"):
            header = []
        elif line.startswith("│") and any(column in cells for column in _NAME_COLUMNS):
            header = cells
        elif header and line.startswith("│"):
            if len(cells) != len(header):
                raise unreadable(line, "tinybench")
            rows.append((log.line, dict(zip(header, map(_unquoted, cells), strict=True))))
    if header:
        raise log.ends_early("inside tinybench's table")
    # A task that never ran has an empty row.
    rows = [(line_number, row) for line_number, row in rows if _name(row)]
    for line_number, row in rows:
        with at_line(line_number):
            _add_row(_name(row), row, out)


def _unquoted(cell: str) -> str:
    """Node puts a string in whichever quotes it does not hold."""
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"`" else cell


def _name(row: Mapping[str, str]) -> str:
    return next((row[column] for column in _NAME_COLUMNS if column in row), "")


def _add_row(name: str, row: Mapping[str, str], out: Results) -> None:
    """The median latency, or the mean in versions before 3."""
    times: dict[str, float] = {}
    for column, cell in row.items():
        if (heading := re.fullmatch(_TIME_COLUMN, column)) and cell not in ("", "NaN", "N/A"):
            statistic = "median" if (heading[1] or "").lower().startswith("med") else "mean"
            times[statistic] = in_unit(cell, heading[2]).to("ns")
    if row.get("Error", "N/A") not in ("", "N/A"):
        out.fail(name, row["Error"])
    elif times:
        median, mean = times.get("median"), times.get("mean")
        out.add(name, median or mean or 0.0, "ns", median=median, mean=mean, quantiles=[median] if median else ())
    elif any(re.fullmatch(_TIME_COLUMN, column) for column in row):
        out.fail(name, "it has no time, as when it throws")
    else:
        raise GateError("tinybench's table has no column of times; print `bench.table()` without a converter")


def _read_rows(document: Node, out: Results) -> None:
    rows = [{column: str(cell.raw) for column, cell in row.items() if cell} for row in document if row]
    for row in rows:
        _add_row(_name(row), row, out)


def _read_results(document: Node, out: Results) -> None:
    tasks = list(document)
    if not all(task.get("name") for task in tasks):
        raise GateError(
            "tinybench's results have no names; write `bench.tasks.map(t => ({name: t.name, ...t.result}))`"
        )
    for task in tasks:
        name, result = task["name"].text(), task.get("result") or task
        latency = result.get("latency") or result
        if error := result.get("error"):
            out.fail(name, error.get("message").words() if isinstance(error.raw, dict) else error.words())
        elif not latency.get("mean"):
            out.fail(name, result.get("state").words() or "it has no result")
        else:
            mean = latency["mean"].number()
            median = latency["p50"].number() if latency.get("p50") else None
            best = latency["min"].number() if latency.get("min") else None
            samples, quantiles = latency.get("samples").numbers(), latency.quantiles("min", "p50", "max")
            out.add(name, median or mean, "ms", samples, median=median, mean=mean, best=best, quantiles=quantiles)
            out.secondary(name, "p99", latency.get("p99").raw, "ms")


def _fits_results(document: Any) -> bool:
    tasks = [task for task in document[:20] if isinstance(task, dict)] if isinstance(document, list) else []
    results = [task.get("result", task) for task in tasks]
    return any(has(result, "period") and has(result, "latency", "hz") for result in results)


FORMAT = Format(
    "tinybench",
    forms=(
        JsonForm(_fits_results, _read_results),
        JsonForm(lambda document: has(first(document), *_NAME_COLUMNS), _read_rows),
        TextForm(_NAME_COLUMNS, r"^ *+│(?:[^│\n]*+│)? *+Task [Nn]ame *+│", _read_table),
    ),
    failure=NODE_CRASH,
)

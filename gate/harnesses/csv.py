"""Tables: the CSV of each harness that writes one, and a plain table of names, values and units."""

import re
from collections.abc import Callable
from typing import Any

from gate.harnesses import google_benchmark, hyperfine, jmh
from gate.model import GateError
from gate.model.errors import quote
from gate.parsing import tables
from gate.parsing.names import told_apart, with_params
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.tables import Row, Table

_NO_UNIT = "the last row has no unit, so it may be cut off; check that the harness finished"


def read(text: str, out: Results) -> None:
    """Each table in the text; its header tells whose it is."""
    found = tables.find(text, out)
    if not found:
        raise GateError("it has no known header; a plain table needs the columns name, value and unit")
    for table in found:
        _DIALECTS[table.dialect](table, out)
    # A plain table is often typed, and then whole without a last newline; only a value at its very end is in doubt.
    if table.dialect != "plain" or re.fullmatch(tables.VALUE_COLUMN, table.header[-1].lower()):
        out.note_open_end(text)
    out.line = None


def _plain(table: Table, out: Results) -> None:
    name = next(column for column in tables.NAME_COLUMNS if column in table.columns)
    column = next(column for column in table.columns if re.fullmatch(tables.VALUE_COLUMN, column))
    stated = table.columns[column][len("value") :].strip(" ()[]")
    for row in table:
        if row.get("error"):
            out.fail(row[name], row["error"])
            continue
        value, unit = table.quantity(row, column)
        if not (unit := unit or row.get("unit") or row.get("units") or stated) and "unit" in row and table.is_cut(row):
            raise GateError(_NO_UNIT)
        out.add(row[name], value, unit, metric=row.get("metric"), better=row.get("better", "").lower() or None)
    if table.rows and table.is_cut(last := table.rows[-1]) and (unit := last.get("unit", "")):
        others = {row["unit"] for row in table.rows[:-1]}
        if unit not in others and list(table.columns)[-1] == "unit" and any(x.startswith(unit) for x in others):
            out.line = last.line
            raise GateError(f"the unit {quote(unit)} looks cut off; if it is whole, end the file with a newline")


def _hyperfine(table: Table, out: Results) -> None:
    rows = []
    for row in table:
        times = {key: table.number(row, key) for key in ("mean", "median", "user", "system") if key in row}
        rows.append(Node({"command": row["command"], "parameters": table.prefixed(row, "parameter_"), **times}))
    hyperfine.read_rows(rows, out)


def _google_benchmark(table: Table, out: Results) -> None:
    rows = []
    for row in table:
        entry: dict[str, Any] = {key: row.get(key, "") for key in ("name", "time_unit", "iterations", "error_message")}
        # A skipped benchmark has a message and `false`.
        entry["error_occurred"] = row.get("error_occurred", "").lower() == "true"
        entry["skipped"] = bool(entry["error_message"])
        if row["iterations"] and not (entry["error_occurred"] or entry["skipped"]):
            counters = [key for key in row if row[key] and key not in (*entry, "label", "real_time")]
            entry |= {table.columns[key]: table.counter(row, key) for key in counters}
            entry["real_time"] = table.counter(row, "real_time")
        rows.append(Node(entry, f"line {row.line}"))
    google_benchmark.read_rows(rows, out)


def _jmh(table: Table, out: Results) -> None:
    entries: list[dict[str, Any]] = []
    # JMH never groups thousands, so a comma in a score is the locale's decimal mark.
    table.mark = table.mark or ("," if any("," in row["score"] for row in table.rows) else ".")
    for row in table:
        if not row["unit"] and table.is_cut(row):
            raise GateError(_NO_UNIT)
        method, _, metric = row["benchmark"].partition(":")
        if metric and entries and entries[-1]["benchmark"] == method:
            if row["score"] != "NaN":
                entries[-1]["secondaryMetrics"][metric] = {
                    "score": table.counter(row, "score"),
                    "scoreUnit": row["unit"],
                }
            continue
        primary = {"score": table.number(row, "score"), "scoreUnit": row["unit"]}
        settings = {"mode": row["mode"], "threads": row.get("threads"), "params": table.prefixed(row, "param: ")}
        entries.append({"benchmark": row["benchmark"], "primaryMetric": primary, "secondaryMetrics": {}, **settings})
    jmh.read_rows([Node(entry) for entry in entries], out)


def _pytest_benchmark(table: Table, out: Results) -> None:
    for row in table:
        out.add(row["name"], table.number(row, "median"), "s", params=table.prefixed(row, "param:"))


def _criterion(table: Table, out: Results) -> None:
    for row in table:
        if not (count := table.number(row, "iteration_count")):
            raise GateError("'iteration_count' is 0; give the file as the harness wrote it")
        name = "/".join(filter(None, (row["group"], row.get("function"), row.get("value"))))
        out.add(name, table.number(row, "sample_measured_value") / count, row["unit"], better="lower")


def _benchmarkdotnet(table: Table, out: Results) -> None:
    # Parameters have no mark of their own: they stand between the job's last setting and the mean.
    keys = list(table.columns)
    between = keys[keys.index("warmupcount") + 1 : keys.index("mean")] if "warmupcount" in keys else []
    table.mark = table.mark or "."

    def names(row: Row) -> tuple[str, str]:
        params = {table.columns[key]: row[key] for key in between if row[key] != "?"}
        name = with_params(".".join(filter(None, (row.get("type"), row["method"]))), params)
        job = row.get("job", "")
        return name, f"{name} ({row.get('runtime', job) if job.startswith('Job-') else job})"

    for row, name in zip(table, told_apart([names(row) for row in table.rows]), strict=True):
        if row["mean"] == "NA":
            out.fail(name, "it has no statistics; BenchmarkDotNet's log says why")
            continue
        value, unit = table.quantity(row, "mean")
        if not unit:
            raise GateError("'Mean' has no unit; export JSON, or CSV with the units in its cells")
        out.add(name, value, unit)
        if row.get("allocated", "")[:1].isdecimal():
            size, unit = table.quantity(row, "allocated")
            # Its KB is 1,024 bytes.
            out.secondary(name, "memory", size, re.sub(r"^([KMG])B$", r"\1iB", unit))


_DIALECTS: dict[str, Callable[[Table, Results], None]] = {
    "hyperfine": _hyperfine,
    "google-benchmark": _google_benchmark,
    "jmh": _jmh,
    "pytest-benchmark": _pytest_benchmark,
    "criterion": _criterion,
    "benchmarkdotnet": _benchmarkdotnet,
    "plain": _plain,
}

"""hyperfine's --export-json, versions 1 and 2. Its CSV has the entries of version 1, and comes here too."""

from collections.abc import Sequence
from typing import Any

from gate.model.errors import quote
from gate.reading.parsing.log import Log
from gate.reading.parsing.names import with_full_names, with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import lists
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm

# Version 2's metrics keep the names that they had in version 1, and so their history.
_METRICS = {"time_user": "user", "time_system": "system", "memory_peak_resident": "memory"}


def read_json(document: Node, out: Results) -> None:
    """A case for each command."""
    read_rows(list(document["results"]), out)


def read_rows(rows: Sequence[Node], out: Results) -> None:
    """The median of each command's runs."""
    commands = [(row.get("name") or row["command"]).text() for row in rows]
    pairs = [(command, with_params(command, _params(row))) for command, row in zip(commands, rows, strict=True)]
    for position, (row, (name, full_name)) in enumerate(zip(rows, with_full_names(pairs), strict=True)):
        add = _add_version_2 if row.get("summary") else _add_version_1
        codes = add(row, name, {"params": _params(row), "handle": str(position), "full_name": full_name}, out)
        if failures := [code.raw for code in codes if code.raw != 0]:
            how = "was killed" if failures[0] is None else f"exited with {quote(failures[0])}"
            out.warn(f"{quote(name)} {how} in {len(failures)} of its runs, so its time may be that of a failure")


def _params(row: Node) -> dict[str, str]:
    values = row.get("parameters").items()
    return {key: (value.get("value") if isinstance(value.raw, dict) else value).words() for key, value in values}


def _add_version_1(row: Node, name: str, identity: dict[str, Any], out: Results) -> list[Node]:
    """Add a command's cases, and give its exit codes."""
    out.add(name, row.middle(), "s", row.get("times").numbers(), **row.statistics(), **identity)
    for metric in ("user", "system"):
        out.secondary(name, metric, row.get(metric).raw, "s")
    if any(memory := row.get("memory_usage_byte").numbers()):
        out.add(name, None, "B", memory, metric="memory")
    return list(row.get("exit_codes"))


def _add_version_2(row: Node, name: str, identity: dict[str, Any], out: Results) -> list[Node]:
    """Add a command's cases, and give its exit codes."""
    runs, wall = list(row.get("measurements")), row["summary"]["time_wall_clock"]
    samples = [run["time_wall_clock"]["value"].number() for run in runs]
    out.add(name, wall.middle(), wall["unit"].text(), samples, **wall.statistics(), **identity)
    for key, summary in row["summary"].items():
        if key and key != "time_wall_clock":
            unit = summary.get("unit").words().replace("byte", "B")
            out.secondary(name, _METRICS.get(key, key), summary.get("median").raw, unit, better="lower")
    return [run.get("exit_code") for run in runs]


def _read_csv(table: Table, out: Results) -> None:
    rows = []
    for row in table:
        times = {key: table.number(row, key) for key in ("mean", "median", "min", "user", "system") if key in row}
        rows.append(Node({"command": row["command"], "parameters": table.prefixed(row, "parameter_"), **times}))
    read_rows(rows, out)


_TABLE_SIGN = r"^ *+Time \((?:mean|abs) |^ *+Benchmark [0-9]++: .* \([0-9]++ runs?\)$"


def _read_table(log: Log, out: Results) -> None:
    from gate.reading.formats.hyperfine import table

    table.read(log, out)


def _read_markdown(log: Log, out: Results) -> None:
    from gate.reading.formats.hyperfine import table

    table.read_markdown(log, out)


FORMAT = Format(
    "hyperfine",
    forms=(
        JsonForm(lambda document: lists(document, "results", "command", "mean"), read_json),
        CsvForm({"command", "mean", "stddev"}, _read_csv),
        TextForm(("Time (mean ", "Time (abs ", " runs)", " run)"), _TABLE_SIGN, _read_table),
        TextForm((" Mean ",), r"^ *+\| *+Command *+\| *+Mean (?:Wall Time )?\[", _read_markdown),
    ),
    advice={"Time (mean ": "a damaged summary of hyperfine; run it with --export-json FILE"},
)

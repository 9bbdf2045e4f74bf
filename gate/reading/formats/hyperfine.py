"""hyperfine 1 and 2: their JSON, CSV, Markdown and console output. The last two give only the mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing.console import Markdown, Quantity, duration, in_unit, note_rounding, quantity
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import with_full_names, with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import lists
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm

# Version 2's metrics keep the names that they had in version 1, and so their history.
_METRICS = {"time_user": "user", "time_system": "system", "memory_peak_resident": "memory"}
_NOT_STARTED = ("126", "127")
"""A shell's exit codes for a program that cannot be executed, and for one that does not exist."""
_TITLE = r"Benchmark #?[0-9]++: (.*)"
_TIME = r"Time \((?:mean|abs) [^)]{0,20}+\): (.*)"
_CPU_TIMES = r"\[User: ([^,]{1,40}+), System: ([^\]]{1,40}+)\]"
_RANGE = r"Range \(min [^)]{0,20}+\): (.*)"
_RUN_COUNT = r" \([0-9]++ runs?\)$"
_MEAN_COLUMN = r"Mean(?: Wall Time)? \[(\S+)\]"

_IGNORED_FAILURE = "an exit code other than 0"
_WALL_TIME = "Wall Time"
_PRINTED_METRICS = {
    "CPU time": "time_cpu",
    "User time": "user",
    "System time": "system",
    "Memory": "memory",
    "CPU cycles": "cpu_cycles",
    "Instructions": "instructions",
    "Cache references": "cache_references",
    "Cache misses": "cache_misses",
    "Branch misses": "branch_misses",
}
"""The rows of version 2's table, and the names that its JSON gives them."""
_COUNTS = {"k": 1e3, "M": 1e6, "B": 1e9}


def _read_json(document: Node, out: Results) -> None:
    """A case for each command."""
    _read_rows(list(document["results"]), out)


def _read_rows(rows: Sequence[Node], out: Results) -> None:
    """The median of each command's runs."""
    commands = [(row.get("name") or row["command"]).text() for row in rows]
    pairs = [(command, with_params(command, _params(row))) for command, row in zip(commands, rows, strict=True)]
    for position, (row, (name, full_name)) in enumerate(zip(rows, with_full_names(pairs), strict=True)):
        identity = {"params": _params(row), "handle": str(position), "full_name": full_name}
        codes = _exit_codes(row)
        if None in codes or not codes.isdisjoint(_NOT_STARTED):
            how = "was killed" if None in codes else "could not be started"
            out.fail(name, f"the command {how} in at least one of its runs", _params(row))
            continue
        # A command such as diff always exits with 1. One that exits otherwise than before has done other work.
        version = f"exit code {' or '.join(sorted(map(str, codes)))}" if codes else None
        add = _add_version_2 if row.get("summary") else _add_version_1
        add(row, name, identity | {"version": version}, out)
        if codes - {"0"}:
            out.warn(f"{quote(name)} ended with {version}, so its time may be that of a failure")


def _exit_codes(row: Node) -> set[str | None]:
    """None stands for a run that a signal ended."""
    in_version_2 = (run["exit_code"] for run in row.get("measurements") if "exit_code" in dict(run.items()))
    return {code.words()[:20] if code else None for code in (*row.get("exit_codes"), *in_version_2)}


def _params(row: Node) -> dict[str, str]:
    values = row.get("parameters").items()
    return {key: (value.get("value") if isinstance(value.raw, dict) else value).words() for key, value in values}


def _add_version_1(row: Node, name: str, identity: dict[str, Any], out: Results) -> None:
    out.add(name, row.middle(), "s", row.get("times").numbers(), **row.statistics(), **identity)
    for metric in ("user", "system"):
        out.secondary(name, metric, row.get(metric).raw, "s")
    if any(memory := row.get("memory_usage_byte").numbers()):
        out.add(name, None, "B", memory, metric="memory")


def _add_version_2(row: Node, name: str, identity: dict[str, Any], out: Results) -> None:
    runs, wall = list(row.get("measurements")), row["summary"]["time_wall_clock"]
    samples = [run["time_wall_clock"]["value"].number() for run in runs]
    out.add(name, wall.middle(), wall["unit"].text(), samples, **wall.statistics(), **identity)
    for key, summary in row["summary"].items():
        if key and key != "time_wall_clock":
            unit = summary.get("unit").words().replace("byte", "B")
            out.secondary(name, _METRICS.get(key, key), summary.get("median").raw, unit, better="lower")


def _read_csv(table: Table, out: Results) -> None:
    rows = []
    for row in table:
        times = {key: table.number(row, key) for key in ("mean", "median", "min", "user", "system") if key in row}
        rows.append(Node({"command": row["command"], "parameters": table.prefixed(row, "parameter_"), **times}))
    _read_rows(rows, out)


_TABLE_SIGN = r"^ *+Time \((?:mean|abs) |^ *+Benchmark [0-9]++: .* \([0-9]++ runs?\) *+$"


@dataclass(slots=True)
class _Command:
    name: str
    line: int | None
    mean: Quantity | None = None
    best: Quantity | None = None
    metrics: dict[str, Quantity] = field(default_factory=dict)
    error: str = ""
    version: str | None = None


def _read_table(log: Log, out: Results) -> None:
    """A case for each command."""
    commands: list[_Command] = []
    for line in map(str.strip, log.lines(lambda line: line.startswith("Benchmark "))):
        if title := re.match(_TITLE, line):
            commands.append(_Command(title[1], log.line, version="exit code 0"))
        elif time := re.match(_TIME, line):
            if not commands or commands[-1].mean:
                raise unreadable(line, "hyperfine")
            commands[-1].mean = duration(time[1])
            if cpu := re.search(_CPU_TIMES, line):
                commands[-1].metrics = {"user": duration(cpu[1]), "system": duration(cpu[2])}
        elif commands:
            _read_detail(line, commands[-1])
    out.note_open_end(log.text)
    _add(commands, out)


def _read_detail(line: str, command: _Command) -> None:
    label, _, cells = line.partition("  ")
    if extremes := re.match(_RANGE, line):
        command.best = duration(extremes[1])
    elif label == _WALL_TIME and not command.mean:
        command.name = re.sub(_RUN_COUNT, "", command.name)
        command.mean = duration(cells)
        if "…" in cells:
            command.best = duration(" ".join(cells.partition("…")[0].split()[-2:]))
    elif label in _PRINTED_METRICS:
        command.metrics[_PRINTED_METRICS[label]] = _amount(label, cells)
    elif line.startswith("Error: ") and not command.mean:
        command.error = line.removeprefix("Error: ").partition(". Use ")[0]
    elif line.startswith("Warning: Ignoring non-zero exit code"):
        command.version = _IGNORED_FAILURE


def _amount(label: str, cells: str) -> Quantity:
    """After a count, `B` is a billion."""
    amount = quantity(cells)
    if label.endswith(" time"):
        return duration(cells)
    if label == "Memory":
        return Quantity(amount.to("B"), "B", amount.digits)
    return Quantity(amount.value * _COUNTS.get(amount.unit, 1), "", amount.digits)


def _read_markdown(log: Log, out: Results) -> None:
    """A case for each row."""
    commands = []
    tables = Markdown(
        "hyperfine", lambda cells: "Command" in cells and any(map(re.compile(_MEAN_COLUMN).fullmatch, cells))
    )
    for row in tables.rows(log):
        mean = next(column for column in map(re.compile(_MEAN_COLUMN).fullmatch, row) if column)
        command = _Command(row["Command"].removeprefix("`").removesuffix("`"), log.line)
        command.mean = in_unit(row[mean[0]], mean[1])
        if best := row.get(f"Min [{mean[1]}]"):
            command.best = in_unit(best, mean[1])
        commands.append(command)
    _add(commands, out)


def _add(commands: list[_Command], out: Results) -> None:
    for command in commands:
        with at_line(command.line):
            _add_command(command.name, command, out)


def _add_command(name: str, command: _Command, out: Results) -> None:
    if not (mean := command.mean):
        if command.metrics:
            raise GateError(f"{quote(name)} has no wall time; add time_wall_clock to hyperfine's --metrics")
        out.fail(name, command.error or "it began and gave no result")
        return
    best = command.best.to(mean.unit) if command.best else None
    out.add(name, mean.value, mean.unit, mean=mean.value, best=best, version=command.version)
    note_rounding(name, mean, "use --export-json", out)
    for metric, amount in command.metrics.items():
        out.secondary(name, metric, amount.value, amount.unit, better="lower")
    if command.version == _IGNORED_FAILURE:
        out.warn(f"{quote(name)} exited with an error in some of its runs, so its time may be that of a failure")


FORMAT = Format(
    "hyperfine",
    forms=(
        JsonForm(lambda document: lists(document, "results", "command", "mean"), _read_json),
        CsvForm({"command", "mean", "stddev"}, _read_csv),
        TextForm(("Time (mean ", "Time (abs ", " runs)", " run)"), _TABLE_SIGN, _read_table),
        TextForm((" Mean ",), r"^ *+\| *+Command *+\| *+Mean (?:Wall Time )?\[", _read_markdown),
    ),
    advice={"Time (mean ": "a damaged summary of hyperfine; run it with --export-json FILE"},
)

"""What hyperfine 1 and 2 print, and their `--export-markdown`. None has the median, so the value is the mean."""

import re
from dataclasses import dataclass, field

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing.console import Markdown, Quantity, duration, in_unit, note_rounding, quantity
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import numbered
from gate.reading.parsing.results import Results

_TITLE = re.compile(r"Benchmark #?[0-9]++: (.*)")
_TIME = re.compile(r"Time \((?:mean|abs) [^)]{0,20}+\): (.*)")
_CPU_TIMES = re.compile(r"\[User: ([^,]{1,40}+), System: ([^\]]{1,40}+)\]")
_RANGE = re.compile(r"Range \(min [^)]{0,20}+\): (.*)")
_RUN_COUNT = re.compile(r" \([0-9]++ runs?\)$")
_MEAN_COLUMN = re.compile(r"Mean(?: Wall Time)? \[(\S+)\]")

_WALL_TIME = "Wall Time"
_METRICS = {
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


@dataclass(slots=True)
class _Command:
    name: str
    line: int | None
    mean: Quantity | None = None
    best: Quantity | None = None
    metrics: dict[str, Quantity] = field(default_factory=dict)
    error: str = ""
    ignores_failure: bool = False


def read(log: Log, out: Results) -> None:
    """A case for each command."""
    commands: list[_Command] = []
    for line in map(str.strip, log.lines(lambda line: line.startswith("Benchmark "))):
        if title := _TITLE.match(line):
            commands.append(_Command(title[1], log.line))
        elif time := _TIME.match(line):
            if not commands or commands[-1].mean:
                raise unreadable(line, "hyperfine")
            commands[-1].mean = duration(time[1])
            if cpu := _CPU_TIMES.search(line):
                commands[-1].metrics = {"user": duration(cpu[1]), "system": duration(cpu[2])}
        elif commands:
            _read_detail(line, commands[-1])
    out.note_open_end(log.text)
    _add(commands, out)


def _read_detail(line: str, command: _Command) -> None:
    label, _, cells = line.partition("  ")
    if extremes := _RANGE.match(line):
        command.best = duration(extremes[1])
    elif label == _WALL_TIME and not command.mean:
        command.name = _RUN_COUNT.sub("", command.name)
        command.mean = duration(cells)
        if "…" in cells:
            command.best = duration(" ".join(cells.partition("…")[0].split()[-2:]))
    elif label in _METRICS:
        command.metrics[_METRICS[label]] = _amount(label, cells)
    elif line.startswith("Error: ") and not command.mean:
        command.error = line.removeprefix("Error: ").partition(". Use ")[0]
    elif line.startswith("Warning: Ignoring non-zero exit code"):
        command.ignores_failure = True


def _amount(label: str, cells: str) -> Quantity:
    """After a count, `B` is a billion."""
    amount = quantity(cells)
    if label.endswith(" time"):
        return duration(cells)
    if label == "Memory":
        return Quantity(amount.to("B"), "B", amount.digits)
    return Quantity(amount.value * _COUNTS.get(amount.unit, 1), "", amount.digits)


def read_markdown(log: Log, out: Results) -> None:
    """A case for each row."""
    commands = []
    tables = Markdown("hyperfine", lambda cells: "Command" in cells and any(map(_MEAN_COLUMN.fullmatch, cells)))
    for row in tables.rows(log):
        mean = next(column for column in map(_MEAN_COLUMN.fullmatch, row) if column)
        command = _Command(row["Command"].removeprefix("`").removesuffix("`"), log.line)
        command.mean = in_unit(row[mean[0]], mean[1])
        if best := row.get(f"Min [{mean[1]}]"):
            command.best = in_unit(best, mean[1])
        commands.append(command)
    _add(commands, out)


def _add(commands: list[_Command], out: Results) -> None:
    for name, command in zip(numbered([command.name for command in commands]), commands, strict=True):
        with at_line(command.line):
            _add_command(name, command, out)


def _add_command(name: str, command: _Command, out: Results) -> None:
    if not (mean := command.mean):
        if command.metrics:
            raise GateError(f"{quote(name)} has no wall time; add time_wall_clock to hyperfine's --metrics")
        out.fail(name, command.error or "it began and gave no result")
        return
    out.add(name, mean.value, mean.unit, mean=mean.value, best=command.best.to(mean.unit) if command.best else None)
    note_rounding(name, mean, "use --export-json", out)
    for metric, amount in command.metrics.items():
        out.secondary(name, metric, amount.value, amount.unit, better="lower")
    if command.ignores_failure:
        out.warn(f"{quote(name)} exited with an error in some of its runs, so its time may be that of a failure")

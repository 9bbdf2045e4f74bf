"""What hyperfine prints, and its `--export-markdown`. Neither has the median, so the value is the mean."""

import re
from dataclasses import dataclass

from gate.model.errors import quote
from gate.parsing.console import Markdown, Quantity, duration, in_unit, note_rounding
from gate.parsing.log import Log, at_line, unreadable
from gate.parsing.names import numbered
from gate.parsing.results import Results

_TITLE = re.compile(r"Benchmark #?[0-9]++: (.*)")
_TIME = re.compile(r"Time \((?:mean|abs) [^)]{0,20}+\): (.*)")
_CPU_TIMES = re.compile(r"\[User: ([^,]{1,40}+), System: ([^\]]{1,40}+)\]")
_RANGE = re.compile(r"Range \(min [^)]{0,20}+\): (.*)")
_MEAN_COLUMN = re.compile(r"Mean \[(\S++)(?<=\])")
_REMEDY = "use --export-json"


@dataclass(slots=True)
class _Command:
    name: str
    line: int | None
    mean: Quantity | None = None
    best: Quantity | None = None
    user: Quantity | None = None
    system: Quantity | None = None
    error: str = ""
    ignores_failure: bool = False


def read(log: Log, out: Results) -> None:
    """A case for each command."""
    commands: list[_Command] = []
    for line in map(str.strip, log.lines(lambda line: line.startswith("Benchmark "))):
        if title := _TITLE.match(line):
            commands.append(_Command(title[1], log.line))
        elif time := _TIME.match(line):
            cpu = _CPU_TIMES.search(line)
            if not commands or commands[-1].mean or not cpu:
                raise unreadable(line, "hyperfine")
            commands[-1].mean = duration(time[1])
            commands[-1].user, commands[-1].system = duration(cpu[1]), duration(cpu[2])
        elif not commands:
            continue
        elif extremes := _RANGE.match(line):
            commands[-1].best = duration(extremes[1])
        elif line.startswith("Error: ") and not commands[-1].mean:
            commands[-1].error = line.removeprefix("Error: ").partition(". Use ")[0]
        elif line.startswith("Warning: Ignoring non-zero exit code"):
            commands[-1].ignores_failure = True
    _add(commands, out)


def read_markdown(log: Log, out: Results) -> None:
    """A case for each row."""
    commands = []
    for row in Markdown("hyperfine", lambda cells: "Command" in cells and bool(_unit(cells))).rows(log):
        unit = _unit(list(row))
        command = _Command(row["Command"].removeprefix("`").removesuffix("`"), log.line)
        command.mean = in_unit(row[f"Mean [{unit}]"], unit)
        if best := row.get(f"Min [{unit}]"):
            command.best = in_unit(best, unit)
        commands.append(command)
    _add(commands, out)


def _unit(header: list[str]) -> str:
    return next((column[6:-1] for column in header if _MEAN_COLUMN.fullmatch(column)), "")


def _add(commands: list[_Command], out: Results) -> None:
    for name, command in zip(numbered([command.name for command in commands]), commands, strict=True):
        with at_line(command.line):
            if not (mean := command.mean):
                out.fail(name, command.error or "it began and gave no result")
                continue
            best = command.best.to(mean.unit) if command.best else None
            out.add(name, mean.value, mean.unit, mean=mean.value, best=best)
            note_rounding(name, mean, _REMEDY, out)
            for metric, time in (("user", command.user), ("system", command.system)):
                if time:
                    out.secondary(name, metric, time.value, time.unit)
            if command.ignores_failure:
                out.warn(
                    f"{quote(name)} exited with an error in some of its runs, so its time may be that of a failure"
                )

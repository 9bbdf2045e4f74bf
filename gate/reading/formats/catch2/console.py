"""Catch2's console reporter, versions 2 and 3."""

import re
from dataclasses import dataclass, field

from gate.reading.formats.catch2.benchmark import CRASH, Benchmark, add
from gate.reading.parsing.log import Log, Waiting, unreadable
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results
from gate.reading.parsing.text import is_logging

_TIME = rf"({NUMBER}) (ns|us|µs|μs|ms|s|m)"
_HEAD = r"benchmark name ++(samples) ++iterations ++(\w++)"
_FIRST_ROW = rf"(?:^| )[0-9]++ ++[0-9]++ ++{_TIME}$"
_TIMES = rf"(?:^| ){_TIME} ++{_TIME} ++{_TIME}$"
_LIKE_A_ROW = r"\s{20}.*[0-9] [num]?s\b|.*\S {3,}+[0-9]++ {3,}+[0-9]"


@dataclass(slots=True)
class _Table:
    """The benchmarks of one section."""

    path: list[str]
    width: int
    analysed: bool
    above: list[str] = field(default_factory=list)
    """The lines since the last benchmark: the start of a wrapped name, or what the code printed."""
    waiting: Waiting | None = None
    deviation_due: bool = False


def read(log: Log, out: Results) -> None:
    """The mean of each benchmark."""
    found: list[Benchmark] = []
    table, path, boxed, heading = None, list[str](), list[str](), list[str]()
    for raw in log.lines(strip=False):
        line = raw.rstrip()
        if head := re.match(_HEAD, line):
            # Without analysis there is one line for each benchmark, and the headings stand to the right.
            analysed = head[2] != "mean"
            table = _Table(path, head.start(1) - (2 if analysed else 7), analysed)
        elif len(line) > 40 and not line.strip("-="):
            if table:
                log.check_not_waiting(table.waiting, "Catch2")
                table.above.clear()
            heading, boxed = boxed, []
        elif len(line) > 40 and not line.strip("."):
            table, path = None, _path(heading)
        elif line.startswith("due to a fatal error condition"):
            name = table.waiting.name if table and table.waiting else " / ".join(path) or "Catch2"
            found.append(Benchmark(path, name, log.line, error=CRASH))
            table = None
        elif not is_logging(line) or re.search(_FIRST_ROW, line):
            boxed.append(line)
            if table and (benchmark := _read_row(raw, table, log)):
                found.append(benchmark)
    if table:
        log.check_not_waiting(table.waiting, "Catch2")
    add(found, out)
    _check_ending(log, table, out)


def _read_row(raw: str, table: _Table, log: Log) -> Benchmark | None:
    line = raw.rstrip()
    if "Benchmark failed (" in line:
        last, _, error = line.partition("Benchmark failed (")
        name = table.waiting.name if table.waiting else _name(last, raw, table)
        table.waiting = None
        return Benchmark(table.path, name, log.line, error=error.removesuffix(")") or "failed")
    if times := re.search(_TIMES, line):
        waiting, due = table.waiting, table.deviation_due
        table.waiting, table.deviation_due = None, bool(waiting)
        table.above.clear()
        if waiting:
            name = f"{waiting.name} {line[: times.start()].strip()}".strip()
            return Benchmark(table.path, name, log.line, number(times[1]), _unit(times[2]))
        if not due:
            raise unreadable(line, "Catch2")
    elif row := re.search(_FIRST_ROW, line):
        log.check_not_waiting(table.waiting, "Catch2")
        name = _name(line[: row.start()], raw, table)
        if not table.analysed:
            return Benchmark(table.path, name, log.line, number(row[1]), _unit(row[2]))
        table.waiting = Waiting(name, log.line, line)
    elif re.match(_LIKE_A_ROW, line):
        raise unreadable(line, "Catch2")
    elif line:
        table.above.append(raw)
    return None


def _unit(unit: str) -> str:
    return "min" if unit == "m" else unit


def _name(last: str, row: str, table: _Table) -> str:
    """A long name is wrapped, and the lines above the numbers hold its start."""
    above, table.above = table.above, []
    if not (name := last.strip()):
        # The code printed something after the name, and pushed the numbers down.
        return above[0][: table.width].strip() if above else ""
    for raw in reversed(above[-60:]):
        part = raw.strip()
        # Catch2 pads its lines; other output does not. Without padding, only a full line can be part of a name.
        ours = raw.endswith("   ") if row.endswith(" ") else len(part) + len(name.split()[0]) >= table.width
        if not ours or len(part) > table.width or raw[0] == " ":
            break
        name = _joined(part, name, table.width)
    return name


def _joined(start: str, end: str, width: int) -> str:
    """Catch2 wraps at a space, beside punctuation, or failing those with a hyphen of its own."""
    if start.endswith("-") and len(start) >= width and " " not in start:
        return start[:-1] + end
    tight = re.search(r"(?:\S[-/\\.=]|::)$", start[-2:]) or (end.startswith(("<", "[")) and start[-1].isalnum())
    return start + ("" if tight else " ") + end


def _path(heading: list[str]) -> list[str]:
    """The test case, whose name may be wrapped, and its indented sections."""
    case = " ".join(line for line in heading[:20] if not line.startswith(" "))
    return [case, *(line.strip() for line in heading[:20] if line.startswith(" "))]


def _check_ending(log: Log, table: _Table | None, out: Results) -> None:
    summary = re.search(r"(?m)^(?:All tests passed|test cases: ).*", log.text)
    if out.failed:
        return
    if summary and "failed" in summary[0].replace("failed as expected", ""):
        out.fail("Catch2", f"a test case failed, so some benchmarks may not have run: {summary[0]}")
    elif not summary and (not table or table.deviation_due or table.above):
        raise log.ends_early("inside a test case")
    elif not summary:
        out.warn("Catch2's closing summary is missing, so the output may be cut off")

"""BenchmarkDotNet's summary table, from its log or from its Markdown report."""

import html
import re
from dataclasses import dataclass
from typing import Any

from gate.reading.parsing import numerals
from gate.reading.parsing.console import Markdown, binary_size, duration, note_rounding
from gate.reading.parsing.log import Log, at_line
from gate.reading.parsing.names import told_apart
from gate.reading.parsing.results import Results

_REPORT = re.compile(r"[/\\]results[/\\]([^/\\]+)-report[-.]")
_STATISTIC = re.compile(r"(Mean|Median|Min)(?: \[(\S+)\])?")
_UNNAMED_JOB = re.compile(r"Job-[A-Z]{6}")
_NOT_PARAMETERS = frozenset(("Namespace", "Type", "Method", "Categories", "LogicalGroup"))
_JOB_SETTINGS = frozenset(
    (  # noqa: SIM905
        "Job Runtime Toolchain Platform Jit Affinity EnvironmentVariables PowerPlanMode Server Concurrent CpuGroups "
        "Force AllowVeryLargeObjects RetainVm NoAffinitize HeapAffinitizeMask HeapCount Clock EngineFactory "
        "BuildConfiguration Arguments NuGetReferences IsMutator RunStrategy LaunchCount InvocationCount UnrollFactor "
        "IterationCount MinIterationCount MaxIterationCount IterationTime WarmupCount MinWarmupIterationCount "
        "MaxWarmupIterationCount MemoryRandomization TargetCount MaxRelativeError MaxAbsoluteError MinIterationTime "
        "MinInvokeCount EvaluateOverhead OutlierMode AnalyzeLaunchVariance"
    ).split()
)
_COLLECTIONS = ("Gen0", "Gen1", "Gen2")


@dataclass(slots=True)
class _Row:
    name: str
    full_name: str
    params: dict[str, str]
    cells: dict[str, str]
    line: int | None


def read(log: Log, out: Results) -> None:
    """The mean. The table lacks the class, which the log gives in the name of the report that it exported."""
    tables = Markdown("BenchmarkDotNet", lambda cells: "Method" in cells and any(map(_STATISTIC.fullmatch, cells)))
    rows: list[_Row] = []
    owner = ""
    for line in log.lines(lambda line: line.startswith("|")):
        if cells := tables.row(line):
            rows.append(_row(owner, dict(zip(tables.header, map(_plain, cells), strict=True)), log.line))
        elif report := _REPORT.search(line):
            owner = "" if report[1].startswith("BenchmarkRun") else report[1]
    out.note_open_end(log.text)
    digits = (cell.split()[0] for row in rows for key, cell in row.cells.items() if cell and key.startswith("Mean"))
    mark = numerals.decimal_mark(digits) or "."
    for name, row in zip(told_apart([(row.name, row.full_name) for row in rows]), rows, strict=True):
        with at_line(row.line):
            _add(name, row, mark, out)


def _plain(cell: str) -> str:
    """The Markdown report makes the first row of each group bold, and escapes HTML."""
    return html.unescape(cell[2:-2] if cell.startswith("**") and cell.endswith("**") else cell).strip()


def _row(owner: str, cells: dict[str, str], line: int | None) -> _Row:
    """The parameters have no mark of their own: they are the columns before the times that nothing else explains."""
    settings: dict[str, str] = {}
    params: dict[str, str] = {}
    for column, cell in cells.items():
        if _STATISTIC.fullmatch(column):
            break
        if column in _JOB_SETTINGS:
            settings[column] = cell
        elif column not in _NOT_PARAMETERS and cell != "?":
            params[column] = cell
    # A description that holds spaces stands in quotes.
    method = cells["Method"].removeprefix("'").removesuffix("'")
    name = ".".join(filter(None, (cells.get("Namespace"), cells.get("Type") or owner, method)))
    if params:
        name += f"({', '.join(f'{key}: {value}' for key, value in params.items())})"
    job = settings.pop("Job", "")
    # A job without a name gets random letters, which change from run to run.
    if not job or _UNNAMED_JOB.fullmatch(job):
        job = ", ".join(f"{key}={value}" for key, value in settings.items() if value != "Default")
    return _Row(name, f"{name} ({job})" if job else name, params, cells, line)


def _add(name: str, row: _Row, mark: numerals.Mark, out: Results) -> None:
    printed = {
        heading[1]: f"{cell} {heading[2] or ''}"
        for column, cell in row.cells.items()
        if (heading := _STATISTIC.fullmatch(column))
    }
    main = printed.get("Mean") or next(iter(printed.values()))
    if main.startswith("NA"):
        out.fail(name, "it has no statistics; BenchmarkDotNet's log says why", row.params)
        return
    time = duration(main, mark)
    stated = {statistic: duration(cell, mark).to(time.unit) for statistic, cell in printed.items()}
    identity: dict[str, Any] = {"params": row.params, "full_name": row.full_name}
    median, mean, best = (stated.get(statistic) for statistic in ("Median", "Mean", "Min"))
    out.add(name, time.value, time.unit, median=median, mean=mean, best=best, **identity)
    note_rounding(name, time, "use --exporters json", out)
    for column, cell in row.cells.items():
        key, _, unit = column.removesuffix("]").partition(" [")
        if cell in ("NA", "N/A", "?", ""):
            continue
        if key in ("Allocated", "Allocated Memory/Op"):
            out.secondary(name, "memory", 0 if cell == "-" else binary_size(f"{cell} {unit}", mark), "B")
        elif (generation := key.replace(" ", "")) in _COLLECTIONS:
            count = 0 if cell == "-" else numerals.number(cell, mark)
            out.secondary(name, f"{generation}Collects", count, "Count", better="lower")

"""BenchmarkDotNet: its JSON and CSV exporters, and the summary table of its log or Markdown report."""

import re
from dataclasses import dataclass
from typing import Any

from gate.model import GateError
from gate.reading.parsing import numerals
from gate.reading.parsing.console import Markdown, binary_size, duration, note_rounding
from gate.reading.parsing.log import Log, at_line
from gate.reading.parsing.names import told_apart, with_full_names, with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm

_REPORT = r"[/\\]results[/\\]([^/\\]+)-report[-.]"
_STATISTIC = r"(Mean|Median|Min)(?: \[(\S+)\])?"
_UNNAMED_JOB = r"Job-[A-Z]{6}"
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


def _read_json(document: Node, out: Results) -> None:
    """The mean, as BenchmarkDotNet reports it: it has taken the outliers out already."""
    host = document.get("HostEnvironmentInfo")
    out.on(host.get("ProcessorName").words(), host.get("LogicalCoreCount").words())
    out.built_with(host.get("RuntimeVersion").words())
    entries = list(document["Benchmarks"])
    names = with_full_names([(_name(entry), f"{_name(entry)} ({_job(entry)})") for entry in entries])
    for (name, full_name), entry in zip(names, entries, strict=True):
        params = dict(pair.split("=", 1) for pair in entry.get("Parameters").words().split("&") if "=" in pair)
        if not (statistics := entry["Statistics"]):
            out.fail(name, "it has no statistics; BenchmarkDotNet's log says why", params)
            continue
        mean, samples = statistics["Mean"].number(), statistics.get("OriginalValues").numbers()
        stated, method = statistics.statistics("Median", "Mean", "Min"), _name(entry).partition("(")[0]
        out.add(name, mean, "ns", samples, **stated, params=params, handle=method, full_name=full_name)
        # Without the memory diagnoser, some versions still write the object, full of zeros.
        if (memory := entry.get("Memory")).get("TotalOperations").raw != 0:
            out.secondary(name, "memory", memory.get("BytesAllocatedPerOperation").raw, "B")
        for metric in entry.get("Metrics"):
            about = metric["Descriptor"]
            if (key := about["Id"].text()) and key != "Allocated Memory" and not isinstance(metric["Value"].raw, str):
                better = "higher" if about.get("TheGreaterTheBetter").raw else "lower"
                out.secondary(name, key, metric["Value"].raw, about.get("Unit").words(), better=better)


def _name(entry: Node) -> str:
    if entry.get("FullName") or not entry.get("Method"):
        return entry["FullName"].text()
    path = ".".join(filter(None, (entry.get(key).words() for key in ("Namespace", "Type", "Method"))))
    return f"{path}({params})" if (params := entry.get("Parameters").words()) else path


def _job(entry: Node) -> str:
    job = entry.get("DisplayInfo").words().partition(": ")[2].partition(" [")[0]
    # A job without a name gets random letters, which change from run to run.
    return unnamed[1] if (unnamed := re.fullmatch(r"Job-[A-Z]{6}\((.*)\)", job)) else job


def _read_csv(table: Table, out: Results) -> None:
    # Parameters have no mark of their own: they stand between the job's last setting and the mean.
    keys = list(table.columns)
    between = keys[keys.index("warmupcount") + 1 : keys.index("mean")] if "warmupcount" in keys else []
    table.mark = table.mark or "."

    def names(row: dict[str, str]) -> tuple[str, str]:
        params = {table.columns[key]: row[key] for key in between if row[key] != "?"}
        name = with_params(".".join(filter(None, (row.get("type"), row["method"]))), params)
        job = row.get("job", "")
        return name, f"{name} ({row.get('runtime', job) if job.startswith('Job-') else job})"

    for row, (name, full_name) in zip(table, with_full_names([names(row) for row in table.rows]), strict=True):
        if row["mean"] == "NA":
            out.fail(name, "it has no statistics; BenchmarkDotNet's log says why")
            continue
        value, unit = table.quantity(row, "mean")
        if not unit:
            raise GateError("'Mean' has no unit; export JSON, or CSV with the units in its cells")
        out.add(name, value, unit, mean=value, full_name=full_name)
        if row.get("allocated", "")[:1].isdecimal():
            size, unit = table.quantity(row, "allocated")
            # Its KB is 1,024 bytes.
            out.secondary(name, "memory", size, re.sub(r"^([KMG])B$", r"\1iB", unit))


def _fits(document: Any) -> bool:
    return has(document, "HostEnvironmentInfo") or lists(document, "Benchmarks", "Statistics")


@dataclass(slots=True)
class _Row:
    name: str
    full_name: str
    params: dict[str, str]
    cells: dict[str, str]
    line: int | None


def _read_table(log: Log, out: Results) -> None:
    """The mean. The table lacks the class, which the log gives in the name of the report that it exported."""
    tables = Markdown(
        "BenchmarkDotNet", lambda cells: "Method" in cells and any(map(re.compile(_STATISTIC).fullmatch, cells))
    )
    rows: list[_Row] = []
    owner = ""
    for line in log.lines(lambda line: line.startswith("|")):
        if cells := tables.row(line):
            rows.append(_row(owner, dict(zip(tables.header, map(_plain, cells), strict=True)), log.line))
        elif report := re.search(_REPORT, line):
            owner = "" if report[1].startswith("BenchmarkRun") else report[1]
    out.note_open_end(log.text)
    digits = (cell.split()[0] for row in rows for key, cell in row.cells.items() if cell and key.startswith("Mean"))
    mark = numerals.decimal_mark(digits) or "."
    for name, row in zip(told_apart([(row.name, row.full_name) for row in rows]), rows, strict=True):
        with at_line(row.line):
            _add_row(name, row, mark, out)


def _plain(cell: str) -> str:
    """The Markdown report makes the first row of each group bold, and escapes HTML."""
    import html  # Its table of entities is slow to load.

    return html.unescape(cell[2:-2] if cell.startswith("**") and cell.endswith("**") else cell).strip()


def _row(owner: str, cells: dict[str, str], line: int | None) -> _Row:
    """The parameters have no mark of their own: they are the columns before the times that nothing else explains."""
    settings: dict[str, str] = {}
    params: dict[str, str] = {}
    for column, cell in cells.items():
        if re.fullmatch(_STATISTIC, column):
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
    if not job or re.fullmatch(_UNNAMED_JOB, job):
        job = ", ".join(f"{key}={value}" for key, value in settings.items() if value != "Default")
    return _Row(name, f"{name} ({job})" if job else name, params, cells, line)


def _add_row(name: str, row: _Row, mark: numerals.Mark, out: Results) -> None:
    printed = {
        heading[1]: f"{cell} {heading[2] or ''}"
        for column, cell in row.cells.items()
        if (heading := re.fullmatch(_STATISTIC, column))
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


FORMAT = Format(
    "benchmarkdotnet",
    forms=(
        JsonForm(_fits, _read_json),
        CsvForm({"method", "mean"}, _read_csv),
        TextForm(
            ("Method",),
            r"^(?=[^\n]{0,500}?\bMethod *+\|)[^\n]{0,4000}?\| *+(?:Mean|Median)(?: \[\S++)? *+\|",
            _read_table,
        ),
    ),
    failure=r"^ *+(?:Benchmarks with issues:|// Build Error: ).*",
    advice={"BenchmarkDotNet v": "BenchmarkDotNet's log without its summary; run it with --exporters json"},
)

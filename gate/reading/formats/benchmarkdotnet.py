"""BenchmarkDotNet's JSON exporters, brief or full."""

import re
from typing import Any

from gate.model import GateError
from gate.reading.parsing.log import Log
from gate.reading.parsing.names import with_full_names, with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm


def read_json(document: Node, out: Results) -> None:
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


def _read_table(log: Log, out: Results) -> None:
    from gate.reading.formats import benchmarkdotnet_table

    benchmarkdotnet_table.read(log, out)


FORMAT = Format(
    "benchmarkdotnet",
    forms=(
        JsonForm(_fits, read_json),
        CsvForm({"method", "mean"}, _read_csv),
        TextForm(
            ("Method",),
            r"^(?=[^\n]{0,500}?\bMethod *+\|)[^\n]{0,4000}?\| *+(?:Mean|Median)(?: \[\S++)? *+\|",
            _read_table,
        ),
    ),
    advice={"BenchmarkDotNet v": "BenchmarkDotNet's log without its summary; run it with --exporters json"},
)

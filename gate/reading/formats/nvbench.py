"""NVBench: its `--json`, or the Markdown that it prints."""

import re
from collections.abc import Mapping
from typing import Any

from gate.model import GateError
from gate.reading.parsing.console import MULTIPLES, Markdown, duration, quantity
from gate.reading.parsing.log import Log
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import lists
from gate.reading.protocol import Format, JsonForm, TextForm

_SIGN = r"\| *+Samples *+\| *+CPU Time *+\| *+Noise *+\||^Run:  \[[0-9]++/[0-9]++\] .*\[Device="
_RUN = r"Run:  (?:\[[0-9]++/[0-9]++\] )?(.*)"
_AXIS = r"[\[ ]([^\s=\[]++)="
_DEVICE = r"### \[([0-9]++)\] (.*)"

_TIMES = ("nv/cold/time/gpu", "nv/cpu_only/time/cpu", "nv/batch/time/gpu")
"""The first of these that a state has is its value."""
_SECONDARY = {
    "nv/cold/time/cpu/mean": ("cpu_time", "s"),
    "nv/batch/time/gpu/mean": ("batch_time", "s"),
    "nv/cold/bw/item_rate": ("throughput", "elem/s"),
    "nv/cpu_only/bw/item_rate": ("throughput", "elem/s"),
    "nv/cold/bw/global/bytes_per_second": ("bandwidth", "B/s"),
    "nv/cpu_only/bw/global/bytes_per_second": ("bandwidth", "B/s"),
}
_FAILED = "Unexpected error"


def _name(benchmark: str, state: str) -> str:
    """As NVBench's log has it: `copy [Device=0 T=U8]`."""
    return f"{benchmark} [{state}]" if state else benchmark


def _read_json(document: Node, out: Results) -> None:
    for device in list(document.get("devices"))[:1]:
        out.on(device.get("name").words())
    for benchmark in document["benchmarks"]:
        for state in benchmark["states"]:
            name = _name(benchmark["name"].text(), state["name"].text())
            # A state that threw is marked as skipped too.
            if (reason := state.get("skip_reason").words()).startswith(_FAILED):
                out.fail(name, reason)
            elif state.get("is_skipped").raw:
                out.skip(name)
            else:
                _add(name, _summaries(state), out)


def _summaries(state: Node) -> dict[str, float]:
    """The numbers are written as text, so that no JSON library rounds them."""
    values = {}
    for summary in state.get("summaries"):
        if (tag := summary["tag"].text()) in _SECONDARY or tag.rpartition("/")[0] in _TIMES:
            for item in summary["data"]:
                if item["name"].text() == "value":
                    value = item["value"]
                    values[tag] = number(value.raw) if isinstance(value.raw, str) else value.number()
    return values


def _add(name: str, values: Mapping[str, float], out: Results) -> None:
    """The mean time on the GPU, which is what NVBench reports."""
    if not (time := next((tag for tag in _TIMES if f"{tag}/mean" in values), None)):
        out.fail(name, "it has no time; NVBench's log says why")
        return
    mean = values[f"{time}/mean"]
    out.add(name, mean, "s", mean=mean, median=values.get(f"{time}/median"), best=values.get(f"{time}/min"))
    for tag, (metric, unit) in _SECONDARY.items():
        if tag != f"{time}/mean":
            out.secondary(name, metric, values.get(tag), unit)


def _read_markdown(log: Log, out: Results) -> None:
    """Only the log's `Run:` lines tell an axis from a column such as the data's size. Without them, all are axes."""
    tables = Markdown("NVBench", lambda cells: "Samples" in cells and ("CPU Time" in cells or "Batch GPU" in cells))
    axes: dict[str, set[str]] = {}
    running = benchmark = device = ""
    for line in log.lines(lambda line: line.startswith("|")):
        if cells := tables.row(line):
            settings = tables.header[: tables.header.index("Samples")]
            stated = [
                f"{column}={cell.partition(' = ')[0]}"
                for column, cell in zip(settings, cells, strict=False)
                if column in axes.get(benchmark, settings)
            ]
            name = _name(benchmark or "benchmark", " ".join([device, *stated]).strip())
            _add(name, _printed(dict(zip(tables.header, cells, strict=True))), out)
        elif run := re.match(_RUN, line):
            running = run[1].removesuffix(" []")
            axes[running.partition(" [")[0]] = {axis[1] for axis in re.finditer(_AXIS, running)}
        elif running and line.startswith("Fail: "):
            out.fail(running, line.removeprefix("Fail: "))
        elif running and line.startswith("Skip: "):
            out.skip(running)
        elif line.startswith("## "):
            benchmark, device = line.removeprefix("## "), ""
        elif heading := re.match(_DEVICE, line):
            device = f"Device={heading[1]}"
            out.on(heading[2])
    if running and not tables.count and not out.failed:
        raise log.ends_early("before NVBench's results")


def _printed(row: Mapping[str, str]) -> dict[str, float]:
    """A row's numbers under the tags that the JSON has for them."""
    cpu_time = "nv/cold/time/cpu/mean" if "GPU Time" in row else "nv/cpu_only/time/cpu/mean"
    times = {"GPU Time": "nv/cold/time/gpu/mean", "CPU Time": cpu_time, "Batch GPU": "nv/batch/time/gpu/mean"}
    values = {tag: duration(row[column]).to("s") for column, tag in times.items() if row.get(column)}
    if row.get("Elem/s"):
        rate = quantity(row["Elem/s"])
        if rate.unit not in MULTIPLES:
            raise GateError("the column 'Elem/s' cannot be read; check that the output is whole")
        values["nv/cold/bw/item_rate"] = rate.value * MULTIPLES[rate.unit]
    if row.get("GlobalMem BW"):
        values["nv/cold/bw/global/bytes_per_second"] = quantity(row["GlobalMem BW"]).to("B/s")
    return values


def _fits(document: Any) -> bool:
    return lists(document, "benchmarks", "states")


FORMAT = Format(
    "nvbench",
    forms=(JsonForm(_fits, _read_json), TextForm((" Noise ", "[Device="), _SIGN, _read_markdown)),
)

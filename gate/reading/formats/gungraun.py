"""Gungraun, once iai-callgrind, and iai before it: the console output, and the JSON summaries of versions 1 to 6."""

import re
from collections.abc import Iterator
from typing import Any

from gate.reading.formats import cargo
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.parsing.text import is_logging
from gate.reading.protocol import Format, JsonForm, TextForm

_SIGN = r"^ ++(?:Instructions: ++[0-9]++(?:\|| ?\(|\n ++L1 )|\w[\w +-]{0,30}+: ++[0-9.]++\|(?:N/A|[0-9.]++) ++\()"
_BENCHMARK = r"\s*+(\w++(?:::\w++)++)(?: (\w++)(?=:|$)|(?= |$))"
_BARE_NAME = r"\s*+\w++"
_TOOL = r" ++=++ ([A-Z]++) ="
_METRIC = r" ++(\w[\w +-]{0,30}+): ++(N/A(?=\|)|[0-9][0-9.]*+(?=\||$| ?\((?:No change|[-+*]))|(?=[^\s|]*+\|))"
_WORD_START = r"(?<=[a-z0-9])(?=[A-Z])|[ +-]"

_ALIASES = {
    "ir": "instructions",
    "l1hits": "l1_hits",
    "llhits": "ll_hits",
    "l2_hits": "ll_hits",
    "total_rw": "total_read_write",
    "llhit_rate": "ll_hit_rate",
    "llmiss_rate": "ll_miss_rate",
    "at_tgmax_bytes": "at_t_gmax_bytes",
    "at_tgmax_blocks": "at_t_gmax_blocks",
    "at_tend_bytes": "at_t_end_bytes",
    "at_tend_blocks": "at_t_end_blocks",
}
"""Where the JSON and the console, or two versions, have different words for one metric."""

_MAIN_METRICS = ("instructions", "cachegrind.instructions", "estimated_cycles", "dhat.total_bytes")

Metrics = dict[str, float]


def _metric(tool: str, label: str) -> str:
    """Callgrind is the default tool, so only the others' metrics have their tool's name."""
    metric = re.sub(_WORD_START, "_", label).lower()
    metric = _ALIASES.get(metric, metric)
    return metric if tool.lower() == "callgrind" else f"{tool.lower()}.{metric}"


def _add(name: str, metrics: Metrics, out: Results) -> None:
    """The count of instructions, or without it the next best measure."""
    if not metrics:
        out.skip(name)
        return
    main = next((metric for metric in _MAIN_METRICS if metric in metrics), min(metrics))
    out.add(name, metrics[main], _unit(main) or main.rpartition(".")[2], better=_better(main))
    for metric, value in metrics.items():
        if metric != main:
            out.secondary(name, metric, value, _unit(metric), better=_better(metric))


def _unit(metric: str) -> str:
    return "B" if metric.endswith("_bytes") else "%" if metric.endswith("_rate") else ""


def _better(metric: str) -> str:
    return "higher" if metric.endswith("l1_hit_rate") else "lower"


class _Console:
    """Collects the new count of each `new|old`. Where processes are listed, their total comes last and is kept."""

    def __init__(self) -> None:
        self.found: list[tuple[str, int | None, Metrics]] = []
        self.tool = "callgrind"
        self.section = ""
        """The heading above the current counts: a process, their total, or a comparison with another benchmark."""
        self.previous = ""

    def read(self, line: str, line_number: int | None) -> None:
        text = line.strip()
        # The summary of regressions names benchmarks again, with a colon after them.
        if (benchmark := re.match(_BENCHMARK, line)) and not line.endswith(":"):
            self._begin(" ".join(filter(None, benchmark.groups())), line_number)
        elif heading := re.match(_TOOL, line):
            self.tool, self.section = heading[1], ""
        elif text.startswith(("## pid", "## Total", "Comparison with ", "Gungraun result:", "Iai-Callgrind result:")):
            self.section = text
        elif (metric := re.match(_METRIC, line)) and metric[1] not in ("Baselines", "Command", "Details"):
            # iai names a benchmark without its path.
            if metric[1] == "Instructions" and re.fullmatch(_BARE_NAME, self.previous) and not self.awaits_counts:
                self._begin(self.previous, line_number)
            self._note(metric[1], metric[2], line)
        if text and not is_logging(line):
            self.previous = text

    @property
    def awaits_counts(self) -> bool:
        return bool(self.found) and not self.found[-1][2]

    def _begin(self, name: str, line_number: int | None) -> None:
        self.found.append((name, line_number, {}))
        self.tool, self.section = "callgrind", ""

    def _note(self, label: str, count: str, line: str) -> None:
        follows_counts = self.found and re.match(_METRIC, f" {self.previous}")
        if "|" not in line and not self.awaits_counts and not follows_counts:
            return
        if not self.found or not count:
            raise unreadable(line, "gungraun")
        if count != "N/A" and not self.section.startswith("Comparison"):
            self.found[-1][2][_metric(self.tool, label)] = number(count)


def _read_log(log: Log, out: Results) -> None:
    console = _Console()
    for line in log.lines(lambda line: "Instructions:" in line):
        console.read(line, log.line)
    cargo.check_ending(log, out)
    if console.section.startswith("## pid") or console.previous == "## Total":
        out.warn("The output ends in one process's counts, with no total after them, so it may be cut off")
    # A path with no counts under it is a line of logging, unless the run broke off there.
    measured = [benchmark for benchmark in console.found if benchmark[2]]
    for name, line_number, metrics in measured:
        with at_line(line_number):
            _add(name, metrics, out)
    if console.awaits_counts and (out.failed or re.match(_BENCHMARK, console.previous)):
        out.fail(console.found[-1][0], "it began and gave no result")


def _read_json(document: Node, out: Results) -> None:
    """One benchmark's summary, or a list of them."""
    for summary in document if isinstance(document.raw, list) else [document]:
        metrics = {
            _metric(tool, label): value.number()
            for tool, totals in _totals(summary)
            for label, pair in totals.items()
            if (value := _new_value(pair))
        }
        _add(f"{summary['module_path'].text()} {summary.get('id').words()}".strip(), metrics, out)


def _totals(summary: Node) -> Iterator[tuple[str, Node]]:
    """Each tool, and its metrics over all processes."""
    for profile in summary.get("profiles"):
        yield from _tagged(profile["tool"].text(), profile["summaries"]["total"]["summary"])
    callgrind = summary.get("callgrind_summary")
    if run := callgrind.get("callgrind_run"):
        yield "callgrind", run["total"]["summary"]
    for part in list(callgrind.get("summaries"))[:1]:
        yield "callgrind", part["events"]
    for other in summary.get("tool_summaries"):
        if isinstance(other.get("summaries").raw, dict):
            yield from _tagged(other["tool"].text(), other["summaries"]["total"])


def _tagged(tool: str, total: Node) -> Iterator[tuple[str, Node]]:
    """A tool that measures nothing has the word "None" in place of its metrics."""
    if total.raw != "None":
        yield from ((tool, metrics) for _, metrics in total.items())


def _new_value(pair: Node) -> Node:
    """This run's side of a comparison with the run before."""
    sides = pair.get("metrics")
    value = pair.get("new") or sides.get("Left") or next(iter(sides.get("Both")), Node(None))
    return (value.get("Int") or value["Float"]) if isinstance(value.raw, dict) else value


def _fits(document: Any) -> bool:
    summary = first(document) or document
    return has(summary, "module_path") and has(summary, "profiles", "callgrind_summary")


FORMAT = Format(
    "gungraun",
    forms=(JsonForm(_fits, _read_json), TextForm(("Instructions:", "|N/A", "(No change)", "%) ["), _SIGN, _read_log)),
)

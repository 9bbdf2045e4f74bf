"""Gungraun, once iai-callgrind, and iai before it: the console output, and the JSON summaries of versions 1 to 6."""

from collections.abc import Iterator
from typing import Any

from gate.harnesses import cargo
from gate.harnesses.protocol import Harness, JsonForm, Project, Recipe, TextForm
from gate.parsing.log import Log, at_line, unreadable
from gate.parsing.node import Node
from gate.parsing.numerals import number
from gate.parsing.regexes import Regex
from gate.parsing.results import Results
from gate.parsing.shapes import first, has

_SIGN = r"^ ++(?:Instructions: ++[0-9]++(?:\|| ?\(|\n ++L1 )|\w[\w +-]{0,30}+: ++[0-9.]++\|(?:N/A|[0-9.]++) ++\()"
_BENCHMARK = Regex(r"\s*+(\w++(?:::\w++)++)(?: (\w++)(?=:|$)|(?= |$))")
_BARE_NAME = Regex(r"\s*+\w++")
_TOOL = Regex(r" ++=++ ([A-Z]++) =")
_METRIC = Regex(r" ++(\w[\w +-]{0,30}+): ++(N/A(?=\|)|[0-9][0-9.]*+(?=\||$| ?\((?:No change|[-+*]))|(?=[^\s|]*+\|))")
_WORD_START = Regex(r"(?<=[a-z0-9])(?=[A-Z])|[ +-]")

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
    """Callgrind is the default tool, so only the others' metrics bear their tool's name."""
    metric = _WORD_START.sub("_", label).lower()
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


def _read_log(log: Log, out: Results) -> None:
    """Of `new|old`, the new count. Where processes or threads are listed, their total comes last and so stands."""
    found: list[tuple[str, int | None, Metrics]] = []
    tool = previous = ""
    is_comparison = False
    for line in log.lines(lambda line: "Instructions:" in line):
        if benchmark := _BENCHMARK.match(line):
            # The summary of regressions names benchmarks again, with a colon after them.
            if not line.endswith(":"):
                found.append((" ".join(filter(None, benchmark.groups())), log.line, {}))
            tool, is_comparison = "callgrind", False
        elif heading := _TOOL.match(line):
            tool = heading[1]
        elif line.lstrip().startswith("Comparison with "):
            is_comparison = True
        elif (metric := _METRIC.match(line)) and metric[1] not in ("Baselines", "Command", "Details"):
            if metric[1] == "Instructions" and _BARE_NAME.fullmatch(previous) and (not found or found[-1][2]):
                found.append((previous.strip(), log.line, {}))
                tool = "callgrind"
            is_measurement = "|" in line or (found and (not found[-1][2] or _METRIC.match(previous)))
            if is_measurement and not (found and metric[2]):
                raise unreadable(line, "gungraun")
            if is_measurement and metric[2] != "N/A" and not is_comparison:
                found[-1][2][_metric(tool, metric[1])] = number(metric[2])
        previous = line or previous
    cargo.check_ending(log, out)
    measured = [benchmark for benchmark in found if benchmark[2]]
    for name, line_number, metrics in measured:
        with at_line(line_number):
            _add(name, metrics, out)
    if found and not found[-1][2] and not out.has(found[-1][0]) and (out.failed or previous.startswith(found[-1][0])):
        out.fail(found[-1][0], "it began and gave no result")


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


def _recipe(_: Project) -> Recipe:
    # The runner must be of the library's version.
    runner = "cargo install gungraun-runner --version \"$(cargo pkgid gungraun | sed 's/.*[@#]//')\""
    steps = [{"run": "sudo apt-get update && sudo apt-get install -y valgrind"}, {"run": f"cargo fetch && {runner}"}]
    return Recipe("cargo bench 2>&1", steps, prints=True)


HARNESS = Harness(
    "gungraun",
    forms=(JsonForm(_fits, _read_json), TextForm(("Instructions:", "|N/A", "(No change)", "%) ["), _SIGN, _read_log)),
    recipe=_recipe,
)

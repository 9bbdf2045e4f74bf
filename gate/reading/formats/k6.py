"""k6's summary: from `--summary-export`, from `handleSummary`, or as it is printed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from gate.model import GateError, units
from gate.model.errors import quote
from gate.reading.parsing.console import failure_level, quantity
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import Format, JsonForm, TextForm

_SIGN = r"^[ ✓✗]*+(?:http_req_duration|iteration_duration)\.*+: ++[\w().]++="
_METRIC = r"[ ✓✗]*+(\{ .* \}|\w++)\.{2,}+: ++(.*)"
_TIME_PART = r"([0-9][0-9.]*+)(h|ms|m|s|[µμu]s|ns)"
_PERCENTILE = r"p\(?([0-9.]++)\)?"

_REQUEST = "http_req_duration"
_ITERATION = "iteration_duration"
_BUILT_IN_TIMES = ("http_req_", "iteration_", "group_", "grpc_", "ws_", "browser_http_", "browser_web_vital_")
_RATES = {"http_reqs": (_REQUEST, "req/s"), "iterations": (_ITERATION, "ops/s")}
_SHARES = {
    "http_req_failed": (_REQUEST, "failures", "lower"),
    "checks": (_ITERATION, "checks", "higher"),
    "checks_succeeded": (_ITERATION, "checks", "higher"),
}
_NOT_MEASUREMENTS = ("vus", "vus_max", "checks_total", "checks_failed")

Values = Mapping[str, float]
Metric = tuple[str, Values, str | None]
"""Its name, its statistics, and for a trend its unit: None where the file does not tell."""


def _add(metrics: list[Metric], out: Results) -> None:
    """A case for each trend. The phases of a request, the rates and the counters are secondary metrics."""
    others: list[Metric] = []
    shares = {name: _percent(values) for name, values, _ in metrics if name in _SHARES and _has_samples(values)}
    failed = shares.pop("http_req_failed", 0.0)
    version = failure_level(max([failed, *(100 - passed for passed in shares.values())]))
    if 0 < failed < 100:
        out.warn(f"{failed:.3g}% of k6's requests failed, so the times may be those of failures")
    for name, values, unit in metrics:
        is_phase = name.startswith("http_req_") and not name.startswith(_REQUEST)
        if name == _REQUEST and failed >= 100:
            out.fail(name, "every request failed")
        elif _is_trend(values) and not is_phase:
            _add_trend(name, values, unit, version, out)
        elif name not in _NOT_MEASUREMENTS:
            others.append((name, values, unit))
    for name, values, _ in others:
        _add_secondary(name, values, out)


def _is_trend(values: Values) -> bool:
    return "med" in values or "avg" in values or any(map(re.compile(_PERCENTILE).fullmatch, values))


def _add_trend(name: str, values: Values, unit: str | None, version: str, out: Results) -> None:
    if not any(values.values()):
        # k6 prints zeros for a trend without samples, as when no request got through.
        if name == _REQUEST:
            out.fail(name, "no request was answered")
        else:
            out.skip(name)
        return
    median, mean = values.get("med", values.get("p(50)")), values.get("avg")
    if median is None and mean is None:
        raise GateError(f"{quote(name)} has no median or mean; add `med` to k6's --summary-trend-stats")
    if unit is None and name.startswith(_BUILT_IN_TIMES) and not name.endswith("_cls"):
        unit = "ms"
    elif not unit:
        out.warn(f"k6 gives no unit for {quote(name)}, so lower is taken as better; set `better` if it is not")
    middle = median or mean or 0.0
    out.add(name, middle, unit or "", median=median, mean=mean, best=values.get("min"), better="lower", version=version)
    for statistic, value in values.items():
        if percentile := re.fullmatch(_PERCENTILE, statistic):
            out.secondary(name, f"p{percentile[1]}", value, unit or "", better="lower")


def _add_secondary(name: str, values: Values, out: Results) -> None:
    base, brace, tags = name.partition("{")
    if _is_trend(values):
        case, metric, unit, better = _REQUEST, base.removeprefix("http_req_"), "ms", "lower"
        value = values.get("med", values.get("avg"))
    elif base in _RATES:
        (case, unit), metric, better = _RATES[base], "throughput", "higher"
        value = values.get("rate")
    elif "count" in values:
        case, metric, unit, better = _ITERATION, base, "B" if base.startswith("data_") else "", ""
        value = values["count"]
    elif "passes" in values or "matches" in values or base in _SHARES:
        (case, metric, better), unit = _SHARES.get(base, (_ITERATION, base, "")), "%"
        value = _percent(values)
    else:
        case, metric, unit, better = _ITERATION, base, "", ""
        value = values.get("value")
    if out.has(case) and _has_samples(values):
        out.secondary(case, metric + brace + tags, value, unit, better=better or None)


def _percent(rate: Values) -> float:
    return units.tidy(100 * rate.get("rate", rate.get("value", 0.0)))


def _has_samples(values: Values) -> bool:
    return values.get("total", values.get("passes", 1) + values.get("fails", 1)) > 0


def _read_json(document: Node, out: Results) -> None:
    metrics: list[Metric] = []
    for name, metric in _listed(document):
        stated = metric.get("values") or metric
        values = {key: value.raw for key, value in stated.items() if type(value.raw) in (int, float)}
        if _is_trend(values):
            values = {key: stated[key].number() for key in stated.raw if key != "thresholds"}
        contains = metric.get("contains").words()
        metrics.append((name, values, "ms" if contains == "time" else "" if contains else None))
    _add(sorted(metrics, key=lambda metric: metric[0]), out)


def _listed(document: Node) -> Iterator[tuple[str, Node]]:
    if document.get("metrics"):
        yield from document["metrics"].items()
        return
    # The machine-readable summary has a list, and keeps the checks apart.
    results = document["results"]
    for metric in [*results["metrics"], *results.get("checks").get("metrics")]:
        yield metric["name"].text(), metric


def _read_log(log: Log, out: Results) -> None:
    """The totals. The full summary repeats them for each group and scenario."""
    metrics: dict[str, Metric] = {}
    parent = ""
    in_part = False
    for line in log.lines(lambda line: "avg=" in line):
        if line.lstrip().startswith(("█ GROUP:", "█ SCENARIO:", "█ TOTAL RESULTS")):
            in_part = "TOTAL RESULTS" not in line
        elif not in_part and (metric := re.match(_METRIC, line)) and metric[2]:
            is_tagged = metric[1].startswith("{")
            parent = parent if is_tagged else metric[1]
            name = f"{parent}{{{metric[1][2:-2]}}}" if is_tagged else parent
            # Each metric stands once in a summary, so one that comes again begins the summary of another run.
            if name in metrics:
                _add(list(metrics.values()), out)
                metrics = {}
            metrics[name] = (name, *_values(metric[2], line))
        elif not in_part and " avg=" in line and " med=" in line:
            raise unreadable(line, "k6")
    out.note_open_end(log.text)
    _add(list(metrics.values()), out)


def _values(text: str, line: str) -> tuple[Values, str]:
    words = text.split()
    if "=" in words[0]:
        printed = {statistic: value for statistic, _, value in (word.partition("=") for word in words)}
        printed.pop("count", None)
        if all(re.match(_TIME_PART, value) for value in printed.values()):
            return {statistic: _milliseconds(value, line) for statistic, value in printed.items()}, "ms"
        return {statistic: number(value) for statistic, value in printed.items()}, ""
    if words[0].endswith("%"):
        counts = [number(word) for word in words[1:] if word.isdecimal()]
        return {"rate": number(words[0][:-1]) / 100, "passes": max(counts, default=1), "fails": 0}, ""
    if len(words) == 4 and words[3].endswith("B/s"):
        return {"count": quantity(text).to("B")}, ""
    if len(words) == 2 and words[1].endswith("/s"):
        return {"count": quantity(words[0]).value, "rate": quantity(words[1]).value}, ""
    return {"value": quantity(words[0]).value}, ""


def _milliseconds(text: str, line: str) -> float:
    """A duration as Go prints it, such as `1m4.5s`."""
    parts = list(re.finditer(_TIME_PART, text[:40]))
    if "".join(part[0] for part in parts) != text:
        raise unreadable(line, "k6")
    return sum(quantity(f"{part[1]} {'min' if part[2] == 'm' else part[2]}").to("ms") for part in parts)


def _fits(document: Any) -> bool:
    if has(document, "metrics"):
        return has(document["metrics"], _ITERATION, _REQUEST)
    return has(document, "results") and lists(document["results"], "metrics", "contains")


_SAMPLES = "k6's stream of samples; run it with --summary-export FILE"

FORMAT = Format(
    "k6",
    forms=(JsonForm(_fits, _read_json), TextForm((_REQUEST, _ITERATION), _SIGN, _read_log)),
    failure=r"^.{0,100}?(?:level=error|ERRO\[).*(?:source=stacktrace|script exception).*",
    advice={'"type":"Point"': _SAMPLES, "metric_name,timestamp,metric_value": _SAMPLES},
)

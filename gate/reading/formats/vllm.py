"""`vllm bench serve`, `latency` and `throughput`: their JSON, or what they print."""

import re
from collections.abc import Mapping
from typing import Any

from gate.model.errors import quote
from gate.reading.parsing.console import failure_level, nested, with_differences
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.names import with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import Format, JsonForm, TextForm

_SIGN = (
    r"^ *+(?:=++ Serving Benchmark Result =|Avg latency: \S++ seconds|Throughput: \S++ requests/s, \S++ (?:total )?tok)"
)
_LATENCY = r"(mean|median|p[0-9.]++)_(ttft|tpot|itl|e2el)_ms"
_PRINTED_LATENCY = r"(Mean|Median|P[0-9.]++) (TTFT|TPOT|ITL|E2EL|E2E Latency) \(ms\)"
_PRINTED_THROUGHPUT = r"Throughput: (\S++) requests/s, (\S++) (?:total )?tokens/s"
_MODEL = r"\bmodel='([^']++)'"
_PRINTED_KEYS = {
    "successful requests": "completed",
    "failed requests": "failed",
    "request throughput (req/s)": "request_throughput",
    "request goodput (req/s)": "request_goodput",
    "output token throughput (tok/s)": "output_throughput",
    "total token throughput (tok/s)": "total_token_throughput",
}
_PRINTED_LOAD = {
    "traffic request rate": "request_rate",
    "request rate configured (rps)": "request_rate",
    "maximum request concurrency": "max_concurrency",
}
_RATES = {"request_throughput": "req/s", "request_goodput": "req/s", "total_token_throughput": "tok/s"}
_NUMBERED_SETTINGS = ("num_prompts", "burstiness", "random_input_len", "random_output_len")


def _read_json(documents: Node, out: Results) -> None:
    """`--append-result` puts many results in one file, and `--metadata` tells them apart."""
    results = [each for document in documents for each in (document if isinstance(document.raw, list) else [document])]
    serving = []
    for result in results:
        if result.get("avg_latency"):
            _add_latency(result["avg_latency"].number(), result.get("latencies").numbers(), out)
        elif result.get("tokens_per_second"):
            _add_throughput(result["tokens_per_second"].number(), result["requests_per_second"].number(), out)
        else:
            serving.append(result)
    named = [(_name(result.get("model_id").words(), result.raw), _settings(result)) for result in serving]
    for name, result in zip(with_differences(named), serving, strict=True):
        _add_serving(name, result, REPEATS, out)


def _name(model: str, load: Mapping[str, object]) -> str:
    """The load is part of the name, unless it is unlimited."""
    limits = {key: str(load.get(key)).strip() for key in ("request_rate", "max_concurrency")}
    stated = {key: limit for key, limit in limits.items() if limit not in ("None", "inf", "not set", "Infinity")}
    return with_params(model or "serving", {key: _plain(limit) for key, limit in stated.items()})


def _plain(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _settings(result: Node) -> dict[str, str]:
    texts = {key: value for key, value in result.raw.items() if isinstance(value, str) and key != "date"}
    return texts | {key: str(result.raw[key]) for key in _NUMBERED_SETTINGS if key in result.raw}


def _add_latency(mean: float, samples: list[float], out: Results) -> None:
    out.add("latency", mean, "s", samples, mean=mean)


def _add_throughput(tokens: float, requests: float, out: Results) -> None:
    out.add("throughput", tokens, "tok/s")
    out.secondary("throughput", "request_throughput", requests, "req/s")


def _add_serving(run: str, result: Node, origin: str | None, out: Results) -> None:
    """Each latency is a case beside the throughput: at a fixed rate, a slower server shows only in latency."""
    name = nested(run, "throughput")
    completed = result["completed"].number()
    if not completed:
        out.fail(name, "no request was completed", origin=origin)
        return
    if result.get("failed"):
        failed = result["failed"].number()
    else:
        failed = result["num_prompts"].number() - completed if result.get("num_prompts") else 0
    if failed > 0:
        out.warn(f"{failed:.0f} of the requests of {quote(run)} failed, and the results leave them out")
    total = completed + max(failed, 0)
    identity: dict[str, Any] = {
        "version": f"{total:.0f} prompts, {failure_level(100 * failed / total)}",
        "origin": origin,
    }
    if result.get("output_throughput"):
        out.add(name, result["output_throughput"].number(), "tok/s", **identity)
    else:
        out.add(name, result["request_throughput"].number(), "req/s", **identity)
    for key, unit in _RATES.items():
        out.secondary(name, key, result.get(key).raw, unit)
    latencies: dict[str, dict[str, float]] = {}
    for key, value in result.items():
        if latency := re.fullmatch(_LATENCY, key):
            latencies.setdefault(latency[2], {})[latency[1]] = value.number()
    for kind, statistics in latencies.items():
        median, mean = statistics.pop("median", None), statistics.pop("mean", None)
        # All are zero where they do not apply, as the time per token of a one-token answer.
        if middle := median or mean:
            out.add(nested(run, kind), middle, "ms", median=median, mean=mean, **identity)
            for percentile, value_ms in statistics.items():
                out.secondary(nested(run, kind), percentile, value_ms, "ms")


def _read_log(log: Log, out: Results) -> None:
    """The log names the model only where it shows the arguments."""
    model = ""
    load: dict[str, str] = {}
    result: dict[str, float] | None = None
    for line in map(str.strip, log.lines()):
        label, _, value = (part.strip() for part in line.partition(":"))
        if line.startswith("Namespace(") and (argument := re.search(_MODEL, line)):
            model = argument[1]
        elif line.startswith("=") and " Serving Benchmark Result " in line:
            if result is not None:
                raise unreadable(line, "vLLM")
            result = {}
        elif label.lower() in _PRINTED_LOAD:
            load[_PRINTED_LOAD[label.lower()]] = value
        elif label == "Avg latency" and value.endswith(" seconds"):
            _add_latency(number(value.removesuffix(" seconds")), [], out)
        elif rates := re.match(_PRINTED_THROUGHPUT, line):
            _add_throughput(number(rates[2]), number(rates[1]), out)
        elif result is None:
            continue
        elif label.lower() in _PRINTED_KEYS:
            result[_PRINTED_KEYS[label.lower()]] = number(value)
        elif latency := re.fullmatch(_PRINTED_LATENCY, label):
            result[f"{latency[1]}_{latency[2].replace(' Latency', 'L')}_ms".lower()] = number(value)
        elif line.startswith("=====") and not line.strip("="):
            _add_serving(_name(model, load), Node(result, "the result"), REPEATS if model else None, out)
            result, load = None, {}
    if result is not None:
        raise log.ends_early("inside vLLM's result")


def _fits(document: Any) -> bool:
    result = first(document) or document
    pairs = (
        ("request_throughput", "completed"),
        ("avg_latency", "latencies"),
        ("tokens_per_second", "total_num_tokens"),
    )
    return any(has(result, one) and has(result, other) for one, other in pairs)


FORMAT = Format(
    "vllm",
    forms=(
        JsonForm(_fits, _read_json, together=True),
        TextForm(("Serving Benchmark Result", "Avg latency: ", " requests/s, "), _SIGN, _read_log),
    ),
)

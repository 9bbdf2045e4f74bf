"""Which format a file is in. The signs live here, so that only the reader that is needed gets imported."""

import re
from collections.abc import Callable
from typing import Any


def _first(value: Any) -> dict[str, Any]:
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}


def _has(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and any(key in value for key in keys)


def _lists(document: Any, key: str, *inner: str) -> bool:
    return _has(document, key) and _has(_first(document[key]), *inner)


def _is_bmf(document: Any) -> bool:
    entries = document.values() if isinstance(document, dict) else ()
    measures = (measure for entry in entries if isinstance(entry, dict) for measure in entry.values())
    return any(_has(each, "value") for each in measures) or any(_has(_first(entry), "measures") for entry in entries)


def _is_vitest_report(document: Any) -> bool:
    """Its JSON reporter gave benchmarks by group in early versions, and gives them by test since version 5."""
    if not _has(document, "testResults"):
        return False
    return isinstance(document["testResults"], dict) or _lists(document, "testResults", "assertionResults")


def _is_table(text: str) -> bool:
    from gate.parsing import tables

    return tables.has_header(text)


JSON: dict[str, Callable[[Any], bool]] = {
    "native": lambda d: _has(d, "cases") and not _is_bmf(d),
    "pytest-benchmark": lambda d: _has(d, "machine_info") or _lists(d, "benchmarks", "fullname", "stats"),
    "pyperf": lambda d: _lists(d, "benchmarks", "runs"),
    "google-benchmark": lambda d: _lists(d, "benchmarks", "real_time") or (_has(d, "context") and "benchmarks" in d),
    "hyperfine": lambda d: _lists(d, "results", "command", "mean"),
    "asv": lambda d: _has(d, "result_columns") or (_has(d, "commit_hash") and "results" in d),
    "benchmarkdotnet": lambda d: _has(d, "HostEnvironmentInfo") or _lists(d, "Benchmarks", "Statistics"),
    "vitest": lambda d: _lists(d, "files", "groups") or _is_vitest_report(d),
    "criterion": lambda d: _has(d, "reason") and d["reason"] == "benchmark-complete",
    "jmh": lambda d: _has(_first(d), "primaryMetric", "jmhVersion"),
    "julia": lambda d: _has(_first(d), "Julia", "BenchmarkTools") or _has(d, "benchmarkgroup"),
    "custom-json": lambda d: _has(_first(d), "value", "unit"),
    "bmf": _is_bmf,
}
"""A test for each JSON format, in the order they are tried."""

LOOSE_JSON = ("custom-json", "bmf")
"""Shapes that a line of logging could have by chance, so a text format comes first."""

TEXT: dict[str, tuple[tuple[str, ...], str]] = {
    "oneflow": (
        ("Relative speed: ", "(= "),
        r"^[^\w\n+]{0,20}+(?:Relative speed: |\w\S*+ (?>[^\n]{1,2000}? time: )\S++ (?:\w++ )?\(=)",
    ),
    "go": (
        ("Benchmark", "FAIL\t"),
        r"^ *+Benchmark(?![a-z])\S*+(?: *+\t|[ \t]++[0-9]++[ \t]++[-+0-9NI]\S*+ \S)"
        r'|--- FAIL: Benchmark|^goos: |^FAIL\t\S|"Output":"(?:goos: |Benchmark)',
    ),
    "criterion": (("time:  ", ": Warming up"), r"time: {2,}+\[|^Benchmarking .*: Warming up"),
    "libtest": (("bench:", "... FAILED"), r"^ *+i*+test .* \.\.\. (?:bench:|FAILED)|^bench: .*/iter"),
    "catch2": (("benchmark name", "<Catch"), r"^benchmark name ++samples|<Catch(?:2TestRun)?[\s>]"),
    "benchmarkjs": ((" ops/sec",), r" x ++\S{1,40}+ ops/sec"),
}
"""For each text format, words of which one must be there (a quick test), and a sign of its lines."""

_ADVICE = {
    "Name (time in ": "pytest-benchmark's table; run it with --benchmark-json FILE",
    "CPU Caches:": "Google Benchmark's table; run it with --benchmark_out=FILE",
    "# JMH version": "JMH's log; run it with -rf json -rff FILE",
    "Time (mean ": "hyperfine's summary; run it with --export-json FILE",
    "· Discovering benchmarks": "asv's log; find this commit's file in its results folder",
    "BenchmarkDotNet v": "BenchmarkDotNet's log; run it with --exporters json",
    "Mean +- std dev": "pyperf's summary; run it with -o FILE",
    "BENCH  Summary": "Vitest's table; run it with --outputJson FILE (since version 5, --reporter json)",
    "BenchmarkTools.Trial": "BenchmarkTools' display; write the results with BenchmarkTools.save",
}


def json_format(document: Any) -> str | None:
    """The format of one JSON document."""
    return next((name for name, fits in JSON.items() if fits(document)), None)


def text_formats(text: str) -> list[str]:
    """The formats whose results stand in the text. One log may hold several, as that of `cargo bench` does."""
    found = [
        name
        for name, (words, sign) in TEXT.items()
        if any(word in text for word in words) and re.search(sign, text, re.MULTILINE)
    ]
    return found or (["csv"] if _is_table(text) else [])


def advice(text: str) -> str | None:
    """What to do, where the text is a known harness's display for people."""
    return next((f"it looks like {what}, and give that file" for sign, what in _ADVICE.items() if sign in text), None)

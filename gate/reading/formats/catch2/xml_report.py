"""Catch2's XML reporter."""

import re
from itertools import takewhile
from xml.parsers import expat

from gate.model import GateError
from gate.reading.formats.catch2.benchmark import CRASH, Benchmark, add
from gate.reading.parsing.documents import MAX_DEPTH, TOO_DEEP
from gate.reading.parsing.log import Log
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results

_START = r"<(Catch2TestRun|Catch)[\s>]"


def read(log: Log, out: Results) -> None:
    """Parsing starts at the root element. No DTD before it is seen, so no entity can be defined or expanded."""
    found: list[Benchmark] = []
    text, position, line = log.text, 0, 0
    while start := re.compile(_START).search(text, position):
        line += text.count("\n", position, start.start())
        position = text.find(closing := f"</{start[1]}>", start.start())
        position = len(text) if position < 0 else position + len(closing)
        found += _parse(text[start.start() : position], line, log)
        line += text.count("\n", start.start(), position)
    log.line = None
    add(found, out)


def _parse(document: str, lines_before: int, log: Log) -> list[Benchmark]:
    parser = expat.ParserCreate()
    found: list[Benchmark] = []
    stack: list[tuple[str, str]] = []

    def enter(tag: str, attributes: dict[str, str]) -> None:
        log.line = lines_before + parser.CurrentLineNumber
        if len(stack) >= MAX_DEPTH:
            raise GateError(TOO_DEEP)
        inside = bool(stack) and stack[-1][0] == "BenchmarkResults"
        stack.append((tag, attributes.get("name", "").strip()))
        if tag in ("BenchmarkResults", "FatalErrorCondition"):
            path = [name for kind, name in stack if kind in ("TestCase", "Section")]
            if tag == "BenchmarkResults":
                found.append(Benchmark(path, stack[-1][1], log.line, test_case=path[0] if path else None))
            elif inside:
                found[-1].error = CRASH
            else:
                found.append(Benchmark([], " / ".join(path) or "Catch2", log.line, error=CRASH))
        elif inside and tag == "mean":
            found[-1].value = number(attributes.get("value", ""))
        elif inside and tag == "failed":
            found[-1].error = attributes.get("message") or "failed"
        elif tag == "OverallResult" and attributes.get("success") == "false" and not _has_failed(stack, found):
            failure = "the test case failed, so some of its benchmarks may not have run"
            found.append(Benchmark([], stack[-2][1] or "Catch2", log.line, error=failure))

    parser.StartElementHandler = enter
    parser.EndElementHandler = lambda _: stack.pop()
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        log.line = lines_before + error.lineno
        cause = expat.ErrorString(error.code)
        raise GateError(f"the XML is cut off or damaged ({cause}); have Catch2 write it to a file with --out") from None
    return found


def _has_failed(stack: list[tuple[str, str]], found: list[Benchmark]) -> bool:
    """Whether the failure of the current test case is known already, or the result belongs to no test case."""
    if len(stack) < 2:
        return True
    in_test_case = takewhile(lambda benchmark: benchmark.test_case == stack[-2][1], reversed(found))
    return any(benchmark.error for benchmark in (*found[-1:], *in_test_case))

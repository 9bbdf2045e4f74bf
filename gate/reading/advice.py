"""What to do about a file in which nothing could be read. Where it can, the advice is a setting that reads the file."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from gate.model import units
from gate.model.errors import quote
from gate.reading import registry
from gate.reading.parsing.documents import Found
from gate.reading.parsing.log import Log
from gate.reading.parsing.text import is_logging

_LINES_SEARCHED = 10_000
_VALUE = r"(?P<value>\d[\d.,]*)"
_QUANTITY = r"(?<![\w.,-])\d[\d.,]*+ ?([^\W\d][\w/]{0,20}+)"
_NAMED_LINE = rf"^\s*(?P<name>\S.*?)[\s:=]+{_VALUE} ?(?P<unit>UNIT)\b"
_TIME_UNITS = "[nµμum]?s"
_MEASURED_KEY = r"(?i)median|mean|avg|time|duration|elapsed|latency|throughput|rate|per_?s|score|value"
_MANUAL = "see 'Your own harness' in docs/harnesses.md"


def advice(log: Log, found: Found, format: str | None) -> str:
    """The end of the error message, after the file's name."""
    for harness in registry.every():
        for sign, what in harness.advice.items():
            if sign in log.text:
                return f"it looks like {what}, and give that file"
    if format:
        return f"there is nothing of the format {format!r} in it; leave the format out to have it detected"
    if any(isinstance(document, dict) and "entries" in document for document in found.documents):
        return "it looks like github-action-benchmark's history, not one run; bring it in with `speed-gate import`"
    problem = (
        "no line matches `pattern`" if log.reading.patterns else "there is no benchmark result of a known form in it"
    )
    if found.documents and log.text.lstrip().startswith(("{", "[")):
        return _for_json(found.documents[-1])
    if setting := _for_lines(log) or _for_table(log):
        return f"{problem}; {setting}"
    if found.documents:
        return _for_json(found.documents[-1])
    last = quote(log.text.rstrip().rpartition("\n")[2].strip())
    return f"{problem}, and it ends with {last}; if the harness writes a file, name that file, or else {_MANUAL}"


def _for_json(document: Any) -> str:
    problem = "its JSON is of no known format, and lacks the key 'cases' of results.json"
    paths = list(islice(_paths_to_numbers(document), _LINES_SEARCHED))
    if not paths:
        return f"{problem}; {_MANUAL}"
    path = next((path for path in paths if re.search(_MEASURED_KEY, path.rpartition(".")[2])), paths[0])
    setting = f"queries: [{{query: '{path}', name: my case, better: lower}}]"
    return f"{problem}; to read a number in it, put `{setting}` in thresholds.yaml, or {_MANUAL}"


def _paths_to_numbers(value: Any, path: str = "") -> Iterator[str]:
    if type(value) in (int, float) and path and 0 <= value < float("inf"):
        yield path
    elif isinstance(value, list) and value:
        yield from _paths_to_numbers(value[0], f"{path}[0]")
    elif isinstance(value, dict) and len(path) < 200:
        for key, item in value.items():
            if re.fullmatch(r"[\w ./()%-]{1,60}", key):
                step = key if key.isidentifier() and key.isascii() else json.dumps(key)
                yield from _paths_to_numbers(item, f"{path}.{step}" if path else step)


def _for_lines(log: Log) -> str | None:
    for line in islice(Log(log.text).lines(), _LINES_SEARCHED):
        for quantity in () if is_logging(line) else re.finditer(_QUANTITY, line):
            if units.parse(quantity[1]).better:
                setting = _pattern_for(line, quantity)
                return f"to read lines like {quote(line.strip())}, put `{setting}` in thresholds.yaml"
    return None


def _pattern_for(line: str, quantity: re.Match[str]) -> str:
    unit = _TIME_UNITS if re.fullmatch(_TIME_UNITS, quantity[1]) else quantity[1]
    named = _NAMED_LINE.replace("UNIT", unit)
    match = re.search(named, line)
    # A number before the value, such as a step's, would make a new name of every line.
    if match and not re.search(r"(?<![\w-])\d", match["name"]):
        return f"pattern: '{named}'"
    return rf"patterns: [{{match: '{_VALUE} ?(?P<unit>{unit})\b', name: my case}}]"


def _for_table(log: Log) -> str | None:
    for line in islice(Log(log.text).lines(), _LINES_SEARCHED):
        if row := re.match(r"[^,;\t]++([,;\t])\d[\d.]*+(?:\1|$)", line):
            separator = row[1].replace("\t", r"\t")
            regex = rf"^(?P<name>[^{separator}]+){separator}(?P<value>\d[\d.]*)"
            setting = f"patterns: [{{match: '{regex}', better: lower}}]"
            return f"head the table's columns name, value and unit, or put `{setting}` in thresholds.yaml"
    return None

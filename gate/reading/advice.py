"""What to do about a file in which nothing could be read. Where it can, the advice is a setting that reads the file."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from gate.model import units
from gate.model.errors import quote
from gate.reading import registry
from gate.reading.parsing.documents import Found
from gate.reading.parsing.log import Log
from gate.reading.parsing.text import is_logging

_LINES_SEARCHED = 10_000
_NUMBERS_SEARCHED = 10_000
_VALUE = r"(?P<value>\d[\d.,]*)"
_QUANTITY = r"(?<![\w.,-])\d[\d.,]*+ ?([^\W\d][\w/]{0,20}+)"
_UNIT_FAMILIES = ("[nµμum]?s|min", "[kKMGT]?i?B", "[kKMGT]?i?B/s", "[nµμum]?s/op", "[nµμum]?s/iter")
"""A harness may print one kind of result in any unit of its family."""
_COUNTER = r"(?i)\b(?:step|epoch|iter(?:ation)?|run|round|trial|attempt|sample)\W{0,3}\d|\d[.:/]\d"
"""A part of a line that changes from one sample to the next, and so must stay out of the name."""
_NAME_KEYS = ("name", "fullname", "full_name", "id", "label", "title", "benchmark", "case", "test")

# These are matched against the words of a key or a column's heading, in lower case.
_NO_MEASUREMENT = (
    r"\b(?:date|timestamp|start(?:ed)?|end(?:ed)?|created|at|timeout|limit|warmup|interval|version|config|settings"
    r"|options|std|stddev|stdev|error|errors|fail\w*)\b"
)
_HIGHER = r"\bper (?:s|sec|second)\b|\b(?:throughput|bandwidth|speedup|hz|[qrtfi]ps|[kmg]bps|[kmgt]?flops|iops)\b"
_LOWER = r"\b(?:(?:run|wall|cpu)?times?|durations?|elapsed|latency|latencies|took|memory|rss|allocs|allocations)\b"
_STATISTIC = r"(?:median|p50|mean|avg|average|value|samples|values)"
_MANUAL = "see 'Your own harness' in docs/harnesses.md"


def advice(log: Log, found: Found, format: str | None) -> str:
    """The end of the error message, after the file's name."""
    for known in registry.every():
        for sign, what in known.advice.items():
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


class _Number(NamedTuple):
    """A number in a JSON document, and the way to it."""

    keys: tuple[str, ...]
    query: str
    is_named: bool
    """Whether the query gives a list of cases with their names."""


def _for_json(document: Any) -> str:
    problem = "its JSON is of no known format, and lacks the key 'cases' of results.json"
    numbers = list(islice(_numbers(document), _NUMBERS_SEARCHED))
    if not numbers:
        return f"{problem}; {_MANUAL}"
    number = max(numbers, key=_likelihood)
    meaning = _meaning(number.keys)
    name = "" if number.is_named else f", name: {json.dumps(' '.join(number.keys) or 'result', ensure_ascii=False)}"
    setting = f"queries: [{{query: '{number.query}'{name}{meaning}}}]"
    return f"{problem}; to read a number in it, put `{setting}` in thresholds.yaml{_to_add(meaning)}, or {_MANUAL}"


def _likelihood(number: _Number) -> tuple[bool, bool, bool, bool]:
    """Sorts last the number that is most likely the result of a benchmark."""
    is_setting = bool(re.search(_NO_MEASUREMENT, _words(" ".join(number.keys))))
    is_average = bool(re.search(rf"\b{_STATISTIC}\b", _words(" ".join(number.keys[-1:]))))
    return not is_setting, bool(_meaning(number.keys)), number.is_named, is_average


def _numbers(value: Any, keys: tuple[str, ...] = (), query: str = "") -> Iterator[_Number]:
    if type(value) in (int, float) and query and 0 <= value < float("inf"):
        yield _Number(keys, query, is_named=False)
    elif isinstance(value, list) and value:
        # Every item is read, by its name if it has one. A position would mean another benchmark after any edit.
        name = _name_key(value)
        for number in _numbers(value[0], keys, "" if name else f"{query}[]"):
            if not name:
                yield number
            elif number.is_named:
                yield number._replace(query=f"{query}[].{number.query}")
            else:
                field = "samples" if "[]" in number.query else "value"
                yield _Number(number.keys, f"{query}[].{{name: {_step(name)}, {field}: {number.query}}}", is_named=True)
    elif isinstance(value, dict) and len(query) < 200:
        for key, item in value.items():
            if step := _step(key):
                yield from _numbers(item, (*keys, key), f"{query}.{step}" if query else step)


def _step(key: str) -> str:
    """The key as JMESPath spells it, or nothing if it would need more escaping in YAML."""
    if not re.fullmatch(r"[\w ./()%-]{1,60}", key):
        return ""
    return key if key.isidentifier() and key.isascii() else json.dumps(key)


def _name_key(items: list[Any]) -> str | None:
    """The key under which the objects of a list have their names."""
    if not all(isinstance(item, dict) for item in items):
        return None
    texts = [key for key in items[0] if _step(key) and all(isinstance(item.get(key), str) for item in items)]
    usual = [key for name in _NAME_KEYS for key in texts if key.lower() == name]
    distinct = [key for key in texts if 1 < len(items) == len({item[key] for item in items})]
    return next(iter(usual + [key for key in distinct if not re.search(r"(?i)time|date", key)]), None)


def _words(key: str) -> str:
    """`NsPerOp` and `ns_per_op` as `ns per op`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", key.replace("/", " per "))
    return " ".join(re.findall(r"[^\W_]++", spaced.lower()))


def _meaning(keys: tuple[str, ...]) -> str:
    """The unit or the direction that the keys show, as a part of a setting. Nothing is guessed."""
    is_statistic = bool(keys) and re.fullmatch(_STATISTIC, _words(keys[-1]))
    words = _words(" ".join(keys[-2:] if is_statistic else keys[-1:]))
    if re.search(_HIGHER, words):
        return ", better: higher"
    if re.search(r"\b(?:free|available|saved)\b", words):
        return ""
    for word in words.partition(" per ")[0].split():
        if word not in ("min", "h", "b") and units.parse(word).kind in ("time", "size"):
            return f", unit: {word.upper() if re.fullmatch('[kmg]b', word) else word}"
    return ", better: lower" if re.search(_LOWER, words) else ""


def _to_add(meaning: str) -> str:
    return "" if meaning else " and add to it whether `better` is lower or higher"


def _for_lines(log: Log) -> str | None:
    """The pattern that the most lines call for. A single `Finished in 3 s` should not win over the results."""
    votes, examples = Counter[str](), dict[str, str]()
    for line in islice(Log(log.text).lines(), _LINES_SEARCHED):
        quantities = () if is_logging(line) else re.finditer(_QUANTITY, line)
        if quantity := next((each for each in quantities if units.parse(each[1]).better), None):
            votes[setting := _pattern_for(line, quantity)] += 1
            examples.setdefault(setting, line.strip())
    for setting, _ in votes.most_common(1):
        return f"to read lines like {quote(examples[setting])}, put `{setting}` in thresholds.yaml"
    return None


def _pattern_for(line: str, quantity: re.Match[str]) -> str:
    unit = next((family for family in _UNIT_FAMILIES if re.fullmatch(family, quantity[1])), quantity[1])
    measurement = rf"{_VALUE} ?(?P<unit>{unit})(?![\w/])"
    whole_name = rf"^\s*(?P<name>\S.*?)[\s:=]+{measurement}"
    if (match := re.search(whole_name, line)) and not re.search(_COUNTER, match["name"]):
        return f"pattern: '{whole_name}'"
    first_words = rf"^\W*(?P<name>[^\W\d]\D*?)\W*\d.*?(?<![\w.,-]){measurement}"
    if re.search(first_words, line):
        return f"pattern: '{first_words}'"
    return f"patterns: [{{match: '{measurement}', name: result}}]"


def _for_table(log: Log) -> str | None:
    header = ""
    for line in islice(Log(log.text).lines(), _LINES_SEARCHED):
        if row := re.match(r"[^,;\t]++(?:(,)\d[\d.]*+(?:,|$)|([;\t])\d[\d.,]*+(?:\2|$))", line):
            meaning = _meaning(tuple(header.split(row[1] or row[2])[1:2]))
            separator = (row[1] or row[2]).replace("\t", r"\t")
            regex = rf"^(?P<name>[^{separator}]+){separator}(?P<value>\d[^{separator}]*)"
            setting = f"patterns: [{{match: '{regex}'{meaning}}}]"
            return f"call its columns name, value and unit, or put `{setting}` in thresholds.yaml{_to_add(meaning)}"
        header = line
    return None

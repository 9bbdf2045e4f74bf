"""The keys of thresholds.yaml that say how to read results."""

import re
from collections.abc import Collection
from typing import get_args

from gate.model.errors import quote
from gate.model.reading import PLACEHOLDER, LinePattern, Query, Statistic
from gate.thresholds.tree import Node
from gate.thresholds.values import Reader, read_direction, read_keys, read_text


def _statistic(key: str, node: Node) -> str:
    if (text := read_text(key, node)) not in get_args(Statistic):
        raise node.error(f"'{key}' is {quote(text)}; write median, mean or min")
    return text


def _count(key: str, node: Node) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text := read_text(key, node).strip()):
        raise node.error(f"'{key}' is {quote(text)}; write how many matches of each case are warm-up, like 2")
    return int(text)


def _regex(key: str, node: Node) -> str:
    text = read_text(key, node)
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise node.error(f"'{key}' is not a regular expression ({error}); put it in single quotes") from None
    return text


def _groups(regex: str | None) -> Collection[str]:
    return re.compile(regex or "").groupindex.keys()


def _pattern(key: str, node: Node) -> str:
    text = _regex(key, node)
    if lacking := [group for group in ("name", "value") if group not in _groups(text)]:
        raise node.error(f"'{key}' has no group called {lacking[0]}; add (?P<{lacking[0]}>…)")
    return text


def _jmespath(key: str, node: Node) -> str:
    import jmespath

    text = read_text(key, node)
    try:
        jmespath.compile(text)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        cause = str(error).partition("\n")[0].rstrip(":")[:200]
        raise node.error(f"'{key}' is not JMESPath ({cause}); a key with `-` or `.` needs double quotes") from None
    return text


def _template(key: str, node: Node) -> str:
    if isinstance(node.value, dict):
        raise node.error(f"'{key}' begins with a brace, which YAML takes for a mapping; put it in single quotes")
    return read_text(key, node)


_CASE_KEYS: dict[str, Reader] = {"name": _template, "metric": _template, "unit": _template, "better": read_direction}
_PATTERN_KEYS = _CASE_KEYS | {"match": _regex, "under": _regex, "skip": _count}
_QUERY_KEYS = _CASE_KEYS | {"query": _jmespath}


def _entries(key: str, node: Node, required: str) -> list[Node]:
    """One mapping, or a list of them."""
    entries = node.value if isinstance(node.value, list) else [node]
    for entry in entries:
        if not isinstance(entry.value, dict):
            raise entry.error(f"each of '{key}' holds `key: value` lines; begin it with `- {required}: '…'`")
    return entries


def _patterns(key: str, node: Node) -> tuple[LinePattern, ...]:
    return tuple(_line_pattern(key, entry) for entry in _entries(key, node, "match"))


def _line_pattern(key: str, node: Node) -> LinePattern:
    values = read_keys(key, node, _PATTERN_KEYS)
    if "match" not in values:
        raise node.error(f"one of '{key}' has no 'match'; give it the regular expression of its lines")
    pattern = LinePattern(**values)
    if "value" not in _groups(pattern.match):
        raise node.error("'match' has no group called value; add (?P<value>…)")
    groups = {*_groups(pattern.match), *_groups(pattern.under)}
    if not pattern.name and "name" not in groups:
        raise node.error("this pattern gives no name; set 'name', or add (?P<name>…) to 'match' or 'under'")
    for template in filter(None, (pattern.name, pattern.metric, pattern.unit)):
        if lacking := [group for group in re.findall(PLACEHOLDER, template) if group not in groups]:
            raise node.error(f"{quote(template)} needs a group called {lacking[0]}; add (?P<{lacking[0]}>…)")
    return pattern


def _queries(key: str, node: Node) -> tuple[Query, ...]:
    queries = []
    for entry in _entries(key, node, "query"):
        values = read_keys(key, entry, _QUERY_KEYS)
        if "query" not in values:
            raise entry.error(f"one of '{key}' has no 'query'; give it a JMESPath expression")
        queries.append(Query(**values))
    return tuple(queries)


READING_KEYS: dict[str, Reader] = {
    "pattern": _pattern,
    "patterns": _patterns,
    "queries": _queries,
    "own": read_text,
    "statistic": _statistic,
}

"""JSON of any shape, from which `queries` in thresholds.yaml pick the results."""

from collections.abc import Mapping, Sequence
from typing import Any

from gate.model import GateError, fields
from gate.model.errors import located, quote
from gate.model.reading import Query
from gate.reading.parsing.names import numbered
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.protocol import Format

_Entry = dict[str, Any]
"""A case as in results.json, not checked yet."""
_NUMBERS = ("value", "samples", "error")


class Answers:
    """What the user's queries find in a file's JSON documents."""

    def __init__(self, queries: Sequence[Query], documents: Mapping[int, Any]) -> None:
        self.answered: set[int] = set()
        """The positions of the documents in which a query found something."""
        self.unanswered: list[str] = []
        """A sentence for each query that found nothing."""
        self._found: list[tuple[Query, list[_Entry]]] = []
        for query in queries:
            self._ask(query, documents)

    def add_to(self, out: Results) -> None:
        """A case for each name. Where several documents give one name, each is a sample."""
        for sentence in self.unanswered:
            out.warn(sentence[0].upper() + sentence[1:])
        for query, entries in self._found:
            with located(f"the query {quote(query.query)}"):
                _add(query, entries, out)

    def _ask(self, query: Query, documents: Mapping[int, Any]) -> None:
        import jmespath

        cause, found_before = "", len(self._found)
        for position, document in documents.items():
            try:
                entries = _entries(jmespath.search(query.query, document))
            except (ValueError, TypeError, OverflowError, RecursionError) as error:
                # A log holds other JSON too, so only a query that fits no document is at fault.
                cause = f" ({quote(str(error))})"
                continue
            if any(_has_numbers(entry) for entry in entries):
                self.answered.add(position)
                self._found.append((query, entries))
        if len(self._found) == found_before:
            self.unanswered.append(f"the query {quote(query.query)} finds no value{cause}")


def _entries(answer: Any) -> list[_Entry]:
    if isinstance(answer, dict):
        if any(key in answer for key in _NUMBERS):
            return [answer]
        return [{"name": name} | _numbers(item) for name, item in answer.items()]
    if isinstance(answer, list) and any(isinstance(item, dict) for item in answer):
        return [item if isinstance(item, dict) else _numbers(item) for item in answer]
    return [_numbers(answer)]


def _numbers(item: Any) -> _Entry:
    return {"samples": item} if isinstance(item, list) else {"value": item}


def _has_numbers(entry: _Entry) -> bool:
    return any(entry.get(key) not in (None, []) for key in _NUMBERS)


def _add(query: Query, entries: list[_Entry], out: Results) -> None:
    identities = [(_name(entry, query), entry.get("metric") or query.metric) for entry in entries]
    names = _distinct(identities)
    for entry, name, (_, metric) in zip(entries, names, identities, strict=True):
        if error := entry.get("error"):
            out.fail(name, error if isinstance(error, str) else "", origin=REPEATS)
        elif not _has_numbers(entry):
            out.warn(f"{quote(name)} is left out: the query finds no value for it")
        else:
            samples = [_number(sample) for sample in fields.sequence(entry.get("samples"), "'samples'")]
            unit = fields.text(entry.get("unit") or query.unit or "", "'unit'")
            better = entry.get("better") or query.better
            out.add(name, _number(entry.get("value")), unit, samples, metric=metric, better=better, origin=REPEATS)


def _distinct(identities: list[tuple[str, Any]]) -> list[str]:
    """Two entries of one answer with one name and metric are two benchmarks."""
    by_metric: dict[str, list[str]] = {}
    for name, metric in identities:
        by_metric.setdefault(str(metric), []).append(name)
    remaining = {metric: iter(numbered(names)) for metric, names in by_metric.items()}
    return [next(remaining[str(metric)]) for _, metric in identities]


def _name(entry: _Entry, query: Query) -> str:
    name = query.name if entry.get("name") is None else entry["name"]
    if name is None:
        raise GateError("it gives a value without a name; set `name` beside it, or give {name: …, value: …}")
    return str(name) if type(name) is int else fields.text(name, "'name'")


def _number(value: Any) -> Any:
    """Programs often quote their numbers."""
    return number(value, None) if isinstance(value, str) else value


FORMAT = Format("query", forms=())

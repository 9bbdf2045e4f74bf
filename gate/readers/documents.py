"""JSON inside a file, and access to it with errors that name the key."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from gate.model import GateError, fields
from gate.model.errors import quote

MAX_DEPTH = 100

_START = re.compile(r'\{\s*+"|\[\s*+\{\s*+"')
_RESULT_KEYS = re.compile(
    r'"(?:cases|benchmarks?|results|context|machine_info|jmhVersion|value|files|Julia|reason|commit_hash|Title|entries)"',
    re.I,
)
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels; check that it is a harness's output"


class Repeated(dict[str, Any]):
    """An object that gave `key` twice. Where keys name benchmarks, that would lose one."""

    key: str


class _Uncounted(str):
    """json counts the lines before each error, which is quadratic over a log full of near misses."""

    def count(self, *_: Any) -> int:
        return 0


@dataclass(slots=True)
class Found:
    """The JSON documents of a text, and what was wrong with the first that broke off."""

    documents: list[Any] = field(default_factory=list)
    fault: str | None = None
    lost_results: bool = False
    """The broken document held results, so the others are not the whole run."""


def find(text: str) -> Found:
    """Every document in the text, whatever stands before, between and after them."""
    found, position = Found(), 0
    decoder, uncounted = json.JSONDecoder(object_pairs_hook=_object, strict=False), _Uncounted(text)
    opening = re.match(r"\s*+(?=\[\s*+[\[\]]|\{\s*+\})", text)
    while start := opening or _START.search(text, position):
        begin, opening = start.end() if opening else start.start(), None
        try:
            document, position = decoder.raw_decode(uncounted, begin)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or bool(re.compile(r"\S{0,30}+\s*+\Z").match(text, error.pos))
            position = len(text) if cut else max(error.pos, begin + 1)
            results = bool(_RESULT_KEYS.search(text, begin, position))
            if not found.fault or (results and not found.lost_results):
                found.fault, found.lost_results = _fault(text, error, cut), results
        except RecursionError:
            raise GateError(TOO_DEEP) from None
        except ValueError:
            raise GateError("its JSON holds a number with thousands of digits; check what wrote it") from None
        else:
            _check_depth(document)
            found.documents.append(document)
    return found


def _fault(text: str, error: json.JSONDecodeError, cut: bool) -> str:
    line = text.count("\n", 0, error.pos) + 1
    if cut:
        return f"line {line}: the JSON is cut off or damaged at its end; check that the harness finished"
    cause = error.msg.removesuffix(" at").lower()
    return f"line {line}, column {error.colno}: the JSON is not valid ({cause}); have the harness write it to a file"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) == len(pairs):
        return data
    # The first one wins: Google Benchmark writes a user's counters after its own keys.
    repeated = Repeated()
    for key, value in pairs:
        if key in repeated:
            repeated.key = key
        repeated.setdefault(key, value)
    return repeated


def _check_depth(document: Any) -> None:
    level, nesting = [document], {dict, list, Repeated}
    for _ in range(MAX_DEPTH):
        level = [x for item in level for x in (item if type(item) is list else item.values()) if type(x) in nesting]
        if not level:
            return
    raise GateError(TOO_DEEP)


@dataclass(frozen=True, slots=True)
class Node:
    """A JSON value and the path to it. `node[key]` needs the key; `node.get(key)` is false where it is absent."""

    raw: Any
    path: str = ""

    def __bool__(self) -> bool:
        return self.raw is not None

    def __getitem__(self, key: str) -> "Node":
        if key not in self._mapping():
            raise GateError(f"{self._place} lacks the key {key!r}; give the file as the harness wrote it")
        return self.get(key)

    def __iter__(self) -> Iterator["Node"]:
        return (Node(item, f"{self.path}[{i}]") for i, item in enumerate(fields.sequence(self.raw, self._place)))

    def get(self, key: str) -> "Node":
        """The value under a key that may be absent, of an object that may be absent."""
        name = key if key.isidentifier() and len(key) < 100 else quote(key)
        return Node(self._mapping().get(key), f"{self.path}.{name}" if self.path else name)

    def items(self) -> Iterator[tuple[str, "Node"]]:
        """The keys and values of an object."""
        if isinstance(self.raw, Repeated):
            raise GateError(f"{self._place} has the key {quote(self.raw.key)} twice; remove or rename one")
        return ((key, self.get(key)) for key in self._mapping())

    def text(self) -> str:
        """A string."""
        return fields.text(self.raw, self._place, 100_000)

    def words(self) -> str:
        """A string or a whole number as text, and anything else as nothing: for what only describes a result."""
        return str(self.raw).strip() if type(self.raw) in (str, int) else ""

    def number(self) -> float:
        """A measurement."""
        return fields.number(self.raw, self._place)

    def middle(self) -> float:
        """The median of an object of statistics, or its mean in versions that give no median. Both must be sound."""
        mean = self["mean"].number()
        return self["median"].number() if "median" in self.raw else mean

    def numbers(self) -> list[float]:
        """A list of measurements; absent counts as empty."""
        what = f"a value in {self._place}"
        return [fields.number(item, what) for item in fields.sequence(self.raw, self._place)]

    @property
    def _place(self) -> str:
        return self.path or "the JSON"

    def _mapping(self) -> Mapping[str, Any]:
        return self.raw if isinstance(self.raw, dict) else fields.mapping(self.raw if self else {}, self._place)

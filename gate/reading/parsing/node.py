"""Access to a harness's JSON, with errors that name the key."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from gate.model import GateError, fields
from gate.model.errors import quote


class Repeated(dict[str, Any]):
    """An object that gave `key` twice. Where keys name benchmarks, that would lose one."""

    key: str


class Statistics(TypedDict):
    """What `Results.add` takes beside a value."""

    median: float | None
    mean: float | None
    best: float | None


@dataclass(slots=True)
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
        if type(self.raw) is float and self.raw.is_integer():
            return f"{self.raw:.0f}"
        return str(self.raw).strip() if type(self.raw) in (str, int) else ""

    def number(self) -> float:
        """A measurement."""
        return fields.number(self.raw, self._place)

    def middle(self, median: str = "median") -> float:
        """The median of an object of statistics, or its mean in versions that give no median. Both must be valid."""
        mean = self["mean"].number()
        return self[median].number() if median in self.raw else mean

    def statistics(self, median: str = "median", mean: str = "mean", best: str = "min") -> Statistics:
        """Those of an object of statistics that it has, under these keys."""
        return Statistics(median=self._if_valid(median), mean=self._if_valid(mean), best=self._if_valid(best))

    def quantiles(self, *keys: str) -> list[float]:
        """Those of these keys of an object of statistics that hold a measurement."""
        return [value for key in keys if (value := self._if_valid(key)) is not None]

    def numbers(self) -> list[float]:
        """A list of measurements; absent counts as empty."""
        items = fields.sequence(self.raw, self._place)
        # Samples come by the million, so valid ones are checked all at once. A NaN among them makes the sum NaN.
        if set(map(type, items)) == {float} and min(items) >= 0 and sum(items) < fields.MAX_VALUE:
            return items
        what = f"a value in {self._place}"
        return [fields.number(item, what) for item in items]

    def _if_valid(self, key: str) -> float | None:
        value: Any = self._mapping().get(key)
        return float(value) if type(value) in (int, float) and 0 <= value < fields.MAX_VALUE else None

    @property
    def _place(self) -> str:
        return self.path or "the JSON"

    def _mapping(self) -> Mapping[str, Any]:
        return self.raw if isinstance(self.raw, dict) else fields.mapping(self.raw if self else {}, self._place)

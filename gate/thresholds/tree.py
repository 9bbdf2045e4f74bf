"""Settings as a tree of text, in which every value knows where it was written."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gate.model import GateError

MAX_DEPTH = 20
TOO_DEEP = f"nested deeper than {MAX_DEPTH} levels; no setting needs that"


@dataclass(frozen=True, slots=True)
class Node:
    """A scalar as it was written (None if empty), a list or a mapping."""

    value: "str | list[Node] | dict[str, Node] | None"
    source: str
    line: int | None = None

    def error(self, message: str) -> GateError:
        """An error at this place."""
        return GateError(f"{place(self.source, self.line)}: {message}")

    def plain(self) -> Any:
        """The same as ordinary lists, dicts and strings."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value


def place(source: str, line: int | None) -> str:
    """`file:line`, as editors follow it."""
    return f"{source}:{line}" if line else source


def from_data(data: object, source: str, depth: int = 0) -> Node:
    """The tree of settings that a program gives."""
    if depth > MAX_DEPTH:
        raise GateError(f"{source}: {TOO_DEEP}")
    if isinstance(data, Mapping):
        return Node({str(key): from_data(item, source, depth + 1) for key, item in data.items()}, source)
    if isinstance(data, list | tuple):
        return Node([from_data(item, source, depth + 1) for item in data], source)
    return Node(None if data is None else str(data), source)

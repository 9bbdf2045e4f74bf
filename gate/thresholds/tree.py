"""YAML as a tree of text that remembers its lines.

It is built from the parser's events, because a loader hides a key given twice, turns the name `no` into False, and
expands aliases without bound.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gate.model import GateError
from gate.model.errors import quote

MAX_CHARACTERS = 8_000_000
MAX_DEPTH = 20
MAX_NODES = 500_000


@dataclass(frozen=True, slots=True)
class Node:
    """A scalar as it was written (None if empty), a list or a mapping."""

    value: "str | list[Node] | dict[str, Node] | None"
    source: str
    line: int | None = None
    size: int = 1
    """How many nodes it would hold with every alias expanded."""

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
        raise GateError(f"{source}: nested deeper than {MAX_DEPTH} levels; no setting needs that")
    if isinstance(data, Mapping):
        return Node({str(key): from_data(item, source, depth + 1) for key, item in data.items()}, source)
    if isinstance(data, list | tuple):
        return Node([from_data(item, source, depth + 1) for item in data], source)
    return Node(None if data is None else str(data), source)


def from_yaml(text: str, source: str) -> Node:
    """The tree of a YAML file."""
    import yaml

    if len(text) > MAX_CHARACTERS:
        raise GateError(f"{source}: longer than {MAX_CHARACTERS:,} characters; use * to cover many cases at once")
    try:
        return _Builder(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), source).document()
    except yaml.YAMLError as error:
        if pasted := re.search(r"(?m)^```|^ *\xa0|:\xa0", text):
            cause = "a Markdown fence; remove it" if "`" in pasted[0] else "a no-break space; type a plain one"
            line = text.count("\n", 0, pasted.start()) + 1
            raise GateError(f"{place(source, line)}: not valid YAML, because of {cause}") from None
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise GateError(
            f"{place(source, mark and mark.line + 1)}: not valid YAML ({problem}); "
            "indent with spaces, and put case names in double quotes"
        ) from None


class _Builder:
    def __init__(self, events: Iterator[Any], source: str) -> None:
        self.events = ((type(event).__name__.removesuffix("Event"), event) for event in events)
        self.source = source
        self.anchors: dict[str, Node] = {}

    def document(self) -> Node:
        roots = [self.node(*next(self.events), 0) for kind, _ in self.events if kind == "DocumentStart"]
        roots = [root for root in roots if root.value is not None]
        if len(roots) > 1:
            raise roots[1].error("a second YAML document starts here; remove the --- line")
        return roots[0] if roots else Node(None, self.source)

    def node(self, kind: str, event: Any, depth: int) -> Node:
        here = Node(None, self.source, event.start_mark.line + 1)
        if depth > MAX_DEPTH:
            raise here.error(f"nested deeper than {MAX_DEPTH} levels; no setting needs that")
        if kind == "Alias":
            if event.anchor not in self.anchors:
                raise here.error(f"*{event.anchor} names no anchor; put a name that starts with * in double quotes")
            return self.anchors[event.anchor]
        if kind == "Scalar":
            empty = not event.style and event.value in ("", "~", "null")
            node = Node(None if empty else event.value, self.source, here.line)
        else:
            children = list(self.children(depth + 1))
            value = children if kind == "SequenceStart" else self.pairs(children)
            node = Node(value, self.source, here.line, 1 + sum(child.size for child in children))
        if node.size > MAX_NODES:
            raise here.error(f"this holds more than {MAX_NODES:,} values, aliases expanded; use * and fewer aliases")
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def children(self, depth: int) -> Iterator[Node]:
        for kind, event in self.events:
            if kind.endswith("End"):
                return
            yield self.node(kind, event, depth)

    def pairs(self, children: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, item in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise key.error("a key must be text; put the case name in double quotes")
            if key.value in own:
                raise key.error(f"{quote(key.value)} is given twice, first on line {own[key.value].line}; keep one")
            if key.value == "<<" and isinstance(item.value, dict):
                merged |= item.value
            else:
                own[key.value] = Node(item.value, self.source, key.line, item.size)
        return merged | own

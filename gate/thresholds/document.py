"""A YAML file as a tree of text that remembers its lines.

It is composed and never loaded, because a loader hides a key given twice and turns the name `no` into False.
"""

import re

import yaml
from yaml.composer import Composer

from gate.model import GateError
from gate.model.errors import quote
from gate.thresholds.tree import MAX_DEPTH, TOO_DEEP, Node, place

MAX_CHARACTERS = 8_000_000
MAX_NODES = 500_000
_EMPTY = ("", "~", "null")


class _Loader(Composer, yaml.CSafeLoader):
    """The fast parser under the Python composer: the one in C crashes on deep nesting."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        # YAML lets an anchor be defined again, and PyYAML does not.
        event = self.peek_event()
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent) and event.anchor:
            self.anchors.pop(event.anchor, None)
        return super().compose_node(parent, index)


def from_yaml(text: str, source: str) -> Node:
    """The tree of a YAML file."""
    if len(text) > MAX_CHARACTERS:
        raise GateError(f"{source}: longer than {MAX_CHARACTERS:,} characters; use * to cover many cases at once")
    try:
        documents = list(yaml.compose_all(text, _Loader))
    except RecursionError:
        raise GateError(f"{source}: {TOO_DEEP}") from None
    except yaml.YAMLError as error:
        raise _explained(error, text, source) from None
    converter = _Converter(source)
    roots = [root for root in map(converter.convert, documents) if root.value is not None]
    if len(roots) > 1:
        raise roots[1].error("a second YAML document starts here; remove the --- line")
    return roots[0] if roots else Node(None, source)


def _explained(error: yaml.YAMLError, text: str, source: str) -> GateError:
    if pasted := re.search(r"(?m)^```|^ *\xa0|:\xa0", text):
        cause = "a Markdown fence; remove it" if "`" in pasted[0] else "a no-break space; type a plain one"
        line = text.count("\n", 0, pasted.start()) + 1
        return GateError(f"{place(source, line)}: not valid YAML, because of {cause}")
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or getattr(error, "reason", "")
    fix = "indent with spaces, and put case names in double quotes"
    if "undefined alias" in problem:
        fix = "put a name that starts with * in double quotes"
    return GateError(f"{place(source, mark and mark.line + 1)}: not valid YAML ({problem}); {fix}")


class _Converter:
    """Expands aliases, within bounds: a few lines of them can stand for billions of values, or for a loop."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._count = 0

    def convert(self, node: yaml.Node, depth: int = 0) -> Node:
        line = node.start_mark.line + 1
        self._count += 1
        if self._count > MAX_NODES:
            message = f"the file holds more than {MAX_NODES:,} values, aliases expanded; use * and fewer aliases"
            raise GateError(f"{place(self._source, line)}: {message}")
        if depth > MAX_DEPTH:
            raise GateError(f"{place(self._source, line)}: {TOO_DEEP}")
        if isinstance(node, yaml.ScalarNode):
            return Node(None if not node.style and node.value in _EMPTY else node.value, self._source, line)
        if isinstance(node, yaml.SequenceNode):
            return Node([self.convert(item, depth + 1) for item in node.value], self._source, line)
        return Node(self._mapping(node, depth + 1), self._source, line)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Node]:
        """Each value takes the line of its key. A key of its own wins over one that `<<` merges in."""
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for pair in node.value:
            key, item = (self.convert(each, depth) for each in pair)
            if not isinstance(key.value, str):
                raise key.error("a key must be text; put the case name in double quotes")
            if key.value in own:
                raise key.error(f"{quote(key.value)} is given twice, first on line {own[key.value].line}; keep one")
            if key.value == "<<" and isinstance(item.value, dict):
                merged |= item.value
            else:
                own[key.value] = Node(item.value, self._source, key.line)
        return merged | own

"""github-action-benchmark's custom format: a list of names, values and units."""

from gate.harnesses.protocol import Harness, JsonForm
from gate.model import Direction
from gate.model.errors import located
from gate.parsing.names import told_apart
from gate.parsing.node import Node
from gate.parsing.numerals import number
from gate.parsing.results import Results
from gate.parsing.shapes import first, has


def read_json(document: Node, out: Results, better: Direction | None = None) -> None:
    """The file does not say which way is better; the unit or the user does."""
    entries = [(entry["name"].text().strip(), entry["unit"].text(), entry["value"]) for entry in document]
    names = told_apart([(name, f"{name} ({unit})") for name, unit, _ in entries])
    for name, (_, unit, value) in zip(names, entries, strict=True):
        # Shell scripts tend to quote their numbers, and that action takes them.
        if isinstance(value.raw, str):
            with located(value.path):
                value = Node(number(value.raw, None), value.path)
        out.add(name, value.number(), unit, better=better)


HARNESS = Harness(
    "custom-json",
    forms=(JsonForm(lambda document: has(first(document), "value", "unit"), read_json, loose=True),),
)

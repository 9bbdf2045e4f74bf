"""github-action-benchmark's custom format: a list of names, values and units."""

from functools import partial

from gate.model import Direction
from gate.model.errors import located, quote
from gate.reading.parsing.names import with_full_names
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import Format, Imported, JsonForm

_DIRECTIONS: dict[str, Direction] = {"lower": "lower", "smaller": "lower", "higher": "higher", "bigger": "higher"}


def _read(document: Node, out: Results, better: Direction | None = None) -> None:
    entries = list(document)
    names = [(entry["name"].text().strip(), entry["unit"].text()) for entry in entries]
    identities = with_full_names([(name, f"{name} ({unit})") for name, unit in names])
    for entry, (name, full_name) in zip(entries, identities, strict=True):
        direction = _stated_direction(entry, out) or better
        out.add(name, _value(entry["value"]), entry["unit"].text(), better=direction, full_name=full_name)


def _value(value: Node) -> float:
    """Shell scripts tend to quote their numbers, and that action takes them."""
    if isinstance(value.raw, str):
        with located(value.path):
            value = Node(number(value.raw, None), value.path)
    return value.number()


def _stated_direction(entry: Node, out: Results) -> Direction | None:
    if isinstance(bigger := entry.get("biggerIsBetter").raw, bool):
        return "higher" if bigger else "lower"
    better = entry.get("better")
    if better and better.words().lower() not in _DIRECTIONS:
        out.warn(f"{better.path} is {quote(better.raw)}, and is ignored; write 'lower' or 'higher'")
    return _DIRECTIONS.get(better.words().lower())


def _read_imported(benches: list[Node], out: Results, better: Direction) -> None:
    _read(Node([bench.raw for bench in benches], "benches"), out, better)


FORMAT = Format(
    "custom-json",
    forms=(JsonForm(lambda document: has(first(document), "value", "unit"), _read, loose=True),),
    imported=(
        Imported("customBiggerIsBetter", partial(_read_imported, better="higher")),
        Imported("customSmallerIsBetter", partial(_read_imported, better="lower")),
    ),
)

"""What a format's module provides: one `FORMAT`, which holds all that is known of it.

Detection imports every format. To keep that quick, regexes stay strings, which `re` compiles on first use.
"""

from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from gate.reading.parsing.log import Log
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results

if TYPE_CHECKING:
    from gate.reading.parsing import tables

Table: TypeAlias = "tables.Table"


class JsonForm(NamedTuple):
    """Results as a JSON document."""

    fits: Callable[[Any], bool]
    read: Callable[[Node, Results], None]
    loose: bool = False
    """A line of logging could have this shape by chance, so beside other results it must have known units."""
    together: bool = False
    """The harness writes a document for each result, and `read` gets the list of them all."""


class TextForm(NamedTuple):
    """Results as lines of a log."""

    words: tuple[str, ...]
    """One of these must be in the text: a quick test, so that most files need no regex search."""
    sign: str
    """A regex that finds a line of this form."""
    read: Callable[[Log, Results], None]


class CsvForm(NamedTuple):
    """Results as a CSV table."""

    columns: Set[str]
    """Its header has all of these, in lower case."""
    read: Callable[[Table, Results], None]


Form = JsonForm | TextForm | CsvForm


class Imported(NamedTuple):
    """How github-action-benchmark's history holds a harness's results: as a list of names, values and units."""

    tool: str
    """That action's name for the harness."""
    read: Callable[[list[Node], Results], None]
    fits: Callable[[Node], bool] = lambda _: False
    """Whether one stored result is this harness's, for entries that name no tool."""


class Format(NamedTuple):
    """The results of one harness, in all the forms that it writes. The name is that of its module, with `-` for `_`."""

    name: str
    forms: tuple[Form, ...]
    """Best first. A log may show the same results in two forms, so only the first that fits is read."""
    advice: Mapping[str, str] = {}
    """For a text that shows this harness and cannot be read: what it is, and which file to give instead."""
    imported: tuple[Imported, ...] = ()
    failure: str | None = None
    """A regex for a line of the log which shows that a part of the run failed, so that its results are absent."""

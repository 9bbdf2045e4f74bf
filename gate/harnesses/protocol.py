"""What a harness's module provides: one `HARNESS`, which holds all that is known of it.

Detection imports every harness, so a module compiles no regex and imports nothing heavy until it reads.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from gate.model import Case
from gate.parsing.log import Log
from gate.parsing.node import Node
from gate.parsing.results import Results

if TYPE_CHECKING:
    from gate.harnesses.profiling import Profiler
    from gate.harnesses.turns import Turns
    from gate.parsing import tables

Table: TypeAlias = "tables.Table"
Step = Mapping[str, object]


class JsonForm(NamedTuple):
    """Results as a JSON document."""

    fits: Callable[[Any], bool]
    read: Callable[[Node, Results], None]
    loose: bool = False
    """A line of logging could have this shape by chance, so it counts only where nothing else is found."""
    together: bool = False
    """The harness writes a document for each result, and `read` gets the list of them all."""


class TextForm(NamedTuple):
    """Results as lines of a log."""

    words: tuple[str, ...]
    """One of these must be in the text: a quick test, which spares most files the regex."""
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


class Project(NamedTuple):
    """What `init` knows of the repository."""

    root: Path
    results: str
    """Where the results go, relative to the root."""
    names: Sequence[str] = ()
    """The benchmarks of the results that the user showed."""


class Recipe(NamedTuple):
    """How a workflow installs and runs a harness. It is a guess, which the user is told to check."""

    command: str | None = None
    steps: Sequence[Step] = ()
    """Workflow steps that install the harness itself, where the project's own dependencies do not."""
    setup: str | None = None
    """The command that prepares each tree, where this harness needs more than the project's usual one."""
    prints: bool = False
    """The results are the command's output, not a file."""


class Addition(NamedTuple):
    """An environment variable to set."""

    name: str
    value: str
    separator: str = ""
    """With one, the value goes in front of what the variable holds."""


class Selection(NamedTuple):
    """A command that runs only some cases."""

    words: Sequence[str]
    additions: Sequence[Addition] = ()


def _no_recipe(_: Project) -> Recipe:
    return Recipe()


class Harness(NamedTuple):
    """One harness. Its name is that of its module, with `-` for `_`."""

    name: str
    forms: tuple[Form, ...]
    """Best first. A log may show the same results in two forms, so only the first that fits is read."""
    advice: Mapping[str, str] = {}
    """For a text that shows this harness and cannot be read: what it is, and which file to give instead."""
    imported: tuple[Imported, ...] = ()
    recipe: Callable[[Project], Recipe] = _no_recipe
    project_file: str | None = None
    """A repository with this file most likely uses this harness."""
    select: Callable[[Sequence[str], Sequence[Case]], Selection | None] | None = None
    """Narrows a command's words to these cases, or gives None where that is not safe. More cases may run."""
    turns: "Callable[[], Turns] | None" = None
    """Gives the way in which it takes turns in lockstep."""
    profiler: "Callable[[], Profiler] | None" = None
    """Gives what profiles one of its cases."""

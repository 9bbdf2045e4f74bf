"""What the gate knows about driving one harness."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gate.model import Case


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


class Harness(NamedTuple):
    """One harness, under the name of its format."""

    name: str
    select: Callable[[Sequence[str], Sequence[Case]], Selection | None] | None = None
    """Narrows a command's words to these cases, or gives None where that is not safe. More cases may run."""

"""What the gate knows about driving one harness."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.model import Case
from gate.process import Program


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
    hook: Callable[[Path], Sequence[Addition]] | None = None
    """Given one run's folder: the variables that load a plug-in, which waits between samples and may choose cases."""
    sign: str | None = None
    """A regex that finds the harness in a command or its scripts, before any results show it."""
    results: Callable[[Sequence[str], Path], Sequence[str]] | None = None
    """Where it writes its results, given the command's words and its folder, if its output does not hold them."""
    for_rounds: Callable[[Program, Path], Sequence[Addition]] | None = None
    """Given the program and the run's folder: the variables for a run that is compared with another."""
    only_build: Callable[[Sequence[str]], Sequence[str] | None] | None = None
    """For a harness that compiles before it runs: the words that only compile, or None if they are not known."""
    sample_seconds: Callable[[float], float] | None = None
    """For a harness that gives nothing but a median: how long a sample takes, given the seconds of one call."""
    keeps_old_results: bool = False
    """Its results may repeat those of an earlier run, for the cases that it did not run this time."""

"""What every profiler does: it attaches itself to the user's command, and reads what was recorded."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from gate.harnesses import shell
from gate.harnesses.protocol import Addition
from gate.model import Case, GateError
from gate.process import Program, ProgramError, output_of
from gate.profile.sources import Sources

PLUGINS = Path(__file__).with_name("plugins")


class NoProfileError(GateError):
    """Why there is no profile. The message is published, so it never quotes a command or its output."""


class Place(NamedTuple):
    """One frame of a stack. A line that the profiler does not know is 0."""

    function: str
    file: str | None = None
    """From the repository's root, for the project's own code."""
    line: int = 0
    """The line that was running, or making the call."""
    first_line: int = 0
    last_line: int = 0
    own_binary: bool = False
    """It is the project's own code, though no file is known."""

    @property
    def is_own(self) -> bool:
        """Whether it is the project's code and not a library's."""
        return self.own_binary or self.file is not None


Stack = tuple[Place, ...]
"""Outermost first."""


class Recording(NamedTuple):
    """What one profiler saw of one or more processes."""

    seconds: Mapping[Stack, float]
    """The time spent in the innermost function of each stack."""
    samples: float
    elapsed: float = 0.0
    """How long the recording lasted, from a profiler that does not see waiting."""
    case: str | None = None
    """The benchmark's name, if that benchmark and no other was recorded."""
    advice: str | None = None
    """What the user can do for a better profile."""


class Session(NamedTuple):
    """One run of one side under one profiler."""

    case: Case
    sources: Sources
    folder: Path
    """For the profiler's files; it starts empty."""
    deadline: float
    """By `time.monotonic`."""

    def tool(self, *words: str) -> str:
        """What one of the profiler's tools prints."""
        tree = self.sources.tree
        program = Program(words, tree.folder, tree.env)
        try:
            return output_of(program, max(self.deadline - time.monotonic(), 0))
        except ProgramError:
            problem = "ran out of time" if time.monotonic() >= self.deadline else "is missing or failed"
            raise NoProfileError(f"`{Path(words[0]).name}` {problem}") from None


class Profiler(NamedTuple):
    """One runtime's profiler. It must do no harm to a command that never starts that runtime."""

    attach: Callable[[Program, Session], Program]
    read: Callable[[Session], list[Recording]]


def with_variables(program: Program, *additions: Addition) -> Program:
    """The program with more in its environment, also where its command sets the same variables."""
    env = {**program.env, **shell.variables(additions, program.env)}
    return program._replace(command=shell.keeping(additions, program.command), env=env)

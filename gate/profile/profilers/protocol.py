"""How a harness takes turns. A harness says what to start, and `gate.measure.lockstep` does the starting."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from gate.harnesses.protocol import Addition
from gate.model import Case, GateError, Run

# Go builds its pprof tool on first use.
_ANSWER_SECONDS = 300


class NoTurnsError(GateError):
    """This command, or this case, cannot take turns. Alternating rounds measure it instead."""


class Program(NamedTuple):
    """An executable with its arguments, and where and how it is started."""

    words: Sequence[str]
    folder: Path
    environment: Mapping[str, str]

    def given(self, *arguments: str) -> "Program":
        """The same executable with these arguments alone."""
        return self._replace(words=[self.words[0], *arguments])

    def answer(self) -> str | None:
        """What it prints, for a question such as `--list`; None if it fails."""
        try:
            done = subprocess.run(
                self.words,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_ANSWER_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if done.returncode else done.stdout.decode(errors="replace")


class Turn(NamedTuple):
    """How much a side is to measure. Both sides get the same."""

    seconds: float
    calls: int
    """About as many as take that long."""
    scratch: Path
    """An empty folder."""


class Launch(NamedTuple):
    """A process that measures one case."""

    program: Program
    results: Path | None = None
    """What it writes; None if it prints its results."""
    on_one_core: Program | None = None
    """For a runtime that moves its work between threads: the program to keep on one core, if the case is serial."""


Launcher = Callable[[Case, Turn], Launch]


class Site(Protocol):
    """One side, as a harness sees it."""

    @property
    def command(self) -> Program:
        """The user's command. A shell line is split into its words and operators."""

    @property
    def is_simple(self) -> bool:
        """Whether those words are one program's, with nothing for a shell to do."""

    @property
    def root(self) -> Path:
        """The top of its tree. What lies outside may be the other side's too."""

    @property
    def runs(self) -> Sequence[Run]:
        """What a plain run of it gave."""

    def stand_in(self, name: str) -> Path:
        """An executable of this name that only notes how it was called."""

    def run(self, additions: Sequence[Addition], cases: Sequence[Case] = ()) -> None:
        """Run the user's command with these variables, and any cases in SPEED_GATE_CASES. It may fail."""

    def capture(self, additions: Sequence[Addition], *, keep_executable: bool = False) -> list[Program]:
        """Run the user's command with these variables, and give the arguments of each call of a stand-in.

        With `keep_executable`, the first argument is a file that may not outlive the command, and a copy replaces it.
        """


class Live(NamedTuple):
    """One process for each side and round, in which a plug-in waits for its turns."""

    additions: Sequence[Addition]
    """They load the plug-in."""


class Relaunched(NamedTuple):
    """A new process for each turn."""

    prepare: Callable[[Site], Launcher]
    each_round: bool = False
    """Preparing again gives another executable, whose layout in memory is drawn anew."""
    only_builds: Callable[[Site], bool] = lambda _: False
    """Whether preparing runs nothing of the user's, so that both sides may be prepared at once."""


class Sliced(NamedTuple):
    """For a harness that cannot be brief: one process for each side and case, stopped and continued in turns."""

    prepare: Callable[[Site], Launcher]
    begins: bytes
    """It prints this just before its first sample."""
    ends: bytes
    """It prints this after its last."""
    samples: Callable[[Path], list[tuple[float, float]]]
    """The calls and seconds of each sample, from the turn's folder."""


Turns = Live | Relaunched | Sliced

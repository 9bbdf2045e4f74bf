"""What a tree is prepared for."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from gate.process import Command


@dataclass(frozen=True)
class Job:
    """The user's commands, and how they are run."""

    command: Command
    results: Sequence[str] = ()
    """Paths or globs that the command writes; with none, its standard output is read."""
    setup: str | None = None
    timeout: float | None = None
    """Seconds for each run of the command, or of `setup`."""
    env: Mapping[str, str] | None = field(default=None, repr=False)
    keep_stdout_clean: bool = False
    """Pass the commands' output to standard error, because the verdict on standard output is for a program."""
    reuse_builds: bool = True
    """Whether a commit's build may come from the cache, and go into it."""

    @property
    def log(self) -> TextIO:
        """Where the commands' output goes."""
        return sys.stderr if self.keep_stdout_clean else sys.stdout

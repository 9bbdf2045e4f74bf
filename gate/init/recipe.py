"""What a workflow installs, builds and runs, and what the recipes of all ecosystems share."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gate.init.files import Files
from gate.model import Run
from gate.process import Program, ProgramError, output_of

Step = Mapping[str, object]
"""One step of a workflow."""
RESULTS = "speed-results.json"
"""Each run deletes its results file first, so this is a name that no project uses for anything else."""
_ANSWER_SECONDS = 30


@dataclass(frozen=True)
class Given:
    """What the user has said about the benchmarks."""

    command: str | None = None
    timed: Sequence[str] = ()
    setup: str | None = None
    harness: str | None = None
    results: str | None = None
    """The results file, from the project's folder."""
    sample: Run | None = None
    """What that file holds now."""

    @property
    def commands(self) -> str:
        """All that the user wants to run, as one text; empty if `init` has to find it."""
        return "\n".join([self.command] if self.command else self.timed)

    @property
    def results_file(self) -> str:
        """Where a harness is told to write."""
        return self.results or RESULTS

    @property
    def case_names(self) -> list[str]:
        """The benchmarks in the sample."""
        return [case.name for case in self.sample.cases if not case.metric] if self.sample else []

    def allows(self, harness: str) -> bool:
        """Whether the benchmarks may be this harness's."""
        return not self.timed and self.harness in (None, harness)


@dataclass(frozen=True)
class Recipe:
    """How to measure a project."""

    harness: str | None = None
    command: str | None = None
    """None if no benchmarks were found, or if `timed` takes its place."""
    results: Sequence[str] = ()
    """What the command writes; with none, its output is read."""
    timed: Sequence[str] = ()
    setup: str | None = None
    """Builds one side."""
    steps: Sequence[Step] = ()
    """Workflow steps that install the tools."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Variables that only tell the runner's tools where to keep things, so a local run can do without them."""


class Ecosystem(NamedTuple):
    """A language's build tools and harnesses."""

    harnesses: tuple[str, ...]
    is_project: Callable[[Files], bool]
    """Whether the folder is the top of such a project."""
    recipe: Callable[[Files, Given], Recipe]
    """It has a build even where it finds no benchmarks."""


def seconds_per_case(benchmarks: int) -> float:
    """How long a harness should measure each case, given the number of benchmark functions.

    Harnesses default to seconds. The gate measures a doubtful case again, so short runs lose little.
    """
    return 0.5 if benchmarks <= 5 else 0.2 if benchmarks <= 50 else 0.1


def installed_version(program: str, folder: Path, *, parts: int) -> str | None:
    """The first `parts` numbers of a program's version, so that the workflow can install the one that was tried."""
    with suppress(ProgramError):
        if found := re.search(
            r"\d+(?:\.\d+)*", output_of(Program([program, "--version"], folder, os.environ), _ANSWER_SECONDS)
        ):
            return ".".join(found[0].split(".")[:parts])
    return None


def apt_install(package: str) -> Step:
    """The step that installs one of Ubuntu's packages."""
    return {"run": f"sudo apt-get update && sudo apt-get install --yes {package}"}

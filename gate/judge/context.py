"""What a verdict depends on, besides the runs, the history and the thresholds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from gate.model.profile import Profile
from gate.model.rounds import CaseId, Round

Why = Literal["paths", "identical"]


@dataclass(frozen=True)
class Unaffected:
    """A benchmark that the change cannot affect, with all its metrics."""

    suite: str | None
    name: str
    why: Why
    machine: str | None = None
    has_run: bool = False
    """Whether the head's run measured it. If not, its machine is unknown."""


@dataclass(frozen=True)
class Context:
    """The caller gathers it before judging, so that a Verdict is built once."""

    commit: str | None = None
    """The commit to show in the verdict. For a pull request, this is its head and not the test merge."""
    command: str | None = None
    """The command line that gives this verdict again."""
    warnings: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """Why the run is broken, whatever its cases say."""
    advisory: bool = False
    """No case blocks, whatever thresholds.yaml says."""
    now: datetime | None = None
    """For the baseline's age, where the runs have no time."""

    base_branch: str | None = None
    base_commits: tuple[str, ...] = ()
    """The commits that the change builds on, newest first."""
    edited_benchmarks: tuple[str, ...] = ()
    """The files that the change edits and that hold benchmarks."""
    explains_edits: bool = False
    """The warnings already say how those edits were dealt with."""
    adds_benchmarks: bool = False
    """The change adds the project's first benchmarks, so the base cannot be expected to run them."""
    needs_person: tuple[str, ...] = ()
    """Why a pass must not merge by itself. Each is a whole sentence for the comment."""
    outside_paths: bool = False
    """The change touches no file in `paths`. There are no runs, and the verdict is a pass without cases."""
    unaffected: tuple[Unaffected, ...] = ()
    retired: frozenset[CaseId] = frozenset()
    """Cases that this machine's history still has, though later runs on another machine show that they are gone."""
    lacks_shards: bool = False
    """The results are partial only because whole shards are absent.

    A shard that is present must still have every case that its base measured.
    """

    base_commit: str | None = None
    """The commit that was measured beside the head, or should have been."""
    base_failure: str | None = None
    """Why the base could not be measured."""
    shared_dependencies: tuple[str, ...] = ()
    """The dependency files that the change edits, though both sides ran on one installation."""
    rounds: Mapping[CaseId, Sequence[Round]] = field(default_factory=dict)
    """What was measured beside the base, under the head's names, oldest first."""
    final: bool = True
    """False for an interim verdict, made while measuring continues."""
    shards: int = 1
    """How many jobs may share the budget of false alarms. A slowdown is measured until it is proven among them all."""
    base_only: tuple[CaseId, ...] = ()
    """The cases that the base measured and the head lacks."""
    profiles: Mapping[CaseId, Profile] = field(default_factory=dict)

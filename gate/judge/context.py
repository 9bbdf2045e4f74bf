"""What a verdict depends on, besides the runs, the history and the thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gate.model.rounds import CaseId, Comparison


@dataclass(frozen=True)
class Context:
    """The caller gathers it before judging, so that a Verdict is built once."""

    commit: str | None = None
    """What the verdict is about, as people know it."""
    warnings: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """Why the run is broken, whatever its cases say."""
    command: str | None = None
    """The command line that gives this verdict again."""
    base_commit: str | None = None
    """The commit that was measured beside the head, or should have been."""
    base_failure: str | None = None
    """Why the base could not be measured."""
    shared_dependencies: tuple[str, ...] = ()
    """The dependency files that the change edits, though both sides ran on one installation."""
    comparisons: Mapping[CaseId, Comparison] = field(default_factory=dict)

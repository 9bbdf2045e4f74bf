"""What a search for the commits that made the code slower found."""

from dataclasses import dataclass
from typing import Any

from gate.model import codec
from gate.model.profile import Profile


@dataclass(frozen=True, slots=True)
class Culprit:
    """A commit that was measured to be slower than its parent."""

    commit: str
    subject: str
    cases: tuple[str, ...]
    """The worst first."""
    change: float | None
    """The slowdown of the first case, or None if it rose from zero."""
    interval: tuple[float, float] | None = None
    profile: Profile | None = None
    """The profile of the first case."""


@dataclass(frozen=True, slots=True)
class Bisection:
    """The result of the search. Commits are listed oldest first."""

    culprits: tuple[Culprit, ...] = ()
    undecided: tuple[tuple[str, ...], ...] = ()
    """Ranges that hold a slowdown which could not be traced to one commit."""
    notes: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        """1 if anything is slower."""
        return int(bool(self.culprits or self.undecided))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(codec.dump(self))

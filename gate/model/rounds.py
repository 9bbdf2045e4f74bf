"""What measuring a base beside the head yields."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple, Self

from gate.model import units
from gate.model.case import Case, Side
from gate.model.pairing import _side

Method = Literal["lockstep", "together", "alternating"]
METHODS: tuple[Method, ...] = ("lockstep", "together", "alternating")


class Doubt(IntEnum):
    """How much time a case that is not settled deserves."""

    SLIGHT = 0
    """It looks unchanged, but more rounds would make that surer."""
    SUSPECT = 1
    LARGE = 2
    """It looks much slower. If it stays undecided, it stops the merge."""


class CaseId(NamedTuple):
    """A case among several suites."""

    suite: str | None
    name: str
    metric: str | None


@dataclass(frozen=True, slots=True)
class Round:
    """One case's measurements on both sides, from one pair of fresh processes. Both are in the head's unit."""

    base: Side
    head: Side
    method: Method | None = None
    """None for results that came as files."""
    paused: bool = False
    """Each side's clock ran on while the other side had its turn. The ratio is valid, but the values are too large."""
    ratio: float | None = None
    """Head over base from the pairs of turns, where that is more precise than the ratio of the two values."""
    error: float | None = None
    """The standard error of the log of `ratio`. It leaves out how fresh processes differ."""

    @classmethod
    def of(cls, base: Case, head: Case, method: Method | None, *, paused: bool = False) -> Self | None:
        """The round of two measured cases; None if their units are of different kinds."""
        if base.value is None or head.value is None or units.convert(base.value, base.unit, head.unit) is None:
            return None
        return cls(_side(base, head.unit), _side(head, head.unit), method, paused)


@dataclass(frozen=True, slots=True)
class Comparison:
    """A case's rounds, and what the sequential test made of them. Shares are extra cost: 0.1 is 10% slower."""

    method: Method
    rounds: tuple[Round, ...]
    finding: Literal["ok", "faster", "suspect", "slower"]
    change: float
    """Infinite where the base measured zero and the head did not."""
    interval: tuple[float, float]
    """Of `change`, at 95%."""
    spread: float
    """The standard deviation of one round's change."""
    detectable: float
    """The smallest slowdown that would have blocked, had the case been given all the rounds that it could have."""
    seconds_needed: float | None = None
    """For a suspect: about how much more measuring would settle it."""
    settled: bool = True

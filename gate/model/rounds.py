"""The results of measuring the base and the head together."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

from gate.model import units
from gate.model.case import Case, Measurement
from gate.model.comparison import METHODS, Method

__all__ = ["METHODS", "CaseId", "Doubt", "Method", "Round"]


class Doubt(IntEnum):
    """How much time a case that is not settled deserves."""

    SLIGHT = 0
    """It looks unchanged, but more rounds would make that surer."""
    NEAR = 1
    """It looks slower by less than `min_change`, as a real slowdown does in one round of five on a noisy machine."""
    BLOCKED = 2
    """It looks a little slower, but another case blocks the change anyway."""
    SUSPECT = 3
    LARGE = 4
    """It looks much slower. If it stays undecided, it stops the merge."""


class CaseId(NamedTuple):
    """A case among several suites."""

    suite: str | None
    name: str
    metric: str | None


@dataclass(frozen=True, slots=True)
class Round:
    """One case's measurements on both sides, from one pair of fresh processes. Both are in the head's unit."""

    base: Measurement
    head: Measurement
    method: Method | None = None
    """None for results that came as files."""
    paused: bool = False
    """Each side's clock kept running while it was paused. The ratio is valid, but the values are too large."""
    ratio: float | None = None
    """Head over base, where the way of measuring gives a more precise one than the ratio of the two values."""
    error: float | None = None
    """The standard error of the log of `ratio`. It leaves out how fresh processes differ."""

    @classmethod
    def of(cls, base: Case, head: Case, method: Method | None, *, paused: bool = False) -> Self | None:
        """The round of two measured cases; None if their units are of different kinds."""
        if base.value is None or head.value is None or units.convert(base.value, base.unit, head.unit) is None:
            return None
        return cls(base.measurement(head.unit), head.measurement(head.unit), method, paused)

    @property
    def log_ratio(self) -> float:
        """The log of head over base. A zero on one side counts as a large change."""
        tiny = 1e-3 * max(self.base.value, self.head.value) or 1.0
        return math.log(self.ratio or max(self.head.value, tiny) / max(self.base.value, tiny))

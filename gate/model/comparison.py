"""How a case compared with its base, as the history keeps it."""

from array import array
from collections.abc import Sequence
from math import nan
from typing import Literal, NamedTuple, Self

Method = Literal["lockstep", "together", "alternating"]
METHODS: tuple[Method, ...] = ("lockstep", "together", "alternating")
Result = Literal["ok", "faster", "suspect", "undecided", "slower"]
ERRORS_IN_INTERVAL = 1.96
"""A 95% interval reaches this many standard errors to each side."""


class Comparison(NamedTuple):
    """The summary of a case's rounds."""

    method: Method | None
    """None for results that came as files."""
    rounds: int
    log_ratio: float
    """The logarithm of the head's cost over the base's; NaN where a side was zero."""
    error: float = nan
    """The standard error of `log_ratio`."""
    result: Result | None = None
    """What the test found. None for a pair of files that was recorded without being judged."""


class Comparisons(NamedTuple):
    """The comparisons of a run's cases, as one sequence for each field. A case without one has zero rounds."""

    methods: Sequence[Method | None]
    rounds: Sequence[int]
    log_ratios: Sequence[float]
    errors: Sequence[float]
    results: Sequence[Result | None]

    @classmethod
    def of(cls, comparisons: Sequence[Comparison | None]) -> Self | None:
        """The comparisons of these cases, or None if no case has one."""
        if not any(comparisons):
            return None
        filled = (each or Comparison(None, 0, nan) for each in comparisons)
        methods, rounds, log_ratios, errors, results = zip(*filled, strict=True)
        return cls(methods, rounds, array("d", log_ratios), array("d", errors), results)

    def at(self, index: int) -> Comparison | None:
        """The comparison of one case."""
        return Comparison._make(row[index] for row in self) if self.rounds[index] else None

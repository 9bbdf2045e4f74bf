"""What measuring a base beside the head yields."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

Method = Literal["lockstep", "together", "alternating"]
METHODS: tuple[Method, ...] = ("lockstep", "together", "alternating")


class CaseId(NamedTuple):
    """A case among several suites."""

    suite: str | None
    name: str
    metric: str | None


class Round(NamedTuple):
    """One case's values, in its unit, from one pair of fresh processes."""

    base: float
    head: float
    error: float = math.nan
    """The standard error of their log ratio, where turns tell it."""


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

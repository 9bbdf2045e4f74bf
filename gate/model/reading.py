"""What thresholds.yaml says about how to read results."""

from typing import Literal, NamedTuple

from gate.model.units import Direction

Statistic = Literal["median", "mean", "min"]
PLACEHOLDER = r"\{(\w+)\}"
"""How a pattern's name refers to a group."""


class LinePattern(NamedTuple):
    """One kind of result line of a custom harness. A field that is set overrides the regex group of the same name."""

    match: str
    name: str | None = None
    """May hold groups of `match` and `under`, in braces."""
    metric: str | None = None
    unit: str | None = None
    better: Direction | None = None
    under: str | None = None
    """Matches an earlier line, whose groups hold for the results below it."""
    skip: int = 0
    """How many of each case's first matches are warm-up."""


class Query(NamedTuple):
    """A JMESPath expression that gives a number, numbers, or cases. The other fields fill in what a case lacks."""

    query: str
    name: str | None = None
    metric: str | None = None
    unit: str | None = None
    better: Direction | None = None


class Reading(NamedTuple):
    """Every setting that changes what a results file reads as."""

    patterns: tuple[LinePattern, ...] = ()
    queries: tuple[Query, ...] = ()
    own: str | None = None
    statistic: Statistic | None = None

"""The input and the result of the statistical test of one case."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gate.model import Case, Direction, units
from gate.model.comparison import Method
from gate.model.rounds import Round
from gate.thresholds import Rule


@dataclass(frozen=True, slots=True)
class Subject:
    """A measured case, with its rule and its column in the table of earlier runs."""

    attempts: list[Case]
    rule: Rule
    better: Direction | None
    column: int
    chance: float
    """Its share of `false_alarms`."""
    rounds: Sequence[Round] = ()
    shard: str | None = None

    @property
    def unit(self) -> str:
        """The unit of all the case's values."""
        return self.attempts[0].unit

    @property
    def min_amount(self) -> float:
        """`min_change` where it is an amount, in the case's unit."""
        return self.rule.amount_in(self.unit)

    @property
    def about_zero(self) -> float:
        """The largest value that counts as zero.

        An average of half a byte means no allocation, and gives no useful ratio.
        """
        unit = units.parse(self.unit)
        return 0.5 / unit.scale if unit.kind == "size" and self.attempts[0].metric else 0.0


class Finding(NamedTuple):
    """What one test found for one case. Shares are extra cost: 0.1 is 10% slower. NaN means unknown."""

    against: Literal["history", "base"]
    value: float
    baseline: float
    change: float
    spread: float
    detectable: float
    slower: bool
    suspect: bool
    faster: bool
    large: bool
    """The case is suspect, and looks so much slower that it must not merge without a decision."""
    settled: bool = True
    interval: tuple[float, float] = math.nan, math.nan
    """The 95% interval of `change`, if the base was measured."""
    rounds: int | None = None
    method: Method | None = None
    runs: int | None = None
    """How many stored runs the test against the history could use."""
    of_means: bool = False
    """The values are means, which show a rare cost that the case's own statistic hides."""

"""Which of two waiting sides runs next. It is pure, and reads no clock."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Position:
    """How far one side has come."""

    name: str | None = None
    """The case for which it wants a turn; None between two cases."""
    begun: bool = False
    """It has had a turn for that case."""
    seconds: float = 0.0
    """What its turns for that case have taken."""
    progress: float | None = None
    """The share of that case's samples that it has taken, if it knows."""
    visits: Counter[str] = field(default_factory=Counter)
    """How often it has come to each case. A harness may come back, as for a second process."""
    coming: set[str] | None = None
    """All its cases, if it has listed them."""
    ended: bool = False

    def arrive(self, name: str) -> None:
        """It has come to a case."""
        self.name, self.begun, self.seconds, self.progress = name, False, 0.0, None
        self.visits[name] += 1


def next_to_run(sides: Sequence[Position]) -> list[int]:
    """The index of the side that gets a turn, or those of the sides that may go on to their next case."""
    asking = [index for index, side in enumerate(sides) if side.name is not None]
    between = [index for index, side in enumerate(sides) if side.name is None and not side.ended]
    if between and not any(sides[index].begun for index in asking):
        return between
    if len(asking) == 1:
        return asking
    # A case that the other side has passed, or does not have, runs alone. The other side then finds a partner again.
    if alone := [index for index in asking if _has_no_partner(sides[index], sides[1 - index])]:
        return alone[:1]
    by_progress = all(side.progress is not None for side in sides)
    come = [(side.progress or 0.0 if by_progress else 0.0, side.seconds, random.random()) for side in sides]
    return [come.index(min(come))]


def _has_no_partner(side: Position, other: Position) -> bool:
    assert side.name is not None
    is_listed = other.coming is None or side.name in other.coming
    other_has_finished = other.visits[side.name] - (other.name == side.name)
    return not is_listed or other_has_finished >= side.visits[side.name]

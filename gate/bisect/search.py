"""The search for the commits that made cases slower.

Quick readings guide the search, and may be wrong. A commit is named only after a full test against its parent. Any
part of the slowdown that it does not explain is searched for before and after it. So a wrong reading costs only time.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from gate.bisect import tuning
from gate.model.rounds import CaseId
from gate.model.verdict import CaseVerdict

Slower = Mapping[CaseId, CaseVerdict]


class Line(Protocol):
    """Commits by their position, oldest first."""

    @property
    def has_time(self) -> bool:
        """Whether there is time left for measuring."""

    def runs(self, position: int) -> bool:
        """Whether the commit builds and gives results."""

    def reading(self, old: int, new: int, id_: CaseId) -> float | None:
        """One round's difference of log costs; None if it gave none."""

    def slower(self, old: int, new: int, ids: Sequence[CaseId]) -> Slower:
        """Those of the cases that the full test finds slower."""


class SlowRange(NamedTuple):
    """A slowdown between two commits. It has one culprit if they are neighbours."""

    old: int
    new: int
    slower: Slower


@dataclass
class SearchResult:
    """What a search found."""

    steps: list[SlowRange] = field(default_factory=list)
    out_of_time: bool = False


def search(line: Line, whole: SlowRange) -> SearchResult:
    """Narrow a confirmed slowdown down to the smallest steps that can be confirmed, oldest first."""
    found = SearchResult()
    found.steps = sorted(_narrow(line, whole, found), key=lambda step: step.old)
    return found


def _narrow(line: Line, whole: SlowRange, found: SearchResult) -> list[SlowRange]:
    clearest = max(whole.slower, key=lambda id_: _size(whole.slower[id_]) / (whole.slower[id_].spread or 1e-9))
    old, new = _halve(line, whole, clearest)
    if (old, new) == (whole.old, whole.new):
        found.out_of_time |= not line.has_time and new - old > 1
        return [whole]
    if not line.has_time:
        found.out_of_time = True
        return [whole]
    here = line.slower(old, new, list(whole.slower))
    steps = [SlowRange(old, new, here)] if here else []
    left = [id_ for id_, total in whole.slower.items() if id_ not in here or _leaves_unexplained(total, here[id_])]
    for first, last in ((whole.old, old), (new, whole.new)):
        if left and first < last:
            if not line.has_time:
                found.out_of_time = True
                steps.append(SlowRange(first, last, {id_: whole.slower[id_] for id_ in left}))
            elif rest := line.slower(first, last, left):
                steps += _narrow(line, SlowRange(first, last, rest), found)
    # Many small slowdowns can add up to one that no part of the range shows.
    return steps or [whole]


def _halve(line: Line, whole: SlowRange, id_: CaseId) -> tuple[int, int]:
    """Binary search for the two adjacent commits between which the case passes half of its slowdown."""
    old, new = whole.old, whole.new
    while (middle := _middle(line, old, new)) is not None:
        if _is_past_half(line, whole, middle, id_):
            new = middle
        else:
            old = middle
    return old, new


def _middle(line: Line, old: int, new: int) -> int | None:
    nearest_first = sorted(range(old + 1, new), key=lambda position: abs(2 * position - old - new))
    return next((position for position in nearest_first if line.has_time and line.runs(position)), None)


def _is_past_half(line: Line, whole: SlowRange, position: int, id_: CaseId) -> bool:
    total = whole.slower[id_]
    half = _size(total) / 2
    readings: list[float] = []
    for _ in range(tuning.MOST_READINGS):
        if (reading := line.reading(whole.old, position, id_)) is not None:
            readings.append(reading)
            clear = (
                abs(statistics.median(readings) - half)
                > tuning.CLEAR_READING * (total.spread or 0) / len(readings) ** 0.5
            )
            if clear or not line.has_time:
                break
    return bool(readings) and statistics.median(readings) > half


def _size(comparison: CaseVerdict) -> float:
    """The size of a slowdown as a difference of log costs. A rise from zero counts as a tenfold rise."""
    return math.log1p(9.0 if comparison.change is None else min(comparison.change, 9.0))


def _leaves_unexplained(total: CaseVerdict, part: CaseVerdict) -> bool:
    """Whether enough of the total is left over to be a slowdown of its own."""
    return _size(total) - _size(part) > tuning.UNEXPLAINED

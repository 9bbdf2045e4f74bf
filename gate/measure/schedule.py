"""Spends the time on the cases that are still in doubt, and stops when it knows."""

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from gate.measure.ledger import Ledger
from gate.measure.meter import Meter
from gate.measure.sides import Side
from gate.model.rounds import CaseId, Comparison
from gate.stats import tuning
from gate.thresholds import Thresholds


class Standing(NamedTuple):
    """How far measuring has come, before a round."""

    round: int
    cases_left: int
    seconds_left: float


def compare_sides(
    meter: Meter,
    base: Side,
    head: Side,
    thresholds: Thresholds,
    max_time: float | None = None,
    progress: Callable[[Standing], None] = lambda _: None,
    only: Collection[CaseId] | None = None,
) -> dict[CaseId, Comparison]:
    """Take rounds until every case is settled or the time is up. The base's plain run has used some of that time."""
    ledger = Ledger(base, head, thresholds, meter.method_of, only)
    seconds = max_time or default_seconds(head)
    clock = _Clock(seconds, base.seconds)
    if meter.method == "alternating":
        clock.note(base.seconds + head.seconds, len(ledger.wanted))
    for number in range(1, tuning.MOST_ROUNDS + 1):
        doubts = ledger.doubts()
        ids = [id_ for id_, doubt in doubts.items() if doubt.looks_slower]
        if clock.allows(len(doubts), tuning.SHARE_FOR_ALL):
            ids = list(doubts)
        elif not clock.allows(len(ids), 1.0):
            ids = []
        # The default time has a floor of a few rounds; a time that the user set has only its first.
        owed = [id_ for id_, doubt in doubts.items() if doubt.rounds < _least_rounds(doubt.looks_slower, max_time)]
        if max_time is None or clock.allows(len({*ids, *owed}), 1.0):
            ids = list(filter({*ids, *owed}.__contains__, doubts))
        if not ids or meter.starts_left <= 0:
            break
        progress(Standing(number, len(doubts), clock.left(1.0)))
        each = float(np.clip(seconds * tuning.SHARE_FOR_ALL / (len(ids) * tuning.PLANNED_ROUNDS), *tuning.CASE_SECONDS))
        start = time.monotonic()
        ledger.add(meter.round(base, head, ids, each))
        clock.note(time.monotonic() - start, len(ids))
    more_rounds = min(clock.left(1.0) / clock.cost(1), meter.starts_left)
    return ledger.comparisons(int(more_rounds), clock.cost(1))


def default_seconds(head: Side) -> float:
    """The time for one comparison, where the user sets none."""
    return max(tuning.LEAST_SECONDS, tuning.PLAIN_RUNS * head.seconds)


def _least_rounds(looks_slower: bool, max_time: float | None) -> int:
    return tuning.FEW_ROUNDS if looks_slower and max_time is None else tuning.LEAST_ROUNDS


class _Clock:
    """The time left, and what the next round would take."""

    def __init__(self, seconds: float, used: float) -> None:
        self._seconds, self._start = seconds, time.monotonic() - used
        self._last = 0.0, 0

    def note(self, seconds: float, cases: int) -> None:
        self._last = seconds, cases

    def left(self, share: float) -> float:
        return max(0.0, share * self._seconds - (time.monotonic() - self._start))

    def cost(self, cases: int) -> float:
        """Starting the sides is taken to cost as much as one case."""
        seconds, last_cases = self._last
        return max(seconds * (cases + 1) / (last_cases + 1), 1e-3)

    def allows(self, cases: int, share: float) -> bool:
        return self.cost(cases) <= self.left(share)

"""Spends the time on the cases that are still in doubt, and stops when it knows."""

import time
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from gate.measure.ledger import Doubt, Ledger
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
        ids = _next_cases(doubts, clock, has_floor=max_time is None)
        if not ids or meter.starts_left <= 0:
            break
        progress(Standing(number, len(doubts), clock.left(1.0)))
        each = float(np.clip(seconds * tuning.SHARE_FOR_ALL / (len(ids) * tuning.PLANNED_ROUNDS), *tuning.CASE_SECONDS))
        start = time.monotonic()
        ledger.add(meter.round(base, head, ids, each))
        clock.note(time.monotonic() - start, len(ids))
    floor = tuning.FEW_ROUNDS - tuning.LEAST_ROUNDS if max_time is None else 0
    more_rounds = min(max(clock.left(1.0) / clock.cost(1), floor), meter.starts_left)
    return ledger.comparisons(int(more_rounds), clock.cost(1))


def default_seconds(head: Side) -> float:
    """The time for one comparison, where the user sets none."""
    return max(tuning.LEAST_SECONDS, tuning.PLAIN_RUNS * head.seconds)


def _next_cases(doubts: Mapping[CaseId, Doubt], clock: "_Clock", *, has_floor: bool) -> list[CaseId]:
    """Every case in doubt while the time for all lasts, and then those that look slower or have too few rounds."""
    if clock.allows(len(doubts), tuning.SHARE_FOR_ALL):
        return list(doubts)
    urgent = [id_ for id_, doubt in doubts.items() if doubt.looks_slower or doubt.rounds < tuning.LEAST_ROUNDS]
    if clock.allows(len(urgent), 1.0):
        return urgent
    floors = {id_: tuning.FEW_ROUNDS if doubts[id_].looks_slower else tuning.LEAST_ROUNDS for id_ in urgent}
    return [id_ for id_ in urgent if has_floor and doubts[id_].rounds < floors[id_]]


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

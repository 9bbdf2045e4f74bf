"""Takes rounds until the caller has no case in doubt, or the time is up."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from gate.measure import tuning
from gate.measure.evidence import Evidence, Rounds
from gate.measure.meter import Meter
from gate.measure.methods import slices
from gate.measure.plain_check import PlainCheck
from gate.measure.sides import Side
from gate.model.rounds import CaseId, Doubt


class Allowance(NamedTuple):
    """How much may be measured."""

    began: float
    """When measuring began, by `time.monotonic`."""
    seconds: float | None
    """The user's limit. Without one, the time follows from the harness's own."""
    starts: int | None
    """The user's limit on how often each side is started again."""
    share: float = 1.0
    """The share of the suite's benchmarks that run at all. The least time for slight doubts shrinks with it."""


def take_rounds(
    meter: Meter,
    evidence: Evidence,
    base: Side,
    head: Side,
    doubts: Callable[[Rounds], Mapping[CaseId, Doubt]],
    allowance: Allowance,
    *,
    narrow_at_once: bool = False,
) -> int:
    """Add rounds to the evidence, and give their number. `narrow_at_once` waives the first round of the whole suite."""
    schedule = _Schedule(meter, evidence, base, head, allowance, narrow_at_once=narrow_at_once)
    most = tuning.MOST_ROUNDS if allowance.starts is None else allowance.starts
    taken = 0
    while taken < most and schedule.take_round(doubts):
        taken += 1
    schedule.check.finish()
    return taken


class _Schedule:
    def __init__(
        self, meter: Meter, evidence: Evidence, base: Side, head: Side, allowance: Allowance, *, narrow_at_once: bool
    ) -> None:
        self._meter, self._evidence, self._base, self._head = meter, evidence, base, head
        self._allowance, self._narrow_at_once = allowance, narrow_at_once
        self._shared = [id_ for id_ in head.cases if id_ in base.cases]
        self._cost, self.check = _Cost(base, head), PlainCheck(meter, evidence, base, head)

    def take_round(self, doubts: Callable[[Rounds], Mapping[CaseId, Doubt]]) -> bool:
        """False if none is needed, or there is no time for one."""
        meter, evidence = self._meter, self._evidence
        rounds = evidence.rounds()
        misled = [
            id_
            for id_, own in rounds.items()
            if meter.has_ruled_out(slices.METHOD, id_) and any(each.paused for each in own)
        ]
        in_doubt = {**doubts(rounds), **dict.fromkeys(misled, Doubt.SUSPECT)}
        left = _Left(
            self._allowance, self._head.seconds, {id_: own for id_, own in rounds.items() if id_ not in misled}
        )
        open_ = [id_ for id_ in self._shared if id_ in in_doubt and id_ not in meter.lost]
        open_.sort(key=lambda id_: (in_doubt[id_], self._slowdown(id_, rounds)), reverse=True)
        for least, ids in _choices(open_, in_doubt):
            whole = self._needs_whole(ids) or not (self._narrow_at_once or set(misled).isdisjoint(ids))
            if left.allows(least, ids, self._cost.of(ids, whole=whole)):
                # The first case chooses the method, so a case with another method must get to the front too.
                self._measure(sorted(ids, key=left.count), whole=whole)
                return True
        if (unsure := self.check.unsure()) and left.has_room(self._cost.of(unsure, whole=not meter.can_narrow)):
            self.check.measure(unsure)
            return True
        return False

    def _slowdown(self, id_: CaseId, rounds: Rounds) -> float:
        return fmean([each.log_ratio for each in rounds.get(id_, ())] or [0.0]) * self._head.cases[id_].cost_sign

    def _measure(self, ids: Sequence[CaseId], *, whole: bool) -> None:
        start = time.monotonic()
        found = self._meter.round(self._base, self._head, ids, whole=whole)
        for id_ in found.rounds:
            if self._meter.has_ruled_out(slices.METHOD, id_):
                self._evidence.forget_slices(id_)
        self._evidence.add(found)
        if found.rounds:
            self._cost.note(ids, time.monotonic() - start, whole=found.whole)

    def _needs_whole(self, ids: Sequence[CaseId]) -> bool:
        if not self._meter.can_narrow or 2 * len(self._head.main_cases(ids)) > self._cost.benchmarks:
            return True
        if self._narrow_at_once:
            return any(map(self._evidence.disagrees, ids))
        return any(self._evidence.needs_whole(id_, self._meter.method_of(id_)) for id_ in ids)


def _choices(ids: list[CaseId], doubts: Mapping[CaseId, Doubt]) -> Iterator[tuple[Doubt, list[CaseId]]]:
    """What a round may measure, each with the doubt whose time it would use. `ids` has the gravest case first.

    All cases come first, then fewer and fewer of the slight doubts, and last only the graver ones.
    """
    graver = sum(doubts[id_] > Doubt.SLIGHT for id_ in ids)
    slight = len(ids) - graver
    while slight:
        yield Doubt.SLIGHT, ids[: graver + slight]
        slight = slight * 3 // 4
    for least in list(Doubt)[1:]:
        if chosen := [id_ for id_ in ids if doubts[id_] >= least]:
            yield least, chosen


class _Left(NamedTuple):
    allowance: Allowance
    plain_seconds: float
    rounds: Rounds

    def count(self, id_: CaseId) -> int:
        """The case's rounds so far."""
        return len(self.rounds.get(id_, ()))

    def has_room(self, seconds: float) -> bool:
        """Whether the user's limit, if there is one, leaves this much time."""
        limit = self.allowance.seconds
        return limit is None or time.monotonic() - self.allowance.began + seconds <= limit

    def allows(self, doubt: Doubt, ids: Sequence[CaseId], seconds: float) -> bool:
        """Whether there is time for a round of these cases."""
        ends = time.monotonic() - self.allowance.began + seconds
        is_slight = doubt <= Doubt.NEAR
        if self.allowance.seconds is not None:
            return ends <= self.allowance.seconds * (tuning.SHARE_FOR_SLIGHT_DOUBTS if is_slight else 1)
        lacks_rounds = any(self.count(id_) < tuning.LEAST_ROUNDS[doubt] for id_ in ids)
        least = tuning.LEAST_SECONDS * (self.allowance.share if is_slight else 1)
        return lacks_rounds or ends <= max(least, tuning.PLAIN_RUNS[doubt] * self.plain_seconds)


class _Cost:
    """What the next round would take. Starting the sides is taken to cost as much as one benchmark."""

    def __init__(self, base: Side, head: Side) -> None:
        self._head = head
        self.benchmarks = len(head.main_cases(head.cases))
        self._whole = base.seconds + head.seconds
        self._narrowed = self._whole, self.benchmarks

    def note(self, ids: Sequence[CaseId], seconds: float, *, whole: bool) -> None:
        if whole:
            self._whole = seconds
        self._narrowed = seconds, self.benchmarks if whole else len(self._head.main_cases(ids))

    def of(self, ids: Sequence[CaseId], *, whole: bool) -> float:
        seconds, benchmarks = self._narrowed
        return self._whole if whole else seconds * (len(self._head.main_cases(ids)) + 1) / (benchmarks + 1)

"""Takes rounds until the caller has no case in doubt, or the time is up."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gate.measure import tuning
from gate.measure.evidence import Evidence, Rounds
from gate.measure.meter import Meter
from gate.measure.methods import slices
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
    shared = [id_ for id_ in head.cases if id_ in base.cases]
    cost = _Cost(base, head)
    most = tuning.MOST_ROUNDS if allowance.starts is None else allowance.starts
    for taken in range(most):
        for id_ in shared:
            if meter.has_ruled_out(slices.METHOD, id_):
                evidence.forget(id_, only_paused=True)
        rounds = evidence.rounds()
        in_doubt = doubts(rounds)
        left = _Left(allowance, head.seconds, rounds)

        def is_whole(ids: Sequence[CaseId]) -> bool:
            if not meter.can_narrow or 2 * len(head.main_cases(ids)) > cost.benchmarks:
                return True
            if narrow_at_once:
                return any(map(evidence.disagrees, ids))
            return any(evidence.needs_whole(id_, meter.method_of(id_)) for id_ in ids)

        # All cases in doubt while the time for slight doubts lasts, and after that only the graver ones.
        for least in Doubt:
            ids = sorted(
                (id_ for id_ in shared if in_doubt.get(id_, -1) >= least and id_ not in meter.lost),
                key=lambda id_: -in_doubt[id_],
            )
            if ids and left.allows(least, ids, cost.of(ids, whole=is_whole(ids))):
                break
        else:
            return taken
        start = time.monotonic()
        found = meter.round(base, head, ids, whole=is_whole(ids))
        evidence.add(found)
        if found.rounds:
            cost.note(ids, time.monotonic() - start, whole=found.whole)
    return most


class _Left(NamedTuple):
    allowance: Allowance
    plain_seconds: float
    rounds: Rounds

    def allows(self, doubt: Doubt, ids: Sequence[CaseId], seconds: float) -> bool:
        """Whether there is time for a round of these cases."""
        ends = time.monotonic() - self.allowance.began + seconds
        if self.allowance.seconds is not None:
            return ends <= self.allowance.seconds * (tuning.SHARE_FOR_SLIGHT_DOUBTS if doubt is Doubt.SLIGHT else 1)
        lacks_rounds = any(len(self.rounds.get(id_, ())) < tuning.LEAST_ROUNDS_BY_DOUBT[doubt] for id_ in ids)
        return lacks_rounds or ends <= max(tuning.LEAST_SECONDS, tuning.PLAIN_RUNS[doubt] * self.plain_seconds)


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

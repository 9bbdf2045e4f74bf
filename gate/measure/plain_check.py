"""Holds the rounds of time slices against plain runs.

In slices, a harness that runs for a set time makes half as many calls. It may then miss a cost that comes late, such
as a full cache, or give too much weight to one that comes early. Plain runs are noisy, but they show a gross error.
"""

import math
import statistics
from collections.abc import Sequence

from gate.measure import tuning
from gate.measure.evidence import Evidence
from gate.measure.meter import Meter, Taken
from gate.measure.methods import alternating, slices
from gate.measure.methods.protocol import UnsuitableError
from gate.measure.sides import Side
from gate.model import Case
from gate.model.rounds import CaseId, Round

_PAUSES = math.log(2)
"""What the pauses add to the log of a time."""


class PlainCheck:
    """Each case is checked at most once."""

    def __init__(self, meter: Meter, evidence: Evidence, base: Side, head: Side) -> None:
        self._meter, self._evidence, self._base, self._head = meter, evidence, base, head
        self._confirmed: set[CaseId] = set()
        self._disagreed: dict[CaseId, float] = {}

    def unsure(self) -> list[CaseId]:
        """The cases whose rounds in slices do not fit the plain runs."""
        sliced = {id_: own for id_, own in self._evidence.rounds().items() if own[-1].paused and id_.metric is None}
        inflation = {id_: _inflation(self._head.cases[id_], own) for id_, own in sliced.items()}
        # Pauses leave some numbers alone, such as CPU times. The whole suite shows that.
        usual = statistics.median(inflation.values()) if len(sliced) >= tuning.FEWEST_CASES_FOR_NOISE else _PAUSES

        def misfit(id_: CaseId) -> float:
            plain = self._evidence.plain_round(id_)
            return plain.log_ratio - _middle(sliced[id_]) if plain else inflation[id_] - usual

        return [id_ for id_ in sliced if id_ not in self._confirmed and abs(misfit(id_)) > tuning.PLAIN_MISFIT[0]]

    def measure(self, ids: Sequence[CaseId]) -> None:
        """Take one plain round. Slices are ruled out for a case once two such rounds disagree with them alike."""
        whole = any(map(self._evidence.disagrees, ids))
        taken = self._meter.round(self._base, self._head, ids, whole=whole, method=alternating.METHOD)
        rounds = self._evidence.rounds()
        for id_ in ids if taken.rounds or taken.whole else ():
            gap = taken.rounds[id_].log_ratio - _middle(rounds[id_]) if id_ in taken.rounds else 0.0
            if abs(gap) < tuning.PLAIN_MISFIT[1] or gap * self._disagreed.get(id_, gap) < 0:
                self._confirmed.add(id_)
            elif id_ in self._disagreed:
                why = UnsuitableError("time slices and plain runs disagree")
                self._meter.rule_out(slices.METHOD, [each for each in rounds if each[:2] == id_[:2]], why)
                self._confirmed.add(id_)
            self._disagreed[id_] = gap

    def finish(self) -> None:
        """Measuring is over. Where slices have misled, or may hide a slowdown, the first plain round counts instead."""
        unsure = set(self.unsure())
        for id_, own in self._evidence.rounds().items():
            if (plain := self._evidence.plain_round(id_)) and own[-1].paused:
                sign = self._head.cases[id_].cost_sign
                may_hide = id_ in unsure and sign * (plain.log_ratio - _middle(own)) > 0
                if may_hide or self._meter.has_ruled_out(slices.METHOD, id_):
                    self._evidence.add(Taken({id_: plain}, whole=True))


def _middle(rounds: Sequence[Round]) -> float:
    return statistics.median(each.log_ratio for each in rounds)


def _inflation(plain: Case, rounds: Sequence[Round]) -> float:
    """The log of the head's time in slices over its plain time. Means are compared where both have one."""
    plain_mean = plain.mean or (statistics.fmean(plain.samples) if plain.samples else None)
    sides = [each.head for each in rounds]
    sliced = [
        side.mean or statistics.fmean(side.samples or [side.value]) if plain_mean else side.value for side in sides
    ]
    ratio = statistics.median(sliced) / (plain_mean or plain.value or math.inf)
    return math.log(ratio) * plain.cost_sign if ratio else _PAUSES

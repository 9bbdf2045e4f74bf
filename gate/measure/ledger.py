"""Keeps each case's rounds, and asks the sequential test what they show."""

import math
import statistics
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from gate.measure.sides import Side
from gate.measure.whole import paired
from gate.model.rounds import CaseId, Comparison, Method, Round
from gate.model.units import is_timed
from gate.stats import sequential, tuning
from gate.stats.arrays import Floats, to_cost
from gate.stats.clock import Clock
from gate.thresholds import Thresholds

# Only a zero on one side makes a difference of log costs this large.
_INFINITE = 40.0


class Doubt(NamedTuple):
    """A case that is not settled."""

    rounds: int
    looks_slower: bool


class Ledger:
    """A case's rounds are all of one method. The two plain runs are the first alternating round."""

    def __init__(
        self,
        base: Side,
        head: Side,
        thresholds: Thresholds,
        method_of: Callable[[CaseId], Method],
        only: Collection[CaseId] | None = None,
    ) -> None:
        machines = {run.suite: run.machine for run in head.runs}
        rules = {id_: thresholds.rule(id_.name, id_.metric, id_.suite, machines[id_.suite]) for id_ in head.cases}
        shared = [
            id_ for id_ in head.cases if id_ in base.cases and not rules[id_].ignore and head.cases[id_].direction
        ]
        self.wanted = dict.fromkeys(id_ for id_ in shared if (rules[id_].asked if only is None else id_ in only)).keys()
        """The cases that rounds are taken for. Other secondary metrics only come along."""
        self._head, self._rules, self._method_of = head, rules, method_of
        self._budget = thresholds.false_alarms / max(1, sum(rule.gates for rule in rules.values()))
        self._plain = paired(base, head, {base: list(base.runs), head: list(head.runs)})
        self._rounds: dict[CaseId, dict[Method, list[Round]]] = {
            id_: {"alternating": [self._plain[id_]]} for id_ in shared
        }

    def add(self, rounds: Mapping[CaseId, Round]) -> None:
        """Note a round of each of these cases."""
        for id_ in rounds.keys() & self._rounds.keys():
            self._rounds[id_].setdefault(self._method_of(id_), []).append(rounds[id_])

    def doubts(self) -> dict[CaseId, Doubt]:
        """The wanted cases that need more rounds, in the harness's order."""
        doubts = {id_: Doubt(0, looks_slower=True) for id_ in self.wanted}
        if ids := [id_ for id_ in self.wanted if self._of(id_)]:
            found, _ = self._assess(ids, final=False)
            for column, id_ in enumerate(ids):
                if found.slower[column] or found.cleared[column]:
                    del doubts[id_]
                else:
                    doubts[id_] = Doubt(len(self._of(id_)), bool(found.looks_slower[column]))
        return doubts

    def comparisons(self, more_rounds: int, round_seconds: float) -> dict[CaseId, Comparison]:
        """The final word on each case that has more than the plain runs. `more_rounds` would still have fitted."""
        wanted = self.wanted
        measured = [id_ for id_ in self._rounds if self._of(id_) and self._of(id_) != [self._plain[id_]]]
        comparisons: dict[CaseId, Comparison] = {}
        # Apart, since the noise of counters says nothing of that of times.
        for ids in ([id_ for id_ in measured if id_ in wanted], [id_ for id_ in measured if id_ not in wanted]):
            comparisons |= self._concluded(ids, more_rounds, round_seconds) if ids else {}
        return comparisons

    def _concluded(self, ids: Sequence[CaseId], more_rounds: int, round_seconds: float) -> dict[CaseId, Comparison]:
        found, min_change = self._assess(ids, final=True)
        counts = np.array([len(self._of(id_)) for id_ in ids])
        budget = np.full(len(ids), self._budget)
        possible = np.where(found.looks_slower, counts, np.minimum(counts + more_rounds, tuning.MOST_ROUNDS))
        detectable = np.maximum(sequential.detectable(found.spread, possible, budget), min_change)
        detectable = np.where(found.slower, np.minimum(detectable, found.change), detectable)
        lacking = np.maximum(sequential.rounds_needed(found.change, found.spread, budget) - counts, 1)
        comparisons = {}
        for column, id_ in enumerate(ids):
            finding: Literal["ok", "faster", "suspect", "slower"] = "ok"
            if found.slower[column]:
                finding = "slower"
            elif found.looks_slower[column] and id_ in self.wanted:
                finding = "suspect"
            elif found.high[column] < -min_change[column]:
                finding = "faster"
            comparisons[id_] = Comparison(
                self._method_of(id_),
                tuple(self._of(id_)),
                finding,
                change=_share(found.change[column]),
                interval=(_share(found.low[column]), _share(found.high[column])),
                spread=_share(found.spread[column]),
                detectable=_share(detectable[column]),
                seconds_needed=float(lacking[column] * round_seconds) if finding == "suspect" else None,
            )
        return comparisons

    def _of(self, id_: CaseId) -> list[Round]:
        """Its rounds, less those whose turns show a disturbance. That does not depend on which side was slower."""
        rounds = self._rounds[id_].get(self._method_of(id_), [])
        errors = [each.error for each in rounds if math.isfinite(each.error)]
        most = max(tuning.NOISY_ROUND[0], tuning.NOISY_ROUND[1] * statistics.median_low(errors or [0.0]))
        return [each for each in rounds if not each.error > most]

    def _assess(self, ids: Sequence[CaseId], *, final: bool) -> tuple[sequential.Assessment, Floats]:
        """The test's findings, and each case's `min_change` as a difference of log costs."""
        table = np.full((max(len(self._of(id_)) for id_ in ids), len(ids), len(Round._fields)), np.nan)
        for column, id_ in enumerate(ids):
            table[: len(self._of(id_)), column] = self._of(id_)
        bases, heads, errors = np.moveaxis(table, 2, 0)
        cases = [self._head.cases[id_] for id_ in ids]
        higher = np.array([case.direction == "higher" for case in cases])
        levels = np.nanmedian(bases, axis=0).tolist()
        shares = [self._rules[id_].min_share(case, level) for id_, case, level in zip(ids, cases, levels, strict=True)]
        min_change = np.log1p(shares)
        timed = np.array([is_timed(case.unit) for case in cases])
        clock = Clock.of(bases[: tuning.MIN_RUNS], heads, higher, timed)
        found = sequential.assess(
            _costs(heads, clock) - _costs(bases, clock),
            errors,
            min_change=min_change,
            budget=np.full(len(ids), self._budget),
            assumed_spread=np.array([tuning.ASSUMED_SPREAD[self._method_of(id_)] for id_ in ids]),
            final=final,
        )
        # Rounded times that differ by one tick in every round may hardly differ at all.
        return found._replace(slower=found.slower & (found.change > clock.tick_cost)), min_change


def _costs(values: Floats, clock: Clock) -> Floats:
    """A zero that the clock cannot explain stays a zero, since every round needs a value."""
    costs = clock.costs(values)
    return np.where(np.isnan(costs), to_cost(values, clock.higher), costs)


def _share(cost: float) -> float:
    return math.inf if cost > _INFINITE else math.expm1(cost)

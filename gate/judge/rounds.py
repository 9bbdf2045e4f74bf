"""Asks the sequential test what each case's rounds show."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from gate.judge.context import Context
from gate.model.rounds import CaseId, Comparison
from gate.model.scope import ScopeRuns
from gate.model.units import is_timed
from gate.stats import sequential, tuning
from gate.stats.arrays import to_cost
from gate.stats.clock import Clock
from gate.thresholds import Thresholds


def compare(scopes: Sequence[ScopeRuns], thresholds: Thresholds, context: Context) -> dict[CaseId, Comparison]:
    """Each case that has rounds."""
    cases = {CaseId(scope.suite, *key): found[0] for scope in scopes for key, found in scope.attempts.items()}
    rules = {id_: thresholds.rule(id_.name, id_.metric, id_.suite, scopes[0].machine) for id_ in cases}
    if not (ids := [id_ for id_ in cases if context.rounds.get(id_) and cases[id_].direction]):
        return {}
    rounds = [context.rounds[id_] for id_ in ids]
    bases, heads, errors = np.full((3, max(map(len, rounds)), len(ids)), np.nan)
    for column, own in enumerate(rounds):
        bases[: len(own), column] = [each.base.value for each in own]
        heads[: len(own), column] = [each.head.value for each in own]
    higher = np.array([cases[id_].direction == "higher" for id_ in ids])
    levels = np.nanmedian(bases, axis=0).tolist()
    least = np.log1p([rules[id_].min_share(cases[id_], level) for id_, level in zip(ids, levels, strict=True)])
    clock = Clock.of(bases[: tuning.MIN_RUNS], heads, higher, np.array([is_timed(cases[id_].unit) for id_ in ids]))
    costs = [np.where(np.isnan(clock.costs(side)), to_cost(side, higher), clock.costs(side)) for side in (bases, heads)]
    budget = np.full(len(ids), thresholds.false_alarms / max(1, sum(rule.gates for rule in rules.values())))
    methods = [own[-1].method or "alternating" for own in rounds]
    assumed = np.array([tuning.ASSUMED_SPREAD[method] for method in methods])
    found = sequential.assess(
        costs[1] - costs[0], errors, min_change=least, budget=budget, assumed_spread=assumed, final=context.final
    )
    detectable = np.maximum(sequential.detectable(found.spread, np.array(list(map(len, rounds))), budget), least)
    comparisons = {}
    for n, id_ in enumerate(ids):
        slower = found.slower[n] and found.change[n] > clock.tick_cost[n]
        finding: Literal["ok", "faster", "suspect", "slower"] = "faster" if found.high[n] < -least[n] else "ok"
        comparisons[id_] = Comparison(
            methods[n],
            tuple(rounds[n]),
            "slower" if slower else "suspect" if found.looks_slower[n] else finding,
            _share(found.change[n]),
            (_share(found.low[n]), _share(found.high[n])),
            _share(found.spread[n]),
            _share(detectable[n]),
            settled=bool(slower or found.cleared[n]),
        )
    return comparisons


def _share(cost: float) -> float:
    # Only a zero on one side makes a difference of log costs this large.
    return math.inf if cost > 40 else math.expm1(cost)

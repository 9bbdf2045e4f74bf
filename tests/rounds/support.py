"""A made-up machine: rounds come from a seeded generator, and their cost is counted in plain runs."""

from typing import NamedTuple

import numpy as np

from gate.judge.doubts import WHEN_BLOCKED, of_change
from gate.measure.tuning import LEAST_ROUNDS, PLAIN_RUNS
from gate.model.rounds import Doubt
from gate.stats.comparison import assess
from gate.stats.tuning import NOISE_MODELS

LEAST = np.log1p(0.03)


class Machine(NamedTuple):
    noise: tuple[float, float]
    """The range of a job's typical deviation of one round."""
    first_round: float = 2.0
    noisy_share: float = 0.0
    """Of the cases, those with a deviation of 15%."""
    narrows: bool = True
    method: str = "lockstep"
    between_cases: float = 3**0.5
    """A case's deviation is up to this factor above or below the job's."""


QUIET, BUSY = Machine((0.005, 0.015)), Machine((0.02, 0.03))
GO = Machine((0.025, 0.04), first_round=3.0, noisy_share=1 / 8, between_cases=1.2)
WHOLE = Machine((0.005, 0.015), first_round=2.2, narrows=False)
ALTERNATING = Machine((0.1, 0.3), method="alternating")


class Outcome(NamedTuple):
    stopped: bool
    caught: bool
    suspect: bool
    cost: float
    rounds: int
    """Of the first case, which is the one that is made slower."""


def doubts_of(found):
    """-1 stands for a case that gets no more time."""
    cases = zip(np.expm1(found.change), found.suspect, strict=True)
    doubts = [of_change(change, np.expm1(LEAST), suspect=suspect) for change, suspect in cases]
    is_blocked = (found.slower & found.settled).any()
    return np.array([WHEN_BLOCKED.get(doubt, -1) for doubt in doubts] if is_blocked else doubts)


def commit(seed, machine, cases, slower=0.0, *, most_rounds=40, budget=0.02):
    """Measure one commit."""
    rng = np.random.default_rng(seed)
    deviations = rng.uniform(*machine.noise) * machine.between_cases ** rng.uniform(-1, 1, cases)
    deviations[rng.permutation(cases)[: round(cases * machine.noisy_share)]] = 0.15
    drawn = rng.normal(0, deviations, (most_rounds, cases))
    drawn += (rng.random(drawn.shape) < 0.02) * rng.normal(0, 0.2, drawn.shape)
    drawn[:, 0] += np.log1p(slower)

    taken, cost = np.ones(cases, int), machine.first_round
    rules = {"least": np.full(cases, LEAST), "chance": np.full(cases, budget / cases)}
    while True:
        ratios = np.where(np.arange(most_rounds)[:, None] < taken, drawn, np.nan)[: taken.max()]
        found = assess(ratios, np.zeros_like(ratios), np.empty((0, cases)), NOISE_MODELS[machine.method], **rules)
        open_ = ~found.settled & (taken < most_rounds)
        doubts = doubts_of(found)
        for least in Doubt:
            chosen = open_ & (doubts >= least)
            price = 0.1 + 2 * chosen.sum() / cases if machine.narrows else machine.first_round
            if chosen.any() and (cost + price <= PLAIN_RUNS[least] or (taken[chosen] < LEAST_ROUNDS[least]).any()):
                taken += chosen if machine.narrows else taken < most_rounds
                cost += price
                break
        else:
            stops = found.slower | found.large
            return Outcome(stops.any(), stops[0], found.suspect.any(), cost, taken[0])


def average(trials, *arguments, **options):
    """The mean of each figure over many commits."""
    return Outcome(*np.mean([commit(seed, *arguments, **options) for seed in range(trials)], axis=0))

"""The search for the commits that made a case slower, on a made-up line of commits."""

import math

import numpy as np
import pytest

from gate.bisect.search import SlowRange, search
from gate.model.rounds import CaseId
from gate.model.verdict import CaseVerdict

A, B = CaseId(None, "a", None), CaseId(None, "b", None)


def heavy_tailed(rng, spread):
    """Student's t with three degrees of freedom, and now and then a core at its other speed."""
    return spread * rng.standard_t(3) / math.sqrt(3) + (rng.choice([-0.6, 0.6]) if rng.random() < 0.02 else 0.0)


class PaperLine:
    """Commits 0 to 32. Readings are noisy and may lie; the test that confirms is right."""

    def __init__(self, steps, broken=(), lies=(), seed=0, spread=0.015, readings=math.inf):
        self.steps, self.broken, self.lies = steps, set(broken), set(lies)
        self.rng, self.spread, self.readings_left = np.random.default_rng(seed), spread, readings
        self.built = set()

    @property
    def has_time(self):
        return self.readings_left > 0

    def change(self, old, new, id_):
        return sum(math.log1p(size) for at, size in self.steps.get(id_, {}).items() if old < at <= new)

    def runs(self, position):
        self.built.add(position)
        return position not in self.broken

    def reading(self, old, new, id_):
        self.readings_left -= 1
        true = self.change(old, new, id_)
        return (self.change(0, 32, id_) - true if new in self.lies else true) + heavy_tailed(self.rng, self.spread)

    def slower(self, old, new, ids):
        changes = {id_: math.expm1(self.change(old, new, id_)) for id_ in ids}
        return {
            id_: CaseVerdict(id_.name, None, "slower", True, change=x, spread=self.spread)
            for id_, x in changes.items()
            if x > 0.03
        }

    def search(self):
        self.found = search(self, SlowRange(0, 32, self.slower(0, 32, list(self.steps))))
        return [(step.old, step.new, *(id_.name for id_ in step.slower)) for step in self.found.steps]


def test_any_commit_is_found_with_few_builds():
    lines = [PaperLine({A: {at: 0.1}}, seed=seed) for at in range(1, 33) for seed in range(at, 320, 32)]
    assert all(line.search() == [(at - 1, at, "a")] for line in lines for at in line.steps[A])
    assert np.mean([len(line.built) for line in lines]) < 6


@pytest.mark.parametrize("lie", [16, 24, 20, 22, 21])
def test_a_wrong_reading_costs_only_time(lie):
    assert PaperLine({A: {21: 0.1}}, lies=[lie]).search() == [(20, 21, "a")]


@pytest.mark.parametrize("seed", range(10))
def test_equal_slowdowns_of_one_case_are_both_found(seed):
    assert PaperLine({A: {5: 0.1, 27: 0.1}}, seed=seed).search() == [(4, 5, "a"), (26, 27, "a")]


def test_each_culprit_has_its_own_cases():
    assert PaperLine({A: {5: 0.3, 9: 0.08}, B: {9: 0.5}}).search() == [(4, 5, "a"), (8, 9, "a", "b")]


def test_commits_that_do_not_run_are_stepped_around_or_left_as_a_range():
    assert PaperLine({A: {5: 0.2}}, broken=range(12, 20)).search() == [(4, 5, "a")]
    assert PaperLine({A: {13: 0.2}}, broken=range(12, 15)).search() == [(11, 15, "a")]


def test_a_drift_blames_no_single_commit():
    steps = PaperLine({A: dict.fromkeys(range(1, 33), 0.005)}, spread=0.001).search()
    assert steps and all(new - old > 1 for old, new, _ in steps)


def test_when_time_runs_out_the_range_still_holds_the_slowdown():
    line = PaperLine({A: {21: 0.2}}, readings=2)
    ((old, new, _),) = line.search()
    assert old < 21 <= new and new - old > 1 and line.found.out_of_time

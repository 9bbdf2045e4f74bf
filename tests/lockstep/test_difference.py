"""Which functions two sides' recordings blame."""

from pathlib import Path

import numpy as np
import pytest

from gate.git import Repository
from gate.harnesses.profiling import Place, Recording
from gate.measure.difference import Difference, Slowdown
from gate.measure.trees import Tree
from tests.support import commit

BASE = {"large": 60, "medium": 30, "small": 10}


@pytest.fixture
def profile(origin):
    """The profile of three sampled recordings a side, from each function's true time."""
    tree = Tree(Path.cwd(), Path.cwd(), commit(), {})
    repository = Repository.find(Path.cwd())

    def call(head, change, *, margin=0.02, samples=3000, head_busy=1.0, seed=0):
        rng = np.random.default_rng(seed)

        def record(times, busy):
            counts = rng.multinomial(samples, np.divide(list(times.values()), sum(times.values())))
            weights = {(Place("main"), Place(name)): int(count) for name, count in zip(times, counts, strict=True)}
            return Recording(weights, samples, busy=busy * rng.uniform(0.98, 1.02))

        difference = Difference(repository, tree, tree, Slowdown(change, (change - margin, change * 5)))
        for _ in range(3):
            difference.add(record(BASE, 1.0), record(head, head_busy))
        return difference.profile()

    return call


def gains(profile):
    return {function.function: function.change for function in profile.functions}


def test_the_function_that_gained_is_named_and_not_the_largest(profile):
    assert gains(profile(BASE | {"small": 30}, 0.2)) == {"small": pytest.approx(0.2, abs=0.02)}


def test_a_gross_slowdown_is_explained_however_wide_its_interval(profile):
    assert list(gains(profile(BASE | {"new": 1000}, 10, margin=8))) == ["new"]


def test_uniform_extra_work_is_shared_out_as_it_was_spent(profile):
    expected = {name: pytest.approx(time / 200, abs=0.03) for name, time in BASE.items()}
    assert gains(profile(BASE, 0.5)) == expected


def test_a_difference_within_the_noise_blames_nothing(profile):
    profiles = [profile(BASE, 0.04, margin=0.03, samples=150, seed=seed) for seed in range(20)]
    assert sum("within the profile's noise" in (each.note or "") for each in profiles) >= 18


def test_time_spent_waiting_is_blamed_on_no_function(profile):
    found = profile(BASE, 0.5, head_busy=1 / 1.5)
    assert (found.functions, "waits more" in found.note) == ((), True)
    assert (found.frames[0].base, found.frames[0].head) == pytest.approx((1, 1), abs=0.05)

"""Which functions two sides' recordings blame."""

from pathlib import Path

import numpy as np
import pytest

from gate.git import Repository
from gate.profile.difference import Difference, Slowdown
from gate.profile.profilers.perf import Place, Recording
from gate.trees import Tree
from tests.support import commit

BASE = {"large": 60, "medium": 30, "small": 10}


@pytest.fixture
def difference(origin):
    """The difference of three sampled recordings a side, from each function's true time."""
    tree = Tree(Path.cwd(), Path.cwd(), commit(), {})
    repository = Repository.find(Path.cwd())

    def call(head, change, *, margin=0.02, samples=3000, head_busy=1.0, overheads=None, seed=0):
        """`overheads` says how many times slower some functions run under the profiler."""
        rng = np.random.default_rng(seed)

        def record(times, busy):
            seen = [time * (overheads or {}).get(name, 1) for name, time in times.items()]
            counts = rng.multinomial(samples, np.divide(seen, sum(seen)))
            weights = {(Place("main"), Place(name)): int(count) for name, count in zip(times, counts, strict=True)}
            return Recording(weights, samples, sum(seen) / sum(times.values()), busy * rng.uniform(0.98, 1.02))

        found = Difference(repository, tree, tree, Slowdown(change, (change - margin, change * 5)))
        for _ in range(3):
            found.add(record(BASE, 1.0), record(head, head_busy))
        return found

    return call


@pytest.fixture
def profile(difference):
    return lambda *arguments, **options: difference(*arguments, **options).profile()


def gains(profile):
    return {function.function: function.change for function in profile.functions}


def test_the_function_that_gained_is_named_and_not_the_largest(profile):
    assert gains(profile(BASE | {"small": 30}, 0.2)) == {"small": pytest.approx(0.2, abs=0.02)}


@pytest.mark.parametrize("margin", [0.1, 8, 9.9])
@pytest.mark.parametrize("overheads", [{}, {"large": 5}, {"new": 5}])
def test_a_gross_slowdown_is_explained_whatever_its_interval_and_the_profilers_overhead(profile, margin, overheads):
    found = profile(BASE | {"new": 1000}, 10, margin=margin, overheads=overheads)
    assert gains(found) == {"new": pytest.approx(10, rel=0.05)}


@pytest.mark.parametrize("overheads", [{"large": 3}, {"small": 3}])
def test_the_profilers_overhead_does_not_change_the_size_of_a_gain(profile, overheads):
    found = profile(BASE | {"small": 30}, 0.2, samples=100_000, overheads=overheads)
    assert gains(found) == {"small": pytest.approx(0.2, abs=0.02)}


@pytest.mark.parametrize("overheads", [{}, {"small": 20}])
def test_an_overestimated_slowdown_blames_no_bystander(profile, overheads):
    found = profile(BASE | {"small": 30}, 0.4, margin=0.21, samples=100_000, overheads=overheads)
    assert list(gains(found)) == ["small"]


def test_work_that_moved_to_another_function_counts_as_its_gain(profile):
    found = profile(BASE | {"medium": 0, "small": 60}, 0.2)
    assert gains(found) == {"small": pytest.approx(0.5, abs=0.03)}


@pytest.mark.parametrize(("margin", "named", "explained"), [(0.02, ["new", "large"], True), (0.7, ["new"], False)])
def test_recording_goes_on_while_a_third_of_the_slowdown_has_no_name(difference, margin, named, explained):
    found = difference(BASE | {"large": 95, "new": 65}, 1.0, margin=margin)
    assert (list(gains(found.profile())), found.is_explained()) == (named, explained)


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

"""Which functions two sides' recordings blame."""

from pathlib import Path

import numpy as np
import pytest

from gate.git import Repository
from gate.model.profile import Function
from gate.profile.difference import Difference, Slowdown
from gate.profile.profilers.protocol import Place, Recording
from gate.profile.sources import Sources
from gate.trees import Tree
from tests.support import commit, git

BASE = {"large": 60, "medium": 30, "small": 10}
NAMES = "main", "large", "medium", "small", "new", "set_up"
SOURCE = "".join(f"def {name}():\n    {name}_work()\n    copy.deepcopy(rows)\n" for name in NAMES)


def stack(name):
    """`small > a > b` is a call from the project's function `small` into a library."""
    own, *library = name.split(" > ")
    places = (Place(each, "kit.py", first_line=3 * NAMES.index(each) + 1) for each in ("main", own))
    return (Place("harness"), *places, *map(Place, library))


@pytest.fixture
def profile(origin):
    """The profile from sampled recordings of both sides, given each function's true time for one operation."""
    Path("kit.py").write_text(SOURCE)
    git("add", "kit.py")
    tree = Tree(Path.cwd(), Path.cwd(), commit(), {})
    repository = Repository.find(Path.cwd())

    def call(head, change, *, base=BASE, edited=(), set_up=0, set_time=False, overheads=None, **options):
        """`overheads` says how many times slower some functions run under the profiler."""
        options = {"margin": 0.02, "samples": 3000, "busy": 1.0, "seed": 0, "pairs": 3, "case": "load"} | options
        Path("kit.py").write_text(SOURCE.replace(f"{edited}_work()", "edited()") if edited else SOURCE)
        rng, samples = np.random.default_rng(options["seed"]), options["samples"]

        def record(times, busy):
            seen = {name: time * (overheads or {}).get(name, 1) for name, time in times.items()}
            operations = 100 / sum(seen.values()) if set_time else 1
            seen = {name: time * operations for name, time in seen.items()} | {"set_up": set_up}
            counts = rng.multinomial(samples, np.divide(list(seen.values()), sum(seen.values())))
            seconds = {stack(name): int(count) for name, count in zip(seen, counts, strict=True) if count}
            return Recording(seconds, samples, samples / busy / rng.uniform(0.98, 1.02), options["case"])

        slower = Slowdown(change, (change - options["margin"], change * 5))
        difference = Difference(repository, Sources(tree), Sources(tree), slower)
        for _ in range(options["pairs"]):
            difference.add(record(base, 1.0), record(head, options["busy"]))
        return difference.profile()

    return call


def gains(profile):
    return {function.function: function.change for function in profile.functions}


@pytest.mark.parametrize("pairs", [1, 3])
def test_the_function_that_gained_is_named_and_not_the_largest(profile, pairs):
    assert gains(profile(BASE | {"small": 30}, 0.2, pairs=pairs)) == {"small": pytest.approx(0.2, abs=0.03)}


@pytest.mark.parametrize("set_time", [False, True])
@pytest.mark.parametrize("set_up", [20, 400])
def test_start_up_is_not_named_and_does_not_shrink_the_gain(profile, set_up, set_time):
    found = profile(BASE | {"small": 110}, 1.0, set_up=set_up, set_time=set_time)
    assert gains(found) == {"small": pytest.approx(1, abs=0.1)}


@pytest.mark.parametrize("set_time", [False, True])
def test_a_benchmark_of_one_function_is_told_from_its_start_up(profile, set_time):
    found = profile({"small": 200}, 1.0, base={"small": 100}, edited="small", set_up=150, set_time=set_time)
    assert list(gains(found)) == ["small"]


@pytest.mark.parametrize("margin", [0.1, 9.9])
@pytest.mark.parametrize("overheads", [{}, {"large": 5}, {"new": 5}])
def test_a_gross_slowdown_is_explained_whatever_its_interval_and_the_profilers_overhead(profile, margin, overheads):
    found = profile(BASE | {"new": 1000}, 10, margin=margin, overheads=overheads)
    assert gains(found) == {"new": pytest.approx(10, rel=0.05)}


@pytest.mark.parametrize("overheads", [{"large": 3}, {"small": 3}])
def test_the_profilers_overhead_does_not_change_the_size_of_a_gain(profile, overheads):
    found = profile(BASE | {"small": 30}, 0.2, samples=100_000, overheads=overheads)
    assert gains(found) == {"small": pytest.approx(0.2, abs=0.02)}


def test_an_overestimated_slowdown_blames_no_bystander_even_if_it_was_edited(profile):
    assert list(gains(profile(BASE | {"small": 30}, 0.4, edited="large", samples=100_000))) == ["small"]


def test_a_second_cause_whose_share_fell_is_named_if_it_was_edited(profile):
    found = profile(BASE | {"large": 95, "new": 65}, 1.0, edited="large")
    assert gains(found) == {"new": pytest.approx(0.65, abs=0.04), "large": pytest.approx(0.35, abs=0.04)}
    assert [function.touched for function in found.functions] == [False, True]


def test_uniform_extra_work_is_shared_out_as_it_was_spent(profile):
    expected = {name: pytest.approx(time / 200, abs=0.03) for name, time in BASE.items()}
    assert gains(profile(BASE, 0.5)) == expected


def test_beside_other_benchmarks_size_alone_names_nothing_and_a_name_has_a_warning(profile):
    assert profile(BASE, 0.5, case=None).functions == ()
    found = profile(BASE | {"small": 30}, 0.2, case=None)
    assert (list(gains(found)), "other benchmarks" in found.note) == (["small"], True)


def test_a_librarys_time_is_summed_under_its_entry_and_laid_on_the_calling_line(profile):
    inside = {"small > copy.deepcopy": 20, "small > copy.deepcopy > copy._keep_alive": 30}
    (function,) = profile(BASE | inside, 0.5, edited="small").functions
    assert function.change == pytest.approx(0.5, abs=0.03)
    caller = Function("small", "kit.py", 12, function.change, touched=True)
    assert function == Function("copy.deepcopy", None, None, function.change, caller=caller)


def test_the_flame_graph_shows_the_same_gain_as_the_list(profile):
    found = profile(BASE | {"small": 60}, 0.5, overheads={"small": 4}, set_up=50)
    frames = {frame.function: frame for frame in found.frames}
    assert frames["small"].head - frames["small"].base == pytest.approx(gains(found)["small"], abs=1e-5)
    assert (frames["main"].depth, frames["main"].base, frames["main"].head) == pytest.approx((0, 1, 1.5))


def test_a_difference_within_the_noise_blames_nothing(profile):
    profiles = [profile(BASE, 0.04, margin=0.03, samples=150, seed=seed) for seed in range(20)]
    assert sum("within the profile's noise" in (each.note or "") for each in profiles) >= 18


def test_time_spent_waiting_is_blamed_on_no_function(profile):
    found = profile(BASE, 0.5, busy=1 / 1.5, edited="large")
    assert (found.functions, "waits more" in found.note) == ((), True)
    assert (found.frames[0].base, found.frames[0].head) == pytest.approx((1, 1), abs=0.05)

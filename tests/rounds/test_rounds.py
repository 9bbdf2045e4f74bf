"""What rounds of base and head earn a case, and when measuring may stop."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import gate
from gate.judge import doubts
from gate.model import Measurement
from gate.model.comparison import METHODS
from gate.model.rounds import CaseId, Doubt, Round
from tests.core.comparisons import measured, rounds
from tests.support import run

pytestmark = pytest.mark.filterwarnings("error")
PEERS = {f"peer{n}": rounds(head) for n, head in enumerate([100.4, 99.5, 100.9, 99.2, 100.1, 99.8, 101.1])}


def judged(own, peers=PEERS, *, final=True, shards=1, unit="ms", history=(), **settings):
    context = replace(measured(final, a=own, **peers), shards=shards)
    results = run(dict.fromkeys(["a", *peers], 100), unit)
    return gate.check(results, history, gate.Thresholds.from_dict(settings), context=context).cases


def case(*arguments, **options):
    return judged(*arguments, **options)[0]


def test_a_quiet_suite_is_settled_by_one_round():
    assert {(each.status, each.settled) for each in judged(rounds(100.2), final=False)} == {("ok", True)}


def test_the_worked_example_of_the_manual():
    heads = [105.1, 106.2, 104.4, 105.6]
    found = [case(rounds(*heads[:count])) for count in (1, 2, 3, 4)]
    assert [(each.status, each.settled) for each in found] == [
        ("suspect", False),
        ("slower", False),
        ("slower", False),
        ("slower", True),
    ]
    assert [round(100 * share, 1) for share in (found[-1].change, *found[-1].interval)] == [5.3, 4.4, 6.3]


def test_a_doubling_is_repeated_once_before_measuring_stops():
    assert [case(rounds(*[201.5] * count), final=False).settled for count in (1, 2)] == [False, True]


def test_one_round_of_bare_values_blocks_no_small_change():
    assert case(rounds(118.5), {}).status == "suspect"


@pytest.mark.parametrize("method", [*METHODS, None])
def test_one_round_less_does_not_turn_a_block_into_a_tick(method):
    rng, blocks = np.random.default_rng(0), 0
    for change, noise in rng.uniform((0.02, 0.003), (0.12, 0.02), (12, 2)):
        own = rounds(*(100 * np.exp(rng.normal(change, noise, 6))).tolist(), method=method)
        found = [case(own[:count], {}).status for count in range(2, 7)]
        assert ("ok", "slower") not in pairwise(found)
        blocks += "slower" in found
    assert blocks > 5


def test_a_shard_measures_until_a_large_matrix_would_block_too():
    own = rounds(*[105.1, 106.2, 104.4, 105.6] * 3)
    count = next(count for count in range(1, 13) if case(own[:count], shards=32, final=False).settled)
    assert count > 4
    assert case(own[:count], false_alarms=f"{2 / 32}%").blocks


def test_a_steady_change_below_min_change_is_settled_and_passes():
    for found in case(rounds(*[102.4, 102.6, 102.5] * 3)), case(rounds(108.4, 108.6, 108.5), min_change="12ms"):
        assert (found.status, found.settled) == ("ok", True)


def test_an_outlier_hides_no_slowdown_and_causes_none():
    slower = case(rounds(110.2, 55.1, 111.1, 109.3, 110.4))
    assert slower.blocks and slower.change == pytest.approx(0.1, abs=0.01)
    assert case(rounds(160.2, 100.3, 99.6)).status == "ok"


def test_a_noisy_case_does_not_borrow_the_confidence_of_quiet_ones():
    assert not case(rounds(118.2, 104.1, 125.3, 93.5, 112.4)).blocks


def test_an_interval_that_reaches_a_fifth_gets_no_tick():
    found = case(rounds(100.5, 190, 52, 185, 53, method="alternating"))
    assert (found.status, found.blocks, found.interval[1] > 0.2) == ("suspect", False, True)


@pytest.mark.parametrize("final", [False, True])
def test_undecided_at_twice_the_time_blocks_once_measuring_has_ended(final):
    found = case(rounds(213, 430, 105, 410, 110, method="alternating"), final=final)
    assert (found.status, found.undecided, found.blocks, found.settled) == ("suspect", final, final, False)


def test_one_step_of_a_rounded_time_is_a_doubt_that_more_rounds_cannot_settle():
    found = case(rounds(3, 3, 3, 3, base=2))
    assert (found.status, found.blocks, found.settled) == ("suspect", False, True)


def test_a_rate_that_falls_is_slower():
    found = case(rounds(90.1, 91.2, 90.6), {}, unit="ops/s")
    assert found.blocks and found.change == pytest.approx(0.105, abs=0.01)


def with_means(*means):
    return [Round(Measurement(100.1, mean=102.5), Measurement(100.2, mean=mean), "lockstep") for mean in means]


def test_a_rare_cost_blocks_when_the_means_repeat_it():
    first, repeated = case(with_means(510)), case(with_means(510, 490, 500))
    assert (first.status, first.blocks, first.settled) == ("suspect", False, False)
    assert (repeated.status, repeated.value, repeated.baseline, repeated.settled) == ("slower", 500, 102.5, True)
    assert "rare, large cost" in repeated.note
    assert case(with_means(510, 490)).blocks


def test_a_stall_in_one_round_does_not_block():
    assert not case(with_means(5000, 103)).blocks
    found = case(with_means(5000, 103, 102))
    assert (found.status, found.settled, found.value) == ("ok", True, 100.2)


def test_a_chosen_statistic_is_not_overruled_by_the_mean():
    assert case(with_means(510, 490, 500), statistic="min").status == "ok"


def secondary(metric, unit, bases, heads, **settings):
    main = {"name": "a", "value": 1000.5, "unit": "ns"}
    results = gate.Run.from_dict({"cases": [main, main | {"metric": metric, "value": heads[0], "unit": unit}]})
    own = [Round(Measurement(base), Measurement(head), "lockstep") for base, head in zip(bases, heads, strict=True)]
    context = replace(measured(), rounds={CaseId(None, "a", metric): own})
    return gate.check(results, (), gate.Thresholds.from_dict(settings), context=context).cases[1]


@pytest.mark.parametrize(
    ("metric", "unit", "bases", "heads", "blocks"),
    [
        ("memory", "MiB", [40], [40_000], True),
        ("memory", "MiB", [40, 40.2], [42, 42.1], False),
        ("memory", "B", [16], [16], False),
        ("memory", "B", [40], [43], False),
        ("memory", "B", [0, 2, 1, 0, 3], [3, 1, 4, 2, 2], False),
        ("memory", "B", [0], [6], False),
        ("memory", "B", [1, 0, 0], [64, 64, 64], True),
        ("gc.alloc.rate.norm", "B/op", [0.001], [0.02], False),
        ("gc.alloc.rate.norm", "B/op", [0.001], [24.001], True),
        ("allocations", "allocs", [0], [0], False),
        ("allocations", "allocs", [3], [9], True),
        ("allocations", "allocs", [0, 0], [1, 1], True),
        ("allocations", "allocs", [20, 20], [21, 21], True),
        ("allocations", "allocs", [0], [0.01], False),
    ],
)
def test_memory_gates_by_default_and_a_wobble_does_not(metric, unit, bases, heads, blocks):
    found = secondary(metric, unit, bases, heads)
    assert (found.status, found.blocks, found.settled) == ("slower" if blocks else "ok", blocks, True)
    assert all(share is None or share < 1e4 for share in (found.change, *(found.interval or ())))


def test_a_step_of_one_allocation_blocks_and_is_worth_a_second_round():
    found = secondary("allocations", "allocs", [1], [2])
    assert (found.blocks, found.settled) == (True, False)


@pytest.mark.parametrize(("metric", "unit"), [("p99", "ms"), ("gc.alloc.rate", "MB/s"), ("memory", "")])
def test_other_secondary_metrics_are_only_shown(metric, unit):
    found = secondary(metric, unit, [100.5] * 3, [900.5] * 3)
    assert (found.blocks, found.advisory) == (False, True)


def test_memory_that_an_entry_names_keeps_the_usual_min_change():
    assert secondary("memory", "MiB", [40, 40], [42, 42], cases={"*": {"metrics": {"memory": {}}}}).blocks


def system_time(value, *heads, **settings):
    """The verdict on a secondary time of a benchmark that takes 100 ms."""
    results = gate.Run((gate.Case("a", None, "ms", 100), gate.Case("a", "system", "ms", heads[0])))
    own = [Round(Measurement(value), Measurement(head), "lockstep") for head in heads]
    context = measured(True, a=rounds(100, 100))
    context = replace(context, rounds={**context.rounds, CaseId(None, "a", "system"): own})
    return gate.check(results, (), gate.Thresholds.from_dict(settings), context=context).cases[1].status


ASKED = {"cases": {"a": {"metrics": {"system": {}}}}}


def test_a_metric_that_is_only_shown_is_never_suspect():
    assert (system_time(50, 58), system_time(50, 58, **ASKED)) == ("ok", "suspect")


def test_a_time_that_is_only_shown_must_grow_by_min_change_of_its_benchmark():
    assert (system_time(1, 2.5, 2.5, 2.5), system_time(1, 2.5, 2.5, 2.5, **ASKED)) == ("ok", "slower")
    assert system_time(10, 25, 25, 25) == "slower"


def test_once_a_case_is_sure_to_block_the_others_get_less_time():
    others = {"large": rounds(100, 190), "slower": rounds(101, 109), "unchanged": rounds(96, 104)}

    def doubts_beside(own):
        context = measured(False, a=own, **others, **PEERS)
        verdict = gate.check(run(dict.fromkeys(["a", *others, *PEERS], 100)), context=context)
        found = doubts.for_rounds(verdict)
        return [found.get(CaseId(None, name, None)) for name in others]

    assert doubts_beside(rounds(100, 100)) == [Doubt.LARGE, Doubt.SUSPECT, Doubt.SLIGHT]
    assert doubts_beside(rounds(200, 201, 200)) == [Doubt.SUSPECT, Doubt.BLOCKED, None]

"""Situations that other tools got wrong, through `gate.check` and as the comment words them."""

from dataclasses import replace

import pytest

from gate import GateError, stats
from gate.judge import accept, ceilings
from gate.output.markdown import comment
from tests.support import check, run, statuses, steady


def test_a_wildly_noisy_history_does_not_block_and_says_what_it_can_detect():
    history = [run({"a": value}, "ops/s") for value in [4455, 5259, 9129, 4870, 8712] * 4]
    verdict = check(run({"a": 4485}, "ops/s"), history)
    assert verdict.outcome == "pass"
    assert verdict.cases[0].detectable > 0.5
    assert "The smallest slowdown that this can detect is" in comment(verdict)


def test_200_noisy_cases_stay_within_the_budget_and_one_twice_as_slow_blocks():
    runs = steady({f"case {i}": 100 for i in range(200)}, count=120, noise=0.05)
    assert sum(check(head, runs[:20]).outcome != "pass" for head in runs[20:]) <= 2
    first, *rest = runs[20].cases
    slow = replace(runs[20], cases=(replace(first, value=first.value * 2), *rest))
    assert [case.name for case in check(slow, runs[:20]).cases if case.blocks] == ["case 0"]


def test_only_what_stands_when_measured_again_blocks_and_both_attempts_show():
    verdict = check([run({"A": 130, "B": 130}), run({"A": 101, "B": 130})], steady({"A": 100, "B": 100}))
    assert [case.name for case in verdict.cases if case.blocks] == ["B"]
    assert "130 ms, 101 ms" in comment(verdict)


def test_the_baseline_follows_an_accepted_step():
    history = [*steady({"a": 100}), run({"a": 130})]
    assert check(run({"a": 130}), history).outcome == "pass"
    assert check(run({"a": 160}), history).outcome == "regression"


def test_the_baseline_follows_a_speed_up():
    assert check(run({"a": 100}), steady({"a": 100}) + steady({"a": 60}, count=4)).outcome == "regression"


def test_ten_small_slowdowns_pass_and_their_total_is_reported():
    history = steady({"a": 100}, noise=0.002)
    for merge in range(1, 11):
        head = run({"a": 100 * 1.02**merge}, commit=f"{merge:07}")
        verdict = check(head, history)
        assert verdict.outcome == "pass"
        history.append(head)
    assert verdict.cases[0].drift.total == pytest.approx(0.22, abs=0.01)
    assert "Small slowdowns add up to" in comment(verdict)
    assert "since 0000001" in comment(verdict)
    assert check(head, history[:-1], max_drift="15%").outcome == "regression"
    assert check(head, history[:-1], max_drift="25%").outcome == "pass"


def test_a_faster_case_passes_and_is_shown():
    verdict = check(run({"a": 60}), steady({"a": 100}))
    assert (verdict.outcome, statuses(verdict)) == ("pass", {"a": "faster"})
    assert "**Faster**" in comment(verdict)


def test_an_added_case_is_new_and_the_others_are_judged():
    verdict = check(run({"a": 150, "b": 1}), steady({"a": 100}))
    assert statuses(verdict) == {"a": "slower", "b": "new"}
    assert f"1 case lacks {stats.MIN_RUNS} more runs" in comment(verdict)


def test_a_case_that_is_gone_is_shown_as_missing():
    verdict = check(run({"A": 100}), steady({"A": 100, "B": 100}))
    assert (verdict.outcome, statuses(verdict)) == ("broken", {"A": "ok", "B": "missing"})


@pytest.mark.parametrize(("entry", "old"), [("new/a", "old/a"), ("new/*", "old/*"), ("new/a", ["x", "old/a"])])
def test_a_renamed_case_keeps_its_history(entry, old):
    verdict = check(run({"new/a": 150}), steady({"old/a": 100}), cases={entry: {"renamed_from": old}})
    assert statuses(verdict) == {"new/a": "slower"}


def test_each_row_names_the_min_change_that_applied():
    levels = {"io/read": 100, "parse": 100}
    verdict = check(run(dict.fromkeys(levels, 115)), steady(levels), cases={"io/*": {"min_change": "25%"}})
    assert [case.name for case in verdict.cases if case.blocks] == ["parse"]
    rows = [line for line in comment(verdict).splitlines() if line.startswith("| ")][1:]
    assert "25% from `io/*`" in rows[1]
    assert "3% by default" in rows[0]


@pytest.mark.parametrize(
    ("before", "now", "blocks"), [(100, 104, True), (100, 102, False), (0, 1, True), (0, 0, False)]
)
def test_a_counter_that_never_varies_blocks_on_any_step_past_min_change(before, now, blocks):
    (case,) = check(run({"a": now}, "B"), [run({"a": before}, "B")] * 20).cases
    assert case.blocks == blocks
    assert (case.change is None) == (before == 0 and now > 0)


def test_twice_the_time_and_half_the_throughput_are_the_same_change():
    for unit, now in ("ms", 200), ("req/s", 50):
        (case,) = check(run({"a": now}, unit), [run({"a": 100}, unit)] * 20).cases
        assert (case.status, case.change) == ("slower", 1.0)


def test_history_converts_between_units_and_another_kind_is_not_comparable():
    history = steady({"a": 100})
    assert check(run({"a": 0.1}, "s"), history).cases[0].baseline == pytest.approx(0.1, rel=0.01)
    verdict = check(run({"a": 100}, "bytes"), history)
    assert statuses(verdict) == {"a": "new"}
    assert "Not comparable" in comment(verdict)


def test_a_unit_with_no_direction_names_the_case_and_the_key():
    with pytest.raises(GateError, match=r"'queue depth'.*better: lower"):
        check(run({"queue depth": 3}, "items"))


def test_each_machine_and_suite_has_its_own_history():
    history = steady({"a": 211}, machine="X") + steady({"a": 243}, machine="Y") + steady({"a": 9}, suite="other")
    verdict = check([run({"a": 243}, machine=name) for name in "XYZ"], history)
    assert {case.machine: case.status for case in verdict.cases} == {"X": "slower", "Y": "ok", "Z": "new"}
    assert "This machine has too little history" in comment(verdict)


def test_a_reference_that_alone_got_faster_does_not_block():
    def measured(reference):
        return run({"a": {"value": 100, "reference": {"value": reference}}})

    assert check(measured(60), [measured(110 + i % 3) for i in range(20)]).outcome == "pass"


def test_accepting_covers_the_same_slowdown_and_neither_a_further_one_nor_a_broken_run():
    history = steady({"a": 100, "b": 100})
    accepted = ceilings(check(run({"a": 130, "b": 100}), history))

    def later(**values):
        return accept(check(run({"a": 130, "b": 100} | values), history), accepted).outcome

    assert [later(a=131), later(a=160), later(b=130)] == ["pass", "regression", "regression"]
    assert accept(check(run({"a": {"error": "crashed"}}), history), None).outcome == "broken"

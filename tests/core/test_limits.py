"""Hard limits, and the OneFlow bot's own marks."""

import json
import random
import re

import pytest

import gate
from gate.output.markdown import comment
from tests.support import ONEFLOW, check, run, statuses, steady

MARKED = sorted(ONEFLOW.glob("*.marked.txt"))


def oneflow(*names):
    limits = (ONEFLOW / f"thresholds-{names[0][:7]}.yaml").read_text("utf-8")
    return gate.check([gate.read(ONEFLOW / f"{name}.txt") for name in names], (), gate.Thresholds.from_yaml(limits))


def test_there_are_six_marked_runs():
    assert len(MARKED) == 6


@pytest.mark.parametrize("path", MARKED, ids=lambda path: path.name)
def test_a_saved_verdict_gives_the_bots_lines_exactly(path):
    saved = gate.Verdict.from_dict(json.loads(json.dumps(oneflow(path.name.split(".")[0]).to_dict())))
    block = re.search(r"<summary>Speed stats:</summary>\n\n```\n(.*)```", comment(saved), re.DOTALL)[1]
    assert block == path.read_text("utf-8")
    assert saved.outcome == ("regression" if "❌" in block else "pass")


@pytest.mark.parametrize("attempts", [(1, 2), (1, 2, 3), (3, 4)])
def test_oneflows_noisy_misses_pass_with_the_runs_that_followed(attempts):
    names = [f"2022-03-run{number}" for number in attempts]
    assert oneflow(names[0]).outcome == "regression"
    verdict = oneflow(*names)
    assert verdict.outcome == "pass"
    assert f"Attempt {len(names)}:" in comment(verdict)


@pytest.mark.parametrize(
    ("value", "unit", "entry", "status"),
    [
        (25, "ms", {"max": "20ms"}, "over-limit"),
        (20, "ms", {"max": "20ms"}, "new"),
        (1200, "µs", {"max": "1.2ms"}, "new"),
        (20.004, "ms", {"max": "20ms"}, "new"),
        (20.006, "ms", {"max": "20ms"}, "over-limit"),
        (12346, "B", {"max": "12346B"}, "new"),
        (999, "req/s", {"min": "1000 req/s"}, "over-limit"),
        ({"value": 10, "reference": {"value": 10.4}}, "ms", {"min_relative_speed": 1.05}, "over-limit"),
        ({"value": 11, "reference": {"value": 10}}, "ops/s", {"min_relative_speed": 1.1}, "new"),
    ],
)
def test_limits_need_no_history_and_equal_passes_at_the_printed_precision(value, unit, entry, status):
    (case,) = check(run({"a": value}, unit), cases={"a": entry}).cases
    assert (case.status, case.blocks) == (status, status == "over-limit")


@pytest.mark.parametrize(
    ("limit", "message"),
    [("max: 3MiB", "does not fit 'a'"), ("max: 3", "like 'max: 3ms'"), ("min_relative_speed: 1", "no reference")],
)
def test_a_limit_that_cannot_apply_is_an_error_at_its_line(limit, message):
    with pytest.raises(gate.GateError, match=f"thresholds.yaml:3: .*{message}"):
        gate.check(run({"a": 1}), (), gate.Thresholds.from_yaml(f"cases:\n  a:\n    {limit}\n"))


def test_a_limit_cannot_be_dodged_by_not_measuring():
    cases = {"parse all": {"max": "1s"}}
    verdict = check(run({"parse_all": 1}), cases=cases)
    assert (verdict.outcome, statuses(verdict)["parse all"]) == ("broken", "missing")
    assert "nearest name is 'parse_all'" in verdict.cases[1].note
    assert check(run({"b": 1}, skipped=["parse all"]), cases=cases).outcome == "broken"
    assert check(run({"b": 1}), cases=cases, partial=True).outcome == "pass"
    assert check(run({"b": 1}, suite="cpu"), cases={"a": {"max": "1s", "suite": "gpu"}}).outcome == "pass"


def test_an_entry_that_matches_nothing_is_a_warning():
    verdict = check(run({"a": 1}), cases={"io/*": {"max": "1s"}})
    assert verdict.outcome == "pass"
    assert "'io/*' matches no case" in verdict.warnings[0]


def test_the_best_of_three_does_not_let_a_case_five_percent_past_its_limit_through():
    rng = random.Random(0)
    trials = [[run({"a": rng.gauss(105, 2.1)}) for _ in range(3)] for _ in range(600)]
    assert sum(check(attempts, cases={"a": {"max": "100ms"}}).cases[0].blocks for attempts in trials) >= 570


def test_a_limit_that_the_base_misses_too_says_so_and_can_be_soft():
    history = [run({"a": value}) for value in [99, 98, 99.5, 97] * 4 + [101, 101, 98, 102]]
    cases = {"a": {"max": "100ms"}}
    hard = check(run({"a": 101}), history, cases=cases)
    assert hard.outcome == "regression"
    assert "missed this limit in 3 of its last 20 runs" in comment(hard)
    soft = check(run({"a": 101}), history, cases=cases, soft_limits=True)
    assert (soft.outcome, statuses(soft)) == ("pass", {"a": "suspect"})
    assert statuses(check(run({"a": 110}), history, cases=cases, soft_limits=True)) == {"a": "over-limit"}
    assert statuses(check(run({"a": 101}), cases=cases, soft_limits=True)) == {"a": "over-limit"}


def test_a_secondary_metric_that_is_not_memory_gates_only_where_an_entry_asks():
    def measured(size):
        main = {"name": "a", "value": 1, "unit": "ms"}
        return gate.Run.from_dict({"cases": [main, main | {"metric": "disk", "value": size, "unit": "MiB"}]})

    history = [measured(40)] * 20
    shown = check(measured(80), history, cases={"a": {"max": "2ms"}})
    assert (shown.outcome, statuses(shown)["a [disk]"]) == ("pass", "slower")
    assert check(measured(80), history, cases={"*": {"metrics": {"disk": {}}}}).outcome == "regression"
    assert check(measured(80), cases={"a": {"metrics": {"disk": {"max": "64MiB"}}}}).outcome == "regression"


@pytest.mark.parametrize(("past", "now", "blocks"), [([40], 43, False), ([0, 2, 1], 4, False), ([0], 64, True)])
def test_memory_gates_against_the_history_beyond_a_few_bytes(past, now, blocks):
    def measured(size):
        main = {"name": "a", "value": 1, "unit": "ms"}
        return gate.Run.from_dict({"cases": [main, main | {"metric": "memory", "value": size, "unit": "B"}]})

    case = check(measured(now), list(map(measured, past * 9))).cases[1]
    assert (case.status, case.blocks) == ("slower" if blocks else "ok", blocks)
    assert (case.change is None) == (case.baseline == 0)


def test_advisory_shows_and_ignore_hides():
    levels = {"a": 100, "x/b": 100, "y/c": 100}
    now = run({"a": 100, "x/b": 200, "y/c": {"error": "crashed"}})
    verdict = check(now, steady(levels), cases={"x/*": {"advisory": True}, "y/*": {"ignore": True}})
    assert (verdict.outcome, statuses(verdict)) == ("pass", {"a": "ok", "x/b": "slower"})
    assert check(now, steady(levels)).outcome == "broken"
    assert check(now, steady(levels), advisory=True).outcome == "pass"

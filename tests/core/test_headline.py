"""A tick means that the change was checked; anything less says why, and what to do."""

import pytest

import gate
from gate.judge import Context, accept
from gate.output.headline import headline
from gate.output.markdown import comment
from gate.output.terminal import table
from tests.core.comparisons import compared
from tests.support import check, run, steady

HISTORY = steady({"a": 100, "b": 100})
SAME = run({"a": 100, "b": 100})
BASE_FAILED = Context(base_failure="exit status 1:\nError: Cannot find module '<left-pad>'\n    at *load*")


def judged(runs=SAME, history=HISTORY, context=None, partial=False, **settings):
    return gate.check(runs, history, gate.Thresholds.from_dict(settings), partial=partial, context=context)


@pytest.mark.parametrize(
    ("verdict", "text"),
    [
        (lambda: judged(), "2 cases"),
        (lambda: judged(run({"a": 100, "b": 100, "added": 1})), "3 cases, 1 new"),
        (lambda: judged(history=(), cases={"*": {"max": "1s"}}), "2 cases, 2 new"),
        (lambda: judged(run({"a": 100}), partial=True, strict=True), "2 cases, 1 not measured"),
        (lambda: judged(run({"a": 100}), strict=True, cases={"b": {"ignore": True}}), "1 case"),
    ],
)
def test_a_checked_change_gets_a_tick(verdict, text):
    assert str(headline(verdict())) == f"✔️ Speed check passed: {text}"
    assert verdict().clean


@pytest.mark.parametrize(
    ("verdict", "reason", "remedy"),
    [
        (lambda: judged(history=()), "Not checked: there is nothing to hold 2 cases", "`against: base`"),
        (lambda: judged(history=(), cases={"a": {"max": "1s"}}), "nothing to hold 1 case against", "set limits"),
        (lambda: judged(cases={"*": {"ignore": True}}), "every case is ignored", "set limits"),
        (lambda: judged(context=BASE_FAILED), "the base could not be measured", "give a `setup`"),
        (lambda: judged(run({"a": 100})), "1 case is missing", "ran to its end"),
        (lambda: judged(run({"a": 100, "b": {"value": 1, "unit": "B"}})), "1 case is not comparable", "new runs"),
        (lambda: judged(context=compared(a=("suspect", 0.04))), "1 case is still suspect", "Measure again"),
        (lambda: judged(context=Context(shared_dependencies=("uv.lock",))), "dependencies changed", "`uv.lock`"),
        (lambda: judged([SAME, run({"a": 1}, suite="new")]), "nothing to hold 1 case against", "record runs"),
        (
            lambda: judged(run({"a": 1}, machine="new"), steady({"a": 1}, machine="old"), cases={"a": {"max": "1s"}}),
            "this machine has too little history",
            "`against: base`",
        ),
    ],
)
def test_anything_less_passes_with_a_warning_its_reason_and_a_remedy(verdict, reason, remedy):
    verdict = verdict()
    first, _, rest = comment(verdict).partition("\n")
    assert (verdict.exit_code, verdict.clean) == (0, False)
    assert first.startswith("### ⚠️")
    assert reason in first
    assert remedy in rest
    assert table(verdict).splitlines()[-1] == first.removeprefix("### ")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"context": BASE_FAILED}, "The base could not be measured"),
        ({"runs": run({"a": 100})}, "The results lack 'b'"),
        ({"history": ()}, "Nothing was checked"),
    ],
)
def test_strict_makes_the_run_broken(arguments, problem):
    verdict = judged(**arguments, strict=True)
    assert verdict.exit_code == 2
    assert problem in verdict.problems[0]


def test_unchecked_counts_the_gating_cases_that_nothing_held():
    now = run({"a": 100, "limited": 1, "new": 1, "advisory": 1})
    verdict = judged(now, cases={"limited": {"max": "1s"}, "advisory": {"advisory": True}})
    assert verdict.to_dict()["unchecked"] == len(["new", "b"])


def test_a_pass_that_let_something_through_is_not_clean():
    slower = run({"a": 200, "b": 100})
    for verdict in (
        accept(judged(slower), None),
        judged(slower, advisory=True),
        judged(slower, cases={"a": {"advisory": True}}),
        judged(context=Context(loosened=("strict was switched off",))),
    ):
        assert (verdict.outcome, verdict.clean) == ("pass", False)


def test_the_output_of_a_failed_base_keeps_its_shape():
    block = "  ```\n  exit status 1:\n  Error: Cannot find module '<left-pad>'\n      at *load*\n  ```"
    assert block in comment(judged(context=BASE_FAILED))


def test_outside_a_pull_request_there_is_no_merge_and_no_label():
    history = steady({"a": 100, "b": 100, "gone": 1})
    slower = check(run({"a": 200, "b": 100}), history, cases={"b": {"max": "1ms"}})
    for verdict in slower, accept(slower, None):
        for text in comment(verdict, pull_request=False), table(verdict, pull_request=False):
            assert "`a`" in text or " a " in text
            assert not any(word in text.lower() for word in ("merge", "label", "block"))


def test_a_slowdown_gets_no_tick_when_every_case_is_advisory():
    verdict = judged(run({"a": 600, "b": 100}), cases={"*": {"advisory": True}})
    assert str(headline(verdict)) == "⚠️ Advisory only: 1 of 2 cases did not pass"


@pytest.mark.parametrize("name", ["b", "b*"])
def test_ignoring_a_case_that_is_gone_leaves_no_warning(name):
    assert judged(run({"a": 100}), cases={name: {"ignore": True}}).warnings == ()

"""A tick means that the change was checked; anything less says why, and what to do."""

from dataclasses import replace

import pytest

import gate
from gate.judge import Context, accept, ceilings, withdraw
from gate.model.pairing import with_base
from gate.model.rounds import CaseId
from gate.model.verdict import CaseVerdict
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
        (lambda: judged(history=()), "Not checked: there is nothing to compare 2 cases", "`against: base`"),
        (lambda: judged(history=(), cases={"a": {"max": "1s"}}), "nothing to compare 1 case with", "set limits"),
        (lambda: judged(cases={"*": {"ignore": True}}), "every case is ignored", "set limits"),
        (lambda: judged(run({"a": 100, "b": 100, "added": 1})), "nothing to compare 1 case with", "record runs"),
        (lambda: judged(run({"a": 100, "b": {"value": 1, "unit": "B"}})), "Needs a person", "alters what `b` measures"),
        (lambda: judged(context=Context(needs_person=("It edits them.",))), "Needs a person", "`automerge` on again"),
        (lambda: judged(context=compared(a=("suspect", 0.04))), "1 case is still suspect", "Measure again"),
        (lambda: judged(context=Context(shared_dependencies=("uv.lock",))), "Needs a person", "`uv.lock`"),
        (lambda: judged([SAME, run({"a": 1}, suite="new")]), "nothing to compare 1 case with", "record runs"),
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
        replace(judged(), loosened=("strict was switched off",)),
    ):
        assert (verdict.outcome, verdict.clean) == ("pass", False)


def test_the_output_of_a_failed_base_keeps_its_shape():
    block = "  ```\n  Error: Cannot find module '<left-pad>'\n      at *load*\n  ```"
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


def undecided():
    verdict = judged()
    case = replace(verdict.cases[0], status="suspect", undecided=True, blocks=True, change=1.2)
    return replace(verdict, cases=(case, *verdict.cases[1:]))


def failed_on_the_base():
    head = run({"a": 100})
    return judged(with_base(head, run({"a": {"error": "boom"}})), history=())


@pytest.mark.parametrize(
    ("verdict", "what", "to_do"),
    [
        (lambda: judged(context=BASE_FAILED), "the base could not be measured", "give a `setup`"),
        (lambda: judged(run({"a": 100})), "1 case is missing", "`renamed_from`"),
        (undecided, "1 case may be much slower", "`max-time`"),
        (failed_on_the_base, "1 case failed on the base", "If this change fixes"),
    ],
)
def test_what_could_not_be_checked_stops_the_merge_until_it_is_accepted(verdict, what, to_do):
    verdict = verdict()
    first, second, *_ = comment(verdict).split("\n\n")
    assert (verdict.exit_code, first) == (2, f"### ❌ Could not be checked: {what}")
    assert to_do in second
    assert "`accept-slowdown`" in second
    accepted = accept(verdict, ceilings(verdict))
    assert (accepted.exit_code, headline(accepted).mark, accept(verdict, {}).exit_code) == (0, "⚠️", 2)
    assert withdraw(gate.Verdict.from_dict(accepted.to_dict())).exit_code == 2


def test_no_label_accepts_a_failed_head_or_what_strict_forbids():
    for verdict in judged(run({"a": {"error": "boom"}, "b": 100})), judged(run({"a": 100}), strict=True):
        assert accept(verdict, None).exit_code == 2


def test_a_slowdown_beside_a_missing_case_is_a_regression():
    assert judged(run({"a": 200})).outcome == "regression"


def test_an_advisory_suite_is_stopped_by_nothing_that_could_not_be_checked():
    verdict = judged(run({"a": 100}), context=replace(BASE_FAILED, needs_person=("Why.",)), advisory=True)
    assert (verdict.exit_code, verdict.needs_person) == (0, ())


def test_a_case_that_the_base_lacks_too_was_removed_by_an_earlier_change():
    assert judged(run({"a": 100}), context=compared(a=("ok", 0.0))).clean


def test_absent_shards_do_not_excuse_a_case_that_another_shard_lost():
    context = Context(base_only=(CaseId(None, "lost", None),), lacks_shards=True)
    verdict = judged(run({"a": 100}), context=context, partial=True)
    assert [case.name for case in verdict.cases if case.blocks] == ["lost"]


def test_a_change_outside_the_paths_gets_a_tick_without_cases():
    verdict = gate.Verdict.from_dict(gate.check([], context=Context(outside_paths=True)).to_dict())
    assert (verdict.exit_code, verdict.clean, headline(verdict).mark) == (0, True, "✔️")
    assert all("touches no file in" in text for text in (comment(verdict), table(verdict)))


def test_one_line_says_what_was_not_measured_and_why():
    verdict = judged()
    skipped = [CaseVerdict(f"p{n}", None, "ok", blocks=False, unaffected="identical") for n in range(5)]
    verdict = replace(verdict, cases=(*verdict.cases, *skipped))
    line = "Not measured: `p0`, `p1` and 3 more, because base and head build to the same bytes."
    assert (verdict.clean, line in comment(verdict).splitlines()) == (True, True)

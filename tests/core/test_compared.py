"""Cases that were measured beside the base: in rounds, or as a second file."""

import json
import math
import re
from dataclasses import replace

import pytest

import gate
from gate import GateError, Verdict
from gate.model.pairing import pair, with_base
from gate.model.profile import Frame, Function, Profile
from gate.model.rounds import CaseId
from gate.output.markdown import case_list, comment
from gate.output.terminal import table
from tests.core.comparisons import compared, measured, rounds
from tests.support import ROOT, run, statuses, steady

PROFILE = Profile((Function("parse", "src/a b.py", 12, 0.04, touched=True),), (Frame("main", 0, 1.0, 1.05),))


def profiled(profile=PROFILE):
    context = replace(compared(a=("slower", 0.051)), profiles={CaseId(None, "a", None): profile})
    return gate.check(run({"a": 105.1}), context=context)


def only_case(own, value=123, unit="ms", **options):
    (case,) = gate.check(run({"a": value}, unit), context=measured(a=own, **options)).cases
    return case


@pytest.mark.parametrize(("unit", "head"), [("ms", 125.5), ("ops/s", 80.5)])
def test_the_quoted_values_are_those_of_the_rounds(unit, head):
    case = only_case(rounds(head - 0.2, head, head + 0.2), unit=unit)
    assert (case.against, case.value, case.baseline, case.blocks) == ("base", head, 100, True)
    assert (case.change, case.rounds, case.method) == (pytest.approx(0.25, abs=0.01), 3, "lockstep")


def test_a_paused_clock_gives_a_change_and_no_time_to_quote():
    paused = rounds(210.5, 205.5, 207.5, base=200.5, paused=True, ratio=1.25)
    alone, with_a_time = only_case(paused), only_case(paused, {"value": 123, "base": {"value": 97}})
    assert (alone.value, alone.baseline, alone.change, alone.blocks) == (123, None, 0.25, True)
    assert (with_a_time.value, with_a_time.baseline, with_a_time.change) == (123, 97, 0.25)


def test_the_rounds_overrule_the_history_and_limits_hold_the_plain_value():
    limits = gate.Thresholds.from_dict({"cases": {"a": {"max": "160ms"}, "b": {"max": "140ms"}}})
    context = compared(a=("ok", 0.0), b=("ok", 0.0))
    verdict = gate.check(
        run({"a": 150, "b": 150, "c": 150}), steady(dict.fromkeys("abc", 100)), limits, context=context
    )
    assert statuses(verdict) == {"a": "ok", "b": "over-limit", "c": "slower"}


def test_drift_still_comes_from_the_history():
    history = steady({"a": 100}, noise=0.002) + [run({"a": 100 * 1.02**step}) for step in range(1, 10)]
    (case,) = gate.check(run({"a": 100 * 1.02**10}), history, context=compared(a=("ok", 0.02))).cases
    assert case.drift.total == pytest.approx(0.22, abs=0.02)


def test_the_budget_is_split_once_over_all_suites():
    context, own = measured(a=rounds(105.5, 104.5, 105.2)), run({"a": 105})
    many = run(dict.fromkeys(map(str, range(2000)), 1), suite="other")
    assert [gate.check(runs, context=context).cases[0].status for runs in ([own], [own, many])] == ["slower", "suspect"]


def test_a_base_of_zero_blocks_and_is_valid_json():
    verdict = gate.check(run({"a": 3}, "B"), context=measured(a=rounds(3, 3, base=0)))
    (case,) = json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["cases"]
    assert (case["blocks"], case["change"], case["interval"]) == (True, None, None)


def test_the_comment_gives_the_interval_and_the_method():
    text = comment(gate.check(run({"a": 105.1}), context=compared(a=("slower", 0.051))))
    assert re.search(r"\+5\.1% \(4\.\d to 6\.\d\) in 12 rounds", text)
    assert "base commit 1234567" in text and "lockstep" in text


def test_a_profile_links_to_the_line_at_the_commit():
    link = "[`src/a b.py:12`](https://forge.invalid/r/blob/abcdef0123/src/a%20b.py#L12) (edited by this change)"
    verdict = profiled()
    assert f"+4% in `parse` at {link}" in comment(verdict, repository_url="https://forge.invalid/r")
    assert link in case_list(verdict, verdict.cases, repository_url="https://forge.invalid/r")
    assert "+4%  parse  src/a b.py:12" in table(verdict)


@pytest.mark.parametrize("file", ["../../other/x.py", "/etc/x", "a\\..\\..\\x"])
def test_a_profile_cannot_link_outside_the_commit(file):
    verdict = profiled(Profile((Function("f", file, 1, 0.1),)))
    assert "/blob/" not in comment(verdict, repository_url="https://forge.invalid/r")


def test_a_profile_that_names_nothing_says_why():
    verdict = profiled(Profile(note="perf is not installed."))
    assert all("Profile: perf is not installed." in text for text in (comment(verdict), table(verdict)))


def test_a_verdict_with_the_new_keys_survives_being_saved():
    assert Verdict.from_dict(json.loads(json.dumps(profiled().to_dict()))) == profiled()


@pytest.mark.parametrize(
    "damage",
    [{"interval": [1]}, {"interval": [0, math.nan]}, {"method": "x"}, {"rounds": "1"}, {"profile": [{"function": 1}]}],
)
def test_a_saved_verdict_with_a_damaged_new_key_is_refused(damage):
    saved = profiled().to_dict()
    saved["cases"][0] |= damage
    with pytest.raises(GateError, match=rf"cases\[0\]\.{next(iter(damage))}"):
        Verdict.from_dict(saved)


def test_a_verdict_that_the_first_release_saved_loads():
    verdict = Verdict.from_dict(json.loads((ROOT / "tests/released/pinned/check.json").read_text("utf-8")))
    assert comment(verdict).startswith("### ❌ Too slow: 1 of 13 cases blocks the merge")


def test_cases_pair_by_full_name_then_by_name_then_by_earlier_names():
    def named(name, **more):
        return gate.Case(name, unit="ms", value=1.0, **more)

    base = gate.Run((named("sort", full_name="x/sort"), named("old"), named("Put"), named("Get"), named("gone")))
    twins = named("a.Get", former_names=("Get",)), named("b.Get", former_names=("Get",))
    head = gate.Run(
        (
            named("sort", full_name="y/sort"),
            named("x/sort"),
            named("new"),
            named("p.Put", former_names=("Put",)),
            *twins,
        )
    )
    partners, base_only = pair(head, base, {("new", None): ["old"]})
    assert {name: case.name for (name, _), case in partners.items()} == {"x/sort": "sort", "new": "old", "p.Put": "Put"}
    assert base_only == [("Get", None), ("gone", None)]


def test_a_stated_rename_outweighs_a_guessed_one():
    base = gate.Run((gate.Case("Get", unit="ms", value=1.0),))
    guessed, stated = gate.Case("p.Get", unit="ms", value=1.0, former_names=("Get",)), gate.Case("Fetch", value=1.0)
    assert list(pair(gate.Run((guessed, stated)), base, {stated.key: ["Get"]}).partners) == [stated.key]


def test_a_base_in_operations_a_second_converts_to_a_time():
    assert with_base(run({"a": 100}), run({"a": 8}, "ops/s")).cases[0].base.value == 125


@pytest.mark.parametrize(
    ("base", "why"),
    [
        (run({"a": 1, "b": {"value": 1, "version": "1"}}), "benchmark's code"),
        (run({"a": 1, "b": {"value": 1, "unit": "B"}}), "the unit"),
        (run({"a": 1, "b": {"value": 1, "better": "higher"}}), "which way"),
        (run({"a": 1, "b": {"error": "no module"}}), "it failed on the base"),
        (run({"a": 1}, skipped=["b"]), "the base skipped it"),
    ],
)
def test_a_case_whose_base_is_of_no_use_gets_no_tick_unless_its_history_holds_it(base, why):
    paired = with_base(run({"a": 1, "b": {"value": 6, "version": "2"}}), base)
    alone = gate.check(paired)
    assert (alone.exit_code, alone.doubts, alone.warnings) == (2 * ("failed" in why), ("not-comparable",), ())
    assert why in comment(alone)
    with_history = gate.check(paired, steady({"a": 1, "b": 1}))
    assert (with_history.exit_code, with_history.cases[1].against) == (1, "history")
    assert why in with_history.warnings[0]

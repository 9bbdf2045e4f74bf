"""One wording for a change, figures that agree, and many cases told once."""

from dataclasses import replace

import pytest
from wcwidth import wcswidth

import gate
from gate.judge import Context
from gate.model.errors import quote
from gate.output.change import change, with_interval
from gate.output.escaping import prose
from gate.output.markdown import comment
from gate.output.reasons import missed_limit
from gate.output.terminal import aligned, table
from tests.support import check, run, steady

TWENTY = {f"case {number}": 100 for number in range(20)}


def before_details(verdict):
    return comment(verdict).split("<details>")[0]


@pytest.mark.parametrize(
    ("extra_cost", "unit", "better", "text"),
    [
        (0.24, "ms", None, "24% slower"),
        (8.99, "ms", None, "899% slower"),
        (1172.44, "ms", None, "1,173× slower"),
        (-0.4, "ms", None, "40% less time"),
        (-0.5, "ns/op", None, "2× faster"),
        (-0.503, "s", None, "2.01× faster"),
        (-0.999, "s", None, "1,000× faster"),
        (1.0, "req/s", None, "100% slower"),
        (-0.4, "ops/s", None, "1.67× faster"),
        (0.1, "MiB", None, "10% more"),
        (-0.5, "", "lower", "50% less"),
        (0.25, "points", "higher", "25% worse"),
    ],
)
def test_a_change_in_words(extra_cost, unit, better, text):
    assert change(extra_cost, unit, better) == text


def test_an_interval_follows_its_change():
    assert with_interval(0.051, (0.042, 0.06)) == "+5.1% (4.2 to 6.0)"
    assert with_interval(-0.002, (-0.0123, -0.0001)) == "-0.2% (-1.2 to 0.0)"


def test_a_sentence_and_its_row_agree():
    text = comment(check(run({"a": 60}), [run({"a": 100})] * 20))
    assert "40% less time than" in text
    assert "| -40% |" in text


def test_a_missed_limit_in_short():
    (case,) = check(run({"a": 110}), cases={"a": {"max": "100ms"}}).cases
    assert missed_limit(case, case.limits[0]) == "10% over its limit of 100 ms"


def test_the_footer_does_not_contradict_a_case_that_blocked():
    verdict = check(run({"a": 157, "b": 100}), steady({"a": 100, "b": 100}))
    cases = replace(verdict.cases[0], detectable=0.2), replace(verdict.cases[1], detectable=0.956)
    assert "detect is 20% for the steadiest case, and 95.6%" in comment(replace(verdict, cases=cases))


def test_cases_that_moved_together_are_one_paragraph_and_an_outlier_stands_apart():
    verdict = check(run(dict.fromkeys(TWENTY, 140) | {"case 3": 400}), steady(TWENTY))
    first, second = (line for line in before_details(verdict).splitlines() if line.startswith("- "))
    assert first.startswith("- ❌ `case 3`")
    assert second.startswith("- ❌ 19 cases moved together")
    assert len(before_details(verdict)) < 1000
    assert "19 cases moved together" in table(verdict)
    assert comment(verdict).count("| ❌ |") == 20


def test_many_missing_cases_are_one_paragraph():
    assert before_details(check(run({"case 0": 100}), steady(TWENTY))).count("\n- ") == 1


def test_each_missed_limit_keeps_its_own_numbers():
    verdict = check(run(dict.fromkeys(TWENTY, 140)), steady(TWENTY), cases={"*": {"max": "120ms"}})
    assert before_details(verdict).count("the limit is at most 120 ms") == 20


def test_the_command_that_reproduces_the_verdict_cannot_leave_its_block():
    verdict = gate.check(run({"a": 1}), context=Context(command="speed-gate run -- sh -c 'make\n```\n'"))
    assert "````\nspeed-gate run -- sh -c 'make\n```\n'\n````" in comment(verdict)


def test_columns_line_up_whatever_the_script():
    lines = aligned({"Case": ["排序", "e\u0301", "👩‍🔧", "≤ 3 µs"], "N": ["1"] * 4}, right=())
    assert {wcswidth(line) for line in lines} == {9}


def test_a_suspect_below_one_slow_run_says_so():
    verdict = check(run({"a": 200}), [*steady({"a": 100}), run({"a": 300})])
    assert "last run was worse still, at 300 ms" in comment(verdict)


def test_a_time_of_zero_is_explained():
    assert "optimised away" in comment(check(run({"a": 0}), steady({"a": 100})))


def test_a_quotation_that_holds_an_apostrophe_is_one_piece_of_code():
    assert prose(f"""{quote("bench -t 'a b'")} failed""") == "`bench -t 'a b'` failed"

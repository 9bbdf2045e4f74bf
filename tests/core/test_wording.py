"""One wording for a change, figures that agree, and many cases told once."""

from dataclasses import replace

import pytest
from wcwidth import wcswidth

import gate
from gate.judge import Context
from gate.model.errors import quote
from gate.model.profile import Function
from gate.model.verdict import CaseVerdict, ScopeSummary
from gate.output import compare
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
        (0.0001, "B", None, "0.01% more"),
        (-0.003, "ops/s", None, "0.3% faster"),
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
    assert before_details(verdict).count("the limit is at most 120 ms") == 5
    assert "and 15 more" in before_details(verdict)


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


def measured(name, change=0.0, metric=None, unit="ms", **more):
    worse = change > 0.05
    values = {"value": 100 * (1 + change), "baseline": 100.0, "unit": unit, "change": change, "better": "lower"}
    how = {"against": "base", "method": "lockstep", "rounds": 9, "interval": (change - 0.01, change + 0.01)}
    facts = {"detectable": 0.5 if metric else 0.04, "min_change": 0.03, "spread": 0.01, "regressed": worse}
    return CaseVerdict(name, metric, "slower" if worse else "ok", worse, **(values | how | facts | more))


def large_suite(slower):
    """200 benchmarks of three metrics each. Those in `slower` changed by amounts too far apart to be grouped."""
    cases = []
    for number in range(200):
        name = f"example.com/kit/{'store/' * 15}BenchmarkPut/{number}"
        cases.append(measured(name, 1.2 ** slower.index(number) - 0.9 if number in slower else 0.0))
        cases += [measured(name, 0.0, "memory", "B"), measured(name, 0.0, "allocations", "allocs")]
    return gate.Verdict(tuple(cases), (ScopeSummary(),))


def test_a_large_suite_gives_a_short_comment_that_counts_benchmarks():
    verdict = large_suite(range(100, 130))
    lead, rows = comment(verdict).split("<details>")
    assert lead.startswith("### ❌ Too slow: 30 of 200 benchmarks block the merge")
    assert len([line for line in lead.splitlines() if line]) <= 10
    assert "detect is 4%." in lead
    assert (rows.count("BenchmarkPut"), "[memory]" in rows) == (200, False)


@pytest.mark.parametrize("width", [60, 80, 200])
def test_the_terminal_lists_the_worst_first_within_its_width(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = table(replace(large_suite([7, 150]), warnings=("word " * 80,))).splitlines()
    assert max(map(wcswidth, lines)) <= width
    assert ["/150 " in lines[1], "/7 " in lines[2]] == [True, True]


@pytest.mark.parametrize(
    ("metric", "unit", "words"),
    [("memory", "MiB", "More memory"), ("allocations", "allocs", "More allocations"), (None, "kB", "Too large")],
)
def test_the_headline_says_what_grew(metric, unit, words):
    text = comment(gate.Verdict((measured("a", 1.0, metric, unit),)))
    assert text.startswith(f"### ❌ {words}: 1 of 1")
    assert "faster" not in text


@pytest.mark.parametrize(("baseline", "said"), [(None, "Run alone, it measured 98 ms"), (101.0, "Single runs")])
def test_single_runs_are_not_quoted_as_the_source_of_a_change_from_rounds(baseline, said):
    text = before_details(gate.Verdict((measured("a", 0.1, value=98.0, baseline=baseline),)))
    assert "It is 10% slower than the base commit: +10% (9.0 to 11.0) in 9 rounds" in text
    assert said in text


def test_every_output_names_the_line_that_calls_a_library():
    library = Function("copy.deepcopy", None, None, 0.9, caller=Function("snapshot", "kit.py", 4, 0.9))
    verdict = gate.Verdict((measured("a", 1.0, profile=(library,), profile_note="Build with -g."),))
    for text in comment(verdict), table(verdict), compare.markdown(verdict, "v1", "v2"):
        assert all(part in text for part in ("copy.deepcopy", "snapshot", "kit.py:4", "Build with -g"))


def test_a_short_list_shows_all_that_the_headline_names():
    verdict = large_suite(range(100, 130))
    lead = before_details(replace(verdict, cases=(*verdict.cases, measured("z", 0.2, "memory", "B"))))
    assert ("Too slow, more memory" in lead, "`z [memory]`" in lead) == (True, True)

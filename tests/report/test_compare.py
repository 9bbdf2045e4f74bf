"""Two runs side by side, in a browser."""

import random
from functools import cache

import pytest

from gate.changes.find import extra_cost
from gate.output.changes import size
from tests.report.sample import commit, each, history, noisy, report, run
from tests.report.tab import PHONE, overflow

pytestmark = pytest.mark.browser


@cache
def releases():
    columns = {
        "slower": [10] * 10 + [40] * 10,
        "faster": each([100] * 10 + [200] * 10, unit="req/s"),
        "same": [5] * 20,
        "added": [None] * 12 + [1] * 8,
        "dropped": [2] * 12 + [None] * 8,
    }
    return report(history(columns), tags={"v1.0": commit(4), "v2.0": commit(19)})


def pairs(tab):
    return tab.locator(".pair").evaluate_all("rows => rows.map((row) => [...row.cells].map((c) => c.textContent))")


def test_the_last_release_is_compared_with_the_latest_run_for_the_whole_suite(visit):
    tab = visit(releases())
    tab.get_by_role("button", name="Compare runs").click()
    assert pairs(tab)[:3] == [
        ["slower", "10 ms", "40 ms", "300% slower"],
        ["same", "5 ms", "5 ms", "no change"],
        ["faster", "100 req/s", "200 req/s", "2× faster"],
    ]
    assert sorted(pairs(tab)[3:]) == [
        ["added", "–", "1 ms", f"not measured in {commit(4)[:7]}"],
        ["dropped", "2 ms", "–", f"not measured in {commit(19)[:7]}"],
    ]
    assert tab.inner_text(".mean") == "Geometric mean of 3 cases: 26% slower"
    assert tab.locator(".runs a").all_text_contents() == [commit(4)[:7], commit(19)[:7]]


def choose(tab, side, name):
    tab.fill(f"#{side}", name)
    tab.keyboard.press("Enter")


def compared(tab):
    return tab.locator(".runs a").all_text_contents()


def test_a_side_is_a_tag_a_commit_a_number_or_a_date_as_the_page_prints_it(visit):
    sides = {
        "v2.0": 19,
        commit(7)[:8]: 7,
        "run 3": 2,
        "First": 0,
        "the first run": 0,
        commit(0): 0,
        f"{commit(0)[:7]}\xa0· 5 Jan 2026, 09:30": 0,
        "5 Jan 2026, 09:30": 0,
        "5 Jan 2026": 0,
        "2026-01-08": 5,
        "8 Jan 2026": 5,
        "8 Jan": 5,
        "8 Jan 2026, 05:30": 4,
        "Jan 2026": 19,
        "29 Feb 2028": 19,
    }
    tab = visit(releases(), "#view=compare")
    for name, index in sides.items():
        choose(tab, "from", name)
        assert compared(tab) == [commit(index)[:7], commit(19)[:7]], name
    choose(tab, "from", "first")
    tab.reload()
    assert (tab.input_value("#from"), compared(tab)[0]) == ("first", commit(0)[:7])


def test_the_printed_time_of_a_run_finds_it_in_every_month(visit):
    times = [f"2026-{month:02}-28T09:30:42Z" for month in range(1, 13)]
    tab = visit(report([run(index, {"a": 1}, time=time).record for index, time in enumerate(times)]), "#view=compare")
    for index in range(12):
        choose(tab, "to", f"run {index + 1}")
        choose(tab, "from", tab.inner_text(".runs").rpartition("·")[2])
        assert compared(tab) == [commit(index)[:7]] * 2


def test_a_range_sets_both_sides(visit):
    tab = visit(releases(), "#view=compare")
    choose(tab, "from", f"{commit(0)[:7]}..{commit(1)[:7]}")
    assert [tab.input_value("#from"), tab.input_value("#to")] == compared(tab) == [commit(0)[:7], commit(1)[:7]]


def test_a_side_that_fits_no_run_says_so(visit):
    tab = visit(releases(), "#view=compare")
    for name in "v3", "2020-01-01", "run 21", "run 0":
        choose(tab, "to", name)
        assert f"No run fits “{name}”. Give a tag" in tab.inner_text("#comparisons")
    for name in "2026-02-31", "2026-13-45", "2026-03-00", "29 Feb 2026", "8 Jan 2026, 25:00", "8 Foo 2026":
        choose(tab, "to", name)
        assert f"No run fits “{name}”. There is no such date." in tab.inner_text("#comparisons")


def test_the_sides_are_still_chosen_after_a_look_at_a_case(visit):
    tab = visit(releases(), "#view=compare&from=first&to=run+5")
    tab.locator(".pair a").first.click()
    tab.get_by_role("button", name="Compare runs").click()
    assert compared(tab) == [commit(0)[:7], commit(4)[:7]]


def test_the_sides_swap_and_a_case_leads_to_its_chart(visit):
    tab = visit(releases(), "#view=compare", **PHONE)
    tab.get_by_role("button", name="Swap").click()
    assert (pairs(tab)[0], overflow(tab)) == (["faster", "200 req/s", "100 req/s", "100% slower"], 0)
    tab.locator(".pair a").first.click()
    tab.wait_for_selector('.case.open a:has-text("faster")')


def test_a_suite_that_did_not_measure_the_commit_gives_its_last_run_before(visit):
    records = history({"a": [1] * 10}, suite="often") + history({"b": [1] * 10}, suite="nightly")[::3]
    tab = visit(report(records), f"#view=compare&from={commit(5)}&in=nightly")
    assert tab.locator(".runs a").all_text_contents() == [commit(3)[:7], commit(9)[:7]]


def test_a_difference_within_the_noise_is_marked(visit):
    tab = visit(report(history({"a": [10, *noisy(10, 40, 0.1), 11], "b": [10] * 41 + [11]})), "#view=compare")
    assert sorted(row[3] for row in pairs(tab)) == ["10% slower", "10% slowermay be noise"]


@pytest.mark.parametrize(
    ("unit", "better"),
    [("ms", "lower"), ("req/s", "higher"), ("B", "lower"), ("points", "higher"), ("ms", "higher"), ("B/s", "lower")],
)
def test_the_page_words_a_change_as_python_does(visit, unit, better):
    rng = random.Random(unit)
    edges = [
        0,
        0.01,
        1,
        499,
        500,
        501,
        502,
        999.9,
        1000,
        1000.2,
        1000.6,
        1004,
        1006,
        1062.5,
        1999.6,
        2000,
        2001,
        9999,
        1e4,
        5e4,
        9.99e4,
        1e5,
        2e6,
    ]
    ends = [*edges, *(float(f"{1000 * rng.lognormvariate(0, 1):.5g}") for _ in range(60))]
    values = {f"to {end}": (1000, end) for end in ends} | {"from zero": (0, 5)}
    columns = {name: each(pair, unit=unit, better=better) for name, pair in values.items()}
    tab = visit(report(history(columns)), "#view=compare")
    shown = {row[0]: row[3].removesuffix("may be noise") for row in pairs(tab)}
    assert shown == {name: size(extra_cost(*pair, better), unit, better) for name, pair in values.items()}

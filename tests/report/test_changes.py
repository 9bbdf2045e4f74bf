"""What the page opens on, in a browser."""

import re

import pytest

import gate
from gate.output.headline import headline
from gate.report import page
from tests.report.sample import URL, commit, each, history, noisy, report, run
from tests.report.tab import PHONE, cell, entries, opened, row

pytestmark = pytest.mark.browser


def featured(tab):
    return tab.locator("#featured .what a").all_text_contents()


@pytest.mark.parametrize(("slow_runs", "opening"), [(1, "The latest run"), (2, "Last slowdown"), (3, "Last slowdown")])
def test_a_jump_is_flagged_from_its_first_run_on_with_its_commits(visit, slow_runs, opening):
    tab = visit(report(history({"a": noisy(100, 58) + [300] * slow_runs, "b": noisy(5, 58 + slow_runs)})))
    assert re.fullmatch(rf"{opening}: (19|20)\d% slower in 1 case", tab.inner_text("h1"))
    assert tab.get_attribute("#featured .commit", "href") == f"{URL}/compare/{commit(57)}...{commit(58)}"
    assert len(entries(tab)) == 1
    assert cell(tab, "a", "status") in ("Slower", "Slowed lately")


def test_the_newest_lasting_slowdown_comes_first_whatever_the_last_run_did(visit):
    columns = {f"raised {index}": [*noisy(10 + index, 40), *noisy(1.25 * (10 + index), 29), 9] for index in range(3)}
    columns["blip"] = [*noisy(20, 69), 40]
    columns["mended"] = noisy(30, 50) + noisy(60, 10) + noisy(30, 10, seed=2)
    columns["older"] = noisy(40, 20) + noisy(80, 50)
    tab = visit(report(history(columns)), **PHONE)
    assert re.fullmatch(r"Last slowdown: up to 2\d(\.\d)?% slower in 3 cases", tab.inner_text("h1"))
    assert sorted(featured(tab)) == ["raised 0", "raised 1", "raised 2"]
    assert opened(tab) == featured(tab)[:1]
    assert tab.locator("#featured .moved").first.bounding_box()["y"] < PHONE["viewport"]["height"] / 2
    firsts = tab.locator(".entry .moved:first-child .what a").all_text_contents()
    assert firsts == ["blip", "mended", "mended", featured(tab)[0], "older"]
    assert "undone since" in tab.locator(".entry").nth(2).inner_text()


@pytest.mark.parametrize("runs_since", [1, 2, 10])
def test_a_slowdown_that_was_partly_won_back_is_still_a_slowdown(visit, runs_since):
    tab = visit(report(history({"a": [100] * 30 + [200] * 12 + [180] * runs_since})))
    assert (tab.inner_text("h1").startswith("Last slowdown"), cell(tab, "a", "status")) == (True, "Slowed lately")
    if runs_since > 1:
        assert cell(tab, "a", "change").startswith("80% slower")
        assert "now 80% slower" in tab.inner_text("#featured")


def test_a_candidate_that_nothing_was_compared_with_is_headed_as_in_the_comment(visit):
    candidate = [run(0, {"a": 1})]
    heading = visit(report([], candidate=candidate)).inner_text("h1")
    assert heading == headline(gate.check(candidate, [], gate.Thresholds())).text
    assert heading.startswith("Not checked")


def test_the_row_of_a_missed_limit_gives_the_limit_the_distance_and_the_line(visit):
    thresholds = gate.Thresholds.from_yaml("cases:\n  a:\n    min_relative_speed: 1.25\n", "limits.yaml")
    case = {"value": 10, "reference": {"name": "zlib", "value": 11}}
    records = history({"a": [case] * 20})
    verdict = gate.check([run(20, {"a": case})], records, thresholds)
    # The history does not keep the reference's name.
    for candidate, name in (verdict, "zlib"), (None, "the reference"):
        missed = row(visit(page(records, thresholds, candidate=candidate)), "a").locator(".missed")
        assert missed.inner_text() == f"12% under its limit of 1.25× the speed of {name} (limits.yaml:3)"


def test_a_suite_that_last_ran_years_ago_is_retired(visit):
    old = history({"old": noisy(10, 20) + noisy(20, 10) + [60]}, suite="legacy")
    tab = visit(report(old + history({"live": noisy(5, 20)}, start=2600, suite="core")))
    assert (tab.inner_text("h1"), cell(tab, "old", "status"), opened(tab)) == ("No lasting slowdown", "Retired", [])
    assert "no longer measured" in tab.inner_text(".entry")


def test_a_case_in_the_list_leads_to_its_chart(visit):
    tab = visit(report(history({"a": noisy(10, 20) + noisy(20, 20), "b": noisy(10, 30) + noisy(5, 10)})))
    tab.locator(".entry").get_by_role("link", name="b", exact=True).click()
    assert (opened(tab), tab.inner_text(":focus")) == (["b"], "b")


def test_long_lists_show_their_beginning_and_then_the_rest(visit):
    columns = {f"alone {index}": [10] * (10 + index) + [20] * (20 - index) for index in range(6)}
    columns |= {f"together {index}": [10] * 20 + [15] * 10 for index in range(5)}
    tab = visit(report(history(columns)))
    assert (len(entries(tab)), entries(tab)[0], len(featured(tab))) == (5, "Up to 50% slower in 5 cases", 3)
    tab.locator("#featured").get_by_role("button", name="and 2 more cases").click()
    tab.get_by_role("button", name="Show older").click()
    assert (len(entries(tab)), len(featured(tab))) == (7, 5)
    tab.reload()
    assert (len(entries(tab)), len(featured(tab))) == (7, 5)
    tab.go_back()
    tab.go_back()
    assert (len(entries(tab)), len(featured(tab))) == (5, 3)


def test_a_row_gives_the_figure_of_the_heading_where_both_describe_one_change(visit):
    for values in [*noisy(10, 40), 20], noisy(10, 40) + noisy(15, 18):
        tab = visit(report(history({"a": values})))
        figure = re.search(r"[\d.]+% slower", tab.inner_text("h1"))[0]
        assert cell(tab, "a", "change").startswith(figure)
        assert "The figure under" not in tab.inner_text(".lead")


@pytest.mark.parametrize(
    ("values", "remark", "explanation"),
    [
        ([10] * 20 + [15] * 110, "latest run only", "compares only the latest run"),
        ([10] * 20 + [20] * 15 + [30] * 15, "2 changes together, in 30 runs", "combines the recent changes"),
    ],
)
def test_a_row_explains_a_figure_that_differs_from_the_heading(visit, values, remark, explanation):
    tab = visit(report(history({"a": values})))
    assert "50% slower" in tab.inner_text("h1")
    assert tab.inner_text(".case .change small") == remark
    assert re.search(rf"50% slower, compares the levels .* This row {explanation}\.", tab.inner_text(".lead"))


def test_an_entry_says_when_the_search_hides_the_case_that_its_heading_quotes(visit):
    tab = visit(report(history({"large": [10] * 20 + [20] * 10, "small": [10] * 20 + [12] * 10})), "#search=small")
    assert (entries(tab), tab.inner_text(".entry .size")) == (["Up to 100% slower in 2 cases"], "20% slower")
    assert tab.inner_text(".entry > small") == "The filters hide 1 case that this heading includes."


def test_a_tiny_change_is_no_change(visit):
    columns = {"time": [1000] * 20 + [1000.1], "rate": each([1000] * 20 + [1000.2], unit="req/s")}
    tab = visit(report(history(columns)), "#case=rate")
    assert [cell(tab, name, "change") for name in columns] == ["no change", "no change"]
    assert not re.search(r"1× faster|\b0% ", tab.inner_text(".lead"))
    tab.get_by_role("button", name="Compare runs").click()
    assert tab.locator(".pair .change").all_text_contents() == ["no change", "no change"]

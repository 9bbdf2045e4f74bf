"""An opened case, in a browser."""

import re

import pytest

from tests.report.sample import URL, clear_cut, commit, history, noisy, oddities, report, run
from tests.report.tab import cell, height_of, middle, names, opened

pytestmark = pytest.mark.browser

# Opens each case in turn, and returns what it drew.
DETAILS = """links => links.map((link) => {
  if (link.ariaExpanded !== "true") link.click();
  return link.closest("tr").outerHTML + document.querySelector(".detail").outerHTML;
})"""


def test_the_band_lies_around_each_level(visit):
    tab = visit(clear_cut(), "#case=stepped")
    holds = (
        "(dots, band) => dots.filter((dot) => band.isPointInFill({x: dot.cx.baseVal.value, y: dot.cy.baseVal.value}))"
    )
    held = tab.locator(".plot .dot").evaluate_all(holds + ".length", tab.locator(".plot .band").element_handle())
    # The first runs have no baseline, and those at the step lie outside.
    assert 40 <= held <= 55


def test_the_band_follows_a_drift(visit):
    tab = visit(report(history({"a": noisy(10, 40, 0.001) + [10 * 1.01**step for step in range(1, 21)]})))
    assert tab.locator(".plot .band").last.bounding_box()["y"] < middle(tab.locator(".plot .dot").nth(-4))[1]


def test_a_limit_is_drawn_at_its_value(visit):
    tab = visit(clear_cut(), "#case=capped")
    assert tab.text_content(".plot .limit") == "max 190 ms"
    assert middle(tab.locator(".plot .limit line"))[1] == height_of(tab, 190)
    assert "the limit is at most 190 ms." in tab.inner_text(".lead")


def test_a_distant_limit_is_named_and_does_not_flatten_the_chart(visit):
    tab = visit(oddities(), "#case=far+limit")
    assert tab.text_content(".plot .limit") == "max 1,000 ms ↑ off the scale"


def test_a_shift_has_its_size_and_a_link_to_its_commits(visit):
    tab = visit(clear_cut(), "#case=stepped")
    for shift in tab.locator(".plot .shift"), tab.locator(".shifts li"):
        assert re.match(r"(49|50)(\.\d)?% slower", shift.text_content())
        assert shift.locator("a").get_attribute("href") == f"{URL}/compare/{commit(29)}...{commit(30)}"


def test_a_shift_during_a_gap_spans_the_gap(visit):
    tab = visit(report(history({"a": noisy(30, 25) + [None] * 4 + noisy(20, 25), "b": noisy(1, 54)})), "#case=a")
    assert tab.get_attribute(".shifts a", "href") == f"{URL}/compare/{commit(24)}...{commit(29)}"


def test_without_a_repository_commits_are_plain_text(visit):
    tab = visit(report(history({"a": noisy(30, 25) + noisy(20, 25)}), url=None))
    assert f"{commit(24)[:7]}..{commit(25)[:7]}" in tab.inner_text(".shifts")
    assert tab.locator(".detail a[href]").count() == 0


def test_hover_gives_the_commit(visit):
    tab = visit(report(history({"a": [10, 11, 12.5, 11, 10]})))
    tab.mouse.move(*middle(tab.locator(".plot .dot").nth(2)))
    assert tab.text_content(".cursor") == commit(2)[:7]
    assert tab.inner_text(".readout") == f"12.5 ms · {commit(2)[:7]} · 6 Jan 2026, 19:30"
    assert tab.get_attribute(".readout a", "href") == f"{URL}/commit/{commit(2)}"


def test_runs_recorded_all_at_once_are_numbered(visit):
    tab = visit(report([run(index, {"a": 1}, time="2026-01-05T09:30:00Z").record for index in range(3)]))
    assert tab.locator(".plot svg > text").all_text_contents() == ["run 1", "run 2", "run 3"]


def test_the_chart_narrows_to_the_last_runs(visit):
    tab = visit(clear_cut(), "#case=stepped")
    assert tab.get_by_role("slider").get_attribute("aria-valuemax") == "60"
    tab.get_by_role("button", name="Last 30").click()
    assert tab.get_by_role("slider").get_attribute("aria-valuemax") == "30"
    assert tab.locator(".plot .shift").count() == 0


def test_a_blocked_candidate_is_drawn_on_top_with_the_reason(visit):
    tab = visit(clear_cut(15.5, 15))
    assert tab.inner_text("h1") == "Too slow: 1 of 5 cases"
    assert opened(tab) == names(tab)[:1] == ["steady"]
    assert re.search(r"It is 15(\.\d+)? ms, [\d.]+% slower .* Attempts: 15.5 ms, 15 ms", tab.inner_text(".lead"))
    attempts = [middle(mark) for mark in tab.locator(".plot .attempt").all()]
    assert [y for _, y in attempts] == [height_of(tab, 15.5), height_of(tab, 15)]
    assert attempts[0][0] > middle(tab.locator(".plot .dot").last)[0]
    assert middle(tab.locator(".plot .baseline"))[1] == height_of(tab, 10)


def test_a_passing_candidate_says_so(visit):
    assert (
        visit(report(history({"a": noisy(10, 30)}), candidate=[run(30, {"a": 10})]))
        .inner_text("h1")
        .startswith("Speed check passed")
    )


def test_a_broken_candidate_shows_the_error(visit):
    tab = visit(oddities())
    assert tab.inner_text("h1").startswith("Broken run: 1 benchmark failed")
    assert "timed out" in tab.inner_text(".lead")
    assert cell(tab, "dropped", "status") == "Missingblocks"


def test_a_candidate_without_history_is_held_against_its_reference(visit):
    candidate = run(0, {"a": {"value": 25, "reference": {"name": "zlib", "value": 20}}})
    tab = visit(report([], {"cases": {"a": {"min_relative_speed": 1.1}}}, [candidate]))
    assert "0.8 times as fast as zlib, and the limit is at least 1.1." in tab.inner_text(".lead")
    assert tab.locator(".plot .attempt").count() == 2
    assert tab.text_content(".plot .limit") == "min 1.1×"


def test_awkward_series_draw(visit):
    details = visit(oddities()).locator(".case .name a").evaluate_all(DETAILS)
    assert details
    for detail in details:
        assert 'class="tick"' in detail
        assert not re.search(r"NaN|Infinity|∞|\bundefined\b|\bnull\b|\[object", detail)

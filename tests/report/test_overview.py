"""The table of cases, in a browser."""

import re

import pytest

from gate import Thresholds
from gate.model.verdict import CaseVerdict, Drift, Verdict
from gate.report import page
from tests.report.sample import URL, clear_cut, commit, history, noisy, report, run
from tests.report.tab import cell, names, opened, row

pytestmark = pytest.mark.browser


def test_the_worst_case_comes_first(visit):
    tab = visit(clear_cut())
    assert names(tab)[:3] == ["capped", "jumped", "stepped"]
    assert names(tab)[-1] == "gone"


def test_with_no_slowdown_the_worst_case_is_open(visit):
    tab = visit(report(history({"a": noisy(10, 20), "b": noisy(10, 20)}), {"cases": {"b": {"max": "5ms"}}}))
    assert (tab.inner_text("h1"), opened(tab)) == ("1 of 2 cases needs a look", ["b"])


def test_a_row_has_the_latest_value_its_trend_change_and_noise(visit):
    tab = visit(clear_cut())
    assert cell(tab, "jumped", "value") == "80 ms"
    assert re.fullmatch(r"(9\d(\.\d)?|10\d)% slower", cell(tab, "jumped", "change"))
    assert re.fullmatch(r"60 runs, from .* to 80 ms", row(tab, "jumped").get_by_role("img").get_attribute("aria-label"))
    quiet, loud = (float(cell(tab, name, "noise").strip("±%")) for name in ("capped", "start-up"))
    assert 0 < quiet < 2 < loud < 15
    assert cell(tab, "capped", "drift") == "–"


def test_a_recent_shift_is_the_change_that_a_row_shows(visit):
    tab = visit(report(history({"a": noisy(10, 40) + noisy(15, 18)})))
    assert cell(tab, "a", "status") == "Slowed lately"
    assert re.fullmatch(r"(49|50)(\.\d)?% slower\nin 18 runs", tab.inner_text(".case .change"))


def test_a_large_change_in_a_steady_case_is_put_down_to_noise(visit):
    case = CaseVerdict("a", None, "ok", False, 14, "ms", 10, 0.4, better="lower", spread=0.3, min_change=0.03)
    tab = visit(page([], Thresholds(), candidate=Verdict((case,))))
    assert tab.inner_text(".case .change") == "40% slower\nmay be noise"


def test_drift_is_in_the_row_the_explanation_and_the_chart(visit):
    drift = Drift(0.12, runs=20, since_commit=commit(10), limit=0.2)
    case = CaseVerdict("parse", None, "ok", False, value=10, unit="ms", better="lower", attempts=(10,), drift=drift)
    tab = visit(page(history({"parse": noisy(10, 30)}), Thresholds(), candidate=Verdict((case,)), repository_url=URL))
    assert (cell(tab, "parse", "status"), cell(tab, "parse", "drift")) == ("Drifting", "+12%")
    assert f"add up to 12% over 20 runs, since {commit(10)[:7]}." in tab.inner_text(".lead")
    assert tab.text_content(".plot .drift-span") == "drift: 12% slower"


def test_search_wants_every_word_in_any_case(visit):
    tab = visit(clear_cut())
    tab.fill("#search", "PED st")
    assert names(tab) == ["stepped"]
    tab.fill("#search", ".*")
    assert (names(tab), tab.inner_text("#count")) == ([], "No case matches.")


def test_the_suite_and_machine_filters_combine(visit):
    tab = visit(clear_cut())
    tab.get_by_label("Machine").select_option(label="arm")
    assert names(tab) == ["steady"]
    tab.get_by_label("Suite").select_option(label="cli")
    assert names(tab) == []
    tab.get_by_label("Machine").select_option(label="All machines")
    assert names(tab) == ["start-up"]


def test_one_suite_on_one_machine_is_named_and_needs_no_filter(visit):
    tab = visit(report(history({"a": noisy(1, 20)}, suite="core", machine="x86")))
    assert tab.get_by_role("combobox").count() == 0
    assert tab.inner_text("#summary").replace("\xa0", " ") == "core · x86 · 20 runs · 5 Jan 2026 to 18 Jan 2026"


def test_cases_are_picked_by_status_and_sorted_by_a_heading(visit):
    tab = visit(clear_cut())
    tab.get_by_role("button", name="Noise").click()
    assert names(tab)[0] == "start-up"
    tab.get_by_role("button", name="Case").click()
    assert names(tab) == sorted(names(tab))
    tab.get_by_role("button", name="Need a look").click()
    assert names(tab) == ["capped", "jumped", "stepped"]


def test_a_long_list_comes_in_pages_and_is_searched_and_linked_as_a_whole(visit):
    tab = visit(report(history({f"case {index:03}": [1, 1] for index in range(150)})), "#case=case+149")
    assert opened(tab) == ["case 149"]
    tab.fill("#search", "case")
    assert tab.inner_text("#count") == "100 of 150 cases"
    tab.get_by_role("button", name="Show more").click()
    assert len(names(tab)) == 150
    assert tab.inner_text(":focus") == "case 100"
    tab.reload()
    assert len(names(tab)) == 150
    tab.fill("#search", "148")
    assert names(tab) == ["case 148"]


def test_every_case_has_an_address_that_opens_it(visit):
    tab = visit(clear_cut())
    addresses = [link.get_attribute("href") for link in tab.locator(".case .name a").all()]
    assert len(set(addresses)) == 8
    for address in reversed(addresses):
        tab.goto(tab.url.partition("#")[0] + address)
        tab.wait_for_selector(f'.case.open a[href="{address}"]')
        assert tab.locator(".case.open + .detail .plot svg").count() == tab.locator(".detail").count() == 1


def test_a_click_opens_a_case_and_puts_it_in_the_address(visit):
    tab = visit(clear_cut(), "#case=capped")
    row(tab, "stepped").locator(".value").click()
    assert tab.evaluate("location.hash") == "#case=stepped&suite=core&machine=x86"
    tab.reload()
    assert opened(tab) == ["stepped"]
    row(tab, "stepped").locator(".value").click()
    assert opened(tab) == []


def test_a_metric_has_its_own_address(visit):
    cases = {"time": {"name": "a", "value": 1}, "size": {"name": "a", "metric": "memory", "unit": "B", "value": 9}}
    assert opened(visit(report([run(0, cases).record]), "#case=a&metric=memory")) == ["a memory"]


def test_a_link_to_an_unknown_case_says_so(visit):
    tab = visit(clear_cut(), "#case=renamed")
    assert tab.inner_text("#problems") == "The link is to “renamed”, which is not in this report."


def test_an_empty_history_says_how_to_start(visit):
    tab = visit(report([]))
    assert tab.inner_text("h1") == "No runs to show yet"
    assert "speed-gate record" in tab.inner_text("main")
    assert not tab.is_visible("table")


def test_without_scripts_the_page_asks_for_them(visit):
    tab = visit(clear_cut(), java_script_enabled=False)
    assert tab.locator("noscript p").is_visible()


def test_hostile_names_stay_text(visit):
    hostile = ["</script><script>console.log(1)</script>", "<img src=x onerror=console.log(2)>", "<!--", "$data &amp;"]
    name, markup = 'a&b=c #"%41', hostile[1]
    case = {"value": 1, "metric": markup, "unit": "<i>", "better": "lower", "reference": {"name": markup, "value": 2}}
    cases = {name: case} | dict.fromkeys(hostile, 1)
    place = {"suite": markup, "machine": hostile[0], "commit": "javascript:console.log(3)"}
    candidate = run(1, cases | {"<!--": {"error": markup}}, **place)
    tab = visit(report([run(0, cases, **place).record, run(0, {"plain": 1}).record], candidate=[candidate]))
    assert sorted(names(tab)) == sorted([*hostile, "plain", f"{name} {markup}"])
    assert markup in tab.inner_text(".lead")
    row(tab, f"{name} {markup}").click()
    tab.reload()
    assert opened(tab) == [f"{name} {markup}"]
    assert f"Speed relative to {markup}" in tab.inner_text(".detail")
    assert tab.locator("img, i, a[href*='javascript']").count() == 0
    assert tab.locator("script").count() == 2

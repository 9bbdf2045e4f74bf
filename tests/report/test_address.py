"""The reader's choices: in the address, through Back and Forward, and by key."""

import pytest

from tests.report.sample import clear_cut, commit, history, noisy, report
from tests.report.tab import entries, names, opened, row

pytestmark = pytest.mark.browser


def seen(tab):
    """Every control and what it selects."""
    return {
        "search": tab.input_value("#search"),
        "suite": tab.input_value("#suite"),
        "pressed": tab.locator("[aria-pressed=true]").all_text_contents(),
        "sort": (tab.text_content("[aria-sort]"), tab.get_attribute("[aria-sort]", "aria-sort")),
        "names": names(tab),
        "entries": entries(tab),
        "opened": opened(tab),
    }


def test_back_forward_and_reload_restore_every_choice(visit):
    tab = visit(clear_cut())
    steps = [
        lambda: tab.get_by_label("Suite").select_option(label="core"),
        lambda: tab.locator("#search").press_sequentially("ped"),
        lambda: tab.get_by_role("button", name="Case", exact=True).click(),
        lambda: row(tab, "stepped").click(),
        lambda: tab.get_by_role("button", name="Last 30").click(),
        lambda: tab.get_by_role("button", name="Need a look").click(),
    ]
    states = [seen(tab)]
    for step in steps:
        step()
        assert seen(tab) not in states
        states.append(seen(tab))
    for state in reversed(states[:-1]):
        tab.go_back()
        assert seen(tab) == state
    for state in states[1:]:
        tab.go_forward()
        assert seen(tab) == state
        tab.reload()
        assert seen(tab) == state


def test_the_counts_follow_the_filters(visit):
    tab = visit(clear_cut())
    tab.get_by_label("Suite").select_option(label="cli")
    assert tab.locator("#groups button").all_text_contents()[:2] == ["All 1", "Need a look 0"]
    assert (entries(tab), tab.inner_text("#older")) == ([], "No change matches.")


def test_the_search_finds_a_suite_and_a_machine(visit):
    tab = visit(clear_cut())
    tab.fill("#search", "CLI")
    assert names(tab) == ["start-up"]
    tab.fill("#search", "core arm")
    assert names(tab) == ["steady"]


def test_the_search_finds_what_moved_at_a_commit_or_a_tag(visit):
    columns = {"a": noisy(10, 20) + noisy(20, 20), "b": noisy(10, 30) + noisy(5, 10)}
    tab = visit(report(history(columns), tags={"v2": commit(30)}))
    for text, found in (commit(20)[:7], ["a"]), (commit(30), ["b"]), ("v2", ["b"]):
        tab.fill("#search", text)
        assert names(tab) == tab.locator(".entry .what a").all_text_contents() == found


def test_a_commit_where_nothing_moved_is_found_in_the_chart(visit):
    tab = visit(report(history({"a": noisy(10, 20)})), f"#search={commit(7)[:7]}")
    row(tab, "a").click()
    assert commit(7)[:7] in tab.inner_text(".readout")


def test_enter_opens_the_only_match_and_escape_closes_it(visit):
    tab = visit(clear_cut())
    tab.keyboard.type("/ped\n")
    assert (len(names(tab)), opened(tab)) == (3, [])
    tab.keyboard.type(" jum\n")
    assert opened(tab) == ["jumped"]
    tab.get_by_role("slider").press("Escape")
    assert (opened(tab), tab.inner_text(":focus")) == ([], "jumped")


def test_escape_closes_the_case_that_opened_by_itself(visit):
    tab = visit(clear_cut())
    assert opened(tab)
    tab.keyboard.press("Escape")
    tab.reload()
    assert opened(tab) == []


def test_a_second_click_on_a_heading_reverses_the_order(visit):
    tab = visit(clear_cut())
    for order, reverse in ("ascending", False), ("descending", True), ("ascending", False):
        tab.get_by_role("button", name="Case", exact=True).click()
        assert names(tab) == sorted(names(tab), reverse=reverse)
        assert tab.get_attribute("thead .name", "aria-sort") == order


def test_nonsense_in_the_address_is_passed_over(visit):
    tab = visit(clear_cut(), "#sort=__proto__&show=constructor&runs=-1&view=x&case=stepped")
    assert (len(names(tab)), opened(tab)) == (8, ["stepped"])

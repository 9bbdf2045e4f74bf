"""The reader's choices: in the address, through Back and Forward, and by key."""

import pytest

from tests.report.sample import clear_cut, commit, history, noisy, report, run
from tests.report.tab import PHONE, entries, middle, names, opened, row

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


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_after_back_only_the_open_row_looks_chosen(visit, device):
    tab = visit(clear_cut(), **device)
    looks = "rows => rows.map((row) => getComputedStyle(row).backgroundColor + getComputedStyle(row).boxShadow)"
    before = opened(tab), tab.locator(".case").evaluate_all(looks)
    link = row(tab, "young").get_by_role("link")
    link.tap() if device else link.click()
    tab.go_back()
    row(tab, "young").hover()
    assert (opened(tab), tab.locator(".case").evaluate_all(looks)) == before
    assert [tab.inner_text(":focus")] == tab.locator("[aria-expanded=true]").all_inner_texts() == opened(tab)


def test_back_removes_the_row_of_a_case_that_the_search_leaves_out(visit):
    tab = visit(clear_cut(), "#search=young")
    tab.locator("#featured .what a").first.click()
    assert len(names(tab)) == 2
    tab.go_back()
    assert (names(tab), opened(tab)) == (["young"], [])


def test_the_run_that_was_picked_in_a_chart_is_in_the_address(visit):
    tab = visit(report(history({"a": [10, 11, 12.5, 11, 10]})))
    tab.mouse.click(*middle(tab.locator(".plot .dot").nth(2)))
    tab.reload()
    assert tab.text_content(".cursor") == commit(2)[:7]
    tab.get_by_role("slider").press("Home")
    tab.reload()
    assert tab.text_content(".cursor") == commit(0)[:7]


def test_the_search_finds_a_commit_or_a_range_as_the_page_prints_it(visit):
    columns = {"a": [10] * 20 + [20] * 20, "b": [10] * 21 + [5] * 19, "c": [10] * 40}
    tab = visit(report(history(columns)))
    old, new = commit(19)[:7], commit(20)[:7]
    printed = tab.locator("#featured .commit")
    searches = {
        printed.inner_text(): ["a"],
        printed.get_attribute("href"): ["a"],
        f" {old} → {new} ": ["a"],
        f"{new}..{old}": ["a"],
        f"{old.upper()}.": ["a"],
        f"{commit(3)}...{commit(30)}": ["a", "b"],
        f"b {commit(3)}...{commit(30)}": ["b"],
        f"{old}..0000000": [],
    }
    for text, found in searches.items():
        tab.fill("#search", text)
        assert names(tab) == sorted(tab.locator(".entry .what a").all_text_contents()) == found, text


def test_the_search_finds_a_commit_with_a_short_name(visit):
    records = [run(index, {"a": 10 if index < 20 else 20, "b": 1}, commit=f"r{index}").record for index in range(30)]
    assert names(visit(report(records), "#search=r19..r20")) == ["a"]


def test_the_focus_stays_on_a_range_button_of_the_case_that_opened_by_itself(visit):
    tab = visit(clear_cut())
    tab.get_by_role("button", name="Last 30").press("Enter")
    assert tab.inner_text(":focus") == "Last 30"
    tab.go_back()
    assert tab.inner_text(":focus") == "Last 30"


def test_the_focus_follows_a_case_between_the_views(visit):
    tab = visit(clear_cut(), "#view=compare")
    tab.locator(".pair").get_by_role("link", name="stepped").press("Enter")
    assert tab.inner_text(".case :focus") == "stepped"
    tab.get_by_role("slider").focus()
    tab.go_back()
    assert tab.inner_text(".pair :focus") == "stepped"
    tab.go_forward()
    assert tab.inner_text(".case :focus") == "stepped"


def test_the_focus_goes_to_the_row_when_back_closes_its_chart(visit):
    tab = visit(clear_cut(), "#case=")
    row(tab, "stepped").click()
    tab.get_by_role("slider").focus()
    tab.go_back()
    assert (opened(tab), tab.inner_text(":focus")) == ([], "stepped")

"""A candidate that was measured against its base: its intervals and its flame graph, in a browser."""

import re
from dataclasses import replace

import pytest

from gate import Thresholds
from gate.model.profile import Frame, Function
from gate.model.verdict import CaseVerdict, Verdict
from gate.report import page
from tests.report.sample import URL, commit, history, noisy, report, run
from tests.report.tab import PHONE, cell, height_of, middle, names, opened, overflow, row

pytestmark = pytest.mark.browser

HOSTILE = "</script><img src=x onerror=console.log(1)>"
SLOWER = CaseVerdict(
    "parse",
    None,
    "slower",
    True,
    value=12,
    unit="ms",
    baseline=10,
    change=0.2,
    better="lower",
    attempts=(12,),
    against="base",
    regressed=True,
    min_change=0.03,
    interval=(0.15, 0.25),
    rounds=4,
)
STEADY = replace(
    SLOWER, name="draw", status="ok", blocks=False, value=10.1, change=0.01, regressed=False, interval=(-0.02, 0.04)
)
PROFILED = replace(
    SLOWER,
    profile=(Function(HOSTILE, "src/lexer.py", 12, 0.3, touched=True),),
    frames=(
        Frame("main", 0, 1.0, 1.2),
        Frame("scan", 1, 0.3, 0.6),
        Frame(HOSTILE, 2, 0.1, 0.4),
        Frame("build", 1, 0.6, 0.5),
    ),
)


def showing(*cases):
    return page([], Thresholds(), candidate=Verdict(cases, commit=commit(1)), repository_url=URL)


def box(tab, name):
    return tab.locator(".flame").get_by_role("button", name=name, exact=True)


def test_each_row_has_its_interval_in_words_and_on_a_shared_scale(visit):
    tab = visit(showing(SLOWER, STEADY))
    assert row(tab, "parse").locator(".change").inner_text() == "20% slower\n+15% to +25%"
    assert row(tab, "draw").locator(".change small").inner_text() == "-2% to +4%"
    zero = middle(row(tab, "parse").locator(".interval .zero"))[0]
    slower, steady = (row(tab, name).locator(".interval .zero + path").bounding_box() for name in ("parse", "draw"))
    assert steady["x"] < zero < steady["x"] + steady["width"] < slower["x"]


def test_the_chart_draws_the_interval_at_its_values(visit):
    tab = visit(showing(SLOWER))
    top, bottom = tab.locator(".plot .interval").evaluate(
        "mark => { const { top, bottom } = mark.getBoundingClientRect(); return [top, bottom] }"
    )
    assert (top, bottom) == (height_of(tab, 12.5), height_of(tab, 11.5))
    assert {"95% interval", "Base commit"} <= set(tab.locator(".legend li").all_inner_texts())


def test_a_box_lies_under_its_caller_and_is_as_wide_as_its_time(visit):
    tab = visit(showing(PROFILED))
    main, scan, leaf, build = (box(tab, name).bounding_box() for name in ("main", "scan", HOSTILE, "build"))
    assert [each["width"] / main["width"] for each in (scan, leaf, build)] == pytest.approx([0.5, 0.33, 0.42], abs=0.01)
    assert main["y"] < scan["y"] == build["y"] < leaf["y"]
    assert (leaf["x"], build["x"]) == pytest.approx((scan["x"], scan["x"] + scan["width"]), abs=1)


def test_only_the_function_that_gained_time_of_its_own_is_red(visit):
    tab = visit(showing(PROFILED))
    colour = """button => {
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      canvas.fillStyle = getComputedStyle(button).backgroundColor;
      canvas.fillRect(0, 0, 1, 1);
      const [red, , blue] = canvas.getImageData(0, 0, 1, 1).data;
      return red - blue;
    }"""
    redness = {name: box(tab, name).evaluate(colour) for name in ("main", "scan", HOSTILE, "build")}
    assert redness["build"] < redness["main"] == redness["scan"] < 0 < redness[HOSTILE]


def test_a_box_describes_itself_and_zooms_and_its_name_stays_text(visit):
    tab = visit(showing(PROFILED), **PHONE)
    assert tab.text_content(".functions tbody") == f"+30%self time{HOSTILE} src/lexer.py:12 (edited)"
    assert tab.get_attribute(".functions a", "href") == f"{URL}/blob/{commit(1)}/src/lexer.py#L12"
    box(tab, HOSTILE).press("Enter")
    assert tab.inner_text(".flame-readout") == f"{HOSTILE}: self time +30%, total time +30% (10% → 40%)."
    assert box(tab, HOSTILE).bounding_box()["width"] == box(tab, "main").bounding_box()["width"]
    assert not box(tab, "build").is_visible()
    tab.keyboard.press("Enter")
    assert box(tab, "build").is_visible()
    assert (tab.locator("img").count(), overflow(tab)) == (0, 0)


def test_frames_that_make_no_sense_stay_inside_the_graph(visit):
    frames = Frame("a", -3, 1, 1), Frame("b", 10**9, 0, 50), Frame("c", 1, -1, -1), Frame("d", 1, 0, 1e200)
    tab = visit(showing(replace(PROFILED, frames=frames)))
    assert tab.locator(".flame button:visible").all_text_contents() == ["a", "b"]
    assert box(tab, "b").bounding_box()["width"] == box(tab, "a").bounding_box()["width"]


def test_a_profile_that_names_nothing_gives_its_reason(visit):
    tab = visit(showing(replace(SLOWER, profile_note="perf is not installed.")))
    assert ("perf is not installed." in tab.inner_text(".detail"), tab.locator(".flame").count()) == (True, 0)


def chosen_box(tab):
    return tab.locator(".flame [aria-pressed=true]").all_text_contents()


@pytest.mark.parametrize("name", ["scan", HOSTILE, "build"])
def test_the_first_tap_chooses_that_box_at_the_end_of_the_page(visit, name):
    tab = visit(showing(PROFILED), **PHONE)
    tab.evaluate("scrollTo(0, document.body.scrollHeight)")
    before = middle(box(tab, name))
    tab.touchscreen.tap(*before)
    assert (chosen_box(tab), middle(box(tab, name))[1]) == ([name], before[1])


def test_every_box_can_be_reached_by_buttons_of_full_size_and_the_zoom_is_in_the_address(visit):
    frames = [("main", 0, 1, 1.2), ("wide", 1, 0.9, 1.199), ("thin", 2, 0.1, 0.1), ("thin", 1, 0.1, 0.001)]
    frames.append(("removed", 2, 0.09, 0))
    tab = visit(showing(replace(PROFILED, frames=tuple(Frame(*frame) for frame in frames))), **PHONE)
    for name in "main", "thin", "removed":
        button = tab.locator(".callees").get_by_role("button", name=name)
        assert min(button.bounding_box()["width"], button.bounding_box()["height"]) >= 32
        button.tap()
        assert chosen_box(tab) == [name] == [tab.inner_text(":focus")]
    tab.go_back()
    tab.reload()
    assert tab.locator(".flame button:visible").all_text_contents() == ["main", "thin"]
    assert tab.inner_text(".flame-readout") == "thin: self time -0.9%, total time -9.9% (10% → 0.1%)."


def test_a_function_with_two_boxes_gives_the_figure_of_the_table_too(visit):
    frames = Frame("main", 0, 1, 1.3), Frame("a", 1, 0.5, 0.7), Frame("hot", 2, 0.1, 0.3), Frame("hot", 1, 0.1, 0.2)
    tab = visit(showing(replace(SLOWER, frames=frames, profile=(Function("hot", None, None, 0.3),))))
    box(tab, "hot").first.hover()
    assert tab.inner_text(".flame-readout").startswith("hot: self time +20%, total time +20% (10% → 30%).")
    assert tab.inner_text(".flame-readout").endswith("The table counts all calls: self time +30%.")


def test_a_library_call_has_its_total_time_and_the_line_that_calls_it(visit):
    call = Function("copy.deepcopy", None, None, 0.2, caller=Function("load", "src/io.py", 7, 0.2, touched=True))
    frames = Frame("load", 0, 1, 1.2), Frame("copy.deepcopy", 1, 0.2, 0.4), Frame("_reconstruct", 2, 0.1, 0.25)
    tab = visit(showing(replace(SLOWER, profile=(call,), frames=frames)))
    assert tab.text_content(".functions tbody") == "+20%total timecopy.deepcopycalled from load src/io.py:7 (edited)"
    assert tab.get_attribute(".functions a", "href") == f"{URL}/blob/{commit(1)}/src/io.py#L7"
    box(tab, "copy.deepcopy").hover()
    assert tab.inner_text(".flame-readout") == "copy.deepcopy: self time +5%, total time +20% (20% → 40%)."


def test_the_candidate_stands_apart_from_the_history_with_both_commits(visit):
    records = history({"parse": noisy(10, 20), "draw": noisy(10, 20), "aside": [*noisy(10, 19), 30]})
    verdict = Verdict((SLOWER, STEADY), commit=commit(50), base_commit=commit(49))
    tab = visit(page(records, Thresholds(), candidate=verdict, repository_url=URL))
    title = f"Candidate {commit(50)[:7]}, compared with base commit {commit(49)[:7]}"
    assert tab.inner_text("#candidate") == title
    assert tab.locator("#candidate a").last.get_attribute("href") == f"{URL}/commit/{commit(49)}"
    for order in ["parse", "draw"], ["draw", "parse"]:
        first, *own, second, other = tab.locator(".part, .case .name a").all_inner_texts()
        assert (first, own, second.startswith("History only"), other) == (title, order, True, "aside")
        tab.get_by_role("button", name="Case", exact=True).click()
    for text in commit(50)[:7], commit(49), f"{commit(49)[:7]}..{commit(50)[:7]}":
        tab.fill("#search", text)
        assert sorted(names(tab)) == ["draw", "parse"]


def test_a_candidate_that_was_compared_with_the_history_names_its_last_commit(visit):
    tab = visit(report(history({"a": noisy(10, 20)}), candidate=[run(20, {"a": 10})]))
    assert tab.inner_text("#candidate").endswith(f"compared with the recorded runs up to {commit(19)[:7]}")


def test_a_case_may_lack_a_baseline_or_a_value(visit):
    unaffected = CaseVerdict("docs", None, "ok", False, unaffected="paths")
    undecided = replace(SLOWER, name="flaky", status="suspect", regressed=False, undecided=True)
    tab = visit(showing(replace(SLOWER, baseline=None), unaffected, undecided))
    assert cell(tab, "parse", "change") == "20% slower+15% to +25%"
    assert [cell(tab, "docs", column) for column in ("status", "value", "change")] == ["Not affected", "–", "–"]
    assert cell(tab, "flaky", "status").startswith("Undecided")
    for name in "docs", "flaky", "parse":
        row(tab, name).click()
        assert opened(tab) == [name]
        assert tab.inner_text(".lead")
        assert not re.search("NaN|None|null|undefined", tab.inner_html("#rows"))

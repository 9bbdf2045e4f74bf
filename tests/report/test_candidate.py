"""A candidate that was measured against its base: its intervals and its flame graph, in a browser."""

from dataclasses import replace

import pytest

from gate import Thresholds
from gate.model.profile import Frame, Function
from gate.model.verdict import CaseVerdict, Verdict
from gate.report import page
from tests.report.sample import URL, commit
from tests.report.tab import PHONE, height_of, middle, overflow, row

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
    assert tab.text_content(".functions li") == f"+30%{HOSTILE}src/lexer.py:12 (edited)"
    assert tab.get_attribute(".functions a", "href") == f"{URL}/blob/{commit(1)}/src/lexer.py#L12"
    box(tab, HOSTILE).press("Enter")
    assert f"{HOSTILE}: 10% → 40% of the base's time with its callees; its own time +30%" in tab.inner_text(".detail")
    assert box(tab, HOSTILE).bounding_box()["width"] == box(tab, "main").bounding_box()["width"]
    assert not box(tab, "build").is_visible()
    tab.keyboard.press("Enter")
    assert box(tab, "build").is_visible()
    assert (tab.locator("img").count(), overflow(tab)) == (0, 0)


def test_frames_that_make_no_sense_stay_inside_the_graph(visit):
    frames = Frame("a", -3, 1, 1), Frame("b", 10**9, 0, 50), Frame("c", 1, -1, -1), Frame("d", 1, 0, 1e200)
    tab = visit(showing(replace(PROFILED, frames=frames)))
    assert tab.locator(".flame button").all_text_contents() == ["a", "b"]
    assert box(tab, "b").bounding_box()["width"] == box(tab, "a").bounding_box()["width"]


def test_a_profile_that_names_nothing_gives_its_reason(visit):
    tab = visit(showing(replace(SLOWER, profile_note="perf is not installed.")))
    assert ("perf is not installed." in tab.inner_text(".detail"), tab.locator(".flame").count()) == (True, 0)

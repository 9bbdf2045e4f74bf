"""The page in the dark, on a phone, by keyboard and without colour."""

import re

import pytest

from tests.report.sample import URL, clear_cut, commit, oddities, showcase
from tests.report.tab import PHONE, cell, middle, names, opened, overflow, row

pytestmark = pytest.mark.browser

# Every text's colour beside what lies under it. A canvas does the blending, whatever the colours' syntax.
COLOURS = """elements => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  const under = (element) => {
    if (element.parentElement) under(element.parentElement);
    return paint(getComputedStyle(element).backgroundColor);
  };
  return elements
    .filter((element) => element.checkVisibility() && [...element.childNodes].some((node) => node.data?.trim()))
    .map((element) => {
      const { color, fill } = getComputedStyle(element);
      return [element.textContent, under(element), paint(element instanceof SVGElement ? fill : color)];
    });
}"""


def luminance(colour):
    """As WCAG 2 defines it."""
    red, green, blue = (c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme_and_all_text_has_contrast(visit, scheme):
    texts = visit(showcase(), color_scheme=scheme).locator("body *").evaluate_all(COLOURS)
    assert (luminance(texts[0][1]) < 0.5) == (scheme == "dark")
    for text, *colours in texts:
        darker, lighter = sorted(map(luminance, colours))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, text


def test_a_status_has_a_word_and_a_shape_of_its_own(visit):
    tab = visit(clear_cut())
    cases = {
        "capped": "Over limit",
        "jumped": "Slower",
        "young": "New",
        "stepped": "Slowed lately",
        "start-up": "Steady",
        "gone": "Retired",
    }
    assert {name: cell(tab, name, "status") for name in cases} == cases
    assert len({row(tab, name).locator(".badge path").get_attribute("d") for name in cases}) == len(cases)


def test_lines_differ_by_their_dashes_and_the_legend_names_them(visit):
    tab = visit(clear_cut(10), "#case=stepped")
    lines = tab.locator(".plot").locator(".line, .limit line, .shift line")
    assert len(set(lines.evaluate_all("lines => lines.map((line) => getComputedStyle(line).strokeDasharray)"))) == 3
    assert {"Recorded runs", "Limit", "Shift", "Candidate"} <= set(tab.locator(".legend li").all_inner_texts())


@pytest.mark.parametrize(("sample", "case"), [(showcase, "parse/large.json"), (oddities, "huge"), (oddities, "added")])
def test_a_phone_never_scrolls_sideways(visit, sample, case):
    tab = visit(sample(), f"#case={case}", **PHONE)
    assert opened(tab) == [case]
    assert overflow(tab) == 0
    # The table clips what sticks out of it, so its parts are measured too.
    parts = tab.locator(".case > *, .plot text, .shifts li > *, button:visible")
    assert (
        parts.evaluate_all("all => all.filter((e) => e.getBoundingClientRect().right > 320).map((e) => e.textContent)")
        == []
    )


# The words that are broken over lines or stick out of the screen. Only names and commits may break anywhere.
MISFITS = """() => {
  const misfits = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.parentElement.checkVisibility() || node.parentElement.closest("bdi, option, .commit")) continue;
    for (const word of node.data.matchAll(/[A-Za-z]{2,}/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()];
      if (boxes.length > 1 || boxes.some(({ right }) => right > 320)) misfits.push(word[0]);
    }
  }
  return misfits;
}"""


@pytest.mark.parametrize("address", ["", "#view=compare"])
def test_large_text_on_a_phone_fits(visit, address):
    tab = visit(showcase(candidate=False), address, own_tab=True, **PHONE)
    tab.context.new_cdp_session(tab).send("Page.setFontSizes", {"fontSizes": {"standard": 32}})
    tab.reload()
    assert tab.evaluate("getComputedStyle(document.documentElement).fontSize") == "32px"
    assert (overflow(tab), tab.evaluate(MISFITS)) == (0, [])
    if not address:
        assert tab.locator("#cases thead").bounding_box()["height"] < 300


def test_a_tap_gives_the_commit(visit):
    tab = visit(clear_cut(), "#case=young", **PHONE)
    tab.touchscreen.tap(*middle(tab.locator(".plot .dot").first))
    assert commit(58)[:7] in tab.inner_text(".readout")


def test_the_chart_follows_the_width_of_the_window(visit):
    tab = visit(clear_cut(), "#case=stepped", own_tab=True)
    wide = tab.get_attribute(".plot .line", "d")
    tab.set_viewport_size({"width": 500, "height": 700})
    tab.wait_for_selector(f'.plot .line:not([d="{wide}"])')
    assert 400 < middle(tab.locator(".plot .dot").last)[0] < 500


def test_the_keyboard_reaches_a_case_and_walks_its_runs(visit):
    tab = visit(clear_cut())
    tab.keyboard.type("/stepped")
    assert names(tab) == ["stepped"]
    stops = []
    while stops[-2:] != ["Drift", "stepped"] and len(stops) < 30:
        tab.keyboard.press("Tab")
        stops.append(tab.text_content(":focus"))
        assert tab.locator(":focus").evaluate("e => getComputedStyle(e).outlineStyle") == "solid"
    assert {"Status", "Noise", "stepped"} <= set(stops)
    tab.keyboard.press("Enter")
    assert tab.get_attribute(":focus", "aria-expanded") == "true"

    for _ in "Last 30", "All", "the last run's commit", "the chart":
        tab.keyboard.press("Tab")
    for key, index in ("ArrowLeft", 58), ("Home", 0), ("PageUp", 10), ("ArrowRight", 11), ("End", 59):
        tab.keyboard.press(key)
        assert re.fullmatch(rf"[\d.]+ ms · {commit(index)[:7]} · .+", tab.get_attribute(":focus", "aria-valuetext"))


def test_enter_in_a_chart_follows_the_commit(visit):
    tab = visit(clear_cut(), "#case=stepped")
    tab.evaluate(
        "addEventListener('click', (event) => { event.preventDefault(); window.followed = event.target.href })"
    )
    tab.get_by_role("slider").press("Home")
    tab.keyboard.press("Enter")
    assert tab.evaluate("followed") == f"{URL}/commit/{commit(0)}"

"""What a reader sees in a tab."""

import pytest

PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}


def names(tab):
    return tab.locator(".case .name a").all_text_contents()


def opened(tab):
    return tab.locator(".case.open .name a").all_text_contents()


def entries(tab):
    return tab.locator(".entry h3").all_text_contents()


def row(tab, name):
    return tab.locator(".case", has=tab.get_by_role("link", name=name, exact=True))


def cell(tab, name, column):
    return row(tab, name).locator(f".{column}").text_content()


def middle(locator):
    """The centre of an element, as x and y in the window."""
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def overflow(tab):
    """How many pixels the page is wider than the screen."""
    return max(tab.evaluate("document.documentElement.scrollWidth") - tab.viewport_size["width"], 0)


def height_of(tab, value):
    """Where the value axis puts `value`, going by its printed ticks."""
    ticks = tab.locator(".plot .tick").all()
    (low, bottom), (high, top) = (
        (float(t.text_content()), middle(t.locator("line"))[1]) for t in (ticks[0], ticks[-1])
    )
    return pytest.approx(bottom + (value - low) / (high - low) * (top - bottom), abs=3)

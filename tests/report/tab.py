"""What a reader sees in a tab."""

PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}


def names(tab):
    return tab.locator(".case .name a").all_text_contents()


def opened(tab):
    return tab.locator(".case.open .name a").all_text_contents()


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

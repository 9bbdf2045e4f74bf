"""`python -m tests.report.picture` draws docs/report.png."""

from tests.report.chromium import launch
from tests.report.sample import showcase

WIDTH = 1080

if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright) as browser:
        tab = browser.new_page(viewport={"width": WIDTH, "height": 1010})
        tab.set_content(showcase(candidate=False))
        cut = tab.locator(".case").nth(1).bounding_box()["y"]
        tab.screenshot(path="docs/report.png", full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": cut})

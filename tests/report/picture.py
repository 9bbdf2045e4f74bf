"""`python -m tests.report.picture` draws docs/report.png."""

from tests.report.chromium import launch
from tests.report.sample import showcase

if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright) as browser:
        tab = browser.new_page(viewport={"width": 1180, "height": 1010})
        tab.set_content(showcase())
        tab.screenshot(path="docs/report.png")

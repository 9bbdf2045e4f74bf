"""A browser tab on a report. Whatever else a test checks, it fails on a console message or a second request."""

import pytest

from tests.report.chromium import launch


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file, offline. Keywords go to Playwright's `new_context`."""
    contexts, complaints, requests, files = [], [], set(), set()

    def open_tab(html, address="", **options):
        path = tmp_path / f"report-{len(contexts)}.html"
        path.write_text(html, encoding="utf-8")
        files.add(path.as_uri())
        contexts.append(browser.new_context(offline=True, **options))
        tab = contexts[-1].new_page()
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        tab.goto(path.as_uri() + address)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert complaints == []
    assert requests == files

"""A browser tab on a report. Whatever else a test checks, it fails on a console message or a second request."""

from contextlib import ExitStack

import pytest

from tests.report.chromium import launch


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def shared_tabs():
    """A tab for each set of options. Opening a tab takes longer than most tests do, so they are used again."""
    return {}


@pytest.fixture
def visit(browser, shared_tabs, tmp_path):
    """Opens a page from a file, offline. Keywords go to Playwright's `new_page`.

    A second visit replaces the first. A test that changes the tab's own settings must ask for `own_tab`.
    """
    complaints, requests, files, watched = [], set(), set(), set()
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
        "request": lambda request: requests.add(request.url.partition("#")[0]),
    }

    def open_tab(html, address="", *, own_tab=False, **options):
        path = tmp_path / f"report-{len(files)}.html"
        path.write_text(html, encoding="utf-8")
        files.add(path.as_uri())
        tabs, key = {} if own_tab else shared_tabs, repr(options)
        if key not in tabs:
            tabs[key] = browser.new_page(offline=True, **options)
            tabs[key].set_default_timeout(10_000)
        tab = tabs[key]
        if own_tab:
            cleanup.callback(tab.close)
        if tab not in watched:
            watched.add(tab)
            for event, listener in listeners.items():
                tab.on(event, listener)
                cleanup.callback(tab.remove_listener, event, listener)
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri() + address)
        return tab

    with ExitStack() as cleanup:
        yield open_tab
    assert complaints == []
    assert requests == files

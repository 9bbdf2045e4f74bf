"""Starts the Chromium on PATH, for the tests, the picture and the benchmark."""

import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Left alone, it calls its maker's servers at every start, and gives the text of a screenshot coloured fringes.
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-first-run",
]


def launch(playwright):
    if not (path := next(filter(None, map(shutil.which, _NAMES)), None)):
        raise RuntimeError("there is no chromium on PATH; install it")
    return playwright.chromium.launch(executable_path=path, args=_FLAGS)

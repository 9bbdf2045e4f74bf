"""Tells the person, on standard error, what is going on."""

import sys
import time
from typing import Self

from gate.output.words import clean

_TERMINAL_SECONDS = 0.1
_LOG_SECONDS = 30


def note(text: str) -> None:
    """Print a line on standard error, so that it stays out of piped results."""
    print(f"speed-gate: {clean(text)}", file=sys.stderr, flush=True)


class StatusLine:
    """Rewrites one line on a terminal. A log gets the first text, and then one now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._due = 0.0

    def show(self, text: str) -> None:
        """Replace the last text, unless that was shown a moment ago."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (_TERMINAL_SECONDS if self._live else _LOG_SECONDS)
        if self._live:
            print(f"\r\x1b[Kspeed-gate: {clean(text, 100)}", end="", file=sys.stderr, flush=True)
        else:
            note(text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live and self._due:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class Progress(StatusLine):
    """Counts work, once there is enough of it to take a while."""

    _FEWEST = 100

    def __init__(self, doing: str) -> None:
        super().__init__()
        self._doing = doing

    def __call__(self, done: int, total: int | None = None) -> None:
        """Say how far the work is."""
        if done >= self._FEWEST:
            self.show(f"{self._doing}: {done:,}" + (f" of {total:,}" if total else ""))

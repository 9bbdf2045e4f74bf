"""Says on standard error what is being measured."""

import sys
import time

from gate.output.words import clean

_LOG_SECONDS = 30


def say(text: str) -> None:
    """A line of its own, after all that the harness has printed."""
    sys.stdout.flush()
    print(f"speed-gate: {clean(text, 500)}", file=sys.stderr, flush=True)


class StatusLine:
    """Rewrites one line on a terminal. A log gets the first text, and then one now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._due = 0.0

    def show(self, text: str) -> None:
        """Replace the last text."""
        if self._live:
            print(f"\r\x1b[Kspeed-gate: {clean(text, 100)}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() >= self._due:
            self._due = time.monotonic() + _LOG_SECONDS
            say(text)

    def __enter__(self) -> "StatusLine":
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

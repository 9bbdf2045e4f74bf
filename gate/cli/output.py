"""What the commands print: results on standard output, and all else on standard error."""

import json
import os
import sys
import time
from argparse import Namespace
from typing import TYPE_CHECKING

from gate.output.words import clean

if TYPE_CHECKING:
    from gate.model.verdict import Verdict


def note(text: str) -> None:
    """A line for the person, not for a pipe."""
    print(f"speed-gate: {clean(text)}", file=sys.stderr, flush=True)


def print_json(data: object) -> None:
    """Indented JSON that is also harmless in a CI log."""
    print(json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False).replace("##[", "#\\u0023["))


def print_verdict(verdict: "Verdict", arguments: Namespace) -> int:
    """Print it in the form that was asked for, and return its exit code."""
    if arguments.json:
        print_json(verdict.to_dict())
    elif arguments.markdown:
        from gate.output.markdown import comment

        print(comment(verdict), end="")
    else:
        from gate.output.terminal import table

        print(table(verdict, colour=_colour()))
    if broken := [case for case in verdict.cases if case.blocks and case.broken]:
        from gate.output.advice import advice
        from gate.output.reasons import reason

        more = f" ({len(broken) - 1:,} more like it.)" if len(broken) > 1 else ""
        sys.stdout.flush()
        note(f"{broken[0].label}: {reason(broken[0])} {advice(broken[0], verdict)}{more}")
    return verdict.exit_code


def _colour() -> bool:
    return not os.environ.get("NO_COLOR") and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


class Progress:
    """A counter that rewrites its line on a terminal, and adds a line now and then in a log."""

    def __init__(self, doing: str) -> None:
        self.doing = doing
        self.live = sys.stderr.isatty()
        self.next = time.monotonic() + 0.3
        self.shown = False

    def __call__(self, done: int, total: int | None = None) -> None:
        """Say how far the work is, unless that was said a moment ago."""
        if time.monotonic() >= self.next or (done == 100 and not self.shown):
            self.next, self.shown = time.monotonic() + (0.1 if self.live else 2), True
            text = f"speed-gate: {self.doing}: {done:,}" + (f" of {total:,}" if total else "")
            print(f"\r{text}" if self.live else text, end="" if self.live else "\n", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.live and self.shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

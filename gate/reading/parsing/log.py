"""A text that a reader goes through line by line, and errors that name the line."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import NamedTuple

from gate.model import GateError
from gate.model.errors import located, quote
from gate.model.reading import Reading

MAX_LINES = 5_000_000
MAX_LINE = 4000
"""No result line is longer. Longer lines are never matched, which also bounds what a regex can cost."""

_NO_SETTINGS = Reading()


class Waiting(NamedTuple):
    """A benchmark whose name has been printed, and whose numbers have not come yet."""

    name: str
    at: int | None
    line: str


class Log:
    """A text, and the settings that it is read with."""

    def __init__(self, text: str, reading: Reading = _NO_SETTINGS) -> None:
        self.text = text
        self.reading = reading
        self.line: int | None = None
        """The number of the line being read."""

    @cached_property
    def open_line(self) -> int | None:
        """The number of the last line, if no newline ends it."""
        return None if self.text.endswith("\n") else self.text.count("\n") + 1

    def without_spans(self, spans: Iterable[tuple[int, int]]) -> "Log":
        """The log with these stretches of its text taken out. Every line keeps its number."""
        pieces, position = [], 0
        for start, end in spans:
            pieces += [self.text[position:start], "\n" * self.text.count("\n", start, end)]
            position = end
        return Log("".join([*pieces, self.text[position:]]), self.reading)

    def before_line_at(self, position: int) -> "Log":
        """The log up to the line that holds this position."""
        return Log(self.text[: self.text.rfind("\n", 0, position) + 1], self.reading)

    def without_lines(self, numbers: Collection[int]) -> "Log":
        """The log with these lines left blank."""
        kept = ["" if number in numbers else line for number, line in enumerate(self.text.split("\n"), 1)]
        return Log("\n".join(kept), self.reading)

    def lines(self, is_result: Callable[[str], object] | None = None, *, strip: bool = True) -> Iterator[str]:
        """Each line. An overlong one is refused if it may be a result, else skipped."""
        if self.text.count("\n") > MAX_LINES:
            raise GateError(f"it has more lines than the limit of {MAX_LINES:,}; save the results apart from the log")
        for number, match in enumerate(re.finditer(r"(?m)^(?!\Z).*", self.text), 1):
            self.line, line = number, match[0]
            if len(line) <= MAX_LINE:
                yield line.rstrip() if strip else line
            elif is_result and is_result(line):
                raise GateError(f"it is longer than the limit of {MAX_LINE:,} characters; shorten the name")
        self.line = None

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the line being read in front of an error."""
        self.line = None
        try:
            yield
        except GateError as error:
            raise GateError(f"line {self.line}: {error}" if self.line else str(error)) from None

    def check_not_waiting(self, waiting: Waiting | None, harness: str) -> None:
        """Refuse a result whose numbers never came."""
        if waiting:
            self.line = waiting.at
            raise unreadable(waiting.line, harness)

    def ends_early(self, where: str) -> GateError:
        """The error for output that is cut off, placed at its last line."""
        self.line = self.text.rstrip().count("\n") + 1
        return GateError(f"the output ends {where}; check that the harness finished")


def at_line(number: int | None) -> AbstractContextManager[None]:
    """Put a line in front of an error about something that was read earlier."""
    return located(f"line {number}") if number else nullcontext()


def unreadable(line: str, harness: str) -> GateError:
    """The error for a line that looks like a result and is not one."""
    return GateError(
        f"{quote(line.strip())} looks like a result of {harness} and cannot be read; "
        "check that the output is whole, and that nothing else printed into it"
    )

"""A user's regular expression, which is stopped before it can hang the gate."""

import time

import regex

from gate.model import GateError
from gate.model.errors import quote

Match = regex.Match[str]

_SECONDS_PER_LINE = 2.0
"""A reasonable pattern needs a twentieth of this on the longest line that is read."""
_SECONDS_PER_CHARACTER = 20e-6
"""Over a whole log, a pattern may take this on top. That stops one that is nearly as slow on every line."""


class BoundedRegex:
    """Both limits count processor time, so a busy machine does not trip them."""

    def __init__(self, pattern: str) -> None:
        try:
            self._compiled = regex.compile(pattern)
        except (regex.error, OverflowError, RecursionError) as error:
            raise GateError(f"`pattern` is not a regular expression ({error}); correct it in thresholds.yaml") from None
        self.groups = self._compiled.groupindex.keys()
        self._seconds_left = _SECONDS_PER_LINE

    def matches(self, line: str) -> list[Match]:
        """Every match in the line that is not empty."""
        self._seconds_left += len(line) * _SECONDS_PER_CHARACTER
        timeout = min(max(self._seconds_left, 0.0), _SECONDS_PER_LINE)
        start = time.thread_time()
        try:
            return [match for match in self._compiled.finditer(line, timeout=timeout) if match[0]]
        except TimeoutError:
            raise GateError(
                f"the pattern {quote(self._compiled.pattern)} takes too long to match; "
                r"in thresholds.yaml, replace a repeat inside a repeat, such as (\w+ ?)+, with a plain one, such as .+"
            ) from None
        finally:
            self._seconds_left -= time.thread_time() - start

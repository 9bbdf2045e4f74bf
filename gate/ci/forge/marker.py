"""The hidden last line of the verdict's comment: whose comment it is, and what a later run must remember."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Context
from typing import Any, Self

from gate.ci.forge import hidden

MAX_LENGTH = 32_000
"""Half of a comment, which holds the ceilings of about 2,500 cases."""
_TAG = "speed-gate"
_FOUR_DIGITS_UP = Context(prec=4, rounding=ROUND_CEILING)


@dataclass(frozen=True)
class Marker:
    """`suites`, `step` and `machines` are digests, so that no name can fill the comment."""

    suites: tuple[str, ...]
    """Empty where the run broke before its suite was known."""
    step: str
    head: str = ""
    """The commit that `ceilings` were measured at."""
    ceilings: Mapping[str, float] = field(default_factory=dict)
    """A ceiling is the worst cost that a label may accept for a case.

    These are the costs that the comment showed as blocked or accepted.
    """
    accepted: int | None = None
    """The event that put the accepting label on, once `ceilings` are accepted. 0 if its id is unknown."""
    shown: str | None = None
    """The commit that the comment is about. After a broken run it is newer than `head`."""
    machines: str | None = None
    memo: Any = None
    """The verdict as JSON, for a later run on the same commit."""
    held: bool = False
    """The commit `shown` needs a person, and its label and auto-merge were off when the comment said so."""

    def same_suite(self, other: Self) -> bool:
        """Whether the two are about one suite."""
        if self.suites and other.suites:
            return not set(self.suites).isdisjoint(other.suites)
        return self.step == other.step

    def line(self) -> str:
        """The marker as Markdown.

        If it is too long, the memo is dropped first, and then some ceilings. A case whose ceiling was dropped blocks.
        """
        values = [float(_FOUR_DIGITS_UP.create_decimal(repr(value))) for value in self.ceilings.values()]
        data = [self.suites, self.step, self.head, self.accepted, list(self.ceilings), values]
        line = hidden.pack(_TAG, [*data, self.shown, self.machines, self.memo, self.held])
        if len(line) > MAX_LENGTH and self.memo:
            return replace(self, memo=None).line()
        if len(line) > MAX_LENGTH and self.ceilings:
            keep = int(len(self.ceilings) * 0.95 * MAX_LENGTH / len(line))
            return replace(self, ceilings=dict(list(self.ceilings.items())[:keep])).line()
        return line

    @classmethod
    def find(cls, body: str) -> Self | None:
        """The marker in `body`, if it has a valid one."""
        try:
            suites, step, head, accepted, keys, values, shown, machines, memo, *rest = hidden.unpack(_TAG, body)
            ceilings = {str(key): float(value) for key, value in zip(keys, values, strict=True)}
            labelled = None if accepted is None else int(accepted)
            names = tuple(map(str, suites)), str(step), str(head)
            return cls(*names, ceilings, labelled, shown, machines, memo, held=rest[:1] == [True])
        except (ValueError, TypeError, OverflowError):
            return None

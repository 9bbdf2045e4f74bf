"""The hidden last line of our comment: which suite it is about, and what a later run must remember."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Context
from typing import Self

MAX_LENGTH = 32_000
"""Half of a comment, which holds the ceilings of about 2,500 cases."""
_MAX_UNPACKED = 2_000_000
_FOUR_DIGITS_UP = Context(prec=4, rounding=ROUND_CEILING)
# Anchored to the end, where no benchmark's name can stand.
_LINE = re.compile(r"^<!-- speed-gate ([A-Za-z0-9+/=]+) -->\s*\Z", re.MULTILINE)


def digest(*names: str | None) -> str:
    """A short stand-in for untrusted names."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Marker:
    """`suites` and `step` are digests, so that a name can neither end the HTML comment nor fill it."""

    suites: tuple[str, ...]
    """Empty where the run broke before its suite was known."""
    step: str
    head: str = ""
    ceilings: Mapping[str, float] = field(default_factory=dict)
    """The values that a reader of the comment saw blocked or accepted."""
    accepted: int | None = None
    """The event that put the accepting label on, once `ceilings` are accepted. 0 if its id is unknown."""

    def same_comment(self, other: Self) -> bool:
        """Whether a run with this marker continues the comment that has `other`."""
        if self.suites and other.suites:
            return not set(self.suites).isdisjoint(other.suites)
        return self.step == other.step

    def line(self) -> str:
        """The marker as Markdown. Ceilings that do not fit are left out, and so excuse nothing."""
        values = [float(_FOUR_DIGITS_UP.create_decimal(repr(value))) for value in self.ceilings.values()]
        data = [self.suites, self.step, self.head, self.accepted, list(self.ceilings), values]
        packed = base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 9)).decode()
        if len(packed) > MAX_LENGTH and self.ceilings:
            keep = int(len(self.ceilings) * 0.95 * MAX_LENGTH / len(packed))
            return replace(self, ceilings=dict(list(self.ceilings.items())[:keep])).line()
        return f"<!-- speed-gate {packed} -->"

    @classmethod
    def find(cls, body: str) -> Self | None:
        """The marker that ends `body`, if a sound one does."""
        if not (match := _LINE.search(body)):
            return None
        try:
            unpacked = zlib.decompressobj().decompress(base64.b64decode(match[1]), _MAX_UNPACKED)
            suites, step, head, accepted, keys, values = json.loads(unpacked)
            ceilings = {str(key): float(value) for key, value in zip(keys, values, strict=True)}
            return cls(tuple(map(str, suites)), str(step), str(head), ceilings, accepted and int(accepted))
        except (ValueError, TypeError, OverflowError, RecursionError, zlib.error):
            return None

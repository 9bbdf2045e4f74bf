"""Text that is safe to print, and nouns that agree with their number."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_COMMAND = re.compile(r"^(\s*:)(?=:)|(#)(?=#\[)")


def clean(text: str, limit: int = 2000) -> str:
    """Untrusted text on one line, unable to move a cursor or to act as a workflow command in a log."""
    text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
    if len(text) > limit:
        # Long names often differ only at their end.
        text = f"{text[: limit // 2]}…{text[-(limit // 2 - 1) :]}"
    return _COMMAND.sub("\\g<0>\u200b", text) if "::" in text or "##[" in text else text


def count(amount: int, thing: str) -> str:
    """`1 case`, `2 cases`."""
    return f"{amount:,} {thing}{'s' * (amount != 1)}"

"""Where a slower case spends its added time."""

import re
from collections.abc import Sequence
from urllib.parse import quote as url_quote

from gate.model.profile import Function
from gate.output.escaping import code, link, prose
from gate.output.numbers import share, signed

_MOST_FUNCTIONS = 5
_MOST_IN_A_COMMENT = 3
_LEAD = "Added time, as a share of the base's:"
_EDITED = " (edited by this change)"


def as_text(functions: Sequence[Function], note: str | None) -> list[str]:
    """Lines for a terminal: the functions that gained most, or why none is named."""
    if not functions:
        return [f"Profile: {note}"] if note else []
    lines = [_LEAD]
    for each in functions[:_MOST_FUNCTIONS]:
        own = each.caller or each
        caller = f", called from {own.function}" if each.caller else ""
        where = f"  {place(own)}" if own.file else ""
        lines.append(f"{signed(each.change):>8}  {each.function}{caller}{where}{_EDITED if own.touched else ''}")
    return [*lines, f"Profile: {note}"] if note else lines


def as_annotation(case: str, function: Function) -> str:
    """Plain text for the project's own line in the diff."""
    where = f"this call to {function.function}" if function.caller else function.function
    return f"{case} is slower: {where} adds {share(function.change)} to its time."


def as_markdown(functions: Sequence[Function], note: str | None, repository_url: str | None, commit: str | None) -> str:
    """The same on one line, with links into the commit where the repository's address is known."""
    if not functions:
        return prose(f"Profile: {note}") if note else ""
    items = []
    for each in functions[:_MOST_IN_A_COMMENT]:
        own = each.caller or each
        caller = f" (called from {code(own.function)})" if each.caller else ""
        where = f" at {link(code(place(own)), address(own, repository_url, commit))}" if own.file else ""
        items.append(f"{signed(each.change)} in {code(each.function)}{caller}{where}{_EDITED if own.touched else ''}")
    return f"{_LEAD} {', '.join(items)}." + (f" {prose(f'Profile: {note}')}" if note else "")


def place(function: Function) -> str:
    """Its file and line."""
    return f"{function.file}:{function.line}" if function.line else function.file or ""


def address(function: Function, repository_url: str | None, commit: str | None) -> str | None:
    """Its line on the forge, where that is known."""
    # A saved verdict is untrusted, and must not lead the reader out of this commit's files.
    segments = re.split(r"[/\\]", function.file or "")
    if not repository_url or not re.fullmatch(r"[0-9a-f]{7,64}", commit or "") or {"", ".."} & set(segments):
        return None
    anchor = f"#L{function.line}" if function.line else ""
    return f"{repository_url}/blob/{commit}/{url_quote('/'.join(segments))}{anchor}"

"""What the harnesses' `select` functions share: looking into a command's words."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PureWindowsPath

from gate.model import Case


def program(word: str) -> str:
    """A program's name without its folder or its ending. This class splits at either slash."""
    return PureWindowsPath(word).stem


def has_option(words: Sequence[str], *names: str) -> bool:
    """Whether any of these options is given, as `--name value` or as `--name=value`."""
    return any(word.partition("=")[0] in names for word in words)


def option_values(words: Sequence[str], *names: str) -> list[str]:
    """What these options are given, as `--name value` or as `--name=value`."""
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("-") else [word])]
    return [value for name, value in pairwise(parts) if name in names]


def without_option(words: Sequence[str], *names: str) -> list[str]:
    """The words without these options, each of which takes one value."""
    kept, remaining = [], iter(words)
    for word in remaining:
        if word in names:
            next(remaining, None)
        elif word.partition("=")[0] not in names:
            kept.append(word)
    return kept


def handles(cases: Sequence[Case]) -> list[str] | None:
    """Each case's handle, once; None if a case has none, as when it was read from a table that lacks it."""
    found = dict.fromkeys(case.handle for case in cases)
    return None if not found or None in found else [handle for handle in found if handle]


def any_of(texts: Sequence[str]) -> str:
    """A regex for any of the texts, in the syntax that Python, Java and JavaScript share."""
    return f"(?:{'|'.join(map(literal, texts))})"


def exactly(cases: Sequence[Case]) -> str:
    """A regex for these cases and no other, in the syntax that POSIX and Rust share."""
    # C++'s std::regex refuses a backslash before a closing bracket, and all dialects take the bracket bare.
    names = (re.sub(r"[\\^$.|?*+()\[{]", r"\\\g<0>", case.handle or case.name) for case in cases)
    return f"^({'|'.join(names)})$"


def literal(text: str) -> str:
    """A regex for this very text. Python's own escaping has sequences that other dialects refuse."""
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)

"""The one exception that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class GateError(ValueError):
    """There can be no verdict. The message names the file, the place and the fix; the exit code is 2."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any GateError raised inside."""
    try:
        yield
    except GateError as error:
        raise GateError(f"{place}: {error}") from None


def quote(value: object) -> str:
    """Untrusted input as a message may show it: short, on one line, with control characters spelled out."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    text = repr(value[:200] if isinstance(value, str) else value)
    return text if len(text) <= 120 else f"{text[:118]}…{text[-1]}"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    """The choice that `word` was most likely meant to be."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:200], list(choices), n=1, cutoff=cutoff)), None)

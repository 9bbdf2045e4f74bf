"""Numbers as programs and spreadsheets print them."""

import re
from collections.abc import Iterable
from typing import Literal

from gate.model import GateError
from gate.model.errors import quote

Mark = Literal[".", ","]

NUMBER = r"[-+−]?(?:[0-9.][0-9.,_']*+(?:[eE][-+]?[0-9]++)?|(?i:nan|inf(?:inity)?))"
"""Wide on purpose: a line with NaN or a minus must match, so that it is refused and not passed over."""

_MAX_DIGITS = 400
"""More than any float has."""
_GROUPING = " _'’\u00a0\u202f\u2009"
_UNCLEAR = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_FORMS = {
    mark: (
        rf"[-+]?(?:[0-9]*+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{2,3}})*[{other}{_GROUPING}][0-9]{{3}})"
        rf"(?:[{mark}][0-9]*+)?(?:[eE][-+]?[0-9]++)?"
    )
    for mark, other in (".,", ",.")
}


def digits(text: str, mark: Mark | None = ".") -> str:
    """The number as Python spells it. `mark` settles 1,234 and 1.234, which could be either; None refuses the first."""
    text = text.strip().replace("−", "-")
    if text.lower().lstrip("+-") in ("nan", "inf", "infinity"):
        raise GateError(f"the value is {quote(text)}; a measurement must be finite and not negative")
    if mark is None and "," in text and re.fullmatch(_UNCLEAR, text):
        raise GateError(
            f"the comma in {quote(text)} may mark thousands or decimals; "
            f"write {text.replace(',', '')} or {text.replace(',', '.')}"
        )
    for decimal in ",." if mark == "," else ".,":
        if len(text) < _MAX_DIGITS and re.fullmatch(_FORMS[decimal], text) and re.match(r"[-+]?[.,]?[0-9]", text):
            return re.sub(r"[^-+0-9eE.]", "", text if decimal == "." else text.replace(".", "").replace(",", "."))
    raise GateError(f"{quote(text)} is not a number; write it like 1234.5")


def number(text: str, mark: Mark | None = ".") -> float:
    """The value of `digits`."""
    if text.replace(".", "", 1).isdecimal() and mark != ",":
        return float(text)
    return float(digits(text, mark))


def is_unclear(text: str) -> bool:
    """Whether the one mark in a number could stand for thousands as well as for decimals."""
    return bool(re.fullmatch(_UNCLEAR, text))


def decimal_mark(texts: Iterable[str]) -> Mark | None:
    """The decimal mark that a file's numbers prove, if they prove one."""
    proven: set[Mark] = set()
    for text in texts:
        text = text.strip()
        if len(text) < _MAX_DIGITS and not is_unclear(text):
            point, comma = bool(re.fullmatch(_FORMS["."], text)), bool(re.fullmatch(_FORMS[","], text))
            if point != comma:
                proven.add("." if point else ",")
    return proven.pop() if len(proven) == 1 else None

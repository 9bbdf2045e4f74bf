"""Whose results a text holds."""

import re
from collections.abc import Iterable
from typing import Any

from gate.harnesses.protocol import Harness, JsonForm, TextForm


def json_form(document: Any, harnesses: Iterable[Harness], *, loose: bool) -> tuple[str, JsonForm] | None:
    """The harness's name and the form of one JSON document, among the loose forms or among the others."""
    for harness in harnesses:
        for form in harness.forms:
            if isinstance(form, JsonForm) and form.loose == loose and form.fits(document):
                return harness.name, form
    return None


def text_form(text: str, harness: Harness) -> TextForm | None:
    """The best form in which this harness's results stand in the text."""
    for form in harness.forms:
        if not isinstance(form, TextForm) or not any(word in text for word in form.words):
            continue
        if re.search(form.sign, text, re.MULTILINE):
            return form
    return None


def advice(text: str, harnesses: Iterable[Harness]) -> str | None:
    """What to do, where the text is a known harness's display for people."""
    for harness in harnesses:
        for sign, what in harness.advice.items():
            if sign in text:
                return f"it looks like {what}, and give that file"
    return None

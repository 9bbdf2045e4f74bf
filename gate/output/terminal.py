"""The verdict as a table for a terminal or a log."""

import textwrap
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence

from gate.model import CaseVerdict, Verdict
from gate.output import words
from gate.output.columns import NUMERIC, columns

_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"
_MARK_COLOURS = {words.FAILED: _RED, words.WARNED: _YELLOW}
_WIDTH = 110


def table(verdict: Verdict, *, colour: bool = False) -> str:
    """The whole run, then what needs explaining, and the verdict last, where the eye rests."""
    lines = [*_parts(verdict), *_explanations(verdict)]
    headline = words.headline(verdict)
    lines.append((headline, f"{_BOLD};{_MARK_COLOURS.get(headline.split()[0], _GREEN)}"))
    return "\n".join(f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text for text, style in lines)


def aligned(cells: Mapping[str, Sequence[str]], right: Collection[str]) -> list[str]:
    """Columns under their headings, as lines; the first is the headings'."""
    padded = []
    for heading, column in cells.items():
        texts = [heading, *(words.clean(cell, 100) for cell in column)]
        widths = [_width(text) for text in texts]
        widest = max(widths)
        gaps = (" " * (widest - width) for width in widths)
        padded.append([gap + text if heading in right else text + gap for text, gap in zip(texts, gaps, strict=True)])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    seen = (character for character in text if unicodedata.category(character) not in ("Mn", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in seen)


def _parts(verdict: Verdict) -> Iterator[tuple[str, str]]:
    for part, every in words.by_part(verdict):
        if title := words.where(part):
            yield words.clean(title), _BOLD
        headings, *rows = aligned({"Case": [case.label for case in every], **columns(every)}, NUMERIC)
        yield f"   {headings}", _DIM
        for case, row in zip(every, rows, strict=True):
            yield f"{words.mark(case)} {row}", _style(case)
        yield from _wrapped(" ".join(words.baseline(part, every)), _DIM, "")
        yield "", ""


def _style(case: CaseVerdict) -> str:
    return _GREEN if case.status == "faster" else _MARK_COLOURS.get(words.mark(case), "")


def _explanations(verdict: Verdict) -> Iterator[tuple[str, str]]:
    for case in sorted(verdict.cases, key=lambda case: not case.blocks):
        routine = case.status in ("ok", "faster", "new") or (case.status == "missing" and not case.blocks)
        if routine and not case.drift and not (case.status == "new" and case.note):
            continue
        place = f" ({words.where(case)})" if len(verdict.parts) > 1 else ""
        yield f"{words.mark(case)} {words.clean(case.label + place)}", _style(case)
        advice = words.advice(case, verdict, None) if case.blocks or case.accepted else ""
        creep = "" if case.drift and case.drift.exceeded else words.creep(case)
        yield from _wrapped(" ".join(filter(None, [words.reason(case), creep, advice])), "", "   ")
    for problem in verdict.problems:
        yield f"{words.FAILED} {words.clean(problem)}", _RED
    for text in (*(f"Loosened: {change}" for change in verdict.loosened), *verdict.warnings):
        yield f"{words.WARNED} {words.clean(text)}", _YELLOW


def _wrapped(text: str, style: str, indent: str) -> Iterator[tuple[str, str]]:
    for line in textwrap.wrap(words.clean(text, 10_000), _WIDTH, break_long_words=False, break_on_hyphens=False):
        yield indent + words.clean(line), style

"""The verdict as a table for a terminal or a log."""

import re
import shutil
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.model.verdict import CaseVerdict, Verdict
from gate.output import clusters, profile, reasons
from gate.output.advice import advice, next_step
from gate.output.clusters import Cluster
from gate.output.columns import NUMERIC, columns, listed
from gate.output.headline import headline, remedies
from gate.output.marks import FAILED, WARNED, mark
from gate.output.scopes import by_scope, footer, not_measured, scope_name
from gate.output.words import clean

_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"
_MARK_COLOURS = {FAILED: _RED, WARNED: _YELLOW}
_WIDTH_WITHOUT_A_TERMINAL = 120
_WIDEST_PROSE = 110
_NARROWEST_NAME = 20
# The columns that are left out where the table is too wide, in this order.
_OPTIONAL = (
    "Min. change",
    "Trend",
    "Attempts",
    "Rounds",
    "Spread",
    "Detects",
    "Relative",
    "Baseline",
    "Limits",
    "Value",
)
_WIDEST_CELL = 100
_LONGEST_PARAGRAPH = 10_000
_INDENT = "   "
# Latin text and the signs that the table itself adds.
_NARROW = re.compile("[ -\u02ff≤≥▁-█]*")


class _Line(NamedTuple):
    text: str
    style: str = ""


def table(verdict: Verdict, *, colour: bool = False, pull_request: bool = True) -> str:
    """The whole run, then what needs explaining, and the verdict last, since that line stays on the screen."""
    last = headline(verdict, pull_request=pull_request)
    lines = [
        *_scopes(verdict),
        *_explanations(verdict, pull_request),
        *_messages(verdict, pull_request),
        _Line(str(last), f"{_BOLD};{_MARK_COLOURS.get(last.mark, _GREEN)}"),
    ]
    return "\n".join(f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text for text, style in lines)


def aligned(cells: Mapping[str, Sequence[str]], right: Collection[str]) -> list[str]:
    """Columns under their headings, as lines; the first is the headings'."""
    padded = []
    for heading, column in cells.items():
        texts = [heading, *(clean(cell, _WIDEST_CELL) for cell in column)]
        widths = [_width(text) for text in texts]
        widest = max(widths)
        gaps = (" " * (widest - width) for width in widths)
        padded.append([gap + text if heading in right else text + gap for text, gap in zip(texts, gaps, strict=True)])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def _width(text: str) -> int:
    if _NARROW.fullmatch(text):
        return len(text)
    from wcwidth import wcswidth  # Loading its tables takes as long as a small check.

    return wcswidth(text)


def _scopes(verdict: Verdict) -> Iterator[_Line]:
    for scope, cases in by_scope(verdict):
        if title := scope_name(scope):
            yield _Line(clean(title), _BOLD)
        shown = listed(cases)
        headings, *rows = _fitted([case.label for case in shown], columns(shown))
        yield _Line(_INDENT + headings, _DIM)
        for case, row in zip(shown, rows, strict=True):
            yield _Line(f"{mark(case)} {row}", _style(case))
        yield from _wrapped(footer(scope, cases, verdict.base_commit), _DIM)
        yield _Line("")


def _terminal_width() -> int:
    return shutil.get_terminal_size((_WIDTH_WITHOUT_A_TERMINAL, 0)).columns


def _fitted(names: Sequence[str], cells: dict[str, list[str]]) -> list[str]:
    """The table, fitted to the terminal's width.

    Optional columns are dropped first, and then long names are shortened.
    """
    room = _terminal_width() - len(_INDENT)
    widths = {heading: max(map(_width, [heading, *column])) + 2 for heading, column in cells.items()}
    longest_name = max(map(_width, map(clean, names)), default=0)
    for heading in _OPTIONAL:
        # The last three optional columns matter more than the middle of a long name.
        wanted = min(longest_name, room // 3 if heading in _OPTIONAL[-3:] else room // 2)
        if sum(widths.values()) + wanted > room:
            widths.pop(heading, None)
    limit = max(room - sum(widths.values()), _NARROWEST_NAME)
    return aligned({"Case": [clean(name, limit) for name in names], **{key: cells[key] for key in widths}}, NUMERIC)


def _style(case: CaseVerdict) -> str:
    return _GREEN if case.status == "faster" else _MARK_COLOURS.get(mark(case), "")


def _explanations(verdict: Verdict, pull_request: bool) -> Iterator[_Line]:
    noteworthy = filter(_needs_explaining, verdict.cases)
    drifting = [[case] for case in verdict.cases if case.drift and case.passed and not case.incomparable]
    given: set[str] = set()
    for cluster in (*clusters.clusters(noteworthy), *drifting):
        to_do = advice(cluster[0], verdict, pull_request=pull_request)
        yield from _explanation(cluster, verdict, "" if to_do in given else to_do)
        given.add(to_do)


def _needs_explaining(case: CaseVerdict) -> bool:
    """The table says enough of a case that passed or is merely absent."""
    if case.metric and case.advisory and not case.worse:
        return False
    return case.blocks or case.incomparable or not (case.passed or case.status == "missing")


def _explanation(cluster: Cluster, verdict: Verdict, to_do: str) -> Iterator[_Line]:
    first = cluster[0]
    if len(cluster) == 1:
        title, sentences = first.label, [reasons.reason(first), "" if first.drifted else reasons.drift(first)]
    else:
        title, sentences = clusters.title(cluster), [clusters.reason(cluster)]
    if len(verdict.parts) > 1:
        title += f" ({scope_name(first)})"
    yield _Line(f"{mark(first)} {clean(title, max(_terminal_width() - len(_INDENT), _NARROWEST_NAME))}", _style(first))
    sentences.append(to_do)
    yield from _wrapped(" ".join(filter(None, sentences)), indent=_INDENT)
    profiled = next((case for case in cluster if case.profile), first)
    for line in profile.as_text(profiled.profile, profiled.profile_note):
        yield _Line(_INDENT + clean(line))


def _messages(verdict: Verdict, pull_request: bool) -> Iterator[_Line]:
    for problem in verdict.problems:
        yield from _message(FAILED, problem)
    if verdict.base_failure is not None:
        sign = FAILED if verdict.base_blocks else WARNED
        yield from _message(sign, f"The base could not be measured: {verdict.base_failure}")
    needs_person = () if verdict.stops_merge else verdict.needs_person
    for text in (*needs_person, *(f"Loosened: {change}" for change in verdict.loosened), *verdict.warnings):
        yield from _message(WARNED, text)
    # Advice on a case stands with that case.
    to_do = "" if any(case.blocks for case in verdict.cases) else next_step(verdict, pull_request=pull_request)
    for text in (not_measured(verdict), *remedies(verdict), to_do):
        yield from _wrapped(text)


def _message(sign: str, text: str) -> Iterator[_Line]:
    first, *output = text.strip().splitlines() or [""]
    # In a log, a message stays on one line, so that it can be searched for.
    in_terminal = shutil.get_terminal_size((0, 0)).columns
    lines = [line.text for line in _wrapped(first, indent=_INDENT)] if in_terminal else []
    start, *rest = lines or [clean(first)]
    yield from (_Line(text, _MARK_COLOURS[sign]) for text in (f"{sign} {start.strip()}", *rest))
    for line in output:
        yield _Line(_INDENT + clean(line), _DIM)


def _wrapped(text: str, style: str = "", indent: str = "") -> Iterator[_Line]:
    width = max(min(_terminal_width() - len(indent), _WIDEST_PROSE), _NARROWEST_NAME)
    for line in textwrap.wrap(clean(text, _LONGEST_PARAGRAPH), width, break_long_words=False, break_on_hyphens=False):
        # Wrapping can bring a workflow command to the start of a line.
        yield _Line(indent + clean(line), style)

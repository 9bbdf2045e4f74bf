"""The verdict as a pull request comment or a job summary."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote as url_quote

from gate.model import CaseVerdict, MarkedLine, ScopeSummary, Verdict
from gate.output import words
from gate.output.columns import NUMERIC, columns

# Words that no renderer turns into markup, a link, a mention, an issue reference or an emoji.
_HARMLESS = re.compile(r"(?!.*(?:www\.|gh-\d))[(']*[±+-]?(?:[^\W_]|[.,%/×≤≥▁-█'-])*[).,;:']*|[<>]", re.IGNORECASE)
_TOKEN = re.compile(r"(?<![^\s(])'[^']*'(?![^\s.,;:)])|\S+?(?=[.,;:)]*(?:\s|$))")
_LISTED = 25
# Room for the closing tags and the line that counts what was left out.
_RESERVE = 600


def code(text: str) -> str:
    """Untrusted text as an inline code span, inside which nothing is markup and nobody is mentioned."""
    text = words.clean(text, 300)
    fence = "`" * (_longest_backticks(text) + 1)
    return f"{fence} {text} {fence}" if "`" in text or text != text.strip() or not text else f"`{text}`"


def prose(text: str) -> str:
    """A sentence that holds untrusted parts: what is quoted, and any word that could be markup, becomes code."""

    def safe(found: re.Match[str]) -> str:
        word = found[0]
        if len(word) > 2 and word[0] == word[-1] == "'":
            return code(word[1:-1])
        return word.replace("<", "&lt;").replace(">", "&gt;") if _HARMLESS.fullmatch(word) else code(word)

    return _TOKEN.sub(safe, words.clean(text))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def comment(
    verdict: Verdict,
    *,
    commit_url: str | None = None,
    run_url: str | None = None,
    accept_label: str = "accept-slowdown",
    notes: Sequence[str] = (),
    limit: int = 60_000,
) -> str:
    """At most `limit` bytes, with what blocks first. `notes` are trusted lines of Markdown."""
    page = _Page(limit - _RESERVE)
    page.add(f"### {words.headline(verdict)}\n")
    page.add(_origin(verdict, commit_url, run_url) + "\n")
    page.section(None, [f"{words.FAILED} {prose(problem)}" for problem in verdict.problems], _LISTED)
    for note in notes:
        page.add(f"{note}\n")

    def items(cases: Iterable[CaseVerdict]) -> list[str]:
        return [_item(case, verdict, accept_label) for case in sorted(cases, key=_severity)]

    cases = verdict.cases
    page.section(None, items(case for case in cases if case.blocks), len(cases), share=0.6)
    page.section(f"Accepted by the label {code(accept_label)}", items(c for c in cases if c.accepted), _LISTED)
    page.section("This change loosens the thresholds", [prose(change) for change in verdict.loosened], _LISTED)
    odd = (c for c in cases if words.mark(c) == words.WARNED or (c.status == "new" and c.note))
    page.section("Not blocking", items(case for case in odd if not case.accepted), 10)
    page.section("Faster", items(case for case in cases if case.status == "faster"), 10)
    creeping = sorted(
        (c for c in cases if c.drift and not c.drift.exceeded), key=lambda c: -c.drift.total if c.drift else 0
    )
    page.section("Creep", [f"{_title(case, verdict)} {prose(words.creep(case))}" for case in creeping], 10)
    page.section(None, [f"{words.WARNED} {prose(warning)}" for warning in verdict.warnings], 10)
    parts = words.by_part(verdict)
    for part, own in parts:
        title = f"{code(words.where(part))}: " if len(parts) > 1 else ""
        page.add(title + prose(" ".join(words.baseline(part, own))) + "\n")
    if cases:
        _stats(page, parts)
    return page.text()


class _Page:
    """Lines within a budget of bytes."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.lines: list[str] = []

    def fits(self, lines: Iterable[str]) -> bool:
        return sum(len(line.encode()) + 1 for line in lines) <= self.room

    def add(self, *lines: str, always: bool = False) -> bool:
        if not always and not self.fits(lines):
            return False
        self.room -= sum(len(line.encode()) + 1 for line in lines)
        self.lines += lines
        return True

    def section(self, title: str | None, items: Sequence[str], most: int, share: float = 0.3) -> None:
        """A list that takes at most a share of the room that is left, and counts what it leaves out."""
        if not items or (title and not self.add(f"**{title}**\n")):
            return
        floor, shown = self.room * (1 - share), 0
        while shown < min(most, len(items)) and self.room > floor and self.add(f"- {items[shown]}"):
            shown += 1
        if shown < len(items):
            self.add(f"- … and {len(items) - shown:,} more")
        self.add("", always=True)

    def text(self) -> str:
        return "\n".join(self.lines).rstrip() + "\n"


def _origin(verdict: Verdict, commit_url: str | None, run_url: str | None) -> str:
    def link(text: str, url: str | None) -> str:
        return f"[{text}]({url_quote(url, safe=':/?=&%#')})" if url else text

    places = [code(words.where(part)) for part in verdict.parts[:4] if words.where(part)]
    commit = [link(code(verdict.commit[:7]), commit_url)] if verdict.commit else []
    facts = " · ".join([*commit, *places, *([link("see the run", run_url)] if run_url else [])])
    return facts and f"Measured: {facts}"


def _severity(case: CaseVerdict) -> tuple[bool, bool, float]:
    return not case.blocks, case.status == "missing" and not case.blocks, -abs(case.change or 1e9 * case.broken)


def _title(case: CaseVerdict, verdict: Verdict) -> str:
    place = f" ({code(words.where(case))})" if len(verdict.parts) > 1 else ""
    return f"{code(case.label)}{place} {words.trend(case)}".rstrip()


def _item(case: CaseVerdict, verdict: Verdict, accept_label: str) -> str:
    advice = words.advice(case, verdict, f"'{accept_label}'") if case.blocks or case.accepted else ""
    excuse = "It is advisory." if case.advisory and case.status in words.BAD else ""
    sentences = (prose(text) for text in (f"{words.reason(case)} {excuse}".strip(), advice) if text)
    return "<br>".join([f"{words.mark(case)} {_title(case, verdict)}", *sentences])


def _stats(page: _Page, parts: list[tuple[ScopeSummary, list[CaseVerdict]]]) -> None:
    page.add("<details>\n<summary>Speed stats:</summary>\n", always=True)
    left_out = 0
    for part, cases in parts:
        if len(parts) > 1:
            page.add(f"**{code(words.where(part))}**\n")
        if not (part.logs and page.add(*_logs(part))):
            left_out += _table(page, cases)
    if left_out:
        page.add(f"{words.count(left_out, 'more case')} did not fit here: see the job summary.\n", always=True)
    page.add("</details>", always=True)


def _logs(part: ScopeSummary) -> Iterable[str]:
    for number, log in enumerate(part.logs, 1):
        if len(part.logs) > 1:
            yield f"{'Attempt' if len(part.logs) == part.attempts else 'Log'} {number}:\n"
        text = "\n".join(map(_marked, log))
        fence = "`" * max(3, _longest_backticks(text) + 1)
        yield f"{fence}\n{text}\n{fence}\n"


def _marked(line: MarkedLine) -> str:
    return {None: "", True: f"{words.PASSED} ", False: f"{words.FAILED} "}[line.passed] + words.clean(line.text)


def _table(page: _Page, cases: list[CaseVerdict]) -> int:
    """Add as many rows as fit, and count the others."""
    cells = columns(cases)
    header = (
        f"| | Case | {' | '.join(cells)} |",
        f"|---|---|{'|'.join('--:' if h in NUMERIC else '---' for h in cells)}|",
    )
    rows = [
        "| "
        + " | ".join(cell.replace("|", r"\|") for cell in (words.mark(case), code(case.label), *map(prose, row)))
        + " |"
        for case, *row in zip(cases, *cells.values(), strict=True)
    ]
    if not page.fits([*header, *rows]):
        ranked = sorted(zip(cases, rows, strict=True), key=lambda pair: (pair[0].status == "ok", _severity(pair[0])))
        rows = [row for _, row in ranked]
    shown = 0
    if rows and page.add(*header):
        while shown < len(rows) and page.add(rows[shown]):
            shown += 1
        page.add("", always=True)
    return len(rows) - shown

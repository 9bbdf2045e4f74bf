"""The folded end of a comment: the harness's own lines with their marks, or else a table of every case."""

from collections.abc import Iterator, Sequence

from gate.model.verdict import CaseVerdict, ScopeSummary
from gate.output.columns import NUMERIC, columns, listed
from gate.output.escaping import code, code_block, prose, table_row
from gate.output.marks import FAILED, PASSED, mark
from gate.output.page import Page
from gate.output.scopes import scope_name
from gate.output.words import count

_LINE_MARKS = {None: "", True: f"{PASSED} ", False: f"{FAILED} "}


def add_details(page: Page, scopes: Sequence[tuple[ScopeSummary, list[CaseVerdict]]]) -> None:
    """Add the details, as far as they fit on the page."""
    page.add("<details>\n<summary>Speed stats:</summary>\n", always=True)
    left_out = 0
    for scope, cases in scopes:
        if len(scopes) > 1:
            page.add(f"**{code(scope_name(scope))}**\n")
        if not (scope.logs and page.add(*_logs(scope))):
            left_out += _add_table(page, listed(cases))
    if left_out:
        page.add(f"{count(left_out, 'more case')} did not fit here: see the job summary.\n", always=True)
    page.add("</details>", always=True)


def _logs(scope: ScopeSummary) -> Iterator[str]:
    for number, log in enumerate(scope.logs, 1):
        if len(scope.logs) > 1:
            yield f"{'Attempt' if len(scope.logs) == scope.attempts else 'Log'} {number}:\n"
        yield code_block(_LINE_MARKS[line.passed] + line.text for line in log) + "\n"


def _add_table(page: Page, cases: list[CaseVerdict]) -> int:
    """Add as many rows as fit, and count the others."""
    cells = columns(cases)
    alignments = ("--:" if heading in NUMERIC else "---" for heading in cells)
    header = f"| | Case | {' | '.join(cells)} |", f"|---|---|{'|'.join(alignments)}|"
    rows = [_row(case, row) for case, *row in zip(cases, *cells.values(), strict=True)]
    shown = 0
    if rows and page.add(*header):
        while shown < len(rows) and page.add(rows[shown]):
            shown += 1
        page.add("", always=True)
    return len(rows) - shown


def _row(case: CaseVerdict, cells: Sequence[str]) -> str:
    return table_row([mark(case), code(case.label), *map(prose, cells)])

"""How two versions compare, for the terminal and for release notes."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from gate.model.errors import quote
from gate.model.verdict import CaseVerdict, Verdict
from gate.output import figures, profile
from gate.output.change import with_interval
from gate.output.columns import listed
from gate.output.escaping import code, prose, table_row
from gate.output.marks import WARNED
from gate.output.numbers import signed
from gate.output.scopes import by_scope, not_measured, scope_name
from gate.output.terminal import aligned
from gate.output.words import clean, count

_NUMBERS = ("Old", "New", "Change (95% interval)")
_LONGEST_NAME = 80
_FINDINGS = {
    "slower": "slower",
    "suspect": "maybe slower",
    "faster": "faster",
    "ok": "no clear change",
    "new": "added",
    "missing": "gone",
    "failed": "failed",
}
_FINDINGS_FOR_OTHER_UNITS = {"slower": "worse", "suspect": "maybe worse", "faster": "better"}


def mean_change(verdict: Verdict) -> float | None:
    """The geometric mean of the benchmarks' costs, new over old, as a change. Secondary metrics are left out."""
    ratios = _ratios(verdict)
    return geometric_mean(ratios) - 1 if ratios else None


def _ratios(verdict: Verdict) -> list[float]:
    changes = (case.change for case in verdict.cases if case.metric is None)
    return [1 + change for change in changes if change is not None and -1 < change < math.inf]


def terminal(verdict: Verdict, old: str, new: str) -> str:
    """A table for each scope, and the answer last."""
    lines = []
    for scope, every_case in by_scope(verdict):
        cases = listed(every_case)
        title = [clean(scope_name(scope))] if scope_name(scope) else []
        lines += [*title, *aligned({"Case": [case.label for case in cases], **_cells(cases)}, _NUMBERS), ""]
    for case in verdict.cases:
        if explanation := profile.as_text(case.profile, case.profile_note):
            lines += [clean(case.label), *(f"   {clean(line)}" for line in explanation)]
    lines += [f"{WARNED} {clean(text)}" for text in _remarks(verdict)]
    lines.append(clean(f"{_short(new)} against {_short(old)}: {_answer(verdict)}"))
    return "\n".join(lines)


def markdown(verdict: Verdict, old: str, new: str) -> str:
    """The answer first, then a table for each scope."""
    blocks = [f"### Speed of {code(_short(new))} against {code(_short(old))}", _answer(verdict)]
    scopes = by_scope(verdict)
    for scope, every_case in scopes:
        cases = listed(every_case)
        if len(scopes) > 1 and scope_name(scope):
            blocks.append(f"#### {code(scope_name(scope))}")
        cells = {heading: list(map(prose, column)) for heading, column in _cells(cases).items()}
        blocks.append(_table({"Case": [code(case.label) for case in cases], **cells}))
    profiles = ((case, profile.as_markdown(case.profile, case.profile_note, None, None)) for case in verdict.cases)
    blocks += [f"{code(case.label)}: {text}" for case, text in profiles if text]
    blocks += [f"{WARNED} {prose(text)}" for text in _remarks(verdict)]
    return "\n\n".join(blocks)


def _table(cells: dict[str, list[str]]) -> str:
    rule = ["--:" if heading in _NUMBERS else "---" for heading in cells]
    rows = [list(cells), rule, *zip(*cells.values(), strict=True)]
    return "\n".join(map(table_row, rows))


def _cells(cases: Sequence[CaseVerdict]) -> dict[str, list[str]]:
    return {
        "Old": [figures.value(case, case.baseline) for case in cases],
        "New": [figures.value(case, case.value) for case in cases],
        "Change (95% interval)": ["" if c.change is None else with_interval(c.change, c.interval) for c in cases],
        "Finding": list(map(_finding, cases)),
    }


def _finding(case: CaseVerdict) -> str:
    if case.against is None and not (case.broken or case.unaffected):
        return "not compared" if case.note else "added"
    return (_FINDINGS if figures.is_speed(case) else _FINDINGS | _FINDINGS_FOR_OTHER_UNITS)[case.status]


def _answer(verdict: Verdict) -> str:
    """The summary sentence. It contains no case name, so it is safe in Markdown."""
    counted = [case for case in verdict.cases if case.metric is None or not (case.advisory or case.status == "ok")]
    order = list(_FINDINGS)
    findings = Counter(_finding(case) for case in sorted(counted, key=lambda case: order.index(case.status)))
    tally = [f"{amount:,} {'with ' * (finding == _FINDINGS['ok'])}{finding}" for finding, amount in findings.items()]
    answer = f"{', '.join(tally)}." if tally else "No case was compared."
    if (mean := mean_change(verdict)) is not None:
        answer += f" Geometric mean of {count(len(_ratios(verdict)), 'case')}: {signed(mean)} (+ is slower)."
    return answer


def _short(name: str) -> str:
    return name[:10] if re.fullmatch("[0-9a-f]{40,64}", name) else clean(name, _LONGEST_NAME)


def _remarks(verdict: Verdict) -> Iterator[str]:
    yield from verdict.problems
    yield from filter(None, [not_measured(verdict)])
    if any(map(figures.values_disagree, verdict.cases)):
        yield "Changes come from the rounds. Old and New come from single runs, which are noisier."
    yield from (
        f"{quote(case.label)}: {case.note}" for case in verdict.cases if case.status == "failed" or case.incomparable
    )
    yield from (*verdict.needs_person, *verdict.warnings)

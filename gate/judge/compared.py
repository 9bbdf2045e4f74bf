"""Cases that were measured in rounds beside the base. Their test is over; only drift is left to the history."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.baseline.table import RunTable
from gate.judge.evidence import Finding, Subject, findings
from gate.model.case import median
from gate.model.rounds import Comparison


def compared_findings(
    subjects: Sequence[Subject], comparisons: Mapping[int, Comparison], past: RunTable, budget: float
) -> dict[int, Finding]:
    """The finding for each column, as the sequential test gave it."""
    alone = [replace(subject, attempts=[replace(case, base=None) for case in subject.attempts]) for subject in subjects]
    from_history = findings(alone, past, budget)
    return {s.column: _finding(s, comparisons[s.column], from_history[s.column]) for s in subjects}


def _finding(subject: Subject, comparison: Comparison, from_history: Finding) -> Finding:
    value = median([case.value or 0.0 for case in subject.attempts])
    return from_history._replace(
        against="base",
        judged=True,
        value=value,
        baseline=_base_value(value, comparison, higher=subject.better == "higher"),
        change=comparison.change,
        spread=comparison.spread,
        detectable=comparison.detectable,
        slower=comparison.finding == "slower",
        suspect=comparison.finding == "suspect",
        faster=comparison.finding == "faster",
    )


def _base_value(value: float, comparison: Comparison, *, higher: bool) -> float:
    """What agrees with the plain value and the change. The rounds' own numbers are inflated by running side by side."""
    ratio = 1 + comparison.change
    if value and 0 < ratio < math.inf:
        return value * ratio if higher else value / ratio
    return median([each.base.value for each in comparison.rounds]) if comparison.rounds else math.nan

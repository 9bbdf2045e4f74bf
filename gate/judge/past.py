"""Compares cases with their history, by converting them to arrays for the statistics and back."""

from collections.abc import Iterator, Sequence

import numpy as np

from gate import stats
from gate.baseline.table import RunTable
from gate.judge.findings import Finding, Subject
from gate.model import units
from gate.model.verdict import Drift
from gate.stats.arrays import padded


def against_history(subjects: Sequence[Subject], past: RunTable, false_alarms: float) -> dict[int, Finding | int]:
    """For each subject's column, its finding; or how many runs it has, where those are too few to judge by."""
    batches: dict[tuple[bool, bool], list[Subject]] = {}
    for subject in subjects:
        # Cases that cannot block, and memory, must not move the critical value of the others.
        is_memory = subject.attempts[0].metric is not None and not units.is_timed(subject.unit)
        batches.setdefault((subject.rule.gates, is_memory), []).append(subject)
    found: dict[int, Finding | int] = {}
    for (gates, _), batch in batches.items():
        budget = sum(subject.chance for subject in batch) if gates else false_alarms
        found.update(zip([subject.column for subject in batch], _test(batch, past, budget), strict=True))
    return found


def drifts(subjects: Sequence[Subject], values: Sequence[float], past: RunTable) -> dict[int, Drift]:
    """The columns that have been getting worse by small steps, up to these values."""
    if not (subjects and past.rows):
        return {}
    totals, first_rows = stats.drift(
        np.vstack([past.values[:, [subject.column for subject in subjects]], values]),
        higher=np.array([subject.better == "higher" for subject in subjects]),
        min_change=np.array([subject.rule.min_change for subject in subjects]),
        min_amount=np.array([subject.min_amount for subject in subjects]),
    )
    found = {}
    for index in np.flatnonzero(np.isfinite(totals)).tolist():
        subject, row = subjects[index], min(int(first_rows[index]), len(past.rows) - 1)
        total, since = units.tidy(totals[index]), past.rows[row]
        found[subject.column] = Drift(total, len(past.rows) - row, since.commit, since.time, subject.rule.max_drift)
    return found


def _test(batch: list[Subject], past: RunTable, budget: float) -> Iterator[Finding | int]:
    columns, zero = [subject.column for subject in batch], np.array([subject.about_zero for subject in batch])
    references = [[c.reference.value if c.reference else None for c in subject.attempts] for subject in batch]
    found = stats.against_history(
        np.maximum(padded([[case.value for case in subject.attempts] for subject in batch]), zero),
        np.maximum(past.values[:, columns], zero),
        higher=np.array([subject.better == "higher" for subject in batch]),
        timed=np.array([units.is_timed(subject.unit) for subject in batch]),
        min_change=np.array([subject.rule.min_change for subject in batch]),
        min_amount=np.array([subject.min_amount for subject in batch]),
        budget=budget,
        reference_now=None if past.references is None else padded(references),
        reference_past=None if past.references is None else past.references[:, columns],
    )
    arrays = [np.where(values <= zero * (1 + 1e-9), 0.0, values) for values in (found.value, found.baseline)]
    arrays += [found.change, found.spread, found.detectable, found.slower, found.suspect, found.faster, found.large]
    for judged, runs, *row in zip(*(array.tolist() for array in (found.judged, found.runs, *arrays)), strict=True):
        yield Finding("history", *row)._replace(runs=runs) if judged else runs

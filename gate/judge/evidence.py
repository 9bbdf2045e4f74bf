"""Hands cases to the statistics as arrays, and takes back what they found for each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gate import stats
from gate.baseline.table import Past, Table
from gate.model import Case, Direction
from gate.thresholds import Rule


@dataclass(frozen=True, slots=True)
class Subject:
    """A measured case, with its rule and its column in the table of earlier runs."""

    attempts: list[Case]
    rule: Rule
    better: Direction | None
    column: int
    min_amount: float = 0.0
    """`min_change` where it is an amount, in the case's unit."""

    @property
    def paired(self) -> bool:
        """Whether the base commit was measured beside it."""
        return any(case.base for case in self.attempts)


class Finding(NamedTuple):
    """One case's row of `stats.Evidence`, and its creep."""

    against: Literal["history", "base"]
    runs: int
    judged: bool
    value: float
    baseline: float
    change: float
    spread: float
    detectable: float
    slower: bool
    suspect: bool
    faster: bool
    creep: float
    creep_since: int


def findings(subjects: Sequence[Subject], past: Past, budget: float) -> dict[int, Finding]:
    """The finding for each column. Cases that cannot block are tested apart, so that they use none of the budget."""
    batches: dict[tuple[bool, bool], list[Subject]] = {}
    for subject in subjects:
        if subject.better:
            batches.setdefault((subject.rule.gates, subject.paired), []).append(subject)
    gating = sum(len(batch) for (gates, _), batch in batches.items() if gates)
    found: dict[int, Finding] = {}
    for (gates, paired), batch in batches.items():
        share = budget * len(batch) / gating if gates else budget
        found.update(zip([s.column for s in batch], _test(batch, past, share, paired), strict=True))
    return found


def _test(batch: list[Subject], past: Past, budget: float, paired: bool) -> Iterator[Finding]:
    columns = [subject.column for subject in batch]
    higher = np.array([subject.better == "higher" for subject in batch])
    min_change = np.array([subject.rule.min_change for subject in batch])
    earlier = past.values[:, columns]

    def beside(table: Table | None) -> Table:
        return np.full_like(earlier, np.nan) if table is None else table[:, columns]

    if paired:
        pairs = [[(case, case.base) for case in subject.attempts if case.base] for subject in batch]
        head = [[case.samples or (case.value or 0.0,) for case, _ in each] for each in pairs]
        base = [[side.samples or (side.value,) for _, side in each] for each in pairs]
        e = stats.against_base(
            head, base, earlier, beside(past.bases), higher=higher, min_change=min_change, budget=budget
        )
    else:
        now = _padded([[case.value for case in subject.attempts] for subject in batch])
        sides = None
        if past.references is not None:
            sides = [[case.reference.value if case.reference else None for case in s.attempts] for s in batch]
        e = stats.against_history(
            now,
            earlier,
            higher=higher,
            min_change=min_change,
            budget=budget,
            reference_now=_padded(sides) if sides else None,
            reference_past=beside(past.references) if sides else None,
        )
    creep = stats.creep(np.vstack([earlier, e.value]), higher=higher, min_change=min_change)
    arrays = e.runs, e.judged, e.value, e.baseline, e.change, e.spread, e.detectable, e.slower, e.suspect, e.faster
    for row in zip(*(array.tolist() for array in (*arrays, *creep)), strict=True):
        yield Finding("base" if paired else "history", *row)


def _padded(columns: Sequence[Sequence[float | None]]) -> Table:
    depth = max(map(len, columns))
    return np.array([[*column, *[math.nan] * (depth - len(column))] for column in columns], dtype=float).T

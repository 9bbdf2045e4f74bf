"""Hands cases to the statistics as arrays, and takes back what they found for each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from gate import stats
from gate.baseline.table import RunTable, Table
from gate.model import Case, Direction
from gate.model.units import is_timed
from gate.stats.arrays import Bools, Floats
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
    """One case's row of `stats.Evidence`, and its drift."""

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
    drift: float
    drift_since: int
    interval: tuple[float, float] | None = None
    """Of `change`, at 95%, where the base was measured."""


class _Settings(TypedDict):
    """What both tests are told about a batch of cases."""

    higher: Bools
    timed: Bools
    min_change: Floats
    min_amount: Floats
    budget: float


def findings(subjects: Sequence[Subject], past: RunTable, budget: float) -> dict[int, Finding]:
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


def _test(batch: list[Subject], past: RunTable, budget: float, paired: bool) -> Iterator[Finding]:
    settings = _Settings(
        higher=np.array([subject.better == "higher" for subject in batch]),
        timed=np.array([is_timed(subject.attempts[0].unit) for subject in batch]),
        min_change=np.array([subject.rule.min_change for subject in batch]),
        min_amount=np.array([subject.min_amount for subject in batch]),
        budget=budget,
    )
    columns = [subject.column for subject in batch]
    earlier = past.values[:, columns]
    if paired:
        earlier_bases = np.full_like(earlier, np.nan) if past.bases is None else past.bases[:, columns]
        found = _against_base(batch, earlier, earlier_bases, settings)
    else:
        earlier_references = None if past.references is None else past.references[:, columns]
        found = _against_history(batch, earlier, earlier_references, settings)
    drifts = stats.drift(
        np.vstack([earlier, found.value]),
        higher=settings["higher"],
        min_change=settings["min_change"],
        min_amount=settings["min_amount"],
    )

    arrays = [found.runs, found.judged, found.value, found.baseline, found.change, found.spread, found.detectable]
    arrays += [found.slower, found.suspect, found.faster, *drifts]
    intervals = [
        (low, high) if math.isfinite(high) else None
        for low, high in zip(found.low.tolist(), found.high.tolist(), strict=True)
    ]
    for row in zip(*(array.tolist() for array in arrays), intervals, strict=True):
        yield Finding("base" if paired else "history", *row)


def _against_base(batch: list[Subject], earlier: Table, earlier_bases: Table, settings: _Settings) -> stats.Evidence:
    rounds = [[(case, case.base) for case in subject.attempts if case.base] for subject in batch]
    heads = [[head.samples or (head.value or 0.0,) for head, _ in pairs] for pairs in rounds]
    bases = [[base.samples or (base.value,) for _, base in pairs] for pairs in rounds]
    return stats.against_base(heads, bases, earlier, earlier_bases, **settings)


def _against_history(
    batch: list[Subject], earlier: Table, earlier_references: Table | None, settings: _Settings
) -> stats.Evidence:
    now = _padded([[case.value for case in subject.attempts] for subject in batch])
    if earlier_references is None:
        return stats.against_history(now, earlier, **settings)
    sides = [[case.reference for case in subject.attempts] for subject in batch]
    references = _padded([[side.value if side else None for side in attempts] for attempts in sides])
    return stats.against_history(now, earlier, reference_now=references, reference_past=earlier_references, **settings)


def _padded(columns: Sequence[Sequence[float | None]]) -> Table:
    depth = max(map(len, columns))
    return np.array([[*column, *[math.nan] * (depth - len(column))] for column in columns], dtype=float).T

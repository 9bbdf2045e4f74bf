"""A run as history keeps it: one row of numbers, so that a hundred runs of thousands of cases stay cheap."""

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, Self

from gate.model.case import Case, Key, Measurement
from gate.model.comparison import Comparison, Comparisons
from gate.model.units import Direction


class Column(NamedTuple):
    """What one position in a record's rows stands for."""

    name: str
    metric: str | None
    unit: str
    better: Direction | None

    @property
    def key(self) -> Key:
        """What identifies the case across runs."""
        return self.name, self.metric


@dataclass(frozen=True, slots=True)
class Restart:
    """A restart of the baseline: later runs are not compared with earlier ones.

    If `suite`, `machine` or `cases` is empty, it applies to all of them.
    """

    time: datetime
    commit: str | None = None
    suite: str | None = None
    machine: str | None = None
    cases: frozenset[str] = frozenset()
    id: str = ""
    verified: bool = False
    """See `Record.verified`."""

    def covers(self, *names: str) -> bool:
        """Whether it restarts a case that has or had one of these names."""
        return not self.cases or not self.cases.isdisjoint(names)


@dataclass(frozen=True, slots=True)
class Record:
    """The measured cases of one run. Samples are not kept: they say little about the noise between jobs."""

    columns: tuple[Column, ...]
    values: Sequence[float]
    bases: Sequence[float] | None = None
    """The base commit's value in the same job, NaN for a case without; None if no case has one."""
    references: Sequence[float] | None = None
    """The reference's value, in the same way."""
    suite: str | None = None
    machine: str | None = None
    commit: str | None = None
    time: datetime | None = None
    toolchain: str | None = None
    versions: tuple[tuple[str, str], ...] = ()
    """The name and `Case.version` of each case that has one."""
    former_names: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The name and `Case.former_names` of each case that has any."""
    full_names: tuple[tuple[str, str], ...] = ()
    """The name and `Case.full_name` of each case that has one."""
    former_machine: str | None = None
    repository: str | None = None
    """The page of the repository that `commit` is in, where an imported history names it."""
    later_restarts: frozenset[Restart] = frozenset()
    """The restarts that came after this run. The history fills them in as it reads."""
    id: str = ""
    """Assigned when the run is stored."""
    verified: bool = False
    """The repository had `commit` when the run was recorded, so the run can be ordered by ancestry alone."""
    comparisons: Comparisons | None = field(default=None, compare=False)
    """How the cases compared with their base. Earlier releases stored `bases` alone, and not how they were measured."""

    @classmethod
    def of(
        cls,
        cases: Iterable[Case],
        *,
        suite: str | None,
        machine: str | None,
        commit: str | None,
        time: datetime | None,
        toolchain: str | None = None,
        former_machine: str | None = None,
        repository: str | None = None,
    ) -> Self:
        """The record of these cases, less those that failed."""
        measured = sorted((c for c in cases if c.value is not None), key=lambda c: (c.name, c.metric or ""))
        return cls(
            _shared(tuple(Column(c.name, c.metric, c.unit, c.direction) for c in measured)),
            array("d", [c.value or 0.0 for c in measured]),
            _row([c.base for c in measured]),
            _row([c.reference for c in measured]),
            suite,
            machine,
            commit,
            time,
            toolchain,
            tuple({c.name: c.version for c in measured if c.version}.items()),
            tuple({c.name: c.former_names for c in measured if c.former_names}.items()),
            tuple({c.name: c.full_name for c in measured if c.full_name}.items()),
            former_machine,
            repository,
            comparisons=Comparisons.of([c.comparison or _of_files(c) for c in measured]),
        )

    def cases(self) -> list[Case]:
        """The inverse of `of`, without the samples."""
        versions, full_names, former_names = dict(self.versions), dict(self.full_names), dict(self.former_names)
        return [
            Case(
                column.name,
                column.metric,
                column.unit,
                self.values[index],
                better=column.better,
                reference=_side(self.references, index),
                base=_side(self.bases, index),
                version=versions.get(column.name),
                full_name=full_names.get(column.name),
                former_names=former_names.get(column.name, ()),
                comparison=self.comparisons.at(index) if self.comparisons else None,
            )
            for index, column in enumerate(self.columns)
        ]


@lru_cache(maxsize=16)
def _shared(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """Equal columns become one object, which lets a table of many records match their names once."""
    return columns


def _of_files(case: Case) -> Comparison | None:
    if case.base is None:
        return None
    head, base = case.value, case.base.value
    log_ratio = math.log(head) - math.log(base) if head and base else 0.0 if head == base else math.nan
    return Comparison(None, 1, -log_ratio if case.direction == "higher" else log_ratio)


def _row(sides: list[Measurement | None]) -> Sequence[float] | None:
    return array("d", [side.value if side else math.nan for side in sides]) if any(sides) else None


def _side(row: Sequence[float] | None, index: int) -> Measurement | None:
    return None if row is None or math.isnan(row[index]) else Measurement(row[index])

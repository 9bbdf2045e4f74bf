"""Earlier runs as a table: a row for each run, a column for each case, in that case's present unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gate.model import Column, Key, Record, units

Table = NDArray[np.float64]
# Tools that we import from dropped the package from a Go benchmark's name.
_GO_NAME = re.compile(r"\S+?[./](Benchmark.*)")


class Wanted(NamedTuple):
    """A column to fill, and the names that its case had before."""

    name: str
    metric: str | None
    unit: str
    renamed_from: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Past:
    """NaN stands where a run lacks a case. `bases` and `references` are None if no run has any."""

    rows: list[Record]
    """A record of each row, for its commit and time."""
    values: Table
    bases: Table | None
    references: Table | None
    other_units: dict[int, str]
    """For a column whose history is in a unit of another kind, that unit."""
    unclaimed: list[Column]
    """What the last run measured and nobody wanted."""

    @classmethod
    def of(cls, records: Sequence[Record], wanted: Sequence[Wanted], most: int | None = None) -> Self:
        """Line the last `most` runs up with the wanted columns. Shards that were recorded one by one share a row."""
        runs = _runs(records)[-most if most else 0 :]
        shape = len(runs), len(wanted)
        values = np.full(shape, np.nan)
        bases = np.full(shape, np.nan) if any(record.bases for record in records) else None
        references = np.full(shape, np.nan) if any(record.references for record in records) else None
        matcher = _Matcher(wanted)
        for row, shards in enumerate(runs):
            for record in shards:
                source, target, factors = matcher.match(record.columns)
                for table, numbers in (values, record.values), (bases, record.bases), (references, record.references):
                    if table is not None and numbers:
                        table[row, target] = np.asarray(numbers)[source] * factors
        unclaimed = [c for record in (runs[-1] if runs else ()) for c in record.columns if c[:2] not in matcher.claims]
        return cls([shards[0] for shards in runs], values, bases, references, matcher.other_units, unclaimed)


def _runs(records: Sequence[Record]) -> list[list[Record]]:
    runs: list[list[Record]] = []
    for record in records:
        shards = runs[-1] if runs and record.commit and runs[-1][0].commit == record.commit else []
        names = {column[:2] for column in record.columns} if shards else set()
        if shards and all(names.isdisjoint(column[:2] for column in shard.columns) for shard in shards):
            shards.append(record)
        else:
            runs.append([record])
    return runs


class _Matcher:
    """Matches each distinct list of columns once."""

    def __init__(self, wanted: Sequence[Wanted]) -> None:
        self.wanted = wanted
        self.keys = [[(name, w.metric) for name in (w.name, *w.renamed_from)] for w in wanted]
        bare: dict[Key, list[int]] = {}
        for index, want in enumerate(wanted):
            if "Benchmark" in want.name and (found := _GO_NAME.fullmatch(want.name)):
                bare.setdefault((found[1], want.metric), []).append(index)
        for key, claimants in bare.items():
            if len(claimants) == 1:
                self.keys[claimants[0]].append(key)
        self.claims = {key for keys in self.keys for key in keys}
        self.other_units: dict[int, str] = {}
        self.known: dict[int, tuple[NDArray[np.intp], NDArray[np.intp], Table]] = {}

    def match(self, columns: tuple[Column, ...]) -> tuple[NDArray[np.intp], NDArray[np.intp], Table]:
        if id(columns) not in self.known:
            position = {column[:2]: index for index, column in enumerate(columns)}
            source, target, factors = [], [], []
            for index, keys in enumerate(self.keys):
                for key in keys:
                    if (at := position.get(key)) is None:
                        continue
                    if (factor := units.factor(columns[at].unit, self.wanted[index].unit)) is None:
                        self.other_units[index] = columns[at].unit
                        continue
                    source.append(at)
                    target.append(index)
                    factors.append(factor)
                    break
            self.known[id(columns)] = np.array(source, np.intp), np.array(target, np.intp), np.array(factors)
        return self.known[id(columns)]

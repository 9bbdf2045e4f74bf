"""Stored runs as a table: a row for each run, a column for each case, in that case's present unit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gate.baseline.rule import Scope, StoredRun, pick, runs_of
from gate.model import Case, Column, Direction, Key, Record, units
from gate.model.comparison import Method
from gate.model.names import Names, search_keys

Table = NDArray[np.float64]
_OPPOSITE: dict[Direction | None, Direction] = {"lower": "higher", "higher": "lower"}


class CaseColumn(NamedTuple):
    """The case that a column is for, with the other names that it may have in the history."""

    name: str
    metric: str | None
    unit: str
    renamed_from: tuple[str, ...] = ()
    """Earlier names that thresholds.yaml declares."""
    former_names: tuple[str, ...] = ()
    """Earlier names that the reader of the results suggests."""
    version: str | None = None
    full_name: str | None = None

    @classmethod
    def of(cls, case: Case, renamed_from: tuple[str, ...] = ()) -> Self:
        """The column of a measured case."""
        return cls(case.name, case.metric, case.unit, renamed_from, case.former_names, case.version, case.full_name)


@dataclass(frozen=True, slots=True)
class RunTable:
    """A table of runs × cases, with NaN where a run lacks a case.

    `bases` and `references` are None if no run has any.
    """

    rows: list[StoredRun]
    values: Table
    bases: Table | None
    references: Table | None
    other_units: dict[int, str]
    """For a column whose history is in a unit of another kind, that unit."""
    unclaimed: list[Column]
    """The cases of the last run that match no column."""
    directions: dict[int, Direction | None] = field(default_factory=dict)
    """For each column that has a history, which way was better in its newest run."""
    restarted: frozenset[int] = frozenset()
    """In a baseline, the columns that lost runs to a restart."""
    other_versions: frozenset[int] = frozenset()
    """In a baseline, the columns that lost runs because those runs measured another version of the benchmark."""
    sources: Sequence[tuple[int, Record, "_Match"]] = ()
    """Each record with its row, and where its cases stand in the table."""

    @classmethod
    def of_runs(cls, runs: Sequence[StoredRun], columns: Sequence[CaseColumn]) -> Self:
        """Build the table, finding each column's case in each run."""
        shards = [(row, shard) for row, run in enumerate(runs) for shard in run.shards]
        shape = len(runs), len(columns)
        values = np.full(shape, np.nan)
        bases = np.full(shape, np.nan) if any(shard.bases for _, shard in shards) else None
        references = np.full(shape, np.nan) if any(shard.references for _, shard in shards) else None
        matcher = _Matcher(columns)
        sources = [(row, shard, matcher.match(shard)) for row, shard in shards]
        for row, shard, match in sources:
            for table, numbers in (values, shard.values), (bases, shard.bases), (references, shard.references):
                if table is not None and numbers:
                    table[row, match.targets] = match.convert(numbers)
        unclaimed = [column for run in runs[-1:] for shard in run.shards for column in matcher.match(shard).unclaimed]
        directions = matcher.directions()
        return cls(list(runs), values, bases, references, matcher.other_units, unclaimed, directions, sources=sources)

    def ratios(self, method: Method | None) -> Table:
        """The stored log ratios of head to base by one method, each scaled up to the noise of a single round."""
        table = np.full_like(self.values, np.nan)
        for row, shard, match in self.sources:
            if (stored := shard.comparisons) and method in stored.methods:
                scaled = np.asarray(stored.log_ratios) * np.sqrt(stored.rounds)
                table[row, match.targets] = np.where(np.array(stored.methods) == method, scaled, np.nan)[match.sources]
        # Where a restart has removed a value, its ratio is removed too.
        return np.where(np.isnan(self.values), np.nan, table)


def baseline_table(records: Sequence[Record], scope: Scope, columns: Sequence[CaseColumn], window: int) -> RunTable:
    """The baseline for a run of this scope. `records` are the earlier records of any scopes, oldest first."""
    table = RunTable.of_runs(pick(runs_of(scope, records), window), columns)
    before_restart = _before_restart(table.rows, columns)
    other_version = _other_version(table.rows, columns)
    restarted, other_versions = (
        frozenset(np.flatnonzero((hidden & np.isfinite(table.values)).any(axis=0)).tolist())
        for hidden in (before_restart, other_version)
    )
    for numbers in table.values, table.bases, table.references:
        if numbers is not None:
            numbers[before_restart | other_version] = np.nan
    return replace(table, restarted=restarted, other_versions=other_versions)


def level_starts(runs: Sequence[StoredRun], columns: Sequence[CaseColumn]) -> NDArray[np.bool_]:
    """True where a run is not comparable with the one before it, because of a restart or a new version of the case."""
    starts = np.zeros((len(runs), len(columns)), dtype=bool)
    for row in range(1, len(runs)):
        for restart in runs[row - 1].later_restarts - runs[row].later_restarts:
            starts[row] |= [restart.covers(*_names(column)) for column in columns]
    newest: dict[str, str] = {}
    for row, run in enumerate(runs):
        versions = _versions(run)
        if edited := {name for name, version in versions.items() if newest.get(name, version) != version}:
            starts[row] |= [column.name in edited for column in columns]
        newest |= versions
    return starts


def _before_restart(runs: Sequence[StoredRun], columns: Sequence[CaseColumn]) -> NDArray[np.bool_]:
    hidden = np.zeros((len(runs), len(columns)), dtype=bool)
    for restart in {restart for run in runs for restart in run.later_restarts}:
        earlier = [restart in run.later_restarts for run in runs]
        hidden |= np.outer(earlier, [restart.covers(*_names(column)) for column in columns])
    return hidden


def _other_version(runs: Sequence[StoredRun], columns: Sequence[CaseColumn]) -> NDArray[np.bool_]:
    """True where a run measured another version of the case.

    A run that names no version is assumed to have the version of the next run that names one.
    """
    hidden = np.zeros((len(runs), len(columns)), dtype=bool)
    versions = {column.name: column.version for column in columns if column.version}
    for row in reversed(range(len(runs))) if versions else ():
        versions |= _versions(runs[row])
        hidden[row] = [bool(column.version) and versions[column.name] != column.version for column in columns]
    return hidden


def _versions(run: StoredRun) -> dict[str, str]:
    return {name: version for shard in run.shards for name, version in shard.versions}


def _names(column: CaseColumn) -> tuple[str, ...]:
    return column.name, *column.renamed_from, *column.former_names


class _Match(NamedTuple):
    """Which of a record's numbers go to which of the table's columns."""

    sources: NDArray[np.intp]
    targets: NDArray[np.intp]
    factors: Table
    inverted: NDArray[np.intp]
    """Where, among the sources, a rate becomes a time or a time a rate."""
    directions: dict[int, Direction | None]
    unclaimed: list[Column]

    def convert(self, numbers: Sequence[float]) -> Table:
        values: Table = np.asarray(numbers)[self.sources]
        if self.inverted.size:
            values[self.inverted] = 1 / np.where(values[self.inverted] == 0, np.nan, values[self.inverted])
        values *= self.factors
        return values


class _Matcher:
    """Finds the table's cases among a record's. Runs mostly share their list of cases, so each is matched once."""

    def __init__(self, columns: Sequence[CaseColumn]) -> None:
        self._columns = columns
        self._keys = search_keys([Names((c.name, c.metric), c.renamed_from, c.former_names) for c in columns])
        self._by_full_name = {(c.full_name or c.name, c.metric): target for target, c in enumerate(columns)}
        self._matches: dict[object, _Match] = {}
        self.other_units: dict[int, str] = {}

    def match(self, record: Record) -> _Match:
        key = id(record.columns), record.full_names
        # Taken out and put back, so that the matches stay in the order of their last use.
        match = self._matches.pop(key, None) or self._find(record)
        self._matches[key] = match
        return match

    def directions(self) -> dict[int, Direction | None]:
        return {target: better for match in self._matches.values() for target, better in match.directions.items()}

    def _candidates(self, record: Record) -> list[list[int]]:
        """For each column, the positions in the record that may be its case, likeliest first."""
        full_names = dict(record.full_names)
        candidates: list[list[int]] = [[] for _ in self._columns]
        free: dict[Key, int] = {}
        for position, stored in enumerate(record.columns):
            # A short name can change when other cases are added, and a full name cannot. So full names match first.
            target = self._by_full_name.get((full_names.get(stored.name, stored.name), stored.metric))
            if target is None:
                free[stored.key] = position
            else:
                candidates[target].append(position)
        for positions, keys in zip(candidates, self._keys, strict=True):
            positions += [free[key] for key in keys if key in free]
        return candidates

    def _find(self, record: Record) -> _Match:
        sources: list[int] = []
        factors, inverted = [], []
        directions: dict[int, Direction | None] = {}
        candidates = self._candidates(record)
        for target, positions in enumerate(candidates):
            for position in positions:
                stored, unit = record.columns[position], self._columns[target].unit
                if (factor := units.factor(stored.unit, unit)) is not None:
                    directions[target] = stored.better
                elif (factor := units.reciprocal(stored.unit, unit)) is not None:
                    directions[target] = _OPPOSITE.get(stored.better)
                    inverted.append(len(sources))
                else:
                    self.other_units[target] = stored.unit
                    continue
                sources.append(position)
                factors.append(factor)
                break
        claimed = {position for positions in candidates for position in positions}
        unclaimed = [column for position, column in enumerate(record.columns) if position not in claimed]
        targets = np.array(list(directions), np.intp)
        return _Match(
            np.array(sources, np.intp), targets, np.array(factors), np.array(inverted, np.intp), directions, unclaimed
        )

"""The one rule for which stored runs are a baseline. Records and runs are oldest first throughout."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Self

from gate.model import Column, Record, Restart, Run

ENOUGH_OWN_RUNS = 20
"""Imported runs often name no machine. They count as baseline until the machine has this many runs of its own."""


class Scope(NamedTuple):
    """Names a suite on a machine."""

    suite: str | None
    machine: str | None
    former_machine: str | None = None
    """What an earlier release called the machine. Runs under that name count as its own."""

    @classmethod
    def of(cls, runs: Sequence[Run] | Sequence[Record]) -> Self:
        """The scope of files that are all of one suite and machine."""
        former_machine = next((run.former_machine for run in runs if run.former_machine), None)
        return cls(runs[0].suite, runs[0].machine, former_machine)

    @property
    def machines(self) -> tuple[str | None, ...]:
        """The machine names whose runs may be in this scope's baseline. None stands for a run without a machine."""
        return self.machine, self.former_machine, None

    def admits(self, record: Record) -> bool:
        """Whether the record may be in this scope's baseline."""
        return record.suite == self.suite and record.machine in self.machines


@dataclass(frozen=True, slots=True)
class StoredRun:
    """One run of the history: a record, or the records of shards that were recorded one by one."""

    shards: tuple[Record, ...]

    @property
    def commit(self) -> str | None:
        """The commit that was measured."""
        return self.shards[0].commit

    @property
    def time(self) -> datetime | None:
        """When its first shard ran."""
        return self.shards[0].time

    @property
    def machine(self) -> str | None:
        """The machine name that the run is stored under."""
        return self.shards[0].machine

    @property
    def toolchain(self) -> str | None:
        """The interpreter or compiler, if a shard names it."""
        return next((shard.toolchain for shard in self.shards if shard.toolchain), None)

    @property
    def repository(self) -> str | None:
        """The page of its commit's repository, if it was imported with one."""
        return self.shards[0].repository

    @property
    def later_restarts(self) -> frozenset[Restart]:
        """The restarts that came after it."""
        return self.shards[0].later_restarts

    @property
    def columns(self) -> list[Column]:
        """The cases of all its shards."""
        return [column for shard in self.shards for column in shard.columns]


def group_shards(records: Iterable[Record]) -> list[StoredRun]:
    """Group records into runs.

    Records of one commit and machine are shards of one run if they share no case. A record that repeats a case starts a
    new run.
    """
    runs: list[list[Record]] = []
    by_commit: dict[tuple[str | None, ...], list[list[Record]]] = {}
    for record in records:
        of_commit = by_commit.setdefault((record.suite, record.machine, record.commit), []) if record.commit else []
        # Only the newest few are tried, so that a thousand runs of one commit stay cheap.
        shards = next((shards for shards in of_commit[-4:] if _lacks_cases_of(record, shards)), None)
        if shards is None:
            shards = []
            runs.append(shards)
            of_commit.append(shards)
        shards.append(record)
    return [StoredRun(tuple(shards)) for shards in runs]


def _lacks_cases_of(record: Record, shards: Sequence[Record]) -> bool:
    if any(shard.columns is record.columns for shard in shards):
        return False
    keys = {column.key for column in record.columns}
    return keys.isdisjoint(column.key for shard in shards for column in shard.columns)


def runs_of(scope: Scope, records: Iterable[Record]) -> list[StoredRun]:
    """Every run that may be in one of the scope's baselines."""
    return group_shards(_as_seen_by(scope, record) for record in records if scope.admits(record))


def _as_seen_by(scope: Scope, record: Record) -> Record:
    """Drop the restarts of other machines, which must not hide a run without a machine from this scope."""
    elsewhere = {restart for restart in record.later_restarts if restart.machine not in scope.machines}
    return replace(record, later_restarts=record.later_restarts - elsewhere) if elsewhere else record


def needs_imports(runs: Iterable[StoredRun]) -> bool:
    """Whether the machine has so few runs that runs without a machine still count as baseline."""
    return sum(run.machine is not None for run in runs) < ENOUGH_OWN_RUNS


def pick(runs: Sequence[StoredRun], window: int) -> list[StoredRun]:
    """The baseline for the run that follows a scope's `runs`: at most `window` of them."""
    if not needs_imports(runs):
        runs = [run for run in runs if run.machine is not None]
    return [run for run in runs[-window:] if all(restart.cases for restart in run.later_restarts)]


def scopes(records: Sequence[Record]) -> list[Scope]:
    """The distinct scopes of a history.

    Runs without a machine, or under a machine's former name, get no scope of their own if another scope uses them.
    """
    members: dict[tuple[str | None, str | None], list[Record]] = {}
    former_names: set[tuple[str | None, str | None]] = set()
    for record in records:
        members.setdefault((record.suite, record.machine), []).append(record)
        # If a later run is recorded under a former name, another machine still uses that name.
        former_names.add((record.suite, record.former_machine))
        former_names.discard((record.suite, record.machine))
    suites_with_machines = {suite for suite, machine in members if machine}
    return [
        Scope.of(own)
        for (suite, machine), own in members.items()
        if ((suite, machine) not in former_names if machine else suite not in suites_with_machines)
    ]


def without_own_record(
    runs: Sequence[StoredRun], files: Sequence[Run], commits: Collection[str | None]
) -> list[StoredRun]:
    """The runs without the one that was recorded from `files`, because a run must not be its own baseline."""
    times = {file.time for file in files}
    for index in reversed(range(len(runs))):
        for shard in runs[index].shards:
            # Results without a time got one when they were recorded. So only the newest run can have come from them.
            same_time = shard.time in times or (None in times and index == len(runs) - 1)
            if same_time and shard.commit in commits and any(_same_values(shard, file.record) for file in files):
                return [*runs[:index], *runs[index + 1 :]]
    return list(runs)


def _same_values(stored: Record, given: Record) -> bool:
    """Whether they share cases and agree on all of those. Either may be a shard of the other."""
    values = dict(zip(stored.columns, stored.values, strict=True))
    agree = [values[c] == value for c, value in zip(given.columns, given.values, strict=True) if c in values]
    return bool(agree) and all(agree)

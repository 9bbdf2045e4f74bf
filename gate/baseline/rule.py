"""The one rule for which stored runs are a baseline. Records and runs are oldest first throughout."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Self

from gate.model import Column, Record, Restart, Run

ENOUGH_OWN_RUNS = 20
"""Runs that name no machine, as imported ones often do, fill in until a machine has this many."""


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
        """What a run that serves this scope may be stored under: the machine's names, or none."""
        return self.machine, self.former_machine, None

    def admits(self, record: Record) -> bool:
        """Whether the record may serve this scope."""
        return record.suite == self.suite and record.machine in self.machines


@dataclass(frozen=True, slots=True)
class StoredRun:
    """One run of the history: a record, or the records of shards that were recorded one by one."""

    shards: tuple[Record, ...]

    @property
    def commit(self) -> str | None:
        """What was measured."""
        return self.shards[0].commit

    @property
    def time(self) -> datetime | None:
        """When its first shard ran."""
        return self.shards[0].time

    @property
    def machine(self) -> str | None:
        """The name that it is stored under."""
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
    """Records of one commit and machine are one run if they share no case. A case that comes again starts another."""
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
    """Every run that can serve the scope at some time."""
    return group_shards(_as_seen_by(scope, record) for record in records if scope.admits(record))


def _as_seen_by(scope: Scope, record: Record) -> Record:
    """The restart of one machine leaves a run that names no machine to the others."""
    elsewhere = {restart for restart in record.later_restarts if restart.machine not in scope.machines}
    return replace(record, later_restarts=record.later_restarts - elsewhere) if elsewhere else record


def needs_imports(runs: Iterable[StoredRun]) -> bool:
    """Whether runs that name no machine still fill in."""
    return sum(run.machine is not None for run in runs) < ENOUGH_OWN_RUNS


def pick(runs: Sequence[StoredRun], window: int) -> list[StoredRun]:
    """The baseline for the run that follows a scope's `runs`: at most `window` of them."""
    if not needs_imports(runs):
        runs = [run for run in runs if run.machine is not None]
    return [run for run in runs[-window:] if all(restart.cases for restart in run.later_restarts)]


def scopes(records: Sequence[Record]) -> list[Scope]:
    """The scopes of a mixed history, each once: runs that only serve another scope make none of their own."""
    members: dict[tuple[str | None, str | None], list[Record]] = {}
    former_names: set[tuple[str | None, str | None]] = set()
    for record in records:
        members.setdefault((record.suite, record.machine), []).append(record)
        # A name that is recorded under again is still in use, by another machine.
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
    """A scope's runs less the one that recording `files` at one of `commits` added: no run is its own baseline."""
    times = {file.time for file in files}
    for index in reversed(range(len(runs))):
        for shard in runs[index].shards:
            # Results without a time were given one when they were recorded, so only the newest run can be theirs.
            same_time = shard.time in times or (None in times and index == len(runs) - 1)
            if same_time and shard.commit in commits and any(_same_values(shard, file.record) for file in files):
                return [*runs[:index], *runs[index + 1 :]]
    return list(runs)


def _same_values(stored: Record, given: Record) -> bool:
    """Whether they share cases and agree on all of those. Either may be a shard of the other."""
    values = dict(zip(stored.columns, stored.values, strict=True))
    agree = [values[c] == value for c, value in zip(given.columns, given.values, strict=True) if c in values]
    return bool(agree) and all(agree)

"""Stored runs, judged as `check` judged them, or would have. The backtest and the report share it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gate import stats
from gate.baseline import Scope, StoredRun, pick, runs_of, scopes
from gate.baseline.table import CaseColumn, RunTable
from gate.judge import check
from gate.model import Column, Key, Record, Run
from gate.model.verdict import Verdict
from gate.thresholds import Thresholds


@dataclass(frozen=True)
class Series:
    """A scope's stored runs, oldest first, with those that name no machine."""

    scope: Scope
    runs: list[StoredRun]
    thresholds: Thresholds

    def judge(self, row: int) -> Verdict:
        """The verdict on one run, against the runs before it. Cases that it lacks do not block."""
        return check(self.results(row), self.baseline(row), self.thresholds, partial=True)

    def results(self, row: int) -> Run:
        """A run as results again, with its bases and references."""
        run, former_names = self.runs[row], tuple(self._former_names.items())
        cases = [case for shard in run.shards for case in replace(shard, former_names=former_names).cases()]
        return Run(
            tuple(cases),
            self.scope.suite,
            self.scope.machine,
            run.commit,
            run.time,
            toolchain=run.toolchain,
            former_machine=self.scope.former_machine,
        )

    def baseline(self, row: int) -> list[Record]:
        """The records that a run is compared with."""
        earlier = self.runs[:row]
        if yet_to_come := self.runs[row].later_restarts:
            earlier = [
                StoredRun(tuple(replace(s, later_restarts=s.later_restarts - yet_to_come) for s in run.shards))
                for run in earlier
            ]
        return [shard for run in pick(earlier, stats.WINDOW) for shard in run.shards]

    @cached_property
    def cases(self) -> list[Column]:
        """Every case, under its newest name and unit. An old name that a newer case claims is no case of its own."""
        cases: dict[Key, Column] = {}
        seen: set[Key] = set()
        for shard in reversed(self._distinct_shards):
            if unseen := {column.key for column in shard.columns} - seen:
                table = RunTable.of_runs([StoredRun((shard,))], [self.column(case) for case in cases.values()])
                cases |= {column.key: column for column in table.unclaimed if column.key in unseen}
                seen |= unseen
        return list(cases.values())

    @cached_property
    def current_cases(self) -> dict[int, list[Column]]:
        """The cases that are still measured, by the row that has them last. The newest run may lack some shards."""
        newest = len(self.runs) - 1
        found = {newest: self.runs[newest].columns}
        newest_keys = {column.key for column in found[newest]}
        keys = set(newest_keys)
        for row in reversed(range(max(newest - stats.WINDOW, 0), newest)):
            for shard in self.runs[row].shards:
                if keys.isdisjoint(column.key for column in shard.columns):
                    found.setdefault(row, []).extend(shard.columns)
                    keys.update(column.key for column in shard.columns)
            if not newest_keys.isdisjoint(column.key for column in self.runs[row].columns):
                return found
        # None of the newest run's cases appeared before. So the earlier runs are not other shards of it, but hold cases
        # that it has replaced.
        return {newest: found[newest]}

    def column(self, case: Column) -> CaseColumn:
        """The column that finds a case in these runs, under all its names."""
        rule = self.thresholds.rule(case.name, case.metric, self.scope.suite, self.scope.machine)
        former_names, full_name = self._former_names.get(case.name, ()), self._full_names.get(case.name)
        return CaseColumn(case.name, case.metric, case.unit, rule.renamed_from, former_names, full_name=full_name)

    @cached_property
    def _full_names(self) -> dict[str, str]:
        return {name: full_name for shard in self._distinct_shards for name, full_name in shard.full_names}

    @cached_property
    def _distinct_shards(self) -> list[Record]:
        """One record for each list of cases, in the order of their last use. Most runs share theirs."""
        distinct: dict[tuple[int, ...], Record] = {}
        for run in reversed(self.runs):
            for shard in reversed(run.shards):
                distinct.setdefault((id(shard.columns), id(shard.full_names), id(shard.former_names)), shard)
        return list(reversed(distinct.values()))

    @cached_property
    def _former_names(self) -> dict[str, tuple[str, ...]]:
        # Taken from all runs, since those that the first release stored have none.
        return {name: names for shard in self._distinct_shards for name, names in shard.former_names}


def all_series(records: Sequence[Record], thresholds: Thresholds) -> list[Series]:
    """A series for each scope of a mixed history, which is oldest first."""
    return [Series(scope, runs_of(scope, records), thresholds) for scope in scopes(records)]

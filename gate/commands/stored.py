"""The stored runs that a command works on."""

from collections.abc import Sequence

from gate import baseline
from gate.baseline import Scope
from gate.commands.project import Project
from gate.git import Lineage
from gate.model import GateError, Record, Run
from gate.model.scope import ScopeRuns


def for_runs(project: Project, runs: Sequence[Run], lineage: Lineage | None) -> list[Record]:
    """The history to judge these runs against, oldest first within each scope."""
    from gate.stats import MIN_RUNS, WINDOW

    history: list[Record] = []
    scopes, thin_scopes = [], []
    for given in ScopeRuns.all(runs):
        scope = Scope.of(given.runs)
        recent = baseline.group_shards(project.store.recent(scope, lineage, WINDOW))
        damaged = project.store.damaged(scope)
        if damaged and (not recent or len(recent) < MIN_RUNS <= len(recent) + len(damaged)):
            raise GateError(
                f"{project.store.name}: {damaged[-1].path} is damaged, and too few runs are left for a baseline; "
                "replace the damaged files with good copies, or drop them with `speed-gate history remove`"
            )
        earlier = baseline.without_own_record(recent, [*given.runs, given.merged()], _commits(project, given.runs))
        history = _merged(history, [shard for run in earlier for shard in run.shards])
        scopes.append(scope)
        if len(earlier) < MIN_RUNS:
            thin_scopes.append(scope)
    elsewhere = project.store.elsewhere(thin_scopes)
    return [*history, *(record for record in elsewhere if not any(scope.admits(record) for scope in scopes))]


def _commits(project: Project, runs: Sequence[Run]) -> set[str | None]:
    """The commits at which `record` may have stored these runs."""
    named = {run.commit for run in runs if run.commit}
    in_full = {project.repository.git.commit(name) or name for name in named} if project.repository else named
    return {*in_full, project.head}


def _merged(first: list[Record], second: list[Record]) -> list[Record]:
    """Two scopes' records in one order that keeps the order of each. They share those that name no machine."""
    shared = {record.id for record in first} & {record.id for record in second}
    merged: dict[str, Record] = {}
    rest_of_first = iter(first)
    for record in second:
        while record.id in shared and record.id not in merged:
            earlier = next(rest_of_first)
            merged[earlier.id] = earlier
        merged.setdefault(record.id, record)
    return [*merged.values(), *rest_of_first]


def everything(project: Project) -> list[Record]:
    """The whole history of this branch, oldest first, within the chosen suite and machine."""
    return _chosen(project, project.store.everything(project.lineage()))


def every_branch(project: Project) -> list[Record]:
    """The same with the runs of other branches, in the order of time."""
    return _chosen(project, project.store.everything(None))


def _chosen(project: Project, records: list[Record]) -> list[Record]:
    suite, machine = project.options.suite, project.options.machine
    records = [record for record in records if suite in (None, record.suite)]
    if not machine:
        return records
    names = {None, machine, *(record.former_machine for record in records if record.machine == machine)}
    return [record for record in records if record.machine in names]

"""The stored runs that a command works on."""

from collections.abc import Sequence

from gate import baseline
from gate.baseline import Scope
from gate.commands.project import Project
from gate.git import Lineage
from gate.model import Record, Run
from gate.model.scope import ScopeRuns


def for_runs(project: Project, runs: Sequence[Run], lineage: Lineage | None) -> list[Record]:
    """The history to judge these runs against, oldest first within each scope."""
    from gate.stats import MIN_RUNS, WINDOW

    history: dict[int, Record] = {}
    thin_scopes = []
    for given in ScopeRuns.all(runs):
        scope = Scope.of(given.runs)
        recent = baseline.runs_of(scope, project.store.recent(scope, lineage, WINDOW))
        earlier = baseline.without_own_record(recent, [*given.runs, given.merged()], _commits(project, given.runs))
        history = _merged(history, {id(shard): shard for run in earlier for shard in run.shards})
        if sum(run.machine is not None for run in earlier) < MIN_RUNS:
            thin_scopes.append((scope.suite, scope.machine))
    elsewhere = project.store.elsewhere(thin_scopes)
    scopes = [Scope.of(given.runs) for given in ScopeRuns.all(runs)]
    return [*history.values(), *(record for record in elsewhere if not any(s.admits(record) for s in scopes))]


def _commits(project: Project, runs: Sequence[Run]) -> set[str | None]:
    """The commits at which `record` may have stored these runs."""
    named = {run.commit for run in runs if run.commit}
    in_full = {project.repository.git.commit(name) or name for name in named} if project.repository else named
    return {*in_full, project.head}


def _merged(first: dict[int, Record], second: dict[int, Record]) -> dict[int, Record]:
    """Two scopes' records in one order that keeps the order of each. They share those that name no machine."""
    merged: dict[int, Record] = {}
    rest_of_first = iter(first.items())
    for key, record in second.items():
        while key in first and key not in merged:
            merged.update([next(rest_of_first)])
        merged.setdefault(key, record)
    return merged | dict(rest_of_first)


def everything(project: Project) -> list[Record]:
    """The whole history of this branch, oldest first, within the chosen suite and machine."""
    suite, machine = project.options.suite, project.options.machine
    records = [record for record in project.store.everything(project.lineage()) if suite in (None, record.suite)]
    if not machine:
        return records
    names = {None, machine, *(record.former_machine for record in records if record.machine == machine)}
    return [record for record in records if record.machine in names]

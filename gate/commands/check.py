"""Judge results against limits and history."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from gate import judge
from gate.commands import stored
from gate.commands.change import describe_change, with_loosened
from gate.commands.project import Project
from gate.judge.context import Context
from gate.model import GateError, Run, Verdict
from gate.model.pairing import pair, with_base
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.thresholds import Thresholds


def check(
    project: Project,
    runs: Sequence[Run],
    *,
    commit: str | None = None,
    base: str | None = None,
    base_runs: Sequence[Run] = (),
    context: Context | None = None,
) -> Verdict:
    """Judge against the runs at ancestors of `commit`, and of a pull request's `base`.

    `base_runs` are the base commit's results from the same job.
    `context` holds what only the caller knows. What git and the history know is added here.
    """
    context = context or Context()
    if base_runs:
        context = replace(context, base_only=base_only(runs, base_runs, project.thresholds))
        runs = beside(runs, base_runs, project.thresholds)
    commit = commit or next((run.commit for run in runs if run.commit), None)
    lineage = project.lineage(commit, base)
    history = stored.for_runs(project, runs, lineage)
    if history or base_runs or context.base_commit:
        context = describe_change(project, runs, context, commit=commit, base=base)
    if lineage and base:
        context = with_loosened(project, runs, context, lineage)
    context = replace(
        context,
        commit=context.commit or commit or project.head,
        warnings=(*context.warnings, *project.store.warnings),
        now=datetime.now(UTC),
    )
    return judge.check(runs, history, project.thresholds, partial=project.options.partial, context=context)


def base_only(runs: Sequence[Run], base_runs: Sequence[Run], thresholds: Thresholds) -> tuple[CaseId, ...]:
    """The cases that the base measured and the head lacks, in the suites that the head has."""
    bases = {scope.suite: scope.merged() for scope in ScopeRuns.all(base_runs)}
    heads = [scope.merged() for scope in ScopeRuns.all(runs) if scope.suite in bases]
    return tuple(
        CaseId(head.suite, *key)
        for head in heads
        for key in pair(head, bases[head.suite], thresholds.renames(head)).base_only
    )


def beside(runs: Sequence[Run], bases: Sequence[Run], thresholds: Thresholds) -> list[Run]:
    """Pair files one to one where they are as many, as with alternating attempts; else pool the base's."""
    if len(bases) != len(runs) or any(run.suite != base.suite for run, base in zip(runs, bases, strict=True)):
        pooled = {scope.suite: scope.merged() for scope in ScopeRuns.all(bases)}
        bases = [pooled.get(run.suite, Run(())) for run in runs]
    paired = [with_base(run, base, thresholds.renames(run)) for run, base in zip(runs, bases, strict=True)]
    if not any(case.base for run in paired for case in run.cases):
        raise GateError("--base: it shares no case with the results; give the same benchmarks' run of the base commit")
    return paired

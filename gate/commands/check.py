"""Judge results against limits and history."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from gate import judge
from gate.commands import stored
from gate.commands.base_files import base_only, beside
from gate.commands.change import describe_change, with_loosened
from gate.commands.project import Project
from gate.judge.context import Context
from gate.model import Run
from gate.model.verdict import Verdict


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

"""Judge results against limits and history."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from gate import judge
from gate.commands import stored
from gate.commands.project import Project
from gate.git import Lineage
from gate.git.command import GitError
from gate.judge.context import Context
from gate.model import GateError, Run, Verdict
from gate.model.errors import quote
from gate.model.group import Group, with_base
from gate.parsing.text import decode
from gate.thresholds import Thresholds, loosened

STALE_DAYS = 30


def check(
    project: Project,
    runs: Sequence[Run],
    *,
    commit: str | None = None,
    base: str | None = None,
    context: Context | None = None,
) -> Verdict:
    """Judge against the runs at ancestors of `commit`, and of a pull request's `base`."""
    context = context or Context()
    commit = commit or next((run.commit for run in runs if run.commit), None)
    lineage = project.lineage(commit, base)
    history = stored.for_runs(project, runs, lineage)
    verdict = judge.check(runs, history, project.thresholds, partial=project.options.partial)
    failure = [f"The base could not be measured, so only limits and history apply: {context.base_failure}"]
    warnings = (
        *(failure if context.base_failure else ()),
        *context.warnings,
        *verdict.warnings,
        *project.store.warnings,
    )
    verdict = replace(verdict, commit=commit or project.head, warnings=warnings)
    verdict = _with_branch(project, verdict)
    if base and lineage:
        verdict = _with_loosened(project, verdict, runs, lineage)
    return replace(verdict, warnings=(*verdict.warnings, *_staleness(verdict, runs)))


def _with_branch(project: Project, verdict: Verdict) -> Verdict:
    """Name the branch in "main missed this limit too"."""
    if not any(limit.base_missed for case in verdict.cases for limit in case.limits):
        return verdict
    branch = project.options.base_branch or (project.repository.default_branch if project.repository else None)
    cases = (replace(c, limits=tuple(replace(x, base_branch=branch) for x in c.limits)) for c in verdict.cases)
    return replace(verdict, cases=tuple(cases))


def _with_loosened(project: Project, verdict: Verdict, runs: Sequence[Run], lineage: Lineage) -> Verdict:
    path = Path(project.thresholds.source or "thresholds.yaml").resolve()
    if not path.is_relative_to(lineage.repository.root):
        return verdict
    try:
        data = lineage.file_at_base(path.relative_to(lineage.repository.root).as_posix())
        before = Thresholds.from_yaml(decode(data or b"#", path.name), path.name)
    except GitError as error:
        warning = f"Changes to {path.name} are not listed, since the base's version is out of reach: {error}"
        return replace(verdict, warnings=(*verdict.warnings, warning)) if project.thresholds.source else verdict
    except GateError:
        return verdict  # The base's file is invalid, and this change mends it.
    return replace(verdict, loosened=loosened(before, project.thresholds, runs))


def beside(runs: Sequence[Run], bases: Sequence[Run]) -> list[Run]:
    """Pair files one to one where they are as many, as with alternating attempts; else pool the base's."""
    if len(bases) != len(runs) or any(run.suite != base.suite for run, base in zip(runs, bases, strict=True)):
        pooled = {group.suite: group.merged() for group in Group.all(bases)}
        bases = [pooled.get(run.suite, Run(())) for run in runs]
    paired = [with_base(run, base) for run, base in zip(runs, bases, strict=True)]
    if not any(case.base for run in paired for case in run.cases):
        raise GateError("--base: it shares no case with the results; give the same benchmarks' run of the base commit")
    return paired


def _staleness(verdict: Verdict, runs: Sequence[Run]) -> list[str]:
    now = max((run.time for run in runs if run.time), default=datetime.now(UTC))
    ages = {part.machine: (now - part.baseline.last_time).days for part in verdict.parts if part.baseline.last_time}
    return [
        f"The baseline on {quote(machine)} is stale: its last run is {days} days old. Check that runs are recorded."
        for machine, days in ages.items()
        if days > STALE_DAYS
    ]

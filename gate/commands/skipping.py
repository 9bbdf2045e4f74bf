"""What `paths` needs from the project, and the record of the cases that pass without rounds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gate.affected import paths
from gate.affected.change import Change
from gate.commands.change import fork_point
from gate.commands.comparing import Findings
from gate.commands.project import Project
from gate.git.command import GitError
from gate.git.refs import resolve
from gate.judge.context import Unaffected, Why
from gate.measure.plan import Plan
from gate.model import GateError, Run
from gate.status import note


def start_of_change(project: Project, pull_base: str | None) -> str | None:
    """The commit that `paths` is compared with where no base is measured. The default branch itself has none."""
    if not (project.repository and project.head and paths.are_set(project.thresholds)):
        return None
    if not pull_base:
        start = _on_default_branch(project)
        return None if start == project.head else start
    lineage = project.lineage(None, pull_base)
    with suppress(GateError):
        return next((resolve(project.repository, commit) for commit in (lineage and lineage.commits()) or ()), None)
    return None


def may_be_recorded(project: Project, plan: Plan, base_commit: str | None) -> bool:
    """Whether it writes the results of a commit of the default branch, which `record` may be given next."""
    return bool(plan.results and base_commit) and base_commit != project.head == _on_default_branch(project)


def _on_default_branch(project: Project) -> str | None:
    """The newest commit that the head shares with that branch."""
    if not ((repository := project.repository) and project.head):
        return None
    return fork_point(repository, project.head, project.options.base_branch or repository.default_branch)


def paths_of(project: Project, plan: Plan, change: Change, found: Findings) -> paths.Paths | None:
    """What leaves some cases out. If it leaves all of them out, `found` is told that nothing needs to run."""
    thresholds = project.thresholds
    if plan.recording == "always" or not (thresholds.source and paths.are_set(thresholds)):
        return None
    try:
        filtered = paths.Paths(thresholds, Path(thresholds.source), project.options.suite, change, plan)
        warnings = filtered.warnings()
    except GitError as error:
        note(f"measuring every case, since git could not list the changed files: {error}")
        return None
    for text in warnings:
        found.warn(text)
    found.update(outside_paths=filtered.affects_nothing)
    return None if plan.recording else filtered


def mark_by_paths(found: Findings, filtered: paths.Paths, left_out: Sequence[str] | None) -> None:
    """After the head's first run. If that left cases out, those of the history and the limits are not missing."""
    mark_measured(found, filtered.unaffected(found.runs), "paths")
    if left_out is not None:
        missing = (case for case in found.verdict().cases if case.status == "missing")
        others = [(c.suite, c.name) for c in missing if not filtered.affects(c.name, c.suite, c.machine)]
        mark_left_out(found, [*others, *((found.runs[0].suite, name) for name in left_out)], "paths")


def mark_measured(found: Findings, benchmarks: Iterable[tuple[Run, str]], why: Why) -> None:
    """Let these benchmarks of the head's first run pass without rounds."""
    marks = (Unaffected(run.suite, name, why, run.machine, has_run=True) for run, name in benchmarks)
    found.update(unaffected=tuple(dict.fromkeys((*found.context.unaffected, *marks))))


def mark_left_out(found: Findings, benchmarks: Iterable[tuple[str | None, str]], why: Why) -> None:
    """Let these benchmarks pass, given by suite and name, though they have not run."""
    marks = (Unaffected(suite, name, why) for suite, name in benchmarks)
    found.update(unaffected=tuple(dict.fromkeys((*found.context.unaffected, *marks))))

"""Run the harness and judge it, measuring again before anything blocks."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from gate import judge, trees
from gate.affected.change import Change
from gate.commands import skipping
from gate.commands.change import describe_change
from gate.commands.check import check
from gate.commands.comparing import Findings, Judge
from gate.commands.measuring import Measuring
from gate.commands.project import Project
from gate.git import Repository
from gate.git.refs import resolve, resolve_base
from gate.judge.context import Context
from gate.measure.plan import Plan
from gate.model import GateError, Run
from gate.model.verdict import Verdict
from gate.process import interruptible
from gate.status import note


def run(
    project: Project, plan: Plan, *, commit: str | None = None, base: str | None = None, context: Context | None = None
) -> tuple[list[Run], Verdict]:
    """Every attempt's runs, and the verdict on all that was measured."""
    runs, context = measure(project, plan, commit=commit, base=base, context=context)
    return runs, check(project, runs, commit=commit, base=base, context=context)


def measure(
    project: Project, plan: Plan, *, commit: str | None = None, base: str | None = None, context: Context | None = None
) -> tuple[list[Run], Context]:
    """Measure the working tree until it can be judged. The context returned holds what the base showed."""
    check_so_far, context = partial(check, project, commit=commit, base=base), context or Context()
    found = _measure_working_tree(project, plan, check_so_far, context, base)
    if found.runs and (unrecorded := _unrecorded_base(project, plan, found, commit, base)):
        note("the history lacks the base's last commits, which may be what is slower; measuring the base")
        # Nobody has promised that the base can be measured. If it cannot, the history's verdict stands.
        with suppress(GateError):
            settled = _measure_working_tree(project, replace(plan, against=unrecorded), check_so_far, context, base)
            found = found if settled.context.base_failure else settled
    return found.runs, found.context


def measure_commits(
    project: Project, plan: Plan, old: str, new: str, context: Context | None = None
) -> tuple[list[Run], Context]:
    """Measure two refs against each other, with no history. Both must run."""
    repository = repository_of(project)
    commits = [resolve(repository, ref) for ref in (old, new)]
    context = replace(context or Context(), base_commit=commits[0], commit=commits[1])
    check_alone = partial(judge.check, thresholds=project.thresholds, partial=True)
    found, change = Findings(check_alone, context), Change(repository, commits[0], commits[1], plan.results)
    paths = skipping.paths_of(project, plan, change, found)
    if not found.context.outside_paths:
        with interruptible(), ExitStack() as stack:
            base, head = (stack.enter_context(trees.checked_out(repository, commit, plan)) for commit in commits)
            Measuring(project, plan, found, change, paths).measure(head, base)
    if found.context.base_failure:
        raise GateError(f"{old} could not be measured: {found.context.base_failure}")
    return found.runs, found.context


def repository_of(project: Project) -> Repository:
    """The checkout, for a command that measures its commits."""
    if project.repository is None:
        raise GateError("this folder is not in a git repository; run it in the project's checkout to measure a commit")
    return project.repository


def _measure_working_tree(
    project: Project, plan: Plan, check_so_far: Judge, context: Context, pull_base: str | None
) -> Findings:
    commit = plan.against and resolve_base(repository_of(project), plan.against, project.options.base_branch)
    found = Findings(check_so_far, replace(context, base_commit=commit) if commit else context)
    before = commit or skipping.start_of_change(project, pull_base)
    change = Change(repository_of(project), before, None, plan.results) if before else None
    if skipping.may_be_recorded(project, plan, commit):
        plan = replace(plan, recording="always")
    paths = skipping.paths_of(project, plan, change, found) if change else None
    if found.context.outside_paths:
        return found
    measuring = Measuring(project, plan, found, change, paths)
    with interruptible(), ExitStack() as stack:
        head, base = stack.enter_context(trees.working_tree(project.repository, plan, alone=not commit)), None
        if commit:
            with found.base_may_fail():
                base = stack.enter_context(trees.checked_out(repository_of(project), commit, plan))
        measuring.measure(head, base)
    return found


def _unrecorded_base(project: Project, plan: Plan, found: Findings, commit: str | None, base: str | None) -> str | None:
    """The base to measure, if a block rests on a history that may lack a slowdown which has merged already."""
    if plan.against or plan.retries is not None or project.repository is None:
        return None
    verdict = found.verdict()
    if not verdict.unrecorded or not any(
        case.blocks and (case.regressed or case.status == "missing") for case in verdict.cases
    ):
        return None
    commits = describe_change(project, found.runs, Context(), commit=commit, base=base).base_commits
    return commits[0] if commits else None

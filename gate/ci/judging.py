"""From the step's inputs to runs and their verdict."""

from collections.abc import Sequence
from dataclasses import replace

from gate.ci import reproduce
from gate.ci.forge import repository
from gate.ci.forge.runner import commands_stopped
from gate.ci.step import Step
from gate.commands import run
from gate.commands.check import check
from gate.commands.project import Project
from gate.git.lineage import parents
from gate.judge.context import Context
from gate.model import Run
from gate.model.verdict import Verdict


def measure(step: Step, project: Project, context: Context) -> tuple[list[Run], Context]:
    """Measure or read the results. The context returned holds what the base showed, and how to do this again."""
    inputs, commit = step.inputs, measured_commit(step, project)
    against = _base(step, project, commit) if inputs.against == "base" else inputs.against
    root = project.repository.root if project.repository else None
    context = replace(context, command=reproduce.command(step, root, against))
    if not inputs.run:
        return project.inputs.read(inputs.results), context
    with commands_stopped():
        return run.measure(project, step.plan(against), commit=commit, base=step.event.base, context=context)


def judge(step: Step, project: Project, runs: Sequence[Run], context: Context) -> Verdict:
    """The verdict on the checked-out commit."""
    return check(project, runs, commit=measured_commit(step, project), base=step.event.base, context=context)


def measured_commit(step: Step, project: Project) -> str | None:
    """What is checked out, which need not be the event's commit. The event's, in a job without a checkout."""
    return project.head or step.event.sha


def _base(step: Step, project: Project, commit: str | None) -> str | None:
    """What `against: base` means: the code as it was without this change. A first commit has none."""
    event = step.event
    if event.pull and event.base and commit == event.head:
        return repository.merge_base(step.api, event.base, event.head or "")
    if event.name == "merge_group" and event.base:
        return event.base
    if project.repository and commit and not parents(project.repository, commit):
        return None
    # A test merge's first parent is the base that was really merged with; the event's may lag behind it.
    return "HEAD^"

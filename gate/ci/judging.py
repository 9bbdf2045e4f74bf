"""From the step's inputs to runs, their verdict, and the command line that gives it again."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gate.ci.forge import repository
from gate.ci.forge.runner import commands_stopped
from gate.ci.step import Step
from gate.commands import run
from gate.commands.check import check
from gate.commands.project import Project
from gate.git.lineage import parents
from gate.history import DEFAULT
from gate.judge.context import Context
from gate.model import Run
from gate.model.verdict import Verdict
from gate.redaction import Redactor


def measure(step: Step, project: Project, context: Context) -> tuple[list[Run], Context]:
    """Measure or read the results. The context returned holds what the base showed, and how to do this again."""
    inputs, commit = step.inputs, measured_commit(step, project)
    against = _base(step, project, commit) if inputs.against == "base" else inputs.against
    root = project.repository.root if project.repository else None
    context = replace(context, command=_command(step, root, against))
    if not inputs.measures:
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


def _command(step: Step, root: Path | None, against: str | None) -> str | None:
    """What gives this verdict on a developer's machine, when run in `root`. None where it might show a secret."""
    inputs = step.inputs
    if Redactor.from_environment().command_may_hold_a_secret:
        return None
    options = {
        "--thresholds": inputs.thresholds,
        "--history": None if inputs.history == DEFAULT else inputs.history,
        "--format": inputs.format,
        "--suite": inputs.suite,
    }
    if inputs.measures:
        # The history is of the runner's machine, so on any other only the base can show the slowdown.
        options |= {
            "--against": f"origin/{step.event.base_branch}" if _against_base_branch(step) else against,
            "--setup": inputs.setup,
            "--method": inputs.method,
            "--max-time": f"{inputs.max_time:g}" if inputs.max_time else None,
        }
    flags = [word for flag, value in options.items() if value for word in (flag, value)]
    if inputs.measures:
        flags += [word for path in inputs.results for word in ("--results", path)]
        timed = [word for line in inputs.time for word in ("--time", line)]
        harness = ["--", inputs.run] if inputs.run else timed
        line = shlex.join(["speed-gate", "run", *flags, *["--profile"] * inputs.profile, *harness])
    else:
        line = shlex.join(["speed-gate", "check", *inputs.results, *flags])
    folder = Path.cwd().resolve().relative_to(root).as_posix() if root else "."
    return line if folder == "." else f"cd {shlex.quote(folder)} && {line}"


def _against_base_branch(step: Step) -> bool:
    return bool(step.event.base_branch) and step.inputs.against in (None, "base")

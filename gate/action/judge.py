"""From the step's inputs to runs and their verdict."""

import traceback
from collections.abc import Sequence

from gate.action.step import Step
from gate.commands.check import check
from gate.commands.project import Project
from gate.commands.run import run
from gate.git.lineage import parents
from gate.github import repository
from gate.github.api import ApiError
from gate.github.runner import annotate, commands_stopped
from gate.measure import Plan
from gate.model import GateError, Run, Verdict


def judge(step: Step, project: Project, gathered: Sequence[Run] = ()) -> tuple[list[Run], Verdict]:
    """Measure or read the results, unless shards already have, and check them."""
    inputs, event = step.inputs, step.event
    if project.repository is None and inputs.history.startswith("git:"):
        annotate("warning", "There is no checkout, and so no history. Put actions/checkout before this step.")
    if inputs.record_pull_requests:
        _admit_merged(step, project)
    commit = measured_commit(step, project)
    if not inputs.run:
        runs = list(gathered) or project.inputs.read(inputs.results)
        return runs, check(project, runs, commit=commit, base=event.base)
    plan = Plan(
        command=inputs.run,
        results=inputs.results,
        retries=inputs.retries,
        timeout=inputs.timeout,
        against=_base(step, project, commit) if inputs.against == "base" else inputs.against,
        setup=inputs.setup,
        max_time=inputs.max_time,
        method=inputs.method,
        profile=inputs.profile,
        env=step.harness_environment(),
    )
    with commands_stopped():
        return run(project, plan, commit=commit, base=event.base)


def problem(error: Exception) -> str:
    """Why there is no verdict. Even a bug of ours must end as a broken run, or it would leave the label on."""
    if isinstance(error, GateError):
        return str(error)
    if isinstance(error, ApiError):
        return f"the API failed ({error}); run the job again"
    with commands_stopped():
        print("".join(traceback.format_exception(error)), flush=True)
    return f"speed-gate itself failed with {type(error).__name__}; the job's log has the traceback to report"


def measured_commit(step: Step, project: Project) -> str | None:
    """What is checked out, which need not be the event's commit. The event's, in a job without a checkout."""
    return (project.repository and project.repository.git.commit("HEAD")) or step.event.sha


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


def _admit_merged(step: Step, project: Project) -> None:
    """Let the runs of pull requests that have merged since into the baseline."""
    try:
        waiting = set(project.store.waiting_pulls())
        if waiting and (merged := repository.merged(step.api, waiting)):
            project.store.admit(
                merged, push=not (step.event.restricted or step.inputs.shard or step.inputs.mode == "check")
            )
    except (ApiError, GateError) as error:
        annotate("warning", f"The runs of merged pull requests could not join the history this time: {error}")

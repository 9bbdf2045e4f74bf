"""What the action adds to the history, and the report that it draws from it. A failure is a note, not an exception."""

from collections.abc import Sequence

from gate.ci.errors import failure_note
from gate.ci.forge import repository
from gate.ci.forge.api import ApiError
from gate.ci.forge.runner import annotate
from gate.ci.judging import measured_commit
from gate.ci.step import Step
from gate.commands.project import Project
from gate.commands.record import record
from gate.model import GateError, Run
from gate.model.verdict import Verdict


def add(
    step: Step, project: Project, runs: Sequence[Run], pull: int | None = None, *, verdict: Verdict | None = None
) -> list[str]:
    """Add the runs to the history, where those of a pull request wait for its merge."""
    try:
        added = record(project, runs, commit=measured_commit(step, project), push=True, pull=pull, verdict=verdict)
    except (GateError, OSError) as error:
        return [failure_note("This run was not recorded", error, "A history branch needs `contents: write`.")]
    print(f"Recorded {added} run(s){', which count once the pull request has merged' if pull else ''}.")
    return []


def admit_merged(step: Step, project: Project) -> None:
    """Add the stored runs of newly merged pull requests to the baseline."""
    if not step.inputs.record_pull_requests:
        return
    may_push = not (step.event.restricted or step.inputs.shard or step.inputs.mode == "check")
    try:
        waiting = set(project.store.waiting_pulls())
        merged = repository.merged_lately(step.api) if waiting else []
        if commits := {pull.number: pull.commit for pull in merged if pull.number in waiting}:
            project.store.admit(commits, push=may_push)
    except (ApiError, GateError) as error:
        annotate("warning", f"The runs of merged pull requests could not join the history this time: {error}")


def write_report(step: Step, project: Project, candidate: Verdict | None = None) -> list[str]:
    """Write the HTML report, if the step asks for one."""
    if not step.inputs.report:
        return []
    from gate.commands.report import report

    try:
        report(project, step.inputs.report, candidate=candidate, repository_url=step.event.repository_url)
    except (GateError, OSError) as error:
        return [failure_note("The report could not be written", error)]
    return []

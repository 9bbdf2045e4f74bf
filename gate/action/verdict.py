"""The modes `auto`, `check` and `record`: judge, tell the pull request, keep the run."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from gate.action import shards, show
from gate.action.conversation import Conversation
from gate.action.judge import judge, measured_commit, problem
from gate.action.step import Step
from gate.commands.project import Project
from gate.commands.record import record
from gate.github.marker import digest
from gate.github.runner import add_summary, annotate
from gate.judge import advise
from gate.model import GateError, Run, Verdict
from gate.output.markdown import code

_EARLIER_FAILURE = "An earlier step of this job failed, so the results may be incomplete."


def deliver(step: Step) -> int:
    """Reach a verdict, a broken one if need be, and act on it."""
    project: Project | None = None
    runs: list[Run] = []
    records = False
    with ExitStack() as stack:
        try:
            step.validate()
            skip = step.inputs.skip or step.event.deleted
            gathered = shards.gather(step) if step.inputs.shards and not skip else shards.Gathered()
            if skip or 0 < len(gathered.skipped) == len(step.inputs.shards):
                return _skipped(step)
            # What a missing or skipped shard would have measured is not reported case by case as well.
            project = stack.enter_context(step.project(partial=bool(gathered.problems or gathered.skipped)))
            records = step.records
            verdict = Verdict()
            if gathered.runs or not step.inputs.shards:
                runs, verdict = judge(step, project, gathered.runs)
            skipped = [f"The shard {name!r} was skipped on purpose." for name in gathered.skipped]
            verdict = replace(
                verdict, problems=(*gathered.problems, *verdict.problems), warnings=(*skipped, *verdict.warnings)
            )
        except Exception as error:
            verdict = Verdict(problems=(problem(error),))
        verdict = _in_context(step, verdict, advisory=bool(project and project.thresholds.advisory))
        if step.event.pull:
            return _on_pull_request(step, step.event.pull, project, runs, verdict)
        if records and project:
            return _on_recorded_branch(step, project, runs, verdict)
        return _elsewhere(step, verdict)


def _skipped(step: Step) -> int:
    message = "The benchmarks were skipped on purpose, so nothing was judged."
    step.output("outcome", "skipped")
    add_summary(step.env, message)
    print(message)
    return 0


def _in_context(step: Step, verdict: Verdict, *, advisory: bool) -> Verdict:
    # People know a pull request's head, and have never seen the hash of its test merge.
    verdict = replace(verdict, commit=step.event.head or verdict.commit or step.event.sha)
    if step.env.get("SPEED_GATE_JOB_STATUS") == "failure":
        verdict = replace(verdict, warnings=(_EARLIER_FAILURE, *verdict.warnings))
    return advise(verdict) if advisory or step.inputs.advisory else verdict


def _origin(step: Step) -> str:
    return digest(step.event.workflow, step.event.job, step.inputs.run, *step.inputs.results)


def _on_pull_request(step: Step, number: int, project: Project | None, runs: Sequence[Run], verdict: Verdict) -> int:
    conversation = Conversation(step, number, step.event.head)
    verdict = conversation.excuse(verdict, _origin(step))
    status = 0 if verdict.advisory else verdict.exit_code
    if status:
        conversation.stop_merge()
    wanted = step.inputs.record_pull_requests and step.inputs.mode == "auto" and not step.event.restricted
    if wanted and project and verdict.outcome != "broken" and not conversation.stale:
        failures = _record(step, project, runs, number)
        conversation.notes += failures
        status = status or (2 if failures and not verdict.advisory else 0)
    conversation.comment(verdict, _origin(step), partial(show.text, step, verdict, conversation.notes))
    conversation.notice()
    show.show(step, verdict, conversation.notes, blocking=not verdict.advisory)
    return status


def _on_recorded_branch(step: Step, project: Project, runs: Sequence[Run], verdict: Verdict) -> int:
    """A slower run is recorded and passes: it has merged, and the baseline must follow it."""
    failures = _record(step, project, runs, None) if runs else []
    if step.inputs.report:
        from gate.commands.report import report

        try:
            report(project, step.inputs.report, repository_url=step.event.repository_url)
        except (GateError, OSError) as error:
            failures.append(_failure("The report could not be written", error))
    broken = verdict.outcome == "broken" and not verdict.advisory
    recorded = "This run is in the history now. A slowdown that has merged does not fail the job."
    show.show(step, verdict, failures or ([recorded] if verdict.outcome == "regression" else []), blocking=broken)
    return 2 if broken or failures else 0


def _elsewhere(step: Step, verdict: Verdict) -> int:
    """A merge group or another branch, where the exit code is all that blocks."""
    if step.event.queued_pull and verdict.outcome == "regression":
        # What was accepted on the pull request must not be thrown out of the queue.
        verdict = Conversation(step, step.event.queued_pull, None).excuse(verdict, _origin(step))
    show.show(step, verdict, (), blocking=not verdict.advisory)
    return 0 if verdict.advisory else verdict.exit_code


def _record(step: Step, project: Project, runs: Sequence[Run], pull: int | None) -> list[str]:
    """Add the runs to the history; a note if that failed."""
    try:
        added = record(project, runs, commit=measured_commit(step, project), push=True, pull=pull)
    except (GateError, OSError) as error:
        return [_failure("This run was not recorded", error, " A history branch needs `contents: write`.")]
    print(f"Recorded {added} run(s){', which count once the pull request has merged' if pull else ''}.")
    return []


def _failure(what: str, error: Exception, remedy: str = "") -> str:
    annotate("error", f"{what} ({error}).{remedy}")
    return f"**{what}** ({code(str(error))}).{remedy}"

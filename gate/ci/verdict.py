"""The modes `auto`, `check` and `record`: judge, tell the pull request, keep the run."""

from contextlib import ExitStack
from dataclasses import dataclass, field

from gate.ci import alerts, memo, queue, recording, shards, show
from gate.ci.comment import VerdictComment
from gate.ci.conversation import Conversation
from gate.ci.errors import reason
from gate.ci.forge.runner import add_summary
from gate.ci.judging import judge, measure
from gate.ci.step import Step
from gate.ci.stopping import MergeStop
from gate.commands.project import Project
from gate.judge.context import Context
from gate.model import Run
from gate.model.verdict import Verdict

_EARLIER_FAILURE = "An earlier step of this job failed, so the results may be incomplete."


@dataclass(frozen=True)
class Judged:
    """A verdict, and what it was made from."""

    verdict: Verdict
    project: Project | None = None
    runs: list[Run] = field(default_factory=list)
    records: bool = False
    """The runs belong in the history at once."""
    recalled: memo.Recalled | None = None


def deliver(step: Step) -> int:
    """Reach a verdict, a broken one if need be, and act on it."""
    with ExitStack() as stack:
        judged = _judge(step, stack)
        if judged is None:
            return _skipped(step)
        if step.event.pull:
            return _on_pull_request(step, step.event.pull, judged)
        if judged.records and judged.project:
            return _on_recorded_branch(step, judged.project, judged)
        return _elsewhere(step, judged)


def _judge(step: Step, stack: ExitStack) -> Judged | None:
    """None where the benchmarks were skipped on purpose."""
    project, records = None, False
    try:
        step.validate()
        if step.inputs.skip or step.event.deleted:
            return None
        if recalled := memo.recall(step):
            return Judged(recalled.verdict, stack.enter_context(step.project()), recalled=recalled)
        gathered = shards.gather(step) if step.inputs.shards else shards.Gathered()
        if 0 < len(gathered.skipped) == len(step.inputs.shards):
            return None
        # What a missing or skipped shard would have measured is not reported case by case as well.
        project = stack.enter_context(step.project(partial=bool(gathered.problems or gathered.skipped)))
        records = step.records
        if step.inputs.shards and not gathered.runs:
            return Judged(_broken(step, project, gathered.problems), project, records=records)
        recording.admit_merged(step, project)
        if step.inputs.shards:
            gathered = gathered.with_variants_apart(project.thresholds)
            runs, context = gathered.runs, gathered.added_to(_context(step))
        else:
            runs, context = measure(step, project, _context(step))
        return Judged(judge(step, project, runs, context), project, runs, records)
    # Even a bug of ours must end as a broken run, which has a comment and takes the label off.
    except Exception as error:
        return Judged(_broken(step, project, [reason(error)]), project, records=records)


def _context(step: Step) -> Context:
    warnings = (_EARLIER_FAILURE,) if step.env.get("SPEED_GATE_JOB_STATUS") == "failure" else ()
    # People know a pull request's head, and have never seen the hash of its test merge.
    return Context(commit=step.event.head, warnings=warnings, advisory=step.inputs.advisory)


def _broken(step: Step, project: Project | None, problems: list[str]) -> Verdict:
    context = _context(step)
    advisory = context.advisory or bool(project and project.thresholds.advisory)
    commit = context.commit or step.event.sha
    return Verdict(commit=commit, problems=tuple(problems), warnings=context.warnings, advisory=advisory)


def _skipped(step: Step) -> int:
    message = "The benchmarks were skipped on purpose, so nothing was judged."
    step.output("outcome", "skipped")
    add_summary(step.env, message)
    print(message)
    return 0


def _on_pull_request(step: Step, number: int, judged: Judged) -> int:
    conversation = Conversation(step, number, step.event.head)
    comment, stop = VerdictComment(conversation, judged.verdict, step.origin), MergeStop(conversation)
    verdict = comment.excuse(judged.verdict)
    status = 0 if verdict.advisory else verdict.exit_code
    if status:
        stop.apply()
    if judged.project and judged.runs and _keeps_pull_requests(step) and not conversation.stale:
        failures = [] if verdict.outcome == "broken" else recording.add(step, judged.project, judged.runs, number)
        conversation.notes += failures
        if failures and not verdict.advisory:
            status = status or 2
    if judged.recalled:
        conversation.notes.append(judged.recalled.note)
    comment.write(verdict, memo=judged.recalled.memo if judged.recalled else memo.of(step, judged.verdict))
    stop.post_notice()
    show.show(step, verdict, [*conversation.notes, *_report(step, judged, verdict)], blocking=not verdict.advisory)
    return status


def _keeps_pull_requests(step: Step) -> bool:
    trusted = not (step.event.restricted or step.event.fork)
    return step.inputs.record_pull_requests and step.inputs.mode == "auto" and trusted


def _on_recorded_branch(step: Step, project: Project, judged: Judged) -> int:
    """A slower run is recorded and passes: it has merged, and the baseline must follow it."""
    verdict = judged.verdict
    failures = recording.add(step, project, judged.runs) if judged.runs else []
    notes = []
    if verdict.outcome == "regression" and not failures:
        notes.append("This run is in the history now. A slowdown that has merged does not fail the job.")
    failures += recording.write_report(step, project)
    # Last, since it may measure for long: a job that is cancelled meanwhile has kept its run.
    watched = alerts.watch(step, project, judged.runs, verdict)
    failures += watched.failures
    broken = verdict.outcome == "broken" and not verdict.advisory
    show.show(step, verdict, [*failures, *notes, *watched.notes], blocking=broken)
    return 2 if broken or failures else 0


def _elsewhere(step: Step, judged: Judged) -> int:
    """A merge group or another branch, where the exit code is all that blocks."""
    verdict = judged.verdict
    if step.event.queued_pull and verdict.outcome == "regression":
        verdict = queue.excuse(step, judged.project, step.event.queued_pull, verdict)
    show.show(step, verdict, _report(step, judged, verdict), blocking=not verdict.advisory)
    return 0 if verdict.advisory else verdict.exit_code


def _report(step: Step, judged: Judged, verdict: Verdict) -> list[str]:
    """The report with a change that is not in the history drawn on top. Its failure decides nothing."""
    return recording.write_report(step, judged.project, verdict) if judged.project and verdict.cases else []

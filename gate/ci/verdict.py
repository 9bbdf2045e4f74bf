"""The modes `auto`, `check` and `record`: judge, tell the pull request, keep the run."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace

from gate.ci import accepted, alerts, memo, recording, shards, show
from gate.ci.comment import VerdictComment
from gate.ci.conversation import Conversation, MergeStop
from gate.ci.errors import log, reason
from gate.ci.forge.runner import add_summary
from gate.ci.judging import judge, measure
from gate.ci.step import Step
from gate.commands.change import thresholds_before, uses_the_gate
from gate.commands.project import Project
from gate.git.refs import resolve
from gate.judge.context import Context
from gate.model import GateError, Run
from gate.model.verdict import Verdict
from gate.redaction import Redactor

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
    """Judge the run and act on the verdict. If judging fails, the verdict is a broken run."""
    with ExitStack() as stack:
        judged = _judge(step, stack)
        if judged is None:
            return _skipped(step)
        judged = replace(judged, verdict=_publishable(judged.verdict))
        if step.event.pull:
            return _on_pull_request(step, step.event.pull, judged)
        if judged.records and judged.project:
            return _on_recorded_branch(step, judged.project, judged)
        return _on_other_ref(step, judged)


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
        project = stack.enter_context(step.project(partial=gathered.lacks_results))
        records = step.records
        if gathered.problems and not gathered.runs:
            return Judged(_broken(step, project, gathered.problems), project, records=records)
        recording.admit_merged(step, project)
        if step.inputs.shards:
            gathered = gathered.with_variants_apart(project.thresholds)
            runs, context = gathered.runs, gathered.added_to(replace(_context(step), lacks_shards=True))
        else:
            runs, context = measure(step, project, _context(step))
        return Judged(judge(step, project, runs, context), project, runs, records)
    # Even a bug of ours must end as a broken run, which has a comment and takes the label off.
    except Exception as error:
        return Judged(_broken(step, project, [reason(error)]), project, records=records)


def _publishable(verdict: Verdict) -> Verdict:
    """The verdict without secrets or raw text. The raw text goes to the log."""
    cleaned = Redactor.from_environment().publishable(verdict)
    raw = [text for text in (*verdict.problems, verdict.base_failure) if text]
    raw = [text for text in raw if text not in (*cleaned.problems, cleaned.base_failure)]
    if raw := [*raw, *(f"{case.label} failed: {case.note}" for case in verdict.cases if case.status == "failed")]:
        log("\n".join(raw))
    return cleaned


def _context(step: Step) -> Context:
    warnings = (_EARLIER_FAILURE,) if step.env.get("SPEED_GATE_JOB_STATUS") == "failure" else ()
    # People know a pull request's head, and have never seen the hash of its test merge.
    return Context(commit=step.event.head, warnings=warnings, advisory=step.inputs.advisory)


def _broken(step: Step, project: Project | None, problems: list[str]) -> Verdict:
    context = _context(step)
    advisory = context.advisory or bool(project and project.thresholds.advisory and _was_advisory(step, project))
    commit = context.commit or step.event.sha
    return Verdict(commit=commit, problems=tuple(problems), warnings=context.warnings, advisory=advisory)


def _was_advisory(step: Step, project: Project) -> bool:
    """A change cannot excuse its own broken run by making the suite advisory, unless it also introduces the gate."""
    with suppress(GateError):
        before = thresholds_before(project, Context(), commit=None, base=step.event.base)
        if before is None or before.advisory or not (project.repository and step.event.base):
            return True
        return not before.source and not uses_the_gate(project.repository, resolve(project.repository, step.event.base))
    return False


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
    verdict = comment.wait_for_a_person(verdict, stop)
    if stop.still_on:
        # Only a failed check can keep the pull request from merging now.
        status = status or 2
        if step.event.restricted and not verdict.stops_merge:
            conversation.notes.append("To approve this commit, a maintainer can run the job again.")
    is_whole = not any(case.unaffected and case.value is None for case in verdict.cases)
    if judged.project and judged.runs and step.keeps_pull_requests and is_whole and not conversation.stale:
        failures = (
            [] if verdict.incomplete else recording.add(step, judged.project, judged.runs, number, verdict=verdict)
        )
        conversation.notes += failures
        if failures and not verdict.advisory:
            status = status or 2
    if judged.recalled:
        conversation.notes.append(judged.recalled.note)
    comment.write(verdict, memo=judged.recalled.memo if judged.recalled else memo.of(step, judged.verdict))
    stop.post_notice(failed=verdict.stops_merge)
    show.show(step, verdict, [*conversation.notes, *_report(step, judged, verdict)], blocking=not verdict.advisory)
    return status


def _on_recorded_branch(step: Step, project: Project, judged: Judged) -> int:
    """Record a run of a branch.

    It passes even if it is slower or lacks a case, because the change has already merged and the baseline must follow
    it.
    """
    verdict = judged.verdict
    failures = recording.add(step, project, judged.runs, verdict=verdict) if judged.runs else []
    notes = []
    if verdict.outcome != "pass" and not verdict.incomplete and not failures:
        notes.append("This run is in the history now. The change has merged, so it does not fail the job.")
    failures += recording.write_report(step, project)
    # Alerts come last because they can measure for a long time. If the job is cancelled meanwhile, the run is already
    # recorded.
    watched = alerts.watch(step, project, judged.runs, verdict)
    failures += watched.failures
    broken = verdict.incomplete and not verdict.advisory
    show.show(step, verdict, [*failures, *notes, *watched.notes], blocking=broken)
    return 2 if broken or failures else 0


def _on_other_ref(step: Step, judged: Judged) -> int:
    """A merge group or another branch, where the exit code is all that blocks."""
    verdict = judged.verdict
    number = step.event.queued_pull
    if number and verdict.outcome != "pass" and not verdict.head_failed:
        verdict = accepted.in_merge_queue(step, judged.project, number, verdict)
    status = verdict.exit_code if verdict.stops_merge else 0
    if number and verdict.needs_person and not status:
        verdict = _approved_for_the_queue(step, number, verdict)
        status = 0 if verdict.approved else 2
    show.show(step, verdict, _report(step, judged, verdict), blocking=not verdict.advisory)
    return status


def _approved_for_the_queue(step: Step, number: int, verdict: Verdict) -> Verdict:
    """Decide whether a person has approved a queued pull request.

    If the gate stopped it at its latest commit, only a person can have put it in the queue.
    """
    conversation = Conversation(step, number, None)
    comment, stop = VerdictComment(conversation, verdict, step.origin), MergeStop(conversation)
    if comment.was_held():
        return replace(verdict, approved=True)
    # Nobody has been asked yet. Ask in the comment, so that the next attempt to merge counts as approval.
    verdict = comment.wait_for_a_person(verdict, stop)
    comment.write(verdict)
    stop.post_notice(failed=False)
    return verdict


def _report(step: Step, judged: Judged, verdict: Verdict) -> list[str]:
    """Write the report, with this unrecorded change drawn over the history. A failure does not affect the verdict."""
    return recording.write_report(step, judged.project, verdict) if judged.project and verdict.cases else []

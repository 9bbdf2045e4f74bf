"""`mode: publish`: comment and stop the merge for a fork's run, whose token cannot. Its files are untrusted."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gate.ci import failure, files, show
from gate.ci.comment import VerdictComment
from gate.ci.conversation import Conversation, MergeStop
from gate.ci.forge.event import Trigger
from gate.ci.step import Step
from gate.judge import advise, withdraw
from gate.model import GateError
from gate.model.verdict import Verdict

MAX_VERDICTS = 10


def publish(step: Step) -> int:
    """Post the saved verdicts. The exit code says whether that worked; the fork's own check says what they were."""
    if not (trigger := step.event.trigger):
        raise GateError("'mode: publish' needs a workflow that starts on workflow_run")
    failed = trigger.conclusion in failure.FAILED
    number = failure.triggering_pull(step, trigger) if failed or trigger.conclusion == "success" else None
    if number is None:
        print("The run was cancelled or skipped, or is not that of an open pull request's latest commit.")
        return 0
    try:
        stopped, trouble = _post_all(step, trigger, number)
    except Exception:
        failure.stop(step, number, trigger.head)
        raise
    if failed and not stopped and failure.stop(step, number, trigger.head):
        return 2
    if step.mistakes:
        raise GateError(step.mistakes[0])
    return 2 if trouble else 0


class Posted(NamedTuple):
    """The result of posting."""

    blocks: bool
    trouble: bool
    """Something could not be done."""


def _post_all(step: Step, trigger: Trigger, number: int) -> Posted:
    verdicts = _saved(step)
    # Dependabot's run may have had permission to post its own comment. In that case, edit that comment.
    continues_any = len(verdicts) == 1 and trigger.repository == step.event.repository
    posted = []
    # The worst comes last, so that it sets the step's outputs.
    for name, saved in sorted(verdicts.items(), key=lambda item: item[1].exit_code):
        origin = None if continues_any else step.digest(trigger.workflow, name)
        posted.append(_post(Conversation(step, number, trigger.head), saved, origin, len(verdicts)))
    return Posted(any(each.blocks for each in posted), any(each.trouble for each in posted))


def _saved(step: Step) -> dict[str, Verdict]:
    paths = files.find(step.inputs.results, "verdict.json")
    if len(paths) > MAX_VERDICTS:
        return {"": Verdict(problems=(f"the run saved {len(paths):,} verdicts, and the limit is {MAX_VERDICTS}",))}
    return {path.as_posix(): _load(path) for path in paths}


def _load(path: Path) -> Verdict:
    try:
        return Verdict.from_dict(files.load(path))
    except (GateError, OSError) as error:
        return Verdict(problems=(f"the verdict that the run saved is not valid: {error}",))


def _post(conversation: Conversation, saved: Verdict, origin: str | None, share: int) -> Posted:
    step = conversation.step
    # The commit comes from the event, and acceptance from the label as the API shows it.
    verdict = withdraw(replace(saved, commit=conversation.head))
    comment, stop = VerdictComment(conversation, verdict, origin), MergeStop(conversation)
    verdict = comment.excuse(verdict, may_start=saved.outcome == "pass")
    if step.inputs.advisory:
        verdict = advise(verdict)
    if verdict.stops_merge:
        stop.apply()
    verdict = comment.wait_for_a_person(verdict, stop)
    comment.write(verdict)
    stop.post_notice(failed=verdict.stops_merge)
    blocks = verdict.stops_merge or bool(verdict.needs_person and not verdict.approved)
    show.show(step, verdict, conversation.notes, blocking=False, share=share)
    return Posted(blocks, conversation.failed)

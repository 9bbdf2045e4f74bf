"""`mode: publish`: do for a fork's run what its token could not. Whatever that run saved is only data."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from gate.action import failure, files, show
from gate.action.acceptance import withdraw
from gate.action.conversation import Conversation
from gate.action.step import Step
from gate.github.event import Trigger
from gate.github.marker import digest
from gate.judge import advise
from gate.model import GateError, Verdict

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
    verdicts = _saved(step)
    stopped = trouble = False
    # The worst comes last, so that it stands where two claim one comment.
    for name, saved in sorted(verdicts.items(), key=lambda item: item[1].exit_code):
        blocked, failing = _post(step, trigger, number, saved, digest(trigger.workflow, name), len(verdicts))
        stopped, trouble = stopped or blocked, trouble or failing
    if failed and not stopped and failure.stop(step, number, trigger.head):
        return 2
    if step.mistakes:
        raise GateError(step.mistakes[0])
    return 2 if trouble else 0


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


def _post(step: Step, trigger: Trigger, number: int, saved: Verdict, origin: str, share: int) -> tuple[bool, bool]:
    """Whether the verdict blocks, and whether anything could not be done."""
    conversation = Conversation(step, number, trigger.head)
    # The commit comes from the event, and acceptance from the label as the API shows it.
    verdict = withdraw(replace(saved, commit=trigger.head))
    verdict = conversation.excuse(verdict, origin, may_start=saved.outcome == "pass")
    if step.inputs.advisory:
        verdict = advise(verdict)
    blocks = verdict.outcome != "pass" and not verdict.advisory
    if blocks:
        conversation.stop_merge()
    conversation.comment(verdict, origin, partial(show.text, step, verdict, conversation.notes))
    conversation.notice()
    show.show(step, verdict, conversation.notes, blocking=False, share=share)
    return blocks, conversation.failed

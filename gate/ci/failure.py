"""`mode: ci-failed`: stop the merge for a failure that has no verdict."""

from gate.ci.conversation import Conversation, MergeStop
from gate.ci.errors import reason
from gate.ci.forge import repository
from gate.ci.forge.event import Trigger
from gate.ci.forge.runner import add_summary, annotate
from gate.ci.step import Step
from gate.model import GateError

FAILED = ("failure", "timed_out", "startup_failure")


def ci_failed(step: Step) -> int:
    """Stop the merge after a CI failure.

    The workflow's `if:` has decided that something failed. For a `workflow_run` event, the conclusion of the finished
    run decides.
    """
    for mistake in step.mistakes:
        annotate("warning", mistake)
    trigger = step.event.trigger
    number = step.event.pull
    if trigger:
        number = triggering_pull(step, trigger) if trigger.conclusion in FAILED else None
    if number is None:
        print("There is no failed pull request whose merge could be stopped.")
        return 0
    return stop(step, number, trigger.head if trigger else step.event.head)


def after_crash(step: Step) -> None:
    """The last attempt to stop the merge, when the step itself has failed."""
    # A shard's token may be read-only. The job that gathers the shards notices that this one is missing.
    if step.event.pull and not step.inputs.shard and step.inputs.mode != "bisect":
        try:
            stop(step, step.event.pull, step.event.head)
        except Exception as error:
            annotate("error", f"The label may still be on: {reason(error)}")


def stop(step: Step, number: int, head: str | None) -> int:
    """Take the label and auto-merge off, and say so. Fails only if one of them stays on."""
    if step.inputs.advisory:
        print("The gate is advisory, so the label stays as it is.")
        return 0
    conversation = Conversation(step, number, head)
    merge_stop = MergeStop(conversation)
    merge_stop.apply()
    merge_stop.post_notice()
    merge_stop.post_what_is_still_on()
    if conversation.notes:
        add_summary(step.env, "\n\n".join(conversation.notes))
    return 2 if merge_stop.still_on else 0


def triggering_pull(step: Step, trigger: Trigger) -> int | None:
    """The open pull request that the finished run tested, unless its head has moved on since."""
    if trigger.event != "pull_request" or not trigger.repository:
        return None
    numbers = repository.pulls_of(step.api, trigger)
    if len(numbers) > 1:
        listed = ", ".join(f"#{number}" for number in numbers)
        raise GateError(f"the run may be that of any of {listed}, so their labels stay on; close all but one")
    return next(iter(numbers), None)

"""A pull request as one step finds it, and stopping its merge: the label, auto-merge and the notice."""

import re

from gate.ci.forge.api import ApiError
from gate.ci.forge.pull import Label, Pull, State
from gate.ci.forge.runner import Level, annotate
from gate.ci.step import Step
from gate.output.escaping import code

PULLS_WRITE = "`pull-requests: write`"
_READ_ONLY = (
    "The token of a fork's or Dependabot's run is read-only: "
    "add a `workflow_run` workflow with `mode: publish` to do this for it."
)
_NEEDS_PERSON = "PR label {label} has been removed: the job {job} passed, but a person must approve this change"
_PERMISSIONS = "Give the job `permissions:` with {}; for a fork's pull request, see `mode: publish`."


class Conversation:
    """One step's view of a pull request. A failed request is reported through `fail`, and the step continues."""

    def __init__(self, step: Step, number: int, head: str | None) -> None:
        self.step = step
        self.pull = Pull(step.api, number)
        self.notes: list[str] = []
        """Markdown for the comment and the summary."""
        self.failed = False
        self.state: State | None = None
        try:
            self.state = self.pull.state()
        except ApiError as error:
            self.fail("warning", "The pull request could not be read", error)
        self.head = head or (self.state.head if self.state else "")
        self.stale = self.state is not None and self.state.head != self.head
        if self.stale:
            self.notes.append("A newer commit has replaced this one, so the label and the comment stay as they are.")

    def fail(self, level: Level, what: str, error: ApiError, needs: str = PULLS_WRITE) -> str:
        """Annotate a failed request with its remedy, and return the note that is kept of it."""
        remedy = "Run the job again."
        if error.denied:
            remedy = _READ_ONLY if self.step.event.restricted else _PERMISSIONS.format(needs)
        self.failed = True
        self.notes.append(f"**{what}** ({code(str(error))}). {remedy}")
        annotate(level, f"{what} ({error}). {remedy}")
        return self.notes[-1]


class MergeStop:
    """Stops a pull request from merging automatically. No method raises ApiError."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._step = conversation.step
        self._removed_label = False
        self.still_on: list[str] = []
        """Notes on what may still merge the pull request, though it should not."""

    def apply(self) -> None:
        """Take the label off and switch auto-merge off."""
        if not self._conversation.stale:
            self._remove_label()
            self._disable_auto_merge()

    def post_notice(self, *, failed: bool = True) -> None:
        """Post that the label was removed, if this step removed it.

        If `failed` is false, the notice says that the change passed and needs a person's approval.
        """
        if not self._removed_label:
            return
        values = {"job": self._job(), "label": self._step.inputs.label}
        notice = self._step.inputs.notice if failed else _NEEDS_PERSON
        self._post(re.sub(r"\{(job|label)\}", lambda match: values[match[1]], notice))

    def post_what_is_still_on(self) -> None:
        """If the merge could not be stopped, say so in a separate comment. This is for runs without a verdict."""
        if self.still_on:
            link = f" ([run]({self._step.run_url}))" if self._step.run_url else ""
            self._post("\n\n".join([f"CI failed when running job: {self._job()}{link}.", *self.still_on]), once=True)

    def _remove_label(self) -> None:
        conversation, name = self._conversation, self._step.inputs.label
        # Where the pull request could not be read, the label may well be on.
        label = conversation.state.label(name) if conversation.state else Label(name)
        if label is None:
            return
        try:
            self._removed_label = conversation.pull.remove_label(label)
        except ApiError as error:
            what = f"The label {code(name)} is still on: it could not be removed"
            self.still_on.append(conversation.fail("error", what, error))

    def _disable_auto_merge(self) -> None:
        conversation, state = self._conversation, self._conversation.state
        if state and not state.auto_merge:
            return
        node_id = state.node_id if state else self._step.event.pull_node
        subject = "Auto-merge" if state else "Auto-merge, if it was on,"
        try:
            if not node_id:
                raise ApiError("the pull request's id is unknown")
            conversation.pull.disable_auto_merge(node_id)
            conversation.notes.append(f"{subject} has been switched off.")
        except ApiError as error:
            what = f"{subject} is still on: it could not be switched off"
            self.still_on.append(conversation.fail("error", what, error, f"`contents: write` and {PULLS_WRITE}"))

    def _job(self) -> str:
        event = self._step.event
        if self._step.inputs.job_name or not event.trigger:
            return self._step.inputs.job_name or event.job
        name = event.trigger.workflow  # A fork's copy of the workflow may have chosen it.
        return name if re.fullmatch(r"[A-Za-z0-9 -]{1,100}", name) else code(name[:100])

    def _post(self, body: str, *, once: bool = False) -> None:
        pull = self._conversation.pull
        try:
            if not (once and any(comment.body == body for comment in pull.comments)):
                pull.post(body)
        except ApiError as error:
            self._conversation.fail("warning", "The notice could not be posted", error)

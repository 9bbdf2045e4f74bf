"""Stopping a pull request's merge: the label, auto-merge and the notice."""

import re

from gate.ci.conversation import PULLS_WRITE, Conversation
from gate.ci.forge.api import ApiError
from gate.ci.forge.pull import Label
from gate.output.escaping import code


class MergeStop:
    """No method raises ApiError."""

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

    def post_notice(self) -> None:
        """Say that the label came off, if it was this step that took it off."""
        if self._removed_label:
            values = {"job": self._job(), "label": self._step.inputs.label}
            self._post(re.sub(r"\{(job|label)\}", lambda match: values[match[1]], self._step.inputs.notice))

    def post_what_is_still_on(self) -> None:
        """Where there is no verdict's comment to say that the merge is not stopped, say so in one of its own."""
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

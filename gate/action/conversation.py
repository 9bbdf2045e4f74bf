"""All that one step does to a pull request: stopping its merge, the verdict's comment and the notice."""

import re
from collections.abc import Callable

from gate.action.acceptance import settle
from gate.action.step import Step
from gate.github.api import ApiError
from gate.github.marker import Marker, digest
from gate.github.pull import Comment, Label, Pull, State
from gate.github.runner import Level, annotate
from gate.model import Verdict
from gate.output.markdown import code

COMMENT_BYTES = 65_000
_READ_ONLY = (
    "The token of a fork's or Dependabot's run is read-only: "
    "add a `workflow_run` workflow with `mode: publish` to do this for it."
)
_PERMISSIONS = "Give the job `permissions:` with {}; for a fork's pull request, see `mode: publish`."


class Conversation:
    """No method raises ApiError: a failure is annotated and kept in `notes`, and the next thing is still tried."""

    def __init__(self, step: Step, number: int, head: str | None) -> None:
        self._step = step
        self._pull = Pull(step.api, number)
        self._marker: Marker | None = None
        self._removed = False
        self.notes: list[str] = []
        """Markdown for the comment and the summary."""
        self.still_on: list[str] = []
        """What may still merge the pull request, though it should not."""
        self.failed = False
        self._state: State | None = None
        try:
            self._state = self._pull.state()
        except ApiError as error:
            self._fail("warning", "The pull request could not be read", error)
        self._head = head or (self._state.head if self._state else "")
        self.stale = self._state is not None and self._state.head != self._head
        if self.stale:
            self.notes.append("A newer commit has replaced this one, so the label and the comment stay as they are.")

    def excuse(self, verdict: Verdict, origin: str, *, may_start: bool = True) -> Verdict:
        """The verdict less what the accepting label covers. `origin` tells this step from the workflow's others."""
        name, event = self._step.inputs.accept_label, self._step.event
        if not (self._state and self._state.label(name)):
            return verdict
        marker = self._fresh_marker(verdict, origin)
        try:
            _, earlier = self._earlier(marker)
            labelled = self._pull.labelled(name)
        except ApiError as error:
            self._fail("warning", f"What the label {code(name)} accepted could not be read", error)
            return verdict
        if event.restricted and not earlier and not (event.rerun or event.action == "labeled"):
            # No comment remembers what was accepted, so only a maintainer's own act can vouch for this push.
            may_start = False
            if verdict.outcome == "regression":
                self.notes.append(f"To let the label {code(name)} accept this commit, run the job again.")
        verdict, self._marker = settle(verdict, marker, earlier, labelled, may_start=may_start)
        return verdict

    def stop_merge(self) -> None:
        """Take the label off and switch auto-merge off."""
        if self.stale:
            return
        name = self._step.inputs.label
        # Where the pull request could not be read, the label may well be on.
        if label := self._state.label(name) if self._state else Label(name):
            try:
                self._removed = self._pull.remove_label(label)
            except ApiError as error:
                self._left_on(f"The label {code(name)} is still on: it could not be removed", error)
        if self._state is None:
            self.still_on.append("**Auto-merge, if it was on, is still on.**")
            self.notes.append(self.still_on[-1])
        elif self._state.auto_merge:
            try:
                self._pull.disable_auto_merge(self._state)
                self.notes.append("Auto-merge has been switched off.")
            except ApiError as error:
                needs = "`contents: write` and `pull-requests: write`"
                self._left_on("Auto-merge is still on: it could not be switched off", error, needs)

    def comment(self, verdict: Verdict, origin: str, render: Callable[[int], str]) -> None:
        """Write or edit the suite's comment. `render` gives its text within a number of bytes."""
        if self.stale:
            return
        try:
            marker = self._fresh_marker(verdict, origin)
            comment, earlier = self._earlier(marker)
            if self._marker:
                marker = self._marker
            elif earlier and (self._state is None or self._state.label(self._step.inputs.accept_label)):
                marker = earlier  # The label could not be judged, and what it accepted must not be forgotten.
            else:
                _, marker = settle(verdict, marker, earlier, None)
            line = marker.line()
            body = f"{render(COMMENT_BYTES - len(line)).rstrip()}\n\n{line}"
            if comment and self._step.inputs.comment == "edit":
                self._pull.edit(comment, body)
            else:
                self._pull.post(body)
        except ApiError as error:
            self._fail("warning", "The comment could not be written", error)

    def notice(self) -> None:
        """Say that the label came off, if it was this step that took it off."""
        if self._removed:
            values = {"job": self._job(), "label": self._step.inputs.label}
            self._say(re.sub(r"\{(job|label)\}", lambda match: values[match[1]], self._step.inputs.notice))

    def admit_failure(self, run_url: str | None) -> None:
        """Where there is no verdict's comment to say that the merge is not stopped, say so in one of its own."""
        if self.still_on:
            link = f" ([run]({run_url}))" if run_url else ""
            self._say("\n\n".join([f"CI failed when running job: {self._job()}{link}.", *self.still_on]), once=True)

    def _fresh_marker(self, verdict: Verdict, origin: str) -> Marker:
        given = self._step.inputs.suite
        suites = {given} if given else {part.suite for part in verdict.parts}
        return Marker(tuple(sorted(map(digest, suites))[:100]), origin, self._head)

    def _earlier(self, marker: Marker) -> tuple[Comment, Marker] | tuple[None, None]:
        """Our newest comment on the same suite."""
        for comment in reversed(self._pull.comments):
            found = Marker.find(comment.body)
            if found and marker.same_comment(found) and self._pull.is_ours(comment):
                return comment, found
        return None, None

    def _job(self) -> str:
        event = self._step.event
        if self._step.inputs.job_name or not event.trigger:
            return self._step.inputs.job_name or event.job
        name = event.trigger.workflow  # A fork's copy of the workflow may have chosen it.
        return name if re.fullmatch(r"[A-Za-z0-9 -]{1,100}", name) else code(name[:100])

    def _say(self, body: str, *, once: bool = False) -> None:
        try:
            if not (once and any(comment.body == body for comment in self._pull.comments)):
                self._pull.post(body)
        except ApiError as error:
            self._fail("warning", "The notice could not be posted", error)

    def _left_on(self, what: str, error: ApiError, needs: str = "`pull-requests: write`") -> None:
        self._fail("error", what, error, needs)
        self.still_on.append(self.notes[-1])

    def _fail(self, level: Level, what: str, error: ApiError, needs: str = "`pull-requests: write`") -> None:
        remedy = "Run the job again."
        if error.denied:
            remedy = _READ_ONLY if self._step.event.restricted else _PERMISSIONS.format(needs)
        self.failed = True
        self.notes.append(f"**{what}** ({code(str(error))}). {remedy}")
        annotate(level, f"{what} ({error}). {remedy}")

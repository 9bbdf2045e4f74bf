"""The verdict's comment: finding this job's comment, reading what it remembers, and writing it."""

from dataclasses import replace
from typing import Any, NamedTuple

from gate.ci import show
from gate.ci.conversation import Conversation, MergeStop
from gate.ci.forge import hidden
from gate.ci.forge.api import ApiError
from gate.ci.forge.marker import Marker
from gate.ci.forge.thread import BODY_BYTES, Comment, Thread
from gate.ci.step import Step
from gate.judge import accept, ceilings
from gate.model.verdict import Verdict
from gate.output.escaping import code

_MAX_SUITES = 100


class Marked(NamedTuple):
    """A comment that the gate wrote, with its marker."""

    comment: Comment
    marker: Marker


def marked_comments(thread: Thread) -> list[Marked]:
    """Our verdicts' comments, newest first. Raises ApiError."""
    found = ((comment, Marker.find(comment.body)) for comment in reversed(thread.comments))
    return [Marked(comment, marker) for comment, marker in found if marker and thread.is_ours(comment)]


def new_marker(step: Step, verdict: Verdict, origin: str, head: str = "") -> Marker:
    """The marker of a comment that remembers nothing yet."""
    suites: set[str | None] = {step.inputs.suite} if step.inputs.suite else {part.suite for part in verdict.parts}
    if step.inputs.shards:
        suites.add(step.inputs.suite)  # Shards that share cases are renamed, though not in every run.
    machines = sorted({part.machine or "" for part in verdict.parts})
    digests = sorted(map(hidden.digest, suites))[:_MAX_SUITES]
    return Marker(tuple(digests), origin, head, shown=head, machines=hidden.digest(*machines) if machines else None)


class VerdictComment:
    """This job's comment on a pull request.

    No method raises ApiError. `origin` distinguishes this job from the workflow's other jobs. With None, the comment of
    any job may be reused.
    """

    def __init__(self, conversation: Conversation, verdict: Verdict, origin: str | None) -> None:
        self._conversation = conversation
        self._step = conversation.step
        self._any_job = origin is None
        self._marker = new_marker(self._step, verdict, origin or "", conversation.head)
        self._marker_after_acceptance: Marker | None = None
        self._held = False

    def excuse(self, verdict: Verdict, *, may_start: bool = True) -> Verdict:
        """The verdict after applying the accepting label.

        If `may_start` is false, the label covers only what it had already accepted.
        """
        conversation, event, name = self._conversation, self._step.event, self._step.inputs.accept_label
        if not (conversation.state and conversation.state.label(name)):
            return verdict
        try:
            earlier = self._earlier()
            labelled = conversation.pull.labelled(name).id
        except ApiError as error:
            conversation.fail("warning", f"What the label {code(name)} accepted could not be read", error)
            return verdict
        if event.restricted and not earlier and not (event.rerun or event.action == "labeled"):
            # No comment remembers what was accepted, so only a maintainer's own action can accept this push.
            may_start = False
            if verdict.outcome != "pass" and not verdict.head_failed:
                conversation.notes.append(f"To let the label {code(name)} accept this commit, run the job again.")
        verdict, self._marker_after_acceptance = _apply_acceptance(
            verdict, self._marker, earlier, labelled, may_start=may_start
        )
        return verdict

    def wait_for_a_person(self, verdict: Verdict, stop: MergeStop) -> Verdict:
        """Stop the merge of a pass that needs approval, unless a person has approved it since it was stopped."""
        if verdict.stops_merge or not verdict.needs_person or self._step.inputs.advisory:
            return verdict
        if self._is_approved():
            self._held = True
            return replace(verdict, approved=True)
        stop.apply()
        self._held = not stop.still_on
        return verdict

    def was_held(self) -> bool:
        """Whether a comment has asked for a person at this commit, while the label and auto-merge were off."""
        try:
            return any(each.marker.held and each.marker.shown == self._marker.shown for each in self._of_this_suite())
        except ApiError:
            return False

    def _is_approved(self) -> bool:
        state, event, label = self._conversation.state, self._step.event, self._step.inputs.label
        if state is None or not (state.label(label) or state.auto_merge) or state.auto_merge_by_bot:
            return False
        # A fork's run can write no comment, and only a maintainer can start it again.
        if not (self.was_held() or (event.restricted and event.rerun)):
            return False
        try:
            return not (state.label(label) and self._conversation.pull.labelled(label).by_bot)
        except ApiError:
            return False

    def write(self, verdict: Verdict, *, memo: Any = None) -> None:
        """Edit this job's comment, or post one."""
        conversation, style = self._conversation, self._step.inputs.comment
        if conversation.stale:
            return
        try:
            own = self._own()
            if style == "problems" and not own and verdict.clean and not conversation.notes:
                return
            line = replace(self._marker_to_keep(verdict), memo=memo, held=self._held).line()
            body = hidden.append(show.text(self._step, verdict, conversation.notes, BODY_BYTES - len(line)), line)
            if own and style != "new":
                conversation.pull.edit(own.comment, body)
            else:
                conversation.pull.post(body)
        except ApiError as error:
            conversation.fail("warning", "The comment could not be written", error)

    def _marker_to_keep(self, verdict: Verdict) -> Marker:
        if self._marker_after_acceptance:
            return self._marker_after_acceptance
        state, earlier = self._conversation.state, self._earlier()
        if earlier and (state is None or state.label(self._step.inputs.accept_label)):
            # The label could not be judged, and what it accepted must not be forgotten.
            return replace(self._marker, head=earlier.head, ceilings=earlier.ceilings, accepted=earlier.accepted)
        return _apply_acceptance(verdict, self._marker, earlier, None)[1]

    def _of_this_suite(self) -> list[Marked]:
        return [found for found in marked_comments(self._conversation.pull) if self._marker.same_suite(found.marker)]

    def _own(self) -> Marked | None:
        """The comment that this job edits: the best match among those that no other job wrote for this commit."""
        free = [found for found in self._of_this_suite() if not self._is_another_jobs(found.marker)]
        return max(free, key=self._match_score, default=None)

    def _match_score(self, found: Marked) -> tuple[bool, bool]:
        return found.marker.step == self._marker.step, found.marker.machines == self._marker.machines

    def _is_another_jobs(self, theirs: Marker) -> bool:
        mine = self._marker
        if self._any_job or theirs.shown != mine.shown:
            return False
        if theirs.step != mine.step:
            return True
        # A job that is run again may land on another CPU.
        both_known = theirs.machines and mine.machines
        return bool(both_known) and theirs.machines != mine.machines and not self._step.event.rerun

    def _earlier(self) -> Marker | None:
        """The marker with what was shown or accepted so far.

        A job that has no comment yet uses another comment of its suite.
        """
        found = self._own() or next(iter(self._of_this_suite()), None)
        return found.marker if found else None


def _apply_acceptance(
    verdict: Verdict, marker: Marker, earlier: Marker | None, labelled: int | None, *, may_start: bool = True
) -> tuple[Verdict, Marker]:
    """The verdict with accepted cases excused, and `marker` with what the next run needs.

    `labelled` is the event that put the label on, or None while it is off. Without `may_start`, only what was accepted
    before is excused.
    """
    if earlier and labelled is not None and earlier.accepted == labelled:
        # The ceilings never move, or each push could be a little slower than the last.
        return accept(verdict, earlier.ceilings), replace(marker, ceilings=earlier.ceilings, accepted=labelled)
    if verdict.head_failed:
        # A failed run has nothing to accept, so keep what the previous comment showed.
        return verdict, replace(marker, head=earlier.head, ceilings=earlier.ceilings) if earlier else marker
    if labelled is None or not may_start:
        return verdict, replace(marker, ceilings=ceilings(verdict))
    if earlier and earlier.ceilings and earlier.head != marker.head:
        # The label was given for what the comment showed, and this is a later push.
        return accept(verdict, earlier.ceilings), replace(marker, ceilings=earlier.ceilings, accepted=labelled)
    return accept(verdict, None), replace(marker, ceilings=ceilings(verdict), accepted=labelled)

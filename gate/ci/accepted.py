"""What was accepted on other pull requests, for a commit that holds several: a merge group, or a branch's tip."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from gate import judge
from gate.ci.comment import VerdictComment, marked_comments, new_marker
from gate.ci.conversation import Conversation
from gate.ci.forge import repository
from gate.ci.forge.api import ApiError
from gate.ci.forge.event import queued_pull
from gate.ci.forge.pull import Pull
from gate.ci.forge.runner import annotate
from gate.ci.step import Step
from gate.commands.project import Project
from gate.git import Repository
from gate.judge.acceptance import accept_case
from gate.model import GateError
from gate.model.verdict import CaseVerdict, Verdict

Ceilings = Mapping[str, float]


def ceilings_of(step: Step, verdict: Verdict, number: int) -> Ceilings:
    """What the accepting label covers on a pull request, in the verdict's suite. Raises ApiError."""
    pull = Pull(step.api, number)
    if not pull.state().label(step.inputs.accept_label):
        return {}
    wanted = new_marker(step, verdict, step.origin)
    markers = [found.marker for found in marked_comments(pull) if wanted.same_suite(found.marker)]
    return max(markers, key=lambda marker: marker.step == wanted.step).ceilings if markers else {}


def combined(case: CaseVerdict, ceilings: Sequence[Ceilings]) -> Ceilings:
    """A blocking case's ceiling once all these pull requests have merged.

    It is empty if none of them accepted the case.
    """
    for key in judge.ceilings(Verdict((case,))):
        if values := [each[key] for each in ceilings if key in each]:
            # With a baseline the ceilings are ratios, which multiply. Without one they are costs, and the largest
            # counts.
            return {key: max(values) if case.change is None else math.prod(values)}
    return {}


def in_merge_queue(step: Step, project: Project | None, number: int, verdict: Verdict) -> Verdict:
    """The group's verdict without what the accepting label covers. `number` is the group's own pull request."""
    excused = VerdictComment(Conversation(step, number, None), verdict, step.origin).excuse(verdict)
    if excused.outcome == "pass" or excused.head_failed or project is None:
        return excused
    try:
        return _with_earlier_pulls(step, project, number, excused)
    except (ApiError, GateError) as error:
        annotate("warning", f"What was accepted on the pull requests ahead in the queue could not be read: {error}")
        return excused


def _with_earlier_pulls(step: Step, project: Project, number: int, verdict: Verdict) -> Verdict:
    lineage = project.lineage(step.event.head)
    if lineage is None:
        return verdict
    ancestors = lineage.commits() or []
    # A merged pull request counts too, because it is not in the baseline until its commit is recorded.
    recorded = {part.baseline.last_commit for part in verdict.parts}
    unrecorded = list(takewhile(lambda commit: commit not in recorded, ancestors))
    pulls = _queued(lineage.repository) | _merged_with_label(step)
    ahead = {commit: pulls[commit] for commit in unrecorded if pulls.get(commit, number) != number}
    ceilings = {pull: ceilings_of(step, verdict, pull) for pull in {number, *ahead.values()}}
    since_base = set(takewhile(lambda commit: commit != step.event.base, ancestors))

    def settled(case: CaseVerdict) -> CaseVerdict:
        # A measured base already includes the earlier slowdowns, so they cannot explain a difference from it.
        differs_from_base = case.against == "base" and case.regressed
        counted = {pull for commit, pull in ahead.items() if commit in since_base or not differs_from_base}
        return _accept(case, [ceilings[pull] for pull in (number, *counted)])

    return replace(verdict, cases=tuple(settled(case) if case.blocks else case for case in verdict.cases))


def _accept(case: CaseVerdict, ceilings: Sequence[Ceilings]) -> CaseVerdict:
    together = combined(case, ceilings)
    return accept_case(case, together) if together else case


def _queued(checkout: Repository) -> dict[str, int]:
    """The queue's branches: each one's commit, and its pull request."""
    if checkout.remote is None:
        return {}
    listed = checkout.online.text("ls-remote", "--", checkout.remote, "refs/heads/gh-readonly-queue/*")
    branches = (line.split("\t") for line in listed.splitlines())
    return {commit: number for commit, ref in branches if (number := queued_pull(ref))}


def _merged_with_label(step: Step) -> dict[str, int]:
    label = step.inputs.accept_label.casefold()
    return {pull.commit: pull.number for pull in repository.merged_lately(step.api) if label in pull.labels}

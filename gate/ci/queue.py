"""A merge group holds the pull requests ahead of its own, and what was accepted on any of them stays accepted."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from gate.ci import accepted
from gate.ci.comment import VerdictComment
from gate.ci.conversation import Conversation
from gate.ci.forge import repository
from gate.ci.forge.api import ApiError
from gate.ci.forge.event import queued_pull
from gate.ci.forge.runner import annotate
from gate.ci.step import Step
from gate.commands.project import Project
from gate.git import Repository
from gate.judge.acceptance import accept_case
from gate.model import GateError
from gate.model.verdict import CaseVerdict, Verdict


def excuse(step: Step, project: Project | None, number: int, verdict: Verdict) -> Verdict:
    """The group's verdict less what the accepting label covers. `number` is the group's own pull request."""
    excused = VerdictComment(Conversation(step, number, None), verdict, step.origin).excuse(verdict)
    if excused.outcome != "regression" or project is None:
        return excused
    try:
        return _with_those_ahead(step, project, number, excused)
    except (ApiError, GateError) as error:
        annotate("warning", f"What was accepted on the pull requests ahead in the queue could not be read: {error}")
        return excused


def _with_those_ahead(step: Step, project: Project, number: int, verdict: Verdict) -> Verdict:
    lineage = project.lineage(step.event.head)
    if lineage is None:
        return verdict
    ancestors = lineage.commits() or []
    # A pull request that has merged is in no baseline either, until its commit is recorded.
    recorded = {part.baseline.last_commit for part in verdict.parts}
    unrecorded = list(takewhile(lambda commit: commit not in recorded, ancestors))
    pulls = _queued(lineage.repository) | _merged_with_label(step)
    ahead = {commit: pulls[commit] for commit in unrecorded if pulls.get(commit, number) != number}
    ceilings = {pull: accepted.ceilings_of(step, verdict, pull) for pull in {number, *ahead.values()}}
    since_base = set(takewhile(lambda commit: commit != step.event.base, ancestors))

    def settled(case: CaseVerdict) -> CaseVerdict:
        # A base that was measured holds the earlier slowdowns already, so they cannot explain a difference from it.
        differs_from_base = case.against == "base" and case.regressed
        counted = {pull for commit, pull in ahead.items() if commit in since_base or not differs_from_base}
        return _accept(case, [ceilings[pull] for pull in (number, *counted)])

    return replace(verdict, cases=tuple(settled(case) if case.blocks else case for case in verdict.cases))


def _accept(case: CaseVerdict, ceilings: Sequence[accepted.Ceilings]) -> CaseVerdict:
    combined = accepted.combined(case, ceilings)
    return accept_case(case, combined) if combined else case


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

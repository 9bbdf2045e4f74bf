"""The commits and pull requests that came after the last good commit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from gate.ci import accepted
from gate.ci.forge import repository
from gate.ci.forge.repository import Merged
from gate.ci.step import Step
from gate.commands.project import Project
from gate.git import Lineage
from gate.judge.acceptance import accept_case
from gate.model.verdict import CaseVerdict, Verdict

_MAX_COMMITS = 2_000


class Search(NamedTuple):
    """The result of bisecting a span. All fields are empty if it was not bisected."""

    markdown: str = ""
    culprits: Sequence[str] = ()
    undecided: Sequence[str] = ()


class Span:
    """The commits after `good`, up to the checked-out commit. Methods that call the API raise ApiError."""

    def __init__(self, step: Step, project: Project, good: str) -> None:
        self._step, self._checkout = step, project.repository
        self.good, self.bad = good, project.head or ""

    @cached_property
    def commits(self) -> list[str]:
        """Newest first."""
        older = set(self._ancestors(self.good))
        return [commit for commit in self._ancestors(self.bad) if commit not in older]

    @cached_property
    def pulls(self) -> list[Merged]:
        """The pull requests that merged, newest first."""
        merged = {pull.commit: pull for pull in repository.merged_lately(self._step.api)}
        return [merged[commit] for commit in self.commits if commit in merged]

    def unaccepted(self, verdict: Verdict, cases: Sequence[CaseVerdict]) -> list[CaseVerdict]:
        """The slower cases, without those that were accepted on one of the pull requests."""
        label = self._step.inputs.accept_label.casefold()
        labelled = [pull for pull in self.pulls if label in pull.labels] if cases else []
        ceilings = [accepted.ceilings_of(self._step, verdict, pull.number) for pull in labelled]

        def was_accepted(case: CaseVerdict) -> bool:
            # The pull request may have been compared with its base or with the history, so try both.
            both = replace(case, blocks=True, against="base"), replace(case, blocks=True, against="history")
            return any(accept_case(each, accepted.combined(each, ceilings)).accepted for each in both)

        return [case for case in cases if not was_accepted(case)]

    def pulls_to_notify(self, found: Search) -> list[int]:
        """The pull requests of the culprits. If no culprit is known, the newest pull request that may be the cause."""
        if found.culprits:
            pulls = [self._pull_of(commit) for commit in found.culprits]
            return list(dict.fromkeys(pull.number for pull in pulls if pull))
        return [pull.number for pull in self.pulls if not found.undecided or pull.commit in found.undecided][:1]

    def _pull_of(self, commit: str) -> Merged | None:
        listed = next((pull for pull in self.pulls if pull.commit == commit), None)
        return listed or repository.merged_with(self._step.api, commit)

    def _ancestors(self, commit: str) -> list[str]:
        listed = Lineage(self._checkout, commit).commits(_MAX_COMMITS) if self._checkout else None
        return listed or [commit]

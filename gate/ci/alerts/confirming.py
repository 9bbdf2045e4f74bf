"""Which slowdowns of a branch are real: those measured against the last good commit, or seen in a second run."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from gate import judge
from gate.baseline import Scope, runs_of
from gate.baseline.table import CaseColumn, RunTable
from gate.ci.alerts.alert import Alert, cost, key, margin
from gate.ci.forge import hidden
from gate.ci.forge.runner import commands_stopped
from gate.ci.step import Step
from gate.commands import stored
from gate.commands.project import Project
from gate.commands.run import run
from gate.model import GateError, Record, Run
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Verdict

_MAX_COMMITS = 3
"""How many earlier commits one run measures to confirm new slowdowns."""


class ConfirmedSlowdown(NamedTuple):
    """Cases that are confirmed to be slower, and the verdict that holds them."""

    verdict: Verdict
    cases: list[CaseVerdict]


class Confirmer(Protocol):
    """One way to confirm that a slowdown is real."""

    def suspects(self) -> dict[str, list[CaseVerdict]]:
        """The cases that may have got slower, under their last good commits. The newest commit comes first."""

    def confirm(self, good: str) -> ConfirmedSlowdown:
        """What is really slower than at one of those commits."""

    def is_over(self, alert: Alert) -> bool:
        """Whether the alert's cases are fast again."""


def confirmer_for(step: Step, project: Project, runs: Sequence[Run], verdict: Verdict) -> Confirmer:
    """The best way that the step's inputs allow."""
    past = _Past(project, runs)
    return _ByMeasuring(step, project, past, verdict) if step.inputs.measures else _BySecondRun(project, past, runs)


class _Past:
    """The stored runs before this one."""

    def __init__(self, project: Project, runs: Sequence[Run]) -> None:
        lineage = project.lineage()
        if lineage is None:
            raise GateError("the input 'alert' needs the repository; put actions/checkout before this step")
        self.records = stored.for_runs(project, runs, lineage)
        self._scopes = [Scope.of(scope.runs) for scope in ScopeRuns.all(runs)]
        self._age = {commit: age for age, commit in enumerate(lineage.commits() or ())}
        self._head = project.head

    def last_commit(self) -> str | None:
        """The nearest ancestor that has a run, on any machine."""
        commits = {record.commit for record in self.records} - {self._head}
        return next((commit for commit in self._age if commit in commits), None)

    def before_last_run(self) -> list[Record]:
        """The records without each scope's newest run."""
        last_runs = [last for scope in self._scopes for last in runs_of(scope, self.records)[-1:]]
        newest = {id(shard) for last in last_runs for shard in last.shards}
        return [record for record in self.records if id(record) not in newest]

    def costs(self, case: CaseVerdict) -> list[tuple[str | None, float]]:
        """A case's earlier commits and costs, newest first."""
        scope = next(scope for scope in self._scopes if (scope.suite, scope.machine) == (case.suite, case.machine))
        table = RunTable.of_runs(runs_of(scope, self.records), [CaseColumn(case.name, case.metric, case.unit)])
        rows = reversed(list(zip(table.rows, table.values[:, 0].tolist(), strict=True)))
        return [(row.commit, cost(case, value)) for row, value in rows if not math.isnan(value)]

    def last_good(self, case: CaseVerdict) -> str | None:
        """The newest other commit at which a slower case was clearly faster than now."""
        now = cost(case, case.value or 0.0)
        faster = (commit for commit, then in self.costs(case) if then * (1 + margin(case)) < now)
        return next((commit for commit in faster if commit and commit != self._head), None)

    def by_commit(self, suspects: Sequence[tuple[str | None, CaseVerdict]]) -> dict[str, list[CaseVerdict]]:
        """Cases under their last good commits, the newest first. One without such a commit is left out."""
        commits = sorted({good for good, _ in suspects if good}, key=lambda good: self._age.get(good, math.inf))
        return {commit: [case for good, case in suspects if good == commit] for commit in commits}


class _ByMeasuring:
    def __init__(self, step: Step, project: Project, past: _Past, verdict: Verdict) -> None:
        self._step, self._project, self._past, self._verdict = step, project, past, verdict
        self._measured = {verdict.base_commit: verdict} if verdict.base_commit else {}

    def suspects(self) -> dict[str, list[CaseVerdict]]:
        last = self._past.last_commit() or self._verdict.base_commit
        suspects = []
        for case in _watched(self._verdict):
            # A comparison with a short history or with the parent commit can miss commits that merged since the last
            # recorded run. So such a case is always measured against that run's commit.
            if case.against != "history":
                suspects.append((last, case))
            elif case.regressed or case.status == "suspect":
                suspects.append((self._past.last_good(case) or last, case))
        return dict(list(self._past.by_commit(suspects).items())[:_MAX_COMMITS])

    def confirm(self, good: str) -> ConfirmedSlowdown:
        verdict = self._against(good)
        if verdict.base_failure or verdict.problems:
            why = verdict.base_failure or verdict.problems[0]
            raise GateError(f"{good[:7]} could not be measured, and may need the input 'setup' to build it: {why}")
        return ConfirmedSlowdown(
            verdict, [case for case in _watched(verdict) if case.against == "base" and case.regressed]
        )

    def is_over(self, alert: Alert) -> bool:
        if alert.bad == self._project.head:
            return False
        cases = [case for case in self._against(alert.good).cases if key(case) in alert.cases]
        return bool(cases) and all(
            case.against == "base" and not case.regressed and case.status != "suspect" for case in cases
        )

    def _against(self, commit: str) -> Verdict:
        if commit not in self._measured:
            print(f"Measuring against {commit[:7]}, the last commit that is known to be good.", flush=True)
            with commands_stopped():
                _, self._measured[commit] = run(self._project, self._step.plan(commit))
        return self._measured[commit]


class _BySecondRun:
    def __init__(self, project: Project, past: _Past, runs: Sequence[Run]) -> None:
        self._past = past
        # The last run may be the first slow one, so the baseline must leave out that run and any measured base.
        alone = [replace(each, cases=tuple(replace(case, base=None) for case in each.cases)) for each in runs]
        self._verdict = judge.check(alone, past.before_last_run(), project.thresholds, partial=True)

    def suspects(self) -> dict[str, list[CaseVerdict]]:
        twice = [case for case in _watched(self._verdict) if case.regressed and self._was_slow_before(case)]
        return self._past.by_commit([(self._first_good(case), case) for case in twice])

    def confirm(self, good: str) -> ConfirmedSlowdown:
        return ConfirmedSlowdown(self._verdict, self.suspects()[good])

    def is_over(self, alert: Alert) -> bool:
        fast = [
            cost(case, case.value) <= slow.most_cost
            for case in self._verdict.cases
            if case.value is not None and (slow := alert.cases.get(key(case)))
            if slow.machine == hidden.digest(case.machine)
        ]
        return bool(fast) and all(fast)

    def _was_slow_before(self, case: CaseVerdict) -> bool:
        return any(then > self._slow_from(case) for _, then in self._past.costs(case)[:1])

    def _first_good(self, case: CaseVerdict) -> str | None:
        return next((commit for commit, then in self._past.costs(case) if then <= self._slow_from(case)), None)

    @staticmethod
    def _slow_from(case: CaseVerdict) -> float:
        """Half-way from the baseline to the present cost."""
        return (cost(case, case.baseline or 0.0) + cost(case, case.value or 0.0)) / 2


def _watched(verdict: Verdict) -> list[CaseVerdict]:
    """The measured cases that gate, or would if the suite were not advisory."""
    return [case for case in verdict.cases if not case.broken and (verdict.advisory or not case.advisory)]

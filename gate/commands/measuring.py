"""The steps of measuring a head: a plain run, rounds against the base, and further attempts at what is left."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from gate import trees
from gate.commands.check import base_only
from gate.commands.project import Project
from gate.judge.context import Context
from gate.measure.meter import Meter
from gate.measure.narrowing import Rerunner
from gate.measure.plan import Plan
from gate.measure.schedule import Rounds, take_rounds
from gate.measure.sides import Side, SideError, plain_side
from gate.model import GateError, Run
from gate.model.listing import some
from gate.model.pairing import with_base
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Verdict
from gate.output.words import count
from gate.profile.difference import Slowdown
from gate.profile.recording import profiles
from gate.status import note

_DEFAULT_RETRIES = 2
# The base's first run may include a build from nothing, where the head's was cached.
_BASE_BUILD_SECONDS = 1800


class Judge(Protocol):
    """Gives the verdict on what has been measured so far."""

    def __call__(self, runs: Sequence[Run], /, *, context: Context) -> Verdict: ...


class Measuring:
    """Gathers the head's runs, and the context that their verdict needs."""

    def __init__(self, project: Project, judge: Judge, context: Context, plan: Plan) -> None:
        self._project, self._judge, self._plan = project, judge, plan
        self.context = context
        self.runs: list[Run] = []
        self._retries = _DEFAULT_RETRIES if plan.retries is None else plan.retries

    def verdict(self) -> Verdict:
        """As things stand."""
        return self._judge(self.runs, context=self.context)

    @contextmanager
    def base_may_fail(self, head: trees.Tree | None = None) -> Iterator[None]:
        """A base that fails must not stop the pull request that mends it, or the one that adds the benchmarks."""
        try:
            yield
        except GateError as error:
            if isinstance(error, trees.WrongCodeError) or (isinstance(error, SideError) and error.tree is head):
                raise
            self.context = replace(self.context, base_failure=str(error), base_only=(), rounds={})
            # What it gave before it failed is too little to block or to pass on.
            self.runs = [_without_base(run) for run in self.runs]
            note(f"the base could not be measured: {error}")

    def measure(self, head_tree: trees.Tree, base_tree: trees.Tree | None) -> None:
        """Measure two trees that are set up, or the head alone."""
        if base_tree:
            note("a plain run of the head")
        head = plain_side(self._plan, self._project.inputs, head_tree)
        self.runs = list(head.runs)
        # This also refuses settings that do not fit the results, before more time is spent.
        if _has_failed(self.verdict()):
            return
        meter = Meter(self._plan, self._project.inputs)
        if base := self._plain_base(base_tree, head) if base_tree else None:
            with self.base_may_fail(head.tree):
                self.context = replace(self.context, rounds=take_rounds(meter, self._plan, base, head, self._in_doubt))
        self._attempt_again(meter.rerunner, head)
        if base and self._plan.profile and not self.context.base_failure:
            self._profile(base, head)
        for tree in filter(None, (head_tree, base_tree)):
            tree.verify()

    def _plain_base(self, tree: trees.Tree, head: Side) -> Side | None:
        plan, thresholds = self._plan, self._project.thresholds
        note("a plain run of the base")
        with self.base_may_fail():
            limit = plan.timeout or head.patience(plan) + (plan.max_time or _BASE_BUILD_SECONDS)
            base = plain_side(replace(plan, timeout=limit), self._project.inputs, tree)
            self.runs = self._paired(head.runs, base.runs)
            self.context = replace(
                self.context,
                base_only=base_only(head.runs, base.runs, thresholds),
                shared_dependencies=trees.shared_dependencies(head.tree, tree, plan),
            )
            return base.named_as(head, thresholds)
        return None

    def _in_doubt(self, rounds: Rounds) -> list[CaseId]:
        verdict = self._judge(self.runs, context=replace(self.context, rounds=rounds, final=False))
        asked = (case for case in verdict.cases if verdict.advisory or not case.advisory)
        return [CaseId(case.suite, case.name, case.metric) for case in asked if not case.settled]

    def _attempt_again(self, rerunner: Rerunner, head: Side) -> None:
        """Run the head again for the cases that miss a limit, or that look slower than their history."""
        for attempt in range(2, self._retries + 2):
            verdict = self.verdict()
            doubts = [case for case in verdict.cases if _in_doubt(case, verdict)]
            ids = [id_ for case in doubts if (id_ := CaseId(case.suite, case.name, case.metric)) in head.cases]
            if not ids or _has_failed(verdict):
                return
            about = f": {count(len(doubts), 'case')} in doubt ({some([c.label for c in doubts])})"
            note(f"attempt {attempt} of at most {self._retries + 1}{about}")
            self.runs += [head.with_plain_names(run) for run in rerunner.run(head, ids, quiet=False)]

    def _profile(self, base: Side, head: Side) -> None:
        verdict, repository = self.verdict(), self._project.repository
        slower = {
            CaseId(case.suite, case.name, case.metric): Slowdown(case.change, case.interval)
            for case in verdict.cases
            if (case.blocks or verdict.advisory) and case.regressed and case.against == "base" and case.change
        }
        if repository and slower:
            self.context = replace(
                self.context, profiles=profiles(repository, self._plan, base, head, slower, self._plan.max_time)
            )

    def _paired(self, heads: Sequence[Run], bases: Sequence[Run]) -> list[Run]:
        merged = {scope.suite: scope.merged() for scope in ScopeRuns.all(bases)}
        renames = self._project.thresholds.renames
        return [with_base(run, merged[run.suite], renames(run)) if run.suite in merged else run for run in heads]


def _has_failed(verdict: Verdict) -> bool:
    """Whether a benchmark's error breaks the run, which no more measuring can change."""
    return any(case.blocks and case.status == "failed" for case in verdict.cases)


def _in_doubt(case: CaseVerdict, verdict: Verdict) -> bool:
    """Whether another attempt could change what the case does to the verdict."""
    if case.advisory and not verdict.advisory:
        return False
    if any(not limit.passed for limit in case.limits):
        return True
    return case.status in ("suspect", "slower") and case.against != "base"


def _without_base(run: Run) -> Run:
    return replace(run, cases=tuple(replace(case, base=None) for case in run.cases))

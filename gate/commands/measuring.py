"""The steps of measuring a head: a plain run, rounds against the base, and further attempts at what is left."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from gate.commands.check import base_only
from gate.commands.project import Project
from gate.judge.context import Context
from gate.measure import Plan, trees
from gate.measure.difference import Slowdown
from gate.measure.meter import Meter
from gate.measure.narrowing import Rerunner
from gate.measure.profile import profiles
from gate.measure.schedule import Standing, compare_sides
from gate.measure.sides import Side, SideError, plain_side, results_kept
from gate.model import GateError, Run
from gate.model.case import label
from gate.model.listing import some
from gate.model.pairing import with_base
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Verdict
from gate.output.words import count
from gate.stats import tuning
from gate.status import StatusLine, note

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
            self.context = replace(self.context, base_failure=str(error), base_only=(), comparisons={})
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
        with results_kept(self._plan, head_tree), Meter(self._plan, self._project.inputs, head) as meter:
            base = self._plain_base(base_tree, head) if base_tree else None
            # Fewer rounds prove little by themselves. As attempts, samples and history help them.
            least = tuning.FEW_ROUNDS if meter.method == "alternating" else tuning.LEAST_ROUNDS
            in_rounds = meter.starts_left >= least
            if base and in_rounds:
                self._take_rounds(meter, base, head)
            self._attempt_again(meter.rerunner, head, None if in_rounds else base)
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

    def _take_rounds(self, meter: Meter, base: Side, head: Side) -> None:
        thresholds = self._project.thresholds.under_present_names(head.runs)
        with self.base_may_fail(head.tree), StatusLine() as line:

            def show(now: Standing) -> None:
                line.show(f"round {now.round}: {count(now.cases_left, 'case')} in doubt, {now.seconds_left:.0f} s left")

            comparisons = compare_sides(meter, base, head, thresholds, self._plan.max_time, show)
            self.context = replace(self.context, comparisons=comparisons)
            self.runs = [_with_base_of_rounds(run, self.context) for run in self.runs]
        reasons: dict[str, list[str]] = {}
        for id_, why in meter.fallbacks.items():
            reasons.setdefault(why, []).append(label(id_.name, id_.metric))
        notes = [
            f"Alternating rounds stood in for {meter.method} with {some(names)}: {why}."
            for why, names in reasons.items()
        ]
        self.context = replace(self.context, warnings=(*self.context.warnings, *notes))
        self._retries = int(min(self._retries, meter.starts_left))

    def _attempt_again(self, rerunner: Rerunner, head: Side, base: Side | None) -> None:
        """Measure the cases in doubt again, beside `base` if one is given."""
        for attempt in range(2, self._retries + 2):
            verdict = self.verdict()
            doubts = [case for case in verdict.cases if _in_doubt(case, verdict, paired=base is not None)]
            ids = [id_ for case in doubts if (id_ := CaseId(case.suite, case.name, case.metric)) in head.cases]
            # One order alone favours one side, so the base is always measured in both.
            if base and attempt == 2:
                ids = list(head.cases)
            if not ids or _has_failed(verdict):
                return
            about = f": {count(len(doubts), 'case')} in doubt ({some([c.label for c in doubts])})" if doubts else ""
            note(f"attempt {attempt} of at most {self._retries + 1}{about}")
            runs = self._attempt(rerunner, ids, head, base, base_first=attempt % 2 == 0)
            self.runs += runs
            base = None if self.context.base_failure else base

    def _attempt(
        self, rerunner: Rerunner, ids: Sequence[CaseId], head: Side, base: Side | None, *, base_first: bool
    ) -> list[Run]:
        heads: list[Run] = []
        bases: list[Run] = []
        for side in (base, head) if base_first else (head, base):
            if side is head:
                heads = [head.with_plain_names(run) for run in rerunner.run(head, ids, quiet=False)]
            elif side and (known := [id_ for id_ in ids if id_ in side.cases]):
                with self.base_may_fail():
                    bases = rerunner.run(side, known, quiet=False)
        return self._paired(heads, bases)

    def _profile(self, base: Side, head: Side) -> None:
        verdict, repository = self.verdict(), self._project.repository
        slower = {
            CaseId(case.suite, case.name, case.metric): Slowdown(case.change, case.interval)
            for case in verdict.cases
            if (case.blocks or verdict.advisory) and case.regressed and case.against == "base" and case.change
        }
        if repository and slower:
            self.context = replace(self.context, profiles=profiles(repository, self._plan, base, head, slower))

    def _paired(self, heads: Sequence[Run], bases: Sequence[Run]) -> list[Run]:
        merged = {scope.suite: scope.merged() for scope in ScopeRuns.all(bases)}
        renames = self._project.thresholds.renames
        return [with_base(run, merged[run.suite], renames(run)) if run.suite in merged else run for run in heads]


def _has_failed(verdict: Verdict) -> bool:
    """Whether a benchmark's error breaks the run, which no more measuring can change."""
    return any(case.blocks and case.status == "failed" for case in verdict.cases)


def _in_doubt(case: CaseVerdict, verdict: Verdict, *, paired: bool) -> bool:
    """Whether another attempt could change what the case does to the verdict."""
    if case.advisory and not verdict.advisory:
        return False
    if any(not limit.passed for limit in case.limits):
        return True
    return case.status in ("suspect", "slower") and (paired or case.against != "base")


def _without_base(run: Run) -> Run:
    return replace(run, cases=tuple(replace(case, base=None) for case in run.cases))


def _with_base_of_rounds(run: Run, context: Context) -> Run:
    """The history keeps one value for each side. Their ratio should be that of the rounds, not of two plain runs."""
    cases = []
    for case in run.cases:
        comparison = context.comparisons.get(CaseId(run.suite, *case.key))
        if comparison and case.base and case.value and -1 < comparison.change < float("inf"):
            ratio = 1 + comparison.change
            value = case.value * ratio if case.direction == "higher" else case.value / ratio
            case = replace(case, base=replace(case.base, value=value, samples=()))
        cases.append(case)
    return replace(run, cases=tuple(cases))

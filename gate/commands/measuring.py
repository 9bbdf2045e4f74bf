"""The steps of measuring a head: first runs, rounds against the base, and further attempts at what is left."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from gate import trees
from gate.commands.base_files import base_only
from gate.commands.project import Project
from gate.judge import doubts
from gate.judge.context import Context
from gate.measure import layout, tuning
from gate.measure.evidence import Evidence, Rounds
from gate.measure.first_runs import FirstRuns, first_launch, plain_side
from gate.measure.launch import SideError
from gate.measure.meter import Meter
from gate.measure.plan import Plan
from gate.measure.schedule import Allowance, take_rounds
from gate.measure.sides import Side
from gate.model import GateError, Run, units
from gate.model.case import label
from gate.model.listing import some
from gate.model.pairing import with_base
from gate.model.rounds import CaseId, Doubt
from gate.model.scope import ScopeRuns
from gate.model.verdict import Verdict
from gate.output.words import count
from gate.profile.difference import Slowdown
from gate.profile.recording import profiles
from gate.status import StatusLine, note

_DEFAULT_ATTEMPTS = 2


class Judge(Protocol):
    """Gives the verdict on what has been measured so far."""

    def __call__(self, runs: Sequence[Run], /, *, context: Context) -> Verdict: ...


class Measuring:
    """Gathers the head's runs, and the context that their verdict needs."""

    def __init__(self, project: Project, judge: Judge, context: Context, plan: Plan) -> None:
        self._project, self._judge, self._plan = project, judge, plan
        self.context = context
        self.runs: list[Run] = []
        self._allowance = Allowance(time.monotonic(), plan.max_time, plan.retries)

    def verdict(self) -> Verdict:
        """As things stand."""
        return self._judge(self.runs, context=self.context)

    @contextmanager
    def base_may_fail(self, head: trees.Tree | None = None) -> Iterator[None]:
        """Note the base's failure and go on, since the head can still be held against its limits and its history."""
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
        launch, began = first_launch(self._plan, self._project.inputs, head_tree), time.monotonic()
        if base_tree:
            note("the first run of the head")
        first = FirstRuns(launch, base_tree) if base_tree else None
        head = first.head if first else plain_side(launch)
        meter = first.meter if first else Meter(head)
        self.runs = list(head.runs)
        # --max-time covers what comes on top of one plain run.
        self._allowance = self._allowance._replace(began=began + (head.seconds if self._plan.max_time else 0))
        # This also refuses settings that do not fit the results, before more time is spent.
        if _has_failed(self.verdict()):
            return
        base = None
        if first:
            with self.base_may_fail(head_tree):
                base = self._compare(first)
        self._attempt_again(meter, head)
        if base and self._plan.profile:
            self._profile(base, head)
        for tree in filter(None, (head_tree, base_tree)):
            tree.verify()

    def _compare(self, first: FirstRuns) -> Side:
        head, thresholds = first.head, self._project.thresholds
        note("comparing with the base")
        base = first.base(lambda side: side.named_as(head, thresholds))
        self.runs = self._beside(self.runs, base.runs)
        if first.base_is_paused:
            self.runs = [_without_base(run) for run in self.runs]
        self.context = replace(
            self.context,
            base_only=base_only(head.runs, base.runs, thresholds),
            shared_dependencies=trees.shared_dependencies(head.tree, base.tree, self._plan),
        )
        self._take_rounds(first.meter, first.evidence, base, head)
        self._rule_out_layout(first.meter, base, head)
        if first.base_is_paused:
            self._time_the_base(first.meter, base)
        self._note_fallbacks(first.meter)
        return base

    def _take_rounds(self, meter: Meter, evidence: Evidence, base: Side, head: Side) -> None:
        with StatusLine() as line:

            def in_doubt(rounds: Rounds) -> Mapping[CaseId, Doubt]:
                found = doubts.for_rounds(self._verdict_with(rounds, final=False))
                if found:
                    line.show(f"taking rounds: {count(len(found), 'case')} in doubt")
                return found

            self._spend(take_rounds(meter, evidence, base, head, in_doubt, self._allowance))
        self.context = replace(self.context, rounds=evidence.rounds())

    def _rule_out_layout(self, meter: Meter, base: Side, head: Side) -> None:
        """A small slowdown of compiled code blocks only if it is still there with all functions aligned."""
        repository, verdict = self._project.repository, self.verdict()
        small = {
            case.id: case.change
            for case in verdict.cases
            if case.blocks and case.regressed and case.id in self.context.rounds and units.is_timed(case.unit)
            if case.change and case.change < tuning.LARGEST_LAYOUT_EFFECT
        }
        if not (small and repository and layout.may_have_moved(repository, base, head)):
            return
        note("building both sides with aligned functions, to see whether code layout explains the slowdown")
        evidence = Evidence()

        def is_confirmed(id_: CaseId) -> bool:
            return evidence.confirms(id_, small[id_], higher=head.cases[id_].direction == "higher")

        def in_doubt(rounds: Rounds) -> Mapping[CaseId, Doubt]:
            open_ = [id_ for id_ in small if not is_confirmed(id_)]
            found = doubts.for_rounds(self._verdict_with(rounds, final=False))
            return {id_: Doubt.SUSPECT for id_ in open_ if id_ in found or id_ not in rounds}

        try:
            with layout.aligned(repository, base, head) as sides:
                allowance = Allowance(time.monotonic(), None, None)
                take_rounds(meter, evidence, *sides, in_doubt, allowance, narrow_at_once=True)
        except GateError as error:
            note(f"the slowdown stands, since the aligned builds could not be measured: {error}")
            return
        rounds = {id_: own for id_, own in evidence.rounds().items() if id_ in small}
        replaced = {id_: own for id_, own in rounds.items() if not is_confirmed(id_)}
        self.context = replace(self.context, rounds={**self.context.rounds, **replaced})
        if replaced:
            names = some([label(id_.name, id_.metric) for id_ in replaced])
            self._warn(f"Code layout moved the time of {names}, so it was judged with all functions aligned.")

    def _time_the_base(self, meter: Meter, base: Side) -> None:
        """Time slices give only ratios. A case that has changed also gets a time of the base's that can be quoted."""
        changed = [case.id for case in self.verdict().cases if case.status != "ok" and case.id in base.cases]
        if changed and (self._seconds_left() or 1) > 0:
            runs = [base.with_first_names(run) for run in meter.alone(base, changed)]
            wanted = {id_.name for id_ in changed}
            self.runs = self._beside(
                self.runs, [replace(run, cases=tuple(c for c in run.cases if c.name in wanted)) for run in runs]
            )

    def _note_fallbacks(self, meter: Meter) -> None:
        names: dict[str, list[str]] = {}
        for id_, rounds in self.context.rounds.items():
            if rounds[-1].method == "alternating" and not id_.metric and (why := meter.why_alternating(id_)):
                names.setdefault(why, []).append(id_.name)
        for why, own in names.items():
            self._warn(f"Base and head ran one after the other for {some(own)}, and not in turns, because {why}.")

    def _attempt_again(self, meter: Meter, head: Side) -> None:
        most = _DEFAULT_ATTEMPTS if self._allowance.starts is None else self._allowance.starts
        for attempt in range(2, most + 2):
            verdict = self.verdict()
            cases = [case for case in doubts.for_attempts(verdict) if case.id in head.cases]
            if not cases or _has_failed(verdict):
                return
            about = f"{count(len(cases), 'case')} in doubt ({some([case.label for case in cases])})"
            note(f"attempt {attempt} of at most {most + 1}: {about}")
            runs = meter.alone(head, [case.id for case in cases], quiet=False)
            self.runs += map(head.with_first_names, runs)

    def _profile(self, base: Side, head: Side) -> None:
        verdict, repository = self.verdict(), self._project.repository
        slower = {
            case.id: Slowdown(case.change, case.interval)
            for case in verdict.cases
            if (case.blocks or verdict.advisory) and case.regressed and case.against == "base" and case.change
        }
        if repository and slower:
            self.context = replace(
                self.context, profiles=profiles(repository, base, head, slower, self._seconds_left())
            )

    def _verdict_with(self, rounds: Rounds, *, final: bool) -> Verdict:
        return self._judge(self.runs, context=replace(self.context, rounds=rounds, final=final))

    def _spend(self, starts: int) -> None:
        if self._allowance.starts is not None:
            self._allowance = self._allowance._replace(starts=self._allowance.starts - starts)

    def _seconds_left(self) -> float | None:
        return self._plan.max_time and self._allowance.began + self._plan.max_time - time.monotonic()

    def _warn(self, text: str) -> None:
        self.context = replace(self.context, warnings=(*self.context.warnings, text))

    def _beside(self, heads: Sequence[Run], bases: Sequence[Run]) -> list[Run]:
        merged = {scope.suite: scope.merged() for scope in ScopeRuns.all(bases)}
        renames = self._project.thresholds.renames
        return [with_base(run, merged[run.suite], renames(run)) if run.suite in merged else run for run in heads]


def _has_failed(verdict: Verdict) -> bool:
    """Whether a benchmark's error breaks the run, which no more measuring can change."""
    return any(case.blocks and case.status == "failed" for case in verdict.cases)


def _without_base(run: Run) -> Run:
    return replace(run, cases=tuple(replace(case, base=None) for case in run.cases))

"""The steps of measuring a head: first runs, rounds against the base, and further attempts at what is left."""

import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from gate import trees
from gate.affected import identical
from gate.affected.builds import Builds
from gate.affected.change import Change
from gate.affected.choice import Choice
from gate.affected.edits import Edits
from gate.affected.paths import Paths
from gate.commands import same_work, skipping
from gate.commands.base_files import base_only
from gate.commands.comparing import AgainstBase, Findings, seconds_left
from gate.commands.project import Project
from gate.judge import doubts
from gate.judge.context import Why
from gate.judge.unaffected import left_out_as
from gate.measure.first_runs import FirstRuns, first_launch, plain_side
from gate.measure.launch import Launch, SideError
from gate.measure.meter import Meter
from gate.measure.plan import Plan
from gate.measure.schedule import Allowance
from gate.measure.sides import Side
from gate.model.listing import some
from gate.model.rounds import CaseId
from gate.model.verdict import Verdict
from gate.output.words import count
from gate.status import note

_DEFAULT_ATTEMPTS = 2


class Measuring:
    """Adds to `found`. `paths` is given if it may leave some cases out."""

    def __init__(
        self, project: Project, plan: Plan, found: Findings, change: Change | None, paths: Paths | None
    ) -> None:
        self._project, self._plan, self._found, self._change, self._paths = project, plan, found, change, paths
        self._allowance = Allowance(time.monotonic(), plan.max_time, plan.retries)

    def measure(self, head_tree: trees.Tree, base_tree: trees.Tree | None) -> None:
        """Measure two trees that are set up, or the head alone."""
        found, builds = self._found, Builds()
        with ExitStack() as stack:
            if self._change and base_tree:
                builds = identical.builds(self._plan, self._project.thresholds, self._change, head_tree, base_tree)
                stack.enter_context(closing(builds))
            suite = self._project.options.suite
            skipping.mark_left_out(found, ((suite, name) for name in builds.not_run), "identical")
            if builds.leaves_nothing_to_run:
                return
            choice = None
            if self._paths:
                choice = Choice(self._paths, Path(stack.enter_context(TemporaryDirectory(prefix="speed-gate-"))))
            head, first = self._run_first(head_tree, base_tree, builds, choice)
            # This also refuses settings that do not fit the results, before more time is spent.
            if _has_failed(found.verdict()):
                return
            comparisons: list[AgainstBase] = []
            if first and base_tree and (self._affected(head) or not builds.base_has_no_other_cases):
                with found.base_may_fail(head_tree):
                    comparisons = self._compare(first, base_tree, builds, stack)
            self._attempt_again(first.meter if first else Meter(head), head)
            if self._plan.profile:
                self._profile(comparisons)
            head_tree.verify()
            # Checking a tree that has not run would find that it lacks what the head has used.
            if base_tree and (comparisons or found.context.base_failure):
                base_tree.verify()

    def _run_first(
        self, head_tree: trees.Tree, base_tree: trees.Tree | None, builds: Builds, choice: Choice | None
    ) -> tuple[Side, FirstRuns | None]:
        """Run the head without the cases that are known to be unaffected, and note which of the others are."""
        found, began = self._found, time.monotonic()
        whole = first_launch(self._plan, self._project.inputs, head_tree)
        part = replace(choice.narrowed(whole) if choice else whole, command_in=builds.first_command)

        def run(launch: Launch) -> tuple[Side, FirstRuns | None]:
            first = FirstRuns(launch, base_tree) if base_tree else None
            return first.head if first else plain_side(launch), first

        if base_tree:
            note("the first run of the head")
        ran = None
        if part != whole:
            # If the fault is not in the choice of cases, the whole run will show it too.
            with suppress(SideError):
                ran = run(part)
        if not ran or (choice and not choice.is_complete(ran[0])):
            ran = run(whole)
        head = ran[0]
        found.runs = list(head.runs)
        skipping.mark_measured(found, builds.identical(head.runs), "identical")
        if self._paths and choice:
            skipping.mark_by_paths(found, self._paths, choice.left_out(head))
        benchmarks = len(head.main_cases(head.cases))
        self._allowance = self._allowance._replace(
            # --max-time covers what comes on top of one plain run.
            began=began + (head.seconds if self._plan.max_time else 0),
            share=benchmarks / (benchmarks + len(builds.not_run)) if builds.not_run else 1.0,
        )
        return ran

    def _affected(self, head: Side) -> set[CaseId]:
        marked = {(each.suite, each.name) for each in self._found.context.unaffected if each.has_run}
        return {id_ for id_ in head.cases if (id_.suite, id_.name) not in marked}

    def _compare(self, first: FirstRuns, base_tree: trees.Tree, builds: Builds, stack: ExitStack) -> list[AgainstBase]:
        """With the base as it is and then, if the change edits its benchmarks, with the base that has these edits."""
        found, head, allowance = self._found, first.head, self._allowance
        note("comparing with the base")
        plain = self._first_comparison(first, builds)
        gone = base_only(head.runs, plain.base.runs, self._project.thresholds)
        # The base may have run the packages that the head left out.
        left_out: dict[tuple[str | None, str], Why] = {
            (self._project.options.suite, name): "identical" for name in builds.not_run
        }
        found.update(
            base_only=tuple(id_ for id_ in gone if not left_out_as(id_, left_out)),
            shared_dependencies=trees.shared_dependencies(head.tree, base_tree, self._plan),
        )
        edits = self._change and Edits(self._change, self._plan, head.runs, head.tree, base_tree)
        taken = plain.settle(
            allowance._replace(seconds=allowance.seconds / 2) if edits and allowance.seconds else allowance
        )
        if allowance.starts is not None:
            self._allowance = allowance._replace(starts=allowance.starts - taken)
        if not edits:
            return [plain]
        allowance = allowance if allowance.seconds else allowance._replace(began=time.monotonic())
        again = same_work.compare_again(self._project, found, first, plain, edits, allowance, stack)
        return [plain, again] if again else [plain]

    def _first_comparison(self, first: FirstRuns, builds: Builds) -> AgainstBase:
        if builds.compared_command:
            first.compare_by(builds.compared_command)
            # It fails if the packages that are left have no benchmark in the base.
            with suppress(SideError):
                return AgainstBase(self._project, self._found, first, self._affected(first.head))
            first.compare_by(None)
        return AgainstBase(self._project, self._found, first, self._affected(first.head))

    def _attempt_again(self, meter: Meter, head: Side) -> None:
        most = _DEFAULT_ATTEMPTS if self._allowance.starts is None else self._allowance.starts
        for attempt in range(2, most + 2):
            verdict = self._found.verdict()
            cases = [case for case in doubts.for_attempts(verdict) if case.id in head.cases]
            if not cases or _has_failed(verdict):
                return
            about = f"{count(len(cases), 'case')} in doubt ({some([case.label for case in cases])})"
            note(f"attempt {attempt} of at most {most + 1}: {about}")
            runs = meter.alone(head, [case.id for case in cases], quiet=False)
            self._found.runs += map(head.with_first_names, runs)

    def _profile(self, comparisons: list[AgainstBase]) -> None:
        """A case is profiled against the last base that it was compared with."""
        # These load scipy, which would be most of the time of a change that needs no measuring.
        from gate.profile.difference import Slowdown
        from gate.profile.recording import profiles

        found, repository = self._found, self._project.repository
        verdict = found.verdict()
        slower = {
            case.id: Slowdown(case.change, case.interval)
            for case in verdict.cases
            if (case.blocks or verdict.advisory) and case.regressed and case.against == "base" and case.change
        }
        for each in reversed(comparisons):
            own = {id_: slower.pop(id_) for id_ in each.base.cases if id_ in slower}
            if repository and own:
                made = profiles(repository, each.base, each.head, own, seconds_left(self._allowance))
                found.update(profiles={**found.context.profiles, **made})


def _has_failed(verdict: Verdict) -> bool:
    """Whether a benchmark's error breaks the run, which no more measuring can change."""
    return any(case.blocks and case.status == "failed" for case in verdict.cases)

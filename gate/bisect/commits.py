"""A line of commits that can be measured against each other. Each is checked out and built once, when it is needed."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from gate import judge, trees
from gate.bisect import tuning
from gate.bisect.search import Slower
from gate.git import Repository
from gate.git.line import Commit
from gate.inputs import Inputs
from gate.judge import doubts
from gate.measure.evidence import Evidence, Rounds
from gate.measure.first_runs import first_launch, plain_side
from gate.measure.launch import SideError
from gate.measure.meter import Meter
from gate.measure.plan import Plan
from gate.measure.schedule import Allowance, take_rounds
from gate.measure.sides import Side
from gate.model import GateError
from gate.model.rounds import CaseId, Doubt
from gate.model.verdict import CaseVerdict, Verdict
from gate.status import StatusLine
from gate.thresholds import Thresholds


class Commits:
    """The commits to search, from the good one to the bad one.

    Both ends must run. The checkouts are removed when `stack` closes.
    """

    def __init__(
        self, stack: ExitStack, repository: Repository, commits: Sequence[Commit], plan: Plan, inputs: Inputs
    ) -> None:
        self._stack, self._repository, self._commits, self._plan, self._inputs = (
            stack,
            repository,
            commits,
            plan,
            inputs,
        )
        self._start = time.monotonic()
        self._status = stack.enter_context(StatusLine())
        self.last = len(commits) - 1
        self.bad = self._end(self.last)
        self._thresholds: Thresholds = inputs.thresholds.under_present_names(self.bad.runs)
        self._sides: dict[int, Side | None] = {
            0: self._end(0).named_as(self.bad, self._thresholds),
            self.last: self.bad,
        }
        self._seconds = plan.max_time or max(tuning.LEAST_BISECT_SECONDS, tuning.BISECT_RUNS * self.bad.seconds)
        self._meter = Meter(self.bad)
        self._only_whole: set[CaseId] = set()
        """The cases that give another result when run alone, and so must be measured with the whole suite."""
        self.ids: Sequence[CaseId] = list(self.bad.cases)
        """The cases that the commits in between are measured for."""
        self.broken: dict[int, str] = {}
        """The commits that do not run, and why."""

    @property
    def has_time(self) -> bool:
        """Whether there is time left for measuring."""
        return self.seconds_left > 0

    def side(self, position: int) -> Side:
        """The commit at this position, which must be known to run."""
        side = self._sides[position]
        assert side
        return side

    def runs(self, position: int) -> bool:
        """Whether the commit builds, and gives a value for each case."""
        if position not in self._sides:
            try:
                self._sides[position] = self._between(position)
            except trees.WrongCodeError:
                raise
            except GateError as error:
                self._sides[position], self.broken[position] = None, str(error)
        return self._sides[position] is not None

    def reading(self, old: int, new: int, id_: CaseId) -> float | None:
        """One round's difference of log costs; None if it gave none."""
        self._show(f"measuring {self._commits[new].sha[:7]}")
        try:
            taken = self._meter.round(self.side(old), self.side(new), [id_], whole=id_ in self._only_whole)
        except SideError:
            return None
        if id_ not in taken.rounds:
            return None
        return taken.rounds[id_].log_ratio * self.bad.cases[id_].cost_sign

    def compare(self, old: int, new: int, ids: Sequence[CaseId]) -> dict[CaseId, CaseVerdict]:
        """Take rounds of these cases until they are settled."""
        self._show(f"comparing {self._commits[old].sha[:7]} and {self._commits[new].sha[:7]}")
        base, head, evidence = self.side(old), self.side(new), Evidence()

        def verdicts(rounds: Rounds, *, final: bool) -> Verdict:
            context = judge.Context(rounds={id_: rounds[id_] for id_ in ids if id_ in rounds}, final=final)
            return judge.check(self.bad.runs, (), self._thresholds, partial=True, context=context)

        def in_doubt(rounds: Rounds) -> dict[CaseId, Doubt]:
            cases = {case.id: case for case in verdicts(rounds, final=False).cases if case.id in rounds}
            found = {id_: doubts.of(cases[id_]) if id_ in cases else Doubt.SUSPECT for id_ in ids}
            return {
                id_: doubt
                for id_, doubt in found.items()
                if self.has_time and not (id_ in cases and cases[id_].settled)
            }

        # If the two ends gave the same result with the whole suite as with only these cases, the commits between them
        # need to run only these cases.
        narrow = (old, new) != (0, self.last) and self._only_whole.isdisjoint(ids)
        allowance = Allowance(time.monotonic(), None, self._plan.retries)
        take_rounds(self._meter, evidence, base, head, in_doubt, allowance, narrow_at_once=narrow)
        self._only_whole |= set(filter(evidence.disagrees, ids))
        for side in (base, head):
            side.tree.verify()
        return {
            case.id: case for case in verdicts(evidence.rounds(), final=True).cases if case.against and case.id in ids
        }

    def slower(self, old: int, new: int, ids: Sequence[CaseId]) -> Slower:
        """Those of the cases that the test finds slower."""
        try:
            return {id_: each for id_, each in self.compare(old, new, ids).items() if each.regressed}
        except SideError:
            return {}

    @property
    def seconds_left(self) -> float:
        """How much of the time for the whole search is left."""
        return self._seconds - (time.monotonic() - self._start)

    def _show(self, doing: str) -> None:
        self._status.show(
            f"{doing}; {len(self._sides)} of {self.last + 1} commits tried, {self.seconds_left:.0f} s left"
        )

    def _tree(self, position: int) -> trees.Tree:
        return self._stack.enter_context(trees.checked_out(self._repository, self._commits[position].sha, self._plan))

    def _end(self, position: int) -> Side:
        short = self._commits[position].sha[:7]
        self._status.show(f"a plain run of {short}")
        try:
            return plain_side(first_launch(self._plan, self._inputs, self._tree(position), quiet=True))
        except GateError as error:
            raise GateError(f"{short} could not be measured, and both ends must run: {error}") from None

    def _between(self, position: int) -> Side:
        self._show(f"building {self._commits[position].sha[:7]}")
        side = replace(self.bad, launch=replace(self.bad.launch, tree=self._tree(position)))
        runs = self._meter.alone(side, self.ids)
        side.tree.verify()
        cases = side.recognise(runs)
        if absent := [id_ for id_ in self.ids if id_ not in cases]:
            raise GateError(f"it gives no value for {absent[0].name!r}")
        return replace(side, runs=runs, cases=cases)

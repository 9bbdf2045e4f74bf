"""A line of commits that can be measured against each other. Each is checked out and built once, when it is needed."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from gate import judge, trees
from gate.bisect.search import Slower
from gate.git import Repository
from gate.git.line import Commit
from gate.inputs import Inputs
from gate.measure.meter import Meter
from gate.measure.narrowing import Rerunner
from gate.measure.plan import Plan
from gate.measure.schedule import Rounds, take_rounds
from gate.measure.sides import Side, SideError, plain_side
from gate.model import GateError
from gate.model.rounds import CaseId
from gate.model.verdict import CaseVerdict
from gate.stats import tuning
from gate.stats.arrays import to_cost
from gate.status import StatusLine
from gate.thresholds import Thresholds


class Commits:
    """The first is the good commit and the last the bad one. Both must run, and their trees last as long as `stack`."""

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
        # `retries` caps the starts for one comparison of two commits.
        self._meter = Meter(plan, inputs)
        self.ids: Sequence[CaseId] = list(self.bad.cases)
        """The cases that the commits in between are measured for."""
        self.broken: dict[int, str] = {}
        """The commits that do not run, and why."""

    @property
    def has_time(self) -> bool:
        """Whether more may be measured."""
        return self._left > 0

    def side(self, position: int) -> Side:
        """A commit that runs."""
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
            found = self._meter.round(self.side(old), self.side(new), [id_]).get(id_)
        except SideError:
            return None
        if found is None:
            return None
        costs = to_cost(
            np.array([found.base.value, found.head.value]), np.array(self.bad.cases[id_].direction == "higher")
        )
        return float(costs[1] - costs[0])

    def compare(self, old: int, new: int, ids: Sequence[CaseId]) -> dict[CaseId, CaseVerdict]:
        """The sequential test of these cases."""
        self._show(f"comparing {self._commits[old].sha[:7]} and {self._commits[new].sha[:7]}")
        base, head = self.side(old), self.side(new)

        def verdicts(rounds: Rounds, *, final: bool) -> dict[CaseId, CaseVerdict]:
            context = judge.Context(rounds=rounds, final=final)
            cases = judge.check(head.runs, (), self._thresholds, partial=True, context=context).cases
            return {id_: case for case in cases if (id_ := CaseId(case.suite, case.name, case.metric)) in ids}

        def in_doubt(rounds: Rounds) -> list[CaseId]:
            return [id_ for id_, case in verdicts(rounds, final=False).items() if not case.settled]

        rounds = take_rounds(self._meter, replace(self._plan, max_time=None), base, head, in_doubt)
        for side in (base, head):
            side.tree.verify()
        return {id_: case for id_, case in verdicts(rounds, final=True).items() if case.against}

    def slower(self, old: int, new: int, ids: Sequence[CaseId]) -> Slower:
        """Those of the cases that the sequential test finds slower."""
        try:
            return {id_: each for id_, each in self.compare(old, new, ids).items() if each.regressed}
        except SideError:
            return {}

    @property
    def _left(self) -> float:
        return self._seconds - (time.monotonic() - self._start)

    def _show(self, doing: str) -> None:
        self._status.show(f"{doing}; {len(self._sides)} of {self.last + 1} commits tried, {self._left:.0f} s left")

    def _tree(self, position: int) -> trees.Tree:
        return self._stack.enter_context(trees.checked_out(self._repository, self._commits[position].sha, self._plan))

    def _end(self, position: int) -> Side:
        short = self._commits[position].sha[:7]
        self._status.show(f"a plain run of {short}")
        try:
            return plain_side(self._plan, self._inputs, self._tree(position), quiet=True)
        except GateError as error:
            raise GateError(f"{short} could not be measured, and both ends must run: {error}") from None

    def _between(self, position: int) -> Side:
        self._show(f"building {self._commits[position].sha[:7]}")
        side = replace(self.bad, tree=self._tree(position))
        runs = Rerunner(self._plan, self._inputs).run(side, self.ids)
        side.tree.verify()
        cases = side.recognise(runs)
        if absent := [id_ for id_ in self.ids if id_ not in cases]:
            raise GateError(f"it gives no value for {absent[0].name!r}")
        return replace(side, runs=runs, cases=cases, is_whole=False)

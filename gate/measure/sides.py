"""A tree with a plain run of its harness, which tells what it can measure and how."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gate import harnesses
from gate.harnesses.protocol import Harness
from gate.inputs import Inputs
from gate.measure.harness import run_harness
from gate.measure.plan import Plan
from gate.model import Case, GateError, Run
from gate.model.pairing import pair, with_base
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.thresholds import Thresholds
from gate.trees import Tree

_PATIENCE_RUNS = 5
_PATIENCE_SECONDS = 20


class SideError(GateError):
    """The harness failed in one of the two trees."""

    def __init__(self, tree: Tree, error: GateError) -> None:
        super().__init__(str(error))
        self.tree = tree


@dataclass(frozen=True, eq=False)
class Side:
    """The base or the head."""

    tree: Tree
    runs: Sequence[Run]
    seconds: float
    """What the plain run took."""
    cases: Mapping[CaseId, Case]
    """Those that have a value, in the harness's order."""
    is_whole: bool = True
    """False if the plain run was narrowed, so that the harness has further cases."""

    @cached_property
    def harness(self) -> Harness | None:
        """The harness that wrote all of its results, if one did."""
        names = {run.harness for run in self.runs}
        return harnesses.get(name) if len(names) == 1 and (name := names.pop()) else None

    def patience(self, plan: Plan) -> float:
        """The seconds after which it is taken to hang."""
        return plan.timeout or _PATIENCE_SECONDS + _PATIENCE_RUNS * self.seconds

    def main_cases(self, ids: Iterable[CaseId]) -> list[Case]:
        """The benchmarks that give these measurements, each once."""
        mains = (self.cases.get(id_._replace(metric=None)) or self.cases[id_] for id_ in ids)
        return list({case.name: case for case in mains}.values())

    def named_as(self, head: "Side", thresholds: Thresholds) -> "Side":
        """This side with only the cases that are comparable with the head's, under the head's ids."""
        own = {scope.suite: scope.merged() for scope in ScopeRuns.all(self.runs)}
        cases: dict[CaseId, Case] = {}
        for run in (scope.merged() for scope in ScopeRuns.all(head.runs) if scope.suite in own):
            base, renames = own[run.suite], thresholds.renames(run)
            partners = pair(run, base, renames).partners
            comparable = (case.key for case in with_base(run, base, renames).cases if case.base)
            cases |= {CaseId(run.suite, *key): partners[key] for key in comparable if key in partners}
        return replace(self, cases=cases)

    def with_plain_names(self, run: Run) -> Run:
        """A later run, with its cases named as in the plain one."""
        names = {_identity(id_, case): id_.name for id_, case in self.cases.items()}
        identities = (_identity(CaseId(run.suite, *case.key), case) for case in run.cases)
        cases = (replace(case, name=names.get(id_, case.name)) for id_, case in zip(identities, run.cases, strict=True))
        return replace(run, cases=tuple(cases))

    def recognise(self, runs: Sequence[Run]) -> dict[CaseId, Case]:
        """The cases of a later run under their ids. A name can depend on what ran beside it."""
        found = {_identity(id_, case): case for id_, case in measured(runs).items()}
        known = ((id_, found.get(_identity(id_, case))) for id_, case in self.cases.items())
        return {id_: case for id_, case in known if case}


def plain_side(plan: Plan, inputs: Inputs, tree: Tree, *, quiet: bool = False) -> Side:
    """Run the whole harness in a tree that is set up."""
    start = time.monotonic()
    runs = run_harness(plan, inputs, tree, quiet=quiet, first=True)
    tree.verify()
    return Side(tree, runs, time.monotonic() - start, measured(runs))


def measured(runs: Sequence[Run]) -> dict[CaseId, Case]:
    """Each case that has a value."""
    cases = ((scope.suite, case) for scope in ScopeRuns.all(runs) for case in scope.merged().cases)
    return {CaseId(suite, *case.key): case for suite, case in cases if case.value is not None}


def _identity(id_: CaseId, case: Case) -> CaseId:
    return id_._replace(name=case.full_name or case.name)

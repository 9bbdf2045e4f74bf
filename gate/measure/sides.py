"""A tree with the first run of its harness, which tells what it can measure and how."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from gate.harnesses import known, timer
from gate.measure.launch import Launch, Output
from gate.model import Case, Run
from gate.model.pairing import pair, with_base
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.thresholds import Thresholds
from gate.trees import Tree

# Without --timeout, a side counts as hung after this many times its first run, and these seconds.
_TIMEOUT_RUNS = 5
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True, eq=False)
class Side:
    """The base or the head."""

    launch: Launch
    """How to run all of it again."""
    runs: Sequence[Run]
    seconds: float
    """What the first run took."""
    busy: float
    """The share of that time in which it used a processor."""
    cases: Mapping[CaseId, Case]
    """Those that have a value, in the harness's order."""

    @classmethod
    def of(cls, launch: Launch, output: Output) -> Self:
        """The side that gave this first output."""
        launch.tree.verify()
        names = {run.harness for run in output.runs}
        harness = known.of_format(names.pop() if len(names) == 1 else None)
        # The gate's own timer writes the same format as any home-made harness.
        harness = launch.harness if launch.harness is timer.HARNESS else harness
        limit = launch.plan.timeout or _TIMEOUT_SECONDS + _TIMEOUT_RUNS * output.seconds
        again = replace(launch, harness=harness, timeout_seconds=limit, first=False, quiet=True, compared=False)
        return cls(again, output.runs, output.seconds, output.busy, measured(output.runs))

    @property
    def tree(self) -> Tree:
        """Its code."""
        return self.launch.tree

    def launch_for(self, ids: Iterable[CaseId]) -> Launch:
        """How to run only these cases."""
        return replace(self.launch, cases=self.main_cases(ids))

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

    def limited_to(self, ids: Collection[CaseId]) -> "Side":
        """This side with only these of its cases. The others may still run, and get no rounds."""
        kept = set(ids)
        return replace(self, cases={id_: case for id_, case in self.cases.items() if id_ in kept})

    def with_first_names(self, run: Run) -> Run:
        """A later run, with its cases and its machine named as in the first one."""
        names = {_identity(id_, case): id_.name for id_, case in self.cases.items()}
        identities = (_identity(CaseId(run.suite, *case.key), case) for case in run.cases)
        cases = (replace(case, name=names.get(id_, case.name)) for id_, case in zip(identities, run.cases, strict=True))
        # Later runs of pytest skip its slow look at the processor, and would name the machine in another way.
        first = next((each for each in self.runs if each.suite == run.suite), run)
        return replace(run, cases=tuple(cases), machine=first.machine, former_machine=first.former_machine)

    def recognise(self, runs: Sequence[Run]) -> dict[CaseId, Case]:
        """The cases of a later run under their ids. A name can depend on what ran beside it."""
        found = {_identity(id_, case): case for id_, case in measured(runs).items()}
        known = ((id_, found.get(_identity(id_, case))) for id_, case in self.cases.items())
        return {id_: case for id_, case in known if case}


def measured(runs: Sequence[Run]) -> dict[CaseId, Case]:
    """Each case that has a value."""
    cases = ((scope.suite, case) for scope in ScopeRuns.all(runs) for case in scope.merged().cases)
    return {CaseId(suite, *case.key): case for suite, case in cases if case.value is not None}


def _identity(id_: CaseId, case: Case) -> CaseId:
    return id_._replace(name=case.full_name or case.name)

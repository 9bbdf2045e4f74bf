"""What has been found so far, and the comparison of the head with one base that adds to it."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, Protocol

from gate import trees
from gate.commands.project import Project
from gate.judge import doubts
from gate.judge.context import Context
from gate.measure import layout
from gate.measure.evidence import Rounds
from gate.measure.first_runs import FirstRuns
from gate.measure.launch import SideError
from gate.measure.schedule import Allowance, take_rounds
from gate.model import GateError, Run, units
from gate.model.case import label
from gate.model.listing import some
from gate.model.pairing import with_base
from gate.model.rounds import CaseId, Doubt
from gate.model.scope import ScopeRuns
from gate.model.verdict import Verdict
from gate.output.words import count
from gate.status import StatusLine, note


class Judge(Protocol):
    """Gives the verdict on what has been measured so far."""

    def __call__(self, runs: Sequence[Run], /, *, context: Context) -> Verdict: ...


@dataclass
class Findings:
    """The head's runs, and the context that their verdict needs."""

    judge: Judge
    context: Context
    runs: list[Run] = field(default_factory=list)

    def verdict(self) -> Verdict:
        """As things stand."""
        return self.judge(self.runs, context=self.context)

    def doubts(self, rounds: Rounds) -> Mapping[CaseId, Doubt]:
        """The cases that these rounds leave open."""
        return doubts.for_rounds(self.judge(self.runs, context=replace(self.context, rounds=rounds, final=False)))

    def update(self, **changes: Any) -> None:
        """Set fields of the context."""
        self.context = replace(self.context, **changes)

    def warn(self, text: str) -> None:
        """Add a warning to the verdict."""
        self.update(warnings=tuple(dict.fromkeys((*self.context.warnings, text))))

    def forget_base(self) -> None:
        """Drop the base's values and the rounds."""
        self.update(rounds={})
        self.runs = [replace(run, cases=tuple(replace(case, base=None) for case in run.cases)) for run in self.runs]

    @contextmanager
    def base_may_fail(self, head: trees.Tree | None = None) -> Iterator[None]:
        """Note the base's failure and go on, since the head can still be compared with its limits and its history."""
        try:
            yield
        except GateError as error:
            if not is_fault_of_base(error, head):
                raise
            self.update(base_failure=str(error), base_only=())
            # What it gave before it failed is too little to block or to pass on.
            self.forget_base()
            note(f"the base could not be measured: {error}")


def is_fault_of_base(error: GateError, head: trees.Tree | None) -> bool:
    """Any other error ends the run."""
    return not (isinstance(error, trees.WrongCodeError) or (isinstance(error, SideError) and error.tree is head))


def seconds_left(allowance: Allowance) -> float | None:
    """None without a limit of the user's."""
    return allowance.seconds and allowance.began + allowance.seconds - time.monotonic()


class AgainstBase:
    """Making it gives the base its first run. Only the cases `ids` are compared."""

    def __init__(self, project: Project, found: Findings, first: FirstRuns, ids: Collection[CaseId]) -> None:
        self._project, self._found, self._first = project, found, first
        self.head = first.head
        self.base = first.base(lambda side: side.named_as(self.head, project.thresholds).limited_to(ids))

    def settle(self, allowance: Allowance, replaced: Mapping[str, Path | None] = MappingProxyType({})) -> int:
        """Take rounds until the cases are settled, and give their number. `replaced` are the base's files."""
        found, first = self._found, self._first
        self._add_base_values(self.base.runs)
        if first.base_is_paused:
            found.forget_base()
        with StatusLine() as line:

            def in_doubt(rounds: Rounds) -> Mapping[CaseId, Doubt]:
                open_ = {id_: doubt for id_, doubt in found.doubts(rounds).items() if id_ in self.base.cases}
                if open_:
                    line.show(f"taking rounds: {count(len(open_), 'case')} in doubt")
                return open_

            taken = take_rounds(first.meter, first.evidence, self.base, self.head, in_doubt, allowance)
        found.update(rounds=first.evidence.rounds())
        self._rule_out_layout(replaced)
        if first.base_is_paused and (seconds_left(allowance) or 1) > 0:
            self._time_the_base()
        self._note_fallbacks()
        return taken

    def _rule_out_layout(self, replaced: Mapping[str, Path | None]) -> None:
        found, repository = self._found, self._project.repository
        slowdowns = {
            case.id: case.change
            for case in found.verdict().cases
            if case.blocks and case.regressed and case.change
            if case.id in found.context.rounds and units.is_timed(case.unit)
        }
        sides = self.base, self.head
        if repository and (
            aligned := layout.unconfirmed(repository, self._first.meter, sides, replaced, slowdowns, found.doubts)
        ):
            found.update(rounds={**found.context.rounds, **aligned})
            names = some([label(id_.name, id_.metric) for id_ in aligned])
            found.warn(f"Code layout moved the time of {names}, so it was judged with all functions aligned.")

    def _time_the_base(self) -> None:
        """Time slices give only ratios. A case that has changed also gets a time of the base's that can be quoted."""
        base = self.base
        cases = doubts.asked(self._found.verdict())
        if changed := [case.id for case in cases if case.status != "ok" and case.id in base.cases]:
            runs = map(base.with_first_names, self._first.meter.plain_runs(base, changed))
            wanted = {id_.name for id_ in changed}
            self._add_base_values([replace(run, cases=tuple(c for c in run.cases if c.name in wanted)) for run in runs])

    def _note_fallbacks(self) -> None:
        names: dict[str, list[str]] = {}
        for id_, rounds in self._found.context.rounds.items():
            if (
                rounds[-1].method == "alternating"
                and not id_.metric
                and (why := self._first.meter.why_alternating(id_))
            ):
                names.setdefault(why, []).append(id_.name)
        for why, own in names.items():
            self._found.warn(f"Base and head ran one after the other for {some(own)}, and not in turns, because {why}.")

    def _add_base_values(self, bases: Sequence[Run]) -> None:
        merged = {scope.suite: scope.merged() for scope in ScopeRuns.all(bases)}
        renames = self._project.thresholds.renames
        self._found.runs = [
            with_base(run, merged[run.suite], renames(run)) if run.suite in merged else run for run in self._found.runs
        ]

"""The files of one suite on one machine, taken as one run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from gate.model import units
from gate.model.case import Case, Key, Side, label, median
from gate.model.errors import GateError, quote
from gate.model.run import Run


@dataclass(frozen=True, slots=True)
class ScopeRuns:
    """Shards add cases; a case that stands in several files was measured several times."""

    suite: str | None
    machine: str | None
    runs: tuple[Run, ...]
    attempts: dict[Key, list[Case]]
    """Each case's measurements in order, all in the first one's unit."""

    @classmethod
    def all(cls, runs: Iterable[Run]) -> list[Self]:
        """The scopes that these runs fall into."""
        members: dict[tuple[str | None, str | None], list[Run]] = {}
        for run in runs:
            members.setdefault((run.suite, run.machine), []).append(run)
        return [cls(suite, machine, tuple(them), _attempts(them)) for (suite, machine), them in members.items()]

    def merged(self) -> Run:
        """One run, in which a case that was measured more than once has the median of its attempts."""
        if len(self.runs) == 1:
            return self.runs[0]
        return Run(
            tuple(_merge(attempts) for attempts in self.attempts.values()),
            self.suite,
            self.machine,
            commit=next((run.commit for run in self.runs if run.commit), None),
            time=max((run.time for run in self.runs if run.time), default=None),
            skipped=tuple(dict.fromkeys(name for run in self.runs for name in run.skipped)),
            warnings=tuple(dict.fromkeys(text for run in self.runs for text in run.warnings)),
            log=tuple(line for run in self.runs for line in run.log),
        )


def converted(case: Case, unit: str) -> Case:
    """The same measurement in another unit of its kind."""
    if case.unit == unit or case.value is None:
        return case
    if (factor := units.factor(case.unit, unit)) is None:
        raise GateError(
            f"{quote(label(*case.key))} is in {quote(unit)} in one file and in {quote(case.unit)} in another; "
            "give the two different names or suites"
        )

    def scaled(side: Side | None) -> Side | None:
        return side and Side(side.value * factor, tuple(sample * factor for sample in side.samples), side.name)

    return replace(
        case,
        unit=unit,
        value=units.tidy(case.value * factor),
        samples=tuple(sample * factor for sample in case.samples),
        reference=scaled(case.reference),
        base=scaled(case.base),
        printed=case.printed and replace(case.printed, value=None),
    )


def with_base(run: Run, base: Run) -> Run:
    """The run with each case's `base` taken from a run of the base commit. What the base lacks stays without."""
    measured = {case.key: case for case in base.cases}

    def paired(case: Case) -> Case:
        other = measured.get(case.key)
        if case.value is None or not other or other.value is None or units.factor(other.unit, case.unit) is None:
            return case
        other = converted(other, case.unit)
        return replace(case, base=Side(other.value or 0.0, other.samples))

    return replace(run, cases=tuple(map(paired, run.cases)))


def _attempts(runs: list[Run]) -> dict[Key, list[Case]]:
    attempts: dict[Key, list[Case]] = {}
    for run in runs:
        for case in run.cases:
            earlier = attempts.setdefault((case.name, case.metric), [])
            earlier.append(converted(case, earlier[0].unit) if earlier and not earlier[0].error else case)
    return attempts


def _merge(attempts: list[Case]) -> Case:
    if failed := [case for case in attempts if case.error]:
        return failed[0]
    if len(attempts) == 1:
        return attempts[0]

    def pooled(sides: list[Side | None]) -> Side | None:
        found = [side for side in sides if side]
        samples = tuple(sample for side in found for sample in side.samples)
        return Side(median([side.value for side in found]), samples, found[0].name) if found else None

    return replace(
        attempts[0],
        value=median([case.value or 0.0 for case in attempts]),
        samples=tuple(sample for case in attempts for sample in case.samples),
        reference=pooled([case.reference for case in attempts]),
        base=pooled([case.base for case in attempts]),
        printed=None,
    )

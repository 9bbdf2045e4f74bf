"""The files of one suite on one machine, taken as one run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from gate.model import units
from gate.model.case import Case, Key, Measurement, label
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
        return [cls(suite, machine, tuple(group), _attempts(group)) for (suite, machine), group in members.items()]

    def merged(self) -> Run:
        """One run, in which a case that was measured more than once has the median of its attempts."""
        if len(self.runs) == 1:
            return self.runs[0]
        return Run(
            tuple(_merge(attempts) for attempts in self.attempts.values()),
            self.suite,
            self.machine,
            commit=_first(run.commit for run in self.runs),
            time=max((run.time for run in self.runs if run.time), default=None),
            skipped=tuple(dict.fromkeys(name for run in self.runs for name in run.skipped)),
            warnings=tuple(dict.fromkeys(text for run in self.runs for text in run.warnings)),
            log=tuple(line for run in self.runs for line in run.log),
            harness=self.runs[0].harness if len({run.harness for run in self.runs}) == 1 else None,
            toolchain=_first(run.toolchain for run in self.runs),
            former_machine=_first(run.former_machine for run in self.runs),
            repository=_first(run.repository for run in self.runs),
        )


def _converted(case: Case, unit: str) -> Case:
    """The same measurement in another unit of its kind."""
    if case.unit == unit or case.value is None:
        return case
    if (factor := units.factor(case.unit, unit)) is None:
        raise GateError(
            f"{quote(label(*case.key))} is in {quote(unit)} in one file and in {quote(case.unit)} in another; "
            "give the two different names or suites"
        )

    def scaled(side: Measurement | None) -> Measurement | None:
        return side and Measurement(side.value * factor, tuple(sample * factor for sample in side.samples), side.name)

    return replace(
        case,
        unit=unit,
        value=units.tidy(case.value * factor),
        samples=tuple(sample * factor for sample in case.samples),
        reference=scaled(case.reference),
        base=scaled(case.base),
        mean=case.mean and case.mean * factor,
        best=case.best and case.best * factor,
        printed=case.printed and replace(case.printed, value=None),
    )


def same_commit(first: str, second: str) -> bool:
    """Whether two hashes name the same commit. Either may be abbreviated."""
    return first.startswith(second) or second.startswith(first)


def _attempts(runs: list[Run]) -> dict[Key, list[Case]]:
    attempts: dict[Key, list[Case]] = {}
    sources: dict[Key, list[Run]] = {}
    for run in runs:
        for case in run.cases:
            key = case.key
            if key not in attempts:
                attempts[key], sources[key] = [case], [run]
                continue
            for earlier in sources[key]:
                _require_same_origin(earlier, run, key)
            if _origin(run) not in map(_origin, sources[key]):
                sources[key].append(run)
            first = attempts[key][0]
            attempts[key].append(case if first.error else _converted(case, first.unit))
    return attempts


def _origin(run: Run) -> tuple[str | None, ...]:
    return run.commit, run.shard, run.toolchain


def _require_same_origin(first: Run, second: Run, key: Key) -> None:
    """Refuse to treat runs of different commits, shards or toolchains as attempts.

    Only the best attempt counts, so the slower of the two would be hidden.
    """
    fix = "give each its own suite, or the cases different names"
    if first.commit and second.commit and not same_commit(first.commit, second.commit):
        unlike = f"commits, {quote(first.commit)} and {quote(second.commit)}"
        fix = "give one commit's files, or hold one against the other with 'speed-gate compare OLD NEW'"
    elif first.shard and second.shard and first.shard != second.shard:
        unlike = f"shards, {quote(first.shard)} and {quote(second.shard)}"
    elif first.toolchain and second.toolchain and first.toolchain != second.toolchain:
        unlike = f"interpreters or compilers, {quote(first.toolchain)} and {quote(second.toolchain)}"
    else:
        return
    name = quote(label(*key))
    raise GateError(f"{name} is in the results of two {unlike}, which are not attempts at one measurement; {fix}")


def _first(texts: Iterable[str | None]) -> str | None:
    return next(filter(None, texts), None)


def _merge(attempts: list[Case]) -> Case:
    if failed := [case for case in attempts if case.error]:
        return failed[0]
    if len(attempts) == 1:
        return attempts[0]

    def pooled(sides: list[Measurement | None]) -> Measurement | None:
        found = [side for side in sides if side]
        samples = tuple(sample for side in found for sample in side.samples)
        return Measurement(median([side.value for side in found]), samples, found[0].name) if found else None

    return replace(
        attempts[0],
        value=median([case.value or 0.0 for case in attempts]),
        samples=tuple(sample for case in attempts for sample in case.samples),
        reference=pooled([case.reference for case in attempts]),
        base=pooled([case.base for case in attempts]),
        printed=None,
        mean=None,
        best=None,
    )

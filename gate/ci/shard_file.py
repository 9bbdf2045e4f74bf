"""The file in which a shard's job hands its measurements to the job that gathers them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from gate.judge.context import Context
from gate.model import GateError, Key, Run, codec, fields
from gate.model.profile import Profile
from gate.model.rounds import CaseId, Round

# The fields of a Context that measuring fills. The mappings by case are stored separately, because a JSON key must be a
# string.
_FINDINGS = (
    "warnings",
    "base_commit",
    "base_failure",
    "shared_dependencies",
    "base_only",
    "needs_person",
    "adds_benchmarks",
    "outside_paths",
    "unaffected",
    "explains_edits",
)


@dataclass(frozen=True)
class _File:
    """All of the file but its runs, which have a format of their own."""

    shard: str
    commit: str | None
    problems: tuple[str, ...]
    measured: Context
    rounds: tuple[tuple[CaseId, tuple[Round, ...]], ...]
    profiles: tuple[tuple[CaseId, Profile], ...]


@dataclass(frozen=True)
class Shard:
    """One job of a matrix. It has no runs if it broke, was skipped on purpose, or had nothing to measure."""

    name: str
    commit: str | None
    runs: Sequence[Run] = ()
    problems: Sequence[str] = ()
    measured: Context = field(default_factory=Context)
    """What measuring the base showed."""

    @property
    def runs_with_rounds(self) -> list[Run]:
        """A `CaseId` names no machine, so the rounds go to the judge with the runs that they belong to."""
        by_suite: dict[str | None, dict[Key, Sequence[Round]]] = {}
        for case, rounds in self.measured.rounds.items():
            by_suite.setdefault(case.suite, {})[case.name, case.metric] = rounds
        return [replace(run, rounds=by_suite.get(run.suite, {})) for run in self.runs]

    def in_suite(self, suites: Mapping[str | None, str | None]) -> Self:
        """The same shard with its suites renamed."""

        def renamed(case: CaseId) -> CaseId:
            return case._replace(suite=suites.get(case.suite, case.suite))

        measured = replace(
            self.measured,
            rounds={renamed(case): rounds for case, rounds in self.measured.rounds.items()},
            base_only=tuple(map(renamed, self.measured.base_only)),
            unaffected=tuple(
                replace(each, suite=suites.get(each.suite, each.suite)) for each in self.measured.unaffected
            ),
            profiles={renamed(case): profile for case, profile in self.measured.profiles.items()},
        )
        runs = [replace(run, suite=suites.get(run.suite, run.suite)) for run in self.runs]
        return replace(self, runs=runs, measured=measured)

    def to_dict(self) -> dict[str, Any]:
        """The file's content."""
        measured = self.measured
        findings = Context(**{name: getattr(measured, name) for name in _FINDINGS})
        findings = replace(findings, base_failure=findings.base_failure and findings.base_failure[: codec.MAX_TEXT])
        rounds = tuple((case, tuple(own)) for case, own in measured.rounds.items())
        file = _File(self.name, self.commit, tuple(self.problems), findings, rounds, tuple(measured.profiles.items()))
        return {**codec.dump(file), "runs": [run.to_dict() for run in self.runs]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Read a file's content, which is untrusted."""
        if not isinstance(saved.get("shard"), str):
            raise GateError("it is not a shard's file; upload the action's output 'shard-file'")
        file = codec.load(_File, {**saved, "runs": None}, "the shard")
        runs = [replace(Run.from_dict(run), shard=file.shard) for run in fields.sequence(saved.get("runs"), "'runs'")]
        measured = replace(file.measured, rounds=dict(file.rounds), profiles=dict(file.profiles))
        return cls(file.shard, file.commit, runs, file.problems, measured)

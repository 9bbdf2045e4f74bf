"""The file in which a shard's job hands its measurements to the job that gathers them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from gate.judge.context import Context
from gate.model import GateError, Key, Run, codec, fields
from gate.model.profile import Profile
from gate.model.rounds import CaseId, Round

_NOT_A_SHARD = "it is not a shard's file; upload the action's output 'shard-file'"


@dataclass(frozen=True)
class Shard:
    """One job of a matrix. With neither runs nor problems, it was skipped on purpose."""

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
            profiles={renamed(case): profile for case, profile in self.measured.profiles.items()},
        )
        runs = [replace(run, suite=suites.get(run.suite, run.suite)) for run in self.runs]
        return replace(self, runs=runs, measured=measured)

    def to_dict(self) -> dict[str, Any]:
        """The file's content."""
        measured = self.measured
        return {
            "shard": self.name,
            "commit": self.commit,
            "problems": list(self.problems),
            "runs": [run.to_dict() for run in self.runs],
            "warnings": measured.warnings,
            "base_commit": measured.base_commit,
            "base_failure": measured.base_failure,
            "shared_dependencies": measured.shared_dependencies,
            "base_only": measured.base_only,
            "rounds": [(case, list(map(codec.dump, rounds))) for case, rounds in measured.rounds.items()],
            "profiles": [(case, codec.dump(profile)) for case, profile in measured.profiles.items()],
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Read a file's content. One of the first release has only the first four keys."""
        if not isinstance(name := saved.get("shard"), str):
            raise GateError(_NOT_A_SHARD)
        runs = [replace(Run.from_dict(run), shard=name) for run in fields.sequence(saved.get("runs"), "'runs'")]
        try:
            measured = Context(
                warnings=_texts(saved, "warnings"),
                base_commit=fields.optional_text(saved.get("base_commit"), "'base_commit'"),
                base_failure=saved.get("base_failure") and str(saved["base_failure"]),
                shared_dependencies=_texts(saved, "shared_dependencies"),
                base_only=tuple(CaseId(*case) for case in saved.get("base_only", ())),
                rounds={
                    CaseId(*case): [codec.load(Round, each, "round") for each in rounds]
                    for case, rounds in saved.get("rounds", ())
                },
                profiles={
                    CaseId(*case): codec.load(Profile, profile, "profile")
                    for case, profile in saved.get("profiles", ())
                },
            )
        except (TypeError, ValueError):
            raise GateError(_NOT_A_SHARD) from None
        return cls(name, saved.get("commit"), runs, _texts(saved, "problems"), measured)


def _texts(saved: Mapping[str, Any], key: str) -> tuple[str, ...]:
    return tuple(map(str, fields.sequence(saved.get(key), repr(key))))

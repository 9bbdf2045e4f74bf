"""What the gate concluded, with all that is needed to explain it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

from gate.model import codec
from gate.model.case import label
from gate.model.errors import GateError
from gate.model.profile import Frame, Function
from gate.model.rounds import CaseId, Method
from gate.model.units import Direction

Outcome = Literal["pass", "regression", "broken"]
Status = Literal["ok", "faster", "suspect", "slower", "over-limit", "new", "missing", "failed"]
DoubtReason = Literal["base-failed", "unchecked", "missing", "suspect", "not-comparable", "shared-dependencies"]
"""A reason why a pass does not show that the change is harmless."""


@dataclass(frozen=True, slots=True)
class LimitCheck:
    """One limit of thresholds.yaml, compared with the best attempt. `max` and `min` are in the case's unit."""

    key: Literal["max", "min", "min_relative_speed"]
    limit: float
    value: float
    """At the precision that is printed."""
    passed: bool
    entry: str = ""
    line: int | None = None
    attempts: tuple[float, ...] = ()
    base_missed: int = 0
    """How many of the baseline's last `base_runs` runs missed this limit too."""
    base_runs: int = 0
    base_branch: str | None = None
    soft: bool = False
    """The miss is within the usual noise, and `soft_limits` forgives it."""


@dataclass(frozen=True, slots=True)
class Drift:
    """Small slowdowns that added up."""

    total: float
    runs: int
    since_commit: str | None = None
    since_time: datetime | None = None
    limit: float | None = None

    @property
    def exceeded(self) -> bool:
        """Whether `max_drift` forbids it."""
        return self.limit is not None and self.total > self.limit


@dataclass(frozen=True, slots=True)
class CaseVerdict:
    """One case. Shares (`change`, `spread`, `detectable`, `min_change`) are extra cost: 0.1 is 10% slower."""

    name: str
    metric: str | None
    status: Status
    blocks: bool
    value: float | None = None
    unit: str = ""
    baseline: float | None = None
    change: float | None = None
    suite: str | None = None
    machine: str | None = None
    better: Direction | None = None
    attempts: tuple[float, ...] = ()
    against: Literal["history", "base"] | None = None
    spread: float | None = None
    detectable: float | None = None
    """The smallest slowdown that would block."""
    regressed: bool = False
    """The statistical test found it slower, whatever its limits say."""
    runs: int = 0
    runs_lacking: int = 0
    min_change: float | None = None
    rule: str | None = None
    """The entry of thresholds.yaml that set `min_change`, if one did."""
    limits: tuple[LimitCheck, ...] = ()
    reference: str | None = None
    relative_speed: float | None = None
    drift: Drift | None = None
    recent: tuple[float, ...] = ()
    """The baseline's last values, oldest first, for a case that changed."""
    advisory: bool = False
    accepted: bool = False
    note: str | None = None
    """The harness's error, or why the case was not judged as usual."""
    interval: tuple[float, float] | None = None
    """The 95% interval of `change`, if the base was measured."""
    rounds: int | None = None
    method: Method | None = None
    seconds_needed: float | None = None
    """Always None. It stays because the documented JSON of earlier releases has this key."""
    min_amount: float | None = None
    """`min_change` where it is an amount, in the case's unit."""
    profile: tuple[Function, ...] = ()
    """Most added time first."""
    profile_note: str | None = None
    frames: tuple[Frame, ...] = ()
    settled: bool = True
    """False while more rounds against the base could change its status."""
    undecided: bool = False
    """It is a suspect that looks much slower, and measuring has ended. That stops the merge."""
    unaffected: Literal["paths", "identical"] | None = None
    """Why the change cannot affect it, where it passed without rounds."""
    required: bool = False
    """It is missing, and thresholds.yaml has a limit under its full name."""

    @property
    def id(self) -> CaseId:
        """What identifies it in its rounds."""
        return CaseId(self.suite, self.name, self.metric)

    @property
    def label(self) -> str:
        """The name as people see it."""
        return label(self.name, self.metric)

    @property
    def broken(self) -> bool:
        """Whether it has no measurement to judge."""
        return self.status in ("failed", "missing")

    @property
    def checked(self) -> bool:
        """Whether it was compared with a limit, a baseline or the base, or the change cannot affect it."""
        return bool(self.against or self.limits or self.unaffected)

    @property
    def passed(self) -> bool:
        """Whether nothing suggests that it got worse."""
        return self.status in ("ok", "faster", "new")

    @property
    def worse(self) -> bool:
        """Whether it was found to be worse than before, or to miss a limit."""
        return self.status in ("slower", "over-limit")

    @property
    def faulty(self) -> bool:
        """Whether its status is one that can block."""
        return self.broken or self.worse or self.undecided

    @property
    def incomparable(self) -> bool:
        """Whether it has earlier values that it cannot be compared with. Its note says why."""
        return self.status == "new" and self.note is not None

    @property
    def drifted(self) -> bool:
        """Whether small slowdowns have added up to more than its `max_drift`."""
        return self.drift is not None and self.drift.exceeded


@dataclass(frozen=True, slots=True)
class MarkedLine:
    """One of the harness's own lines; `passed` is None where it was not judged."""

    text: str
    passed: bool | None = None


@dataclass(frozen=True, slots=True)
class Baseline:
    """Which earlier runs the cases were compared with."""

    runs: int = 0
    first_commit: str | None = None
    last_commit: str | None = None
    first_time: datetime | None = None
    last_time: datetime | None = None
    other_machines: tuple[str, ...] = ()
    """Machines that have a history of this suite, where this one has too little."""
    unrecorded: int = 0
    """How many commits of the base came after the last run."""


@dataclass(frozen=True, slots=True)
class ScopeSummary:
    """One suite on one machine."""

    suite: str | None = None
    machine: str | None = None
    attempts: int = 1
    baseline: Baseline = Baseline()
    skipped: tuple[str, ...] = ()
    logs: tuple[tuple[MarkedLine, ...], ...] = ()
    """The harness's own lines, one log for each file, if every file had them."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The whole result. A comment can be rendered from this alone."""

    cases: tuple[CaseVerdict, ...] = ()
    parts: tuple[ScopeSummary, ...] = ()
    commit: str | None = None
    problems: tuple[str, ...] = ()
    """Why the run is broken, beyond its cases: unreadable results, a missing shard."""
    warnings: tuple[str, ...] = ()
    loosened: tuple[str, ...] = ()
    """What this change loosened in thresholds.yaml."""
    advisory: bool = False
    """The whole suite only comments: no case blocks."""
    thresholds_file: str | None = None
    partial: bool = False
    """The results were meant to lack some cases."""
    command: str | None = None
    """The command line that gives this verdict again."""
    base_commit: str | None = None
    """The commit that was measured beside the head, or should have been."""
    base_failure: str | None = None
    shared_dependencies: tuple[str, ...] = ()
    """The dependency files that the change edits, though both sides ran on one installation."""
    base_excuse: Literal["new-benchmarks", "accepted"] | None = None
    """Why a base that failed does not stop the merge: the change adds the first benchmarks, or a label accepts it."""
    needs_person: tuple[str, ...] = ()
    """Why this pass must not merge by itself. Each is a sentence."""
    approved: bool = False
    """A person has read `needs_person`, and lets this commit merge."""
    outside_paths: bool = False
    """The change touches no file in `paths`, so nothing was measured and there are no cases."""

    @property
    def head_failed(self) -> bool:
        """Whether the change's own run failed. No label accepts that."""
        return bool(self.problems) or any(case.blocks and case.status == "failed" for case in self.cases)

    @property
    def base_blocks(self) -> bool:
        """Whether the merge is stopped because the base could not be measured."""
        return self.base_failure is not None and self.base_excuse is None and not self.advisory

    @property
    def incomplete(self) -> bool:
        """Whether the run is broken even for code that has merged: it failed, or lacks a case that has a limit."""
        return self.head_failed or any(case.blocks and case.required for case in self.cases)

    @property
    def outcome(self) -> Outcome:
        """The outcome is computed from the cases, so that a saved verdict cannot contradict them."""
        if self.incomplete:
            return "broken"
        if any(case.blocks and case.worse for case in self.cases):
            return "regression"
        return "broken" if self.base_blocks or any(case.blocks for case in self.cases) else "pass"

    @property
    def stops_merge(self) -> bool:
        """Whether the action fails. For an advisory suite it does not, even if the run is broken."""
        return self.outcome != "pass" and not self.advisory

    @property
    def exit_code(self) -> int:
        """0 for a pass, 1 for a regression, 2 for a broken run."""
        return ("pass", "regression", "broken").index(self.outcome)

    @property
    def _present(self) -> list[CaseVerdict]:
        return [case for case in self.cases if case.blocks or not (self.partial and case.status == "missing")]

    @property
    def expected(self) -> list[CaseVerdict]:
        """The cases that gate, without those that partial results were meant to lack."""
        return [case for case in self._present if not case.advisory]

    @property
    def unchecked(self) -> int:
        """How many gating cases were compared with nothing."""
        return sum(not case.advisory and not case.checked for case in self.cases)

    @property
    def unrecorded(self) -> int:
        """How many commits of the base have no run, so that this change could be blamed for their slowdowns."""
        return max((scope.baseline.unrecorded for scope in self.parts), default=0)

    @property
    def doubts(self) -> tuple[DoubtReason, ...]:
        """Why a pass is shown with a warning sign and not a check mark, the most serious reason first."""
        if self.outside_paths:
            return ()
        cases = self.expected
        base_failed = self.base_failure is not None
        nothing_compared = (
            bool(self.uncompared_scopes)
            or not any(case.checked for case in cases or self.cases)
            or any(not (case.checked or case.broken or case.incomparable) for case in cases)
        )
        found: dict[DoubtReason, bool] = {
            "base-failed": base_failed,
            "missing": any(case.status == "missing" for case in cases),
            "not-comparable": any(case.incomparable for case in cases),
            "unchecked": nothing_compared and not base_failed,
            "suspect": any(case.status == "suspect" for case in cases),
            "shared-dependencies": bool(self.shared_dependencies),
        }
        return tuple(doubt for doubt, holds in found.items() if holds)

    @property
    def uncompared_scopes(self) -> list[ScopeSummary]:
        """The scopes in which no case was compared with a base or a history.

        A scope whose cases all have limits is listed only if another machine has a history for it.
        """
        cases = self.expected
        compared = {(case.suite, case.machine) for case in cases if case.against or case.unaffected}
        lacking = {(case.suite, case.machine) for case in cases if not case.checked}
        return [
            scope
            for scope in self.parts
            if (scope.suite, scope.machine) not in compared
            and ((scope.suite, scope.machine) in lacking or (cases and scope.baseline.other_machines))
        ]

    @property
    def clean(self) -> bool:
        """Whether it passed with no doubts, and with nothing accepted, loosened or only advisory."""
        # A secondary metric that is only shown was never asked to pass.
        excused = any(case.faulty and (case.accepted or self.advisory or not case.metric) for case in self._present)
        return self.outcome == "pass" and not (self.doubts or self.loosened or self.needs_person or excused)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"outcome": self.outcome, "unchecked": self.unchecked, **codec.dump(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a saved verdict as untrusted data: every key is checked for its type and size."""
        verdict = codec.load(cls, data, "verdict")
        if data.get("outcome") != verdict.outcome or not (verdict.cases or verdict.problems or verdict.outside_paths):
            raise GateError("verdict: its 'outcome' does not follow from its cases; run the check again")
        return verdict

"""What the gate concluded, with all that is needed to explain it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

from gate.model import codec
from gate.model.case import label
from gate.model.errors import GateError
from gate.model.units import Direction

Outcome = Literal["pass", "regression", "broken"]
Status = Literal["ok", "faster", "suspect", "slower", "over-limit", "new", "missing", "failed"]


@dataclass(frozen=True, slots=True)
class LimitCheck:
    """One limit of thresholds.yaml, held against the best attempt. `max` and `min` are in the case's unit."""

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

    @property
    def label(self) -> str:
        """The name as people see it."""
        return label(self.name, self.metric)

    @property
    def broken(self) -> bool:
        """Whether it has no measurement to judge."""
        return self.status in ("failed", "missing")


@dataclass(frozen=True, slots=True)
class MarkedLine:
    """One of the harness's own lines; `passed` is None where it was not judged."""

    text: str
    passed: bool | None = None


@dataclass(frozen=True, slots=True)
class Baseline:
    """Which earlier runs the cases were held against."""

    runs: int = 0
    first_commit: str | None = None
    last_commit: str | None = None
    first_time: datetime | None = None
    last_time: datetime | None = None
    other_machines: tuple[str, ...] = ()
    """Machines that have a history of this suite, where this one has too little."""


@dataclass(frozen=True, slots=True)
class Part:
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
    parts: tuple[Part, ...] = ()
    commit: str | None = None
    problems: tuple[str, ...] = ()
    """Why the run is broken, beyond its cases: unreadable results, a missing shard."""
    warnings: tuple[str, ...] = ()
    loosened: tuple[str, ...] = ()
    """What this change loosened in thresholds.yaml."""
    advisory: bool = False
    """The whole suite only comments: no case blocks."""
    thresholds_file: str | None = None

    @property
    def outcome(self) -> Outcome:
        """Derived, so that a saved verdict cannot say one thing and list another."""
        if self.problems or any(case.blocks and case.broken for case in self.cases):
            return "broken"
        return "regression" if any(case.blocks for case in self.cases) else "pass"

    @property
    def exit_code(self) -> int:
        """0 for a pass, 1 for a regression, 2 for a broken run."""
        return ("pass", "regression", "broken").index(self.outcome)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"outcome": self.outcome, **codec.dump(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a saved verdict as untrusted data: every key is checked for its type and size."""
        verdict = codec.load(cls, data, "verdict")
        if data.get("outcome") != verdict.outcome or not (verdict.cases or verdict.problems):
            raise GateError("verdict: its 'outcome' does not follow from its cases; run the check again")
        return verdict

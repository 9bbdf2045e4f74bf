"""What an alert remembers, in a hidden line of its issue or comment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gate.ci.forge import hidden
from gate.ci.step import Step
from gate.model import units
from gate.model.verdict import CaseVerdict

TAG = "speed-gate-alert"
_MAX_CASES = 50
_MAX_ALERTS = 20


class SlowCase(NamedTuple):
    """What a later run needs in order to decide, without measuring a base, that a case is fast again."""

    machine: str
    """A digest of the machine's name."""
    most_cost: float


@dataclass(frozen=True)
class Alert:
    """A slowdown that came in after the commit `good`, and was seen at `bad`."""

    good: str
    bad: str
    cases: Mapping[str, SlowCase]
    """The worst ones, by `key`."""

    def covers(self, case: CaseVerdict) -> bool:
        """Whether it reported this case. An alert with too many cases to remember covers every case."""
        return key(case) in self.cases or len(self.cases) == _MAX_CASES


def key(case: CaseVerdict) -> str:
    """Identifies a case. The machine is left out, because hosted runners change CPU from run to run."""
    return hidden.digest(case.suite, case.name, case.metric)


def cost(case: CaseVerdict, value: float) -> float:
    """One of a case's values as a number that grows as the case gets worse, whatever its unit."""
    return units.as_cost(value, case.unit, case.better)


def margin(case: CaseVerdict) -> float:
    """The share by which two of a slower case's values must differ to be on different levels."""
    half_the_change = (case.change or 0.0) / 2
    return min(case.detectable or half_the_change, half_the_change)


def slow_cases(cases: Sequence[CaseVerdict]) -> dict[str, SlowCase]:
    """What to remember of cases that are slower."""
    worst = sorted(cases, key=lambda case: case.change or 0.0, reverse=True)[:_MAX_CASES]
    return {
        key(case): SlowCase(hidden.digest(case.machine), cost(case, case.baseline or 0.0) * (1 + margin(case)))
        for case in worst
    }


def line(step: Step, alerts: Sequence[Alert]) -> str:
    """The hidden line that holds the newest of these alerts."""
    kept = [[alert.good, alert.bad, alert.cases] for alert in alerts[-_MAX_ALERTS:]]
    return hidden.pack(TAG, [_job_digest(step), kept])


def read(step: Step, body: str) -> list[Alert] | None:
    """The alerts in a comment or an issue; None if it is not from this job."""
    try:
        job, alerts = hidden.unpack(TAG, body)
        found = [
            Alert(good, bad, {name: SlowCase(*slow) for name, slow in cases.items()}) for good, bad, cases in alerts
        ]
    except (TypeError, ValueError, AttributeError):
        return None
    return found if job == _job_digest(step) else None


def _job_digest(step: Step) -> str:
    """Identifies the job. Unlike `Step.origin`, it stays the same when the command is edited."""
    return hidden.digest(step.event.ref, step.event.job, step.matrix, step.inputs.suite, step.inputs.working_directory)

"""The verdict on one case."""

import math

import numpy as np

from gate import stats
from gate.baseline.table import RunTable
from gate.judge import limits
from gate.judge.context import Context
from gate.judge.findings import Finding, Subject
from gate.model import Key, units
from gate.model.errors import quote
from gate.model.profile import Profile
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Drift, LimitCheck, Status
from gate.thresholds import Rule

_SPARK_RUNS = 15
_NO_PROFILE = Profile()


def conclude(
    subject: Subject,
    found: Finding | int | None,
    drift: Drift | None,
    past: RunTable,
    scope: ScopeRuns,
    context: Context,
) -> CaseVerdict:
    """Combine the limits and the statistical finding into the verdict on one case.

    `found` is the finding, or the number of earlier runs if they are too few, or None if no direction is better.
    """
    first, rule = subject.attempts[0], subject.rule
    judged = found if isinstance(found, Finding) else None
    checks = _check_limits(subject, past, context.base_branch)
    flipped = judged is not None and judged.against == "history" and _direction_flipped(subject, past)
    status = _status(found, checks, drift, flipped=flipped)
    # A metric that is only shown gets no rounds of its own, so noise would leave it suspect in most changes.
    if status == "suspect" and not rule.asked and not flipped:
        status = "ok"
    undecided = bool(judged and judged.large and context.final and status == "suspect")
    changed = status not in ("ok", "new") or drift is not None
    # A ratio to zero would be a huge number with no meaning.
    has_ratio = judged is not None and not (
        subject.better == "lower"
        and judged.baseline <= subject.about_zero < judged.value
        and not units.is_timed(first.unit)
    )
    profile = context.profiles.get(CaseId(scope.suite, *first.key), _NO_PROFILE)
    return CaseVerdict(
        first.name,
        first.metric,
        status,
        blocks=rule.gates and (undecided or status in ("slower", "over-limit")),
        value=_value(subject, judged),
        unit=first.unit,
        baseline=_finite(judged.baseline) if judged else None,
        change=_finite(judged.change) if judged and has_ratio else None,
        suite=scope.suite,
        machine=scope.machine,
        better=subject.better,
        attempts=tuple(case.value or 0.0 for case in subject.attempts),
        against=judged.against if judged else None,
        spread=_finite(judged.spread) if judged else None,
        detectable=_finite(judged.detectable) if judged and has_ratio else None,
        regressed=bool(judged and judged.slower),
        runs=_runs(subject, found, past),
        runs_lacking=max(stats.MIN_RUNS - found, 1) if isinstance(found, int) else 0,
        min_change=rule.min_change,
        rule=rule.min_change_entry,
        limits=checks,
        reference=(first.reference.name or "the reference") if first.reference else None,
        relative_speed=_best_relative_speed(subject) if first.reference else None,
        drift=drift,
        recent=_recent(subject, past) if changed else (),
        advisory=not rule.gates,
        note=_caveat(subject, judged, flipped=flipped) if judged else _why_unjudged(subject, past),
        interval=_interval(judged.interval) if judged and has_ratio else None,
        rounds=judged.rounds if judged else None,
        method=judged.method if judged else None,
        min_amount=subject.min_amount or None,
        profile=profile.functions,
        profile_note=profile.note,
        frames=profile.frames,
        settled=judged.settled if judged else True,
        undecided=undecided,
    )


def unmeasured(
    key: Key, status: Status, rule: Rule, scope: ScopeRuns, note: str, *, unit: str = "", blocks: bool = True
) -> CaseVerdict:
    """A case that had to be measured and has no value. With `blocks` it breaks the run, if its rule gates."""
    return CaseVerdict(
        *key,
        status,
        blocks and rule.gates,
        unit=unit,
        suite=scope.suite,
        machine=scope.machine,
        advisory=not rule.gates,
        note=note,
    )


def _finite(number: float) -> float | None:
    return units.tidy(number) if math.isfinite(number) else None


def _value(subject: Subject, judged: Finding | None) -> float:
    """The value that was tested, or the best attempt if there was no test. A single value is returned unchanged."""
    values = [case.value or 0.0 for case in subject.attempts]
    if judged and (len(values) > 1 or judged.against == "base"):
        return judged.value
    return max(values) if subject.better == "higher" else min(values)


def _best_relative_speed(subject: Subject) -> float | None:
    speeds = [limits.relative_speed(case, subject.better == "higher") for case in subject.attempts]
    return max((speed for speed in speeds if speed is not None), default=None)


def _recent(subject: Subject, past: RunTable) -> tuple[float, ...]:
    earlier = past.values[:, subject.column]
    return tuple(earlier[np.isfinite(earlier)][-_SPARK_RUNS:].tolist())


def _runs(subject: Subject, found: Finding | int | None, past: RunTable) -> int:
    if not isinstance(found, Finding):
        return found or 0
    return found.runs or int(np.isfinite(past.values[:, subject.column]).sum())


def _interval(ends: tuple[float, float]) -> tuple[float, float] | None:
    return (units.tidy(ends[0]), units.tidy(ends[1])) if all(map(math.isfinite, ends)) else None


def _check_limits(subject: Subject, past: RunTable, branch: str | None) -> tuple[LimitCheck, ...]:
    return tuple(
        limits.hold(
            limit.for_unit(subject.attempts[0].unit),
            subject.attempts,
            higher=subject.better == "higher",
            soft=subject.rule.soft_limits,
            past=past.values[:, subject.column],
            references=None if past.references is None else past.references[:, subject.column],
            branch=branch,
        )
        for limit in subject.rule.limits
    )


def _status(
    found: Finding | int | None, checks: tuple[LimitCheck, ...], drift: Drift | None, *, flipped: bool
) -> Status:
    finding = found if isinstance(found, Finding) else None
    if any(not check.passed and not check.soft for check in checks):
        return "over-limit"
    if (finding and finding.slower) or (drift and drift.exceeded):
        return "slower"
    if flipped or (finding and finding.suspect) or any(check.soft for check in checks):
        return "suspect"
    if isinstance(found, int):
        return "new"
    return "faster" if finding and finding.faster else "ok"


def _direction_flipped(subject: Subject, past: RunTable) -> bool:
    """Whether the results changed which direction is better, which would make a slowdown look like a gain."""
    return subject.rule.better is None and past.directions.get(subject.column) not in (None, subject.better)


def _caveat(subject: Subject, judged: Finding, *, flipped: bool) -> str | None:
    if flipped:
        return (
            f"These results say that {subject.better} is better, and the baseline's said the opposite. "
            "Set 'better' for it in thresholds.yaml to settle that."
        )
    if judged.suspect and 0 in (judged.value, judged.baseline) and units.is_timed(subject.unit):
        return "A value of zero usually means that the work was optimised away, or that the clock is too coarse."
    if judged.of_means and (judged.slower or judged.large):
        return "A rare, large cost: most calls take as long as before, but their mean rose in round after round."
    if judged.of_means:
        return "A few calls took far longer, which raised the mean. That is a rare cost, or a stall of the machine."
    return None


def _why_unjudged(subject: Subject, past: RunTable) -> str | None:
    if obstacle := subject.attempts[0].base_obstacle:
        return f"Not comparable with the base: {obstacle}."
    if subject.column in past.other_units:
        old, new = past.other_units[subject.column], subject.attempts[0].unit
        return f"Not comparable: its history is in {quote(old)} and this run is in {quote(new)}."
    if subject.column in past.other_versions:
        return "Not comparable: the benchmark's code or settings have changed since the stored runs."
    if subject.column in past.restarted:
        return "Not comparable: its history was restarted, and has too few runs since."
    return None if subject.better else "Only shown: nothing says which way is better."

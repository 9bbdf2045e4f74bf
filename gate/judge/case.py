"""The verdict on one case."""

import math

import numpy as np

from gate import stats
from gate.baseline.table import RunTable
from gate.judge import limits
from gate.judge.context import Context
from gate.judge.evidence import Finding, Subject
from gate.model import Key, units
from gate.model.errors import quote
from gate.model.profile import Profile
from gate.model.rounds import CaseId, Comparison, Method
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Drift, LimitCheck, Status
from gate.thresholds import Rule

_SPARK_RUNS = 15
_NO_CONTEXT = Context()
_NO_PROFILE = Profile()


def conclude(
    subject: Subject, finding: Finding | None, past: RunTable, scope: ScopeRuns, context: Context = _NO_CONTEXT
) -> CaseVerdict:
    """Limits and evidence together. There is no finding for a metric whose direction nothing decides."""
    first, rule = subject.attempts[0], subject.rule
    case_id = CaseId(scope.suite, *first.key)
    judged = finding if finding and finding.judged else None
    checks = _hold_limits(subject, past, context.base_branch)
    drift = _drift(subject, finding, past) if finding else None
    flipped = judged is not None and judged.against == "history" and _flipped(subject, past)
    status = _status(finding, checks, drift, flipped=flipped)
    changed = status not in ("ok", "new") or drift is not None
    comparison = context.comparisons.get(case_id) if judged else None
    interval = comparison.interval if comparison else None
    if judged and not comparison:
        interval = judged.interval
    method, rounds = _how_measured(subject, comparison, context) if judged else (None, None)
    profile = context.profiles.get(case_id, _NO_PROFILE)
    return CaseVerdict(
        first.name,
        first.metric,
        status,
        blocks=rule.gates and status in ("slower", "over-limit"),
        value=_value(subject, judged),
        unit=first.unit,
        baseline=_finite(judged.baseline) if judged else None,
        change=_finite(judged.change) if judged else None,
        suite=scope.suite,
        machine=scope.machine,
        better=subject.better,
        attempts=tuple(case.value or 0.0 for case in subject.attempts),
        against=judged.against if judged else None,
        spread=_finite(judged.spread) if judged else None,
        detectable=_finite(judged.detectable) if judged else None,
        regressed=bool(judged and judged.slower),
        runs=finding.runs if finding else 0,
        runs_lacking=max(stats.MIN_RUNS - finding.runs, 1) if finding and not judged else 0,
        min_change=rule.min_change,
        rule=rule.min_change_entry,
        limits=checks,
        reference=(first.reference.name or "the reference") if first.reference else None,
        relative_speed=_best_relative_speed(subject) if first.reference else None,
        drift=drift,
        recent=_recent(subject, past) if changed else (),
        advisory=not rule.gates,
        note=_caveat(subject, judged, flipped=flipped) if judged else _why_unjudged(subject, past),
        interval=_interval(interval),
        rounds=rounds,
        method=method,
        seconds_needed=_finite(comparison.seconds_needed or math.nan) if comparison else None,
        min_amount=subject.min_amount or None,
        profile=profile.functions,
        profile_note=profile.note,
        frames=profile.frames,
        settled=comparison.settled if comparison else True,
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
    """The value that was tested; untested, the best attempt. A lone value keeps its own digits."""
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


def _how_measured(
    subject: Subject, comparison: Comparison | None, context: Context
) -> tuple[Method | None, int | None]:
    """The method and the number of rounds. Nobody knows how a base that came as a file was measured."""
    if comparison:
        return comparison.method, len(comparison.rounds)
    pairs = sum(case.base is not None for case in subject.attempts)
    return ("alternating" if pairs and context.base_commit else None), pairs or None


def _interval(ends: tuple[float, float] | None) -> tuple[float, float] | None:
    return (units.tidy(ends[0]), units.tidy(ends[1])) if ends and all(map(math.isfinite, ends)) else None


def _hold_limits(subject: Subject, past: RunTable, branch: str | None) -> tuple[LimitCheck, ...]:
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


def _drift(subject: Subject, finding: Finding, past: RunTable) -> Drift | None:
    if not math.isfinite(finding.drift) or not past.rows:
        return None
    row = min(int(finding.drift_since), len(past.rows) - 1)
    since = past.rows[row]
    return Drift(units.tidy(finding.drift), len(past.rows) - row, since.commit, since.time, subject.rule.max_drift)


def _status(finding: Finding | None, checks: tuple[LimitCheck, ...], drift: Drift | None, *, flipped: bool) -> Status:
    if any(not check.passed and not check.soft for check in checks):
        return "over-limit"
    if (finding and finding.slower) or (drift and drift.exceeded):
        return "slower"
    if flipped or (finding and finding.suspect) or any(check.soft for check in checks):
        return "suspect"
    if finding and not finding.judged:
        return "new"
    return "faster" if finding and finding.faster else "ok"


def _flipped(subject: Subject, past: RunTable) -> bool:
    """Whether the results turned round which way is better, which would make a slowdown look like a gain."""
    return subject.rule.better is None and past.directions.get(subject.column) not in (None, subject.better)


def _caveat(subject: Subject, judged: Finding, *, flipped: bool) -> str | None:
    if flipped:
        return (
            f"These results say that {subject.better} is better, and the baseline's said the opposite. "
            "Set 'better' for it in thresholds.yaml to settle that."
        )
    if judged.suspect and judged.value == 0:
        return "A value of zero usually means that the work was optimised away, or that the clock is too coarse."
    return None


def _why_unjudged(subject: Subject, past: RunTable) -> str | None:
    if obstacle := subject.attempts[0].base_obstacle:
        return f"Not comparable with the base: {obstacle}."
    if subject.column in past.other_units:
        old, new = past.other_units[subject.column], subject.attempts[0].unit
        return f"Not comparable: its history is in {quote(old)} and this run is in {quote(new)}."
    if subject.column in past.other_versions:
        return "Not comparable: the benchmark's code, or the number of cases with its name, has changed."
    if subject.column in past.restarted:
        return "Not comparable: its history was restarted, and has too few runs since."
    return None if subject.better else "Only shown: nothing says which way is better."

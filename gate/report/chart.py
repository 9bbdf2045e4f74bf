"""What a case's charts draw. Values are in one unit that suits the case."""

import math
from collections.abc import Iterator

import numpy as np

from gate.baseline.table import Table
from gate.changes.find import least_change
from gate.judge.limits import past_speeds
from gate.model import GateError, units
from gate.model.fields import filled
from gate.model.verdict import CaseVerdict
from gate.output import changes
from gate.report.change_list import case_change
from gate.report.status import ReportedCase
from gate.report.values import Json, listed, short


def drawing(case: ReportedCase, band: Table, repository_url: str | None) -> Json:
    """The runs and everything that is drawn over them."""
    history, verdict = case.history, case.verdict
    level = history.last_value if verdict.value is None else verdict.value
    unit, factor = units.readable(level, history.unit)
    return {"unit": unit, "values": listed(history.values * factor)} | filled(
        value=None if verdict.value is None else units.tidy(verdict.value * factor),
        band=listed(band * [1, factor, factor]),
        shifts=list(_shifts(case, factor, repository_url)),
        restarts=history.restarts,
        driftSpan=_drift_span(case),
        limits=list(_limits(case, factor, relative=False)),
        candidate=_candidate(verdict, factor) if case.is_candidate else None,
        relative=_relative(case),
        noiseRatio=short(max(_noise_ratio(band), 1 + least_change(history, level))),
    )


def _noise_ratio(band: Table) -> float:
    """The ratio that two runs can have by chance. Both are noisy, so it is √2 times half of the newest band."""
    _, low, high = band[-1].tolist() if len(band) else (0, 0, 0)
    return math.pow(high / low, math.sqrt(2) / 2) if low > 0 else 1.0


def _shifts(case: ReportedCase, factor: float, repository_url: str | None) -> Iterator[Json]:
    for change in case.changes:
        if change.kind == "shift":
            yield case_change(change) | filled(
                before=short(change.before * factor),
                after=short(change.after * factor),
                size=short(change.size),
                range=changes.commit_range(change),
                link=changes.range_link(change, repository_url),
            )


def _drift_span(case: ReportedCase) -> Json | None:
    if not (drift := case.verdict.drift):
        return None
    judged_at = len(case.timeline.runs) if case.is_candidate else int(case.history.measured_rows[-1])
    words = changes.size(drift.total, case.history.unit, case.history.better)
    return {"row": max(judged_at - drift.runs, 0), "words": f"drift: {words}"}


def _limits(case: ReportedCase, factor: float, *, relative: bool) -> Iterator[Json]:
    missed = {check.key for check in case.verdict.limits if not check.passed}
    for limit in case.history.rule.limits:
        if (limit.key == "min_relative_speed") == relative:
            try:
                bound = limit.within(case.history.unit, case.history.name)
            except GateError:
                # The limit's unit does not fit the case. The case's explanation says so.
                continue
            yield {"key": limit.key, "limit": units.tidy(bound * factor), "missed": limit.key in missed}


def _candidate(verdict: CaseVerdict, factor: float) -> Json:
    drawn: Json = {"attempts": [short(value * factor) for value in verdict.attempts]}
    if verdict.baseline is None:
        return drawn
    baseline = verdict.baseline * factor

    def value_at(extra_cost: float) -> float:
        ratio = max(1 + extra_cost, 1e-9)
        return short(baseline / ratio if verdict.better == "higher" else baseline * ratio)

    return drawn | filled(
        baseline=short(baseline),
        baselineName="Base commit" if verdict.against == "base" else "Baseline",
        blocking=None if verdict.detectable is None or verdict.advisory else value_at(verdict.detectable),
        interval=verdict.interval and [value_at(end) for end in verdict.interval],
    )


def _relative(case: ReportedCase) -> Json | None:
    """The case's speed relative to its reference, if it ever had one."""
    history, verdict, table = case.history, case.verdict, case.timeline.table
    references = None if table.references is None else table.references[:, history.column]
    speeds = past_speeds(history.values, references, history.better == "higher")
    if verdict.relative_speed is None and not np.isfinite(speeds).any():
        return None
    attempts = None
    if case.is_candidate and verdict.relative_speed is not None:
        held = (check.attempts for check in verdict.limits if check.key == "min_relative_speed")
        attempts = list(next(held, ()) or [verdict.relative_speed])
    limits = list(_limits(case, 1.0, relative=True))
    return {"values": listed(speeds)} | filled(reference=verdict.reference, attempts=attempts, limits=limits)

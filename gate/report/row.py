"""The words of a case's row, and of the explanation under it."""

import math
from collections.abc import Iterator

from gate.model.fields import filled
from gate.model.units import is_timed
from gate.model.verdict import CaseVerdict
from gate.output import changes, reasons
from gate.output.change import change as exact_change
from gate.output.change import is_tiny
from gate.output.numbers import quantity, share, signed
from gate.output.words import count
from gate.report.status import ReportedCase
from gate.report.values import Json, short

_BADGES = {
    "failed": ("Failed", "bad"),
    "over-limit": ("Over limit", "bad"),
    "slower": ("Slower", "bad"),
    "undecided": ("Undecided", "bad"),
    "suspect": ("Suspect", "warn"),
    "missing": ("Missing", "warn"),
    "drifting": ("Drifting", "warn"),
    "slowed": ("Slowed lately", "warn"),
    "faster": ("Faster", "good"),
    "new": ("New", "quiet"),
    "ok": ("Steady", "quiet"),
    "unaffected": ("Not affected", "quiet"),
    "shown": ("Not judged", "quiet"),
    "retired": ("Retired", "quiet"),
}
# For sizes and counts, "slower" and "faster" would be wrong.
_UNTIMED_WORDS = {"slower": "Worse", "slowed": "Worse lately", "faster": "Better"}
# From this size on, "Steady" beside a change looks like a mistake unless it is explained.
_LARGE_CHANGE = 0.1


def cells(case: ReportedCase, thresholds_file: str | None, interval_scale: float) -> Json:
    """`interval_scale` is the change, as a logarithm, at which an interval's bar ends."""
    verdict, drift = case.verdict, case.verdict.drift
    noise = verdict.spread
    return filled(
        badge=_badge(case),
        missed=list(_missed_limits(verdict, thresholds_file)),
        change=_change(case, interval_scale),
        noise=None if noise is None else {"words": f"±{share(noise)}", "tone": "quiet", "size": short(noise)},
        drift=drift and {"words": signed(drift.total), "tone": "warn", "size": short(drift.total)},
        sentences=list(filter(None, _sentences(case))),
    )


def log_change(extra_cost: float) -> float:
    """A change as a logarithm, so that a halving is as large as a doubling."""
    return math.log(max(1 + extra_cost, 1e-9))


def _badge(case: ReportedCase) -> Json:
    words, tone = _BADGES[case.status]
    if not is_timed(case.history.unit):
        words = _UNTIMED_WORDS.get(case.status, words)
    if case.blocks:
        return {"words": words, "tone": "blocks", "remark": "blocks"}
    if case.verdict.accepted:
        return {"words": words, "tone": tone, "remark": "accepted"}
    return filled(words=words, tone=tone, remark="never blocks" if case.verdict.advisory and tone == "bad" else None)


def _missed_limits(verdict: CaseVerdict, thresholds_file: str | None) -> Iterator[str]:
    for check in verdict.limits:
        if not check.passed:
            place = f" ({thresholds_file or 'thresholds.yaml'}:{check.line})" if check.line else ""
            yield reasons.missed_limit(verdict, check) + place


def _change(case: ReportedCase, interval_scale: float) -> Json | None:
    """A recent shift if that gave the case its status, and otherwise the verdict's change."""
    verdict = case.verdict
    if shift := case.shown_shift:
        remark = f"in {count(len(case.timeline.runs) - shift.to_row, 'run')}"
        if len(case.recent_shifts) > 1:
            remark = f"{len(case.recent_shifts)} changes together, {remark}"
        words = changes.size(shift.change, shift.unit, shift.better)
        return {"words": words, "tone": _tone(shift.change), "size": short(shift.change), "remark": remark}
    if verdict.baseline is None and verdict.change is None:
        return None
    change = math.inf if verdict.change is None else verdict.change
    stands_out = verdict.status == "faster" or verdict.regressed or (verdict.status == "suspect" and change > 0)
    # An exact count can block on a change that would otherwise read "no change".
    wording = exact_change if verdict.regressed and is_tiny(change) else changes.size
    cell: Json = {"words": wording(change, verdict.unit, verdict.better), "size": short(change)}
    cell["tone"] = _tone(change) if stands_out else "quiet"
    remarks = ["latest run only"] if case.changes and not case.is_candidate else []
    if verdict.interval:
        low, high = (max(min(log_change(end) / interval_scale, 1), -1) for end in verdict.interval)
        middle = min(max(log_change(change) / interval_scale, low), high)
        cell["interval"] = {"low": short(low), "middle": short(middle), "high": short(high)}
        remarks.append(" to ".join(map(signed, verdict.interval)))
    elif not stands_out and abs(change) > max(verdict.min_change or 0, _LARGE_CHANGE):
        remarks.append("may be noise")
    return cell | filled(remark="; ".join(remarks) or None)


def _tone(change: float) -> str:
    return "bad" if change > 0 else "good"


def _listed_change(case: ReportedCase) -> str:
    """Explains why the heading and the list of changes can give another figure for this case than its row does."""
    slowdowns = [change for change in case.changes if change.worse and not change.undone and not change.machine_changed]
    if case.is_candidate or not slowdowns or (case.shown_shift and case.recent_shifts == slowdowns[-1:]):
        return ""
    last = slowdowns[-1]
    where = f" at {commits}" if (commits := changes.commit_range(last)) else ""
    this_row = "combines the recent changes" if case.shown_shift else "compares only the latest run"
    return (
        f"The figure under “What changed”, {changes.size(last.change, last.unit, last.better)}, compares the levels "
        f"before and after the {last.kind}{where} ({changes.levels(last)}). This row {this_row}."
    )


def _sentences(case: ReportedCase) -> Iterator[str]:
    verdict = case.verdict
    if case.status == "retired":
        row = int(case.history.measured_rows[-1])
        time = case.timeline.runs[row].time
        when = f"on {time.date().isoformat()}" if time else f"in run {row + 1}"
        yield f"It was last measured {when}, at {quantity(verdict.value or 0.0, verdict.unit)}."
        return
    if shift := case.shown_shift:
        words = changes.size(shift.change, shift.unit, shift.better)
        since = count(len(case.timeline.runs) - shift.to_row, "run")
        yield f"Within the last {since} its level moved {changes.levels(shift)}, which is {words}."
    yield reasons.reason(verdict)
    if verdict.drift and not verdict.drift.exceeded:
        yield reasons.drift(verdict)
    yield _listed_change(case)
    if verdict.unaffected:
        return
    if verdict.runs_lacking:
        yield f"The statistical test needs {count(verdict.runs_lacking, 'more run')}."
    if verdict.accepted:
        yield "The change was accepted, so it does not block."
    elif verdict.advisory and verdict.better:
        yield "This case never blocks."
    elif verdict.detectable is not None:
        yield f"The gate blocks beyond {changes.size(verdict.detectable, verdict.unit, verdict.better)}."

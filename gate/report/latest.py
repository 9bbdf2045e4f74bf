"""The gate's verdict on the last stored run of each case."""

from dataclasses import replace

from gate.changes.timeline import Timeline
from gate.judge import check
from gate.judge.replay import Series
from gate.model import Case, GateError, Key, Run
from gate.model.verdict import CaseVerdict


def latest_verdicts(timeline: Timeline) -> dict[Key, CaseVerdict]:
    """A verdict for each case that is still measured. A shard or a nightly case can be absent from the newest run."""
    by_row: dict[int, set[Key]] = {}
    for case in timeline.cases:
        if not case.retired and len(rows := case.measured_rows):
            by_row.setdefault(int(rows[-1]), set()).add(case.key)
    return {
        (verdict.name, verdict.metric): verdict
        for row, keys in by_row.items()
        for verdict in _judged(timeline.series, timeline.left_out + row)
        if (verdict.name, verdict.metric) in keys
    }


def _judged(series: Series, row: int) -> list[CaseVerdict]:
    try:
        return list(series.judge(row).cases)
    except GateError:
        # A setting does not fit some case. Judge the other cases, so that the page can still be written.
        run = series.results(row)
        refused = {case.key: found for case in run.cases if (found := _refusal(series, run, case))}
        others = tuple(case for case in run.cases if case.key not in refused)
        if not others:
            return list(refused.values())
        verdict = check(replace(run, cases=others), series.baseline(row), series.thresholds, partial=True)
        return [*verdict.cases, *refused.values()]


def _refusal(series: Series, run: Run, case: Case) -> CaseVerdict | None:
    """A verdict that only says why the case cannot be judged; None if it can."""
    try:
        check(replace(run, cases=(case,)), [], series.thresholds, partial=True)
    except GateError as error:
        return CaseVerdict(case.name, case.metric, "ok", False, case.value, case.unit, note=f"Not judged: {error}.")
    return None

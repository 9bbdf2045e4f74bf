"""Limits and evidence in, a Verdict out. Pure: it reads no file, clock or network."""

from collections.abc import Iterable, Sequence

from gate.judge.excuses import accept, advise, ceilings
from gate.model import Record, Run, Verdict
from gate.thresholds import Thresholds

__all__ = ["accept", "advise", "ceilings", "check"]


def check(
    run: Run | Sequence[Run],
    history: Iterable[Run | Record] = (),
    thresholds: Thresholds | None = None,
    *,
    partial: bool = False,
) -> Verdict:
    """Judge a run, or several attempts, shards and machines, against limits and earlier runs (oldest first).

    With `partial`, a case that has a limit may be absent. Raises GateError where the settings do not fit the results.
    """
    from gate.judge.suite import judge  # numpy and scipy load only for a program that judges

    thresholds = thresholds or Thresholds()
    records = [past.record if isinstance(past, Run) else past for past in history]
    verdict = judge([run] if isinstance(run, Run) else list(run), records, thresholds, partial)
    return advise(verdict) if thresholds.advisory else verdict

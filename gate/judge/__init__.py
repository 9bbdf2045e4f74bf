"""Judges runs against limits, the base and the history. It reads no file, clock or network."""

from collections.abc import Iterable, Sequence

from gate.judge.acceptance import accept, advise, ceilings, withdraw
from gate.judge.context import Context
from gate.model import Record, Run
from gate.model.verdict import Verdict
from gate.thresholds import Thresholds

__all__ = ["Context", "accept", "advise", "ceilings", "check", "withdraw"]


def check(
    run: Run | Sequence[Run],
    history: Iterable[Run | Record] = (),
    thresholds: Thresholds | None = None,
    *,
    partial: bool = False,
    context: Context | None = None,
) -> Verdict:
    """Judge a run, or several attempts, shards and machines, against limits and earlier runs (oldest first).

    With `partial`, a case that has a limit may be absent. Raises GateError where the settings do not fit the results.
    """
    if context and context.outside_paths and not run:
        return Verdict(
            commit=context.commit, warnings=context.warnings, base_commit=context.base_commit, outside_paths=True
        )
    from gate.judge.suite import judge  # numpy and scipy load only for a program that judges

    runs = [run] if isinstance(run, Run) else list(run)
    records = [past.record if isinstance(past, Run) else past for past in history]
    return judge(runs, records, thresholds or Thresholds(), context or Context(), partial=partial)

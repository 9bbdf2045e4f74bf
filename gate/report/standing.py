"""Where a case stands, in one word, and the order that puts the worst first."""

from collections.abc import Sequence

import numpy as np

from gate.baseline.table import Table
from gate.model import CaseVerdict
from gate.stats import Shift

WORRYING = ("failed", "over-limit", "slower", "suspect", "missing", "drifting", "slowed")
_ORDER = (*WORRYING, "faster", "new", "ok", "shown", "retired")
# A level shift is news for this many runs.
_RECENT = 20
# A shard that came late or a benchmark that failed twice does not retire a case.
_GRACE = 3


def retired(values: Table) -> bool:
    """Whether the case has been absent for longer than ever before. A nightly case has long gaps, and lives."""
    rows = np.flatnonzero(np.isfinite(values))
    return len(values) - 1 - int(rows[-1]) > max(_GRACE, int(np.diff(rows).max(initial=0)))


def standing(verdict: CaseVerdict, shifts: Sequence[Shift], runs: int) -> str:
    """The gate's status, unless that is quiet and the longer view has more to say."""
    if verdict.status not in ("ok", "new"):
        return verdict.status
    if verdict.better is None:
        return "shown"
    if verdict.drift:
        return "drifting"
    if shifts and runs - shifts[-1].row <= _RECENT and abs(shifts[-1].change) > (verdict.min_change or 0):
        return "slowed" if shifts[-1].change > 0 else "faster"
    return verdict.status


def rank(status: str, verdict: CaseVerdict, shifts: Sequence[Shift], *, blocks: bool) -> tuple[bool, bool, int, float]:
    """Sorts what blocks the candidate first, then trouble in cases that can block, then by status and size."""
    size = verdict.change or 0.0
    if status == "drifting" and verdict.drift:
        size = verdict.drift.total
    elif status == "slowed":
        size = shifts[-1].change
    return not blocks, verdict.advisory or status not in WORRYING, _ORDER.index(status), -size

"""A case's status, which takes a longer view than the verdict on one run, and the order that puts the worst first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

from gate import stats
from gate.changes.find import CaseChange, between, combined, in_timeline, matters
from gate.changes.timeline import CaseHistory, Timeline
from gate.model import Key
from gate.model.verdict import CaseVerdict, Verdict
from gate.report.latest import latest_verdicts

WORRYING = ("failed", "over-limit", "slower", "missing", "drifting", "slowed", "suspect")
_ORDER = (*WORRYING, "faster", "new", "ok", "shown", "retired")
# A speed-up is news for this many runs. A slowdown is news for as long as the gate remembers the runs before it.
_SPEED_UP_RUNS = 20
# The gate's baseline follows a shift within this many runs. Until then it may find each of them slower.
_CATCHING_UP_RUNS = 3


@dataclass(frozen=True)
class ReportedCase:
    """All that is known of one case."""

    timeline: Timeline
    history: CaseHistory
    changes: list[CaseChange]
    """Oldest first."""
    verdict: CaseVerdict
    """On the candidate, or else on the case's last run."""
    is_candidate: bool

    @property
    def blocks(self) -> bool:
        """Whether it blocks the candidate."""
        return self.is_candidate and self.verdict.blocks

    @property
    def worrying(self) -> bool:
        """Whether it needs a look."""
        return self.blocks or (self.status in WORRYING and not self.verdict.advisory)

    @cached_property
    def status(self) -> str:
        """The verdict's status, unless that is quiet and the recent history has more to say."""
        verdict = self.verdict
        if self.history.retired and not self.is_candidate:
            return "retired"
        if not verdict.passed:
            return verdict.status
        if verdict.better is None:
            return "shown"
        if verdict.drift:
            return "drifting"
        if self.recent_shift:
            return "slowed" if self.recent_shift.worse else "faster"
        return verdict.status

    @cached_property
    def recent_shift(self) -> CaseChange | None:
        """The recent shifts as one: what is left of a slowdown among them, or else what they gained together.

        A candidate's row is about the candidate, and has none.
        """
        if self.is_candidate:
            return None
        shifts = list(dropwhile(lambda shift: shift.undone or not shift.worse, self._shifts_within(stats.WINDOW)))
        shifts = shifts or self._shifts_within(_SPEED_UP_RUNS)
        total = combined(shifts)
        if not shifts or not matters(total, self.history, shifts[0].before):
            return None
        return replace(shifts[0], after=shifts[-1].after, change=total)

    def _shifts_within(self, runs: int) -> list[CaseChange]:
        first_row = len(self.timeline.runs) - runs
        return [change for change in self.changes if change.to_row >= first_row and not change.machine_changed]

    @property
    def shown_shift(self) -> CaseChange | None:
        """The recent shift, if it gave the case its status."""
        return self.recent_shift if self.status in ("slowed", "faster") else None

    @property
    def unconfirmed_slowdown(self) -> CaseChange | None:
        """The last stored run as a change, if the gate finds it slower and no shift stands for it yet."""
        verdict, rows = self.verdict, self.history.measured_rows.tolist()
        if self.is_candidate or not verdict.regressed or len(rows) < 2:
            return None
        if any(change.worse and change.to_row in rows[-_CATCHING_UP_RUNS:] for change in self.changes):
            return None
        levels = verdict.baseline or 0.0, verdict.value or 0.0
        return between(self.timeline, self.history, "shift", (rows[-2], rows[-1]), levels, runs=1)

    @property
    def rank(self) -> tuple[bool, bool, int, float, str, str]:
        """Sorts what blocks the candidate first, then trouble in cases that can block, then by status and size."""
        size = self.verdict.change or 0.0
        if self.status == "drifting" and self.verdict.drift:
            size = self.verdict.drift.total
        elif self.shown_shift:
            size = self.shown_shift.change
        name, metric = self.history.key
        return not self.blocks, not self.worrying, _ORDER.index(self.status), -size, name, metric or ""


def reported_cases(timeline: Timeline, candidate: Verdict | None) -> Iterator[ReportedCase]:
    """The cases of one scope."""
    scope = timeline.scope.suite, timeline.scope.machine
    judged = {(c.name, c.metric): c for c in (candidate.cases if candidate else ()) if (c.suite, c.machine) == scope}
    latest = latest_verdicts(timeline)
    changes: dict[Key, list[CaseChange]] = {}
    for change in in_timeline(timeline):
        changes.setdefault((change.name, change.metric), []).append(change)
    for case in timeline.cases:
        if case.key in judged or len(case.measured_rows):
            verdict = judged.get(case.key) or latest.get(case.key) or _last_value(case)
            yield ReportedCase(timeline, case, changes.get(case.key, []), verdict, case.key in judged)


def _last_value(case: CaseHistory) -> CaseVerdict:
    return CaseVerdict(*case.key, "ok", False, case.last_value, case.unit)

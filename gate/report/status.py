"""A case's status in the report, from its verdict and its recent history, and the order of the cases."""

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

WORRYING = ("failed", "over-limit", "slower", "undecided", "missing", "drifting", "slowed", "suspect")
_ORDER = (*WORRYING, "faster", "new", "ok", "unaffected", "shown", "retired")
# A speed-up sets the status for this many runs. A slowdown sets it for stats.WINDOW runs.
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
        """The verdict's status, unless the case passed and its recent history has a drift or a shift."""
        verdict = self.verdict
        if self.history.retired and not self.is_candidate:
            return "retired"
        if verdict.unaffected:
            return "unaffected"
        if verdict.undecided:
            return "undecided"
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
        """The recent shifts combined into one, if that is larger than the case's `min_change`."""
        shifts = self.recent_shifts
        total = combined(shifts)
        if not shifts or not matters(total, self.history, shifts[0].before):
            return None
        return replace(shifts[0], after=shifts[-1].after, change=total)

    @cached_property
    def recent_shifts(self) -> list[CaseChange]:
        """The shifts since the first recent slowdown that still lasts, or else those of the last few runs.

        A candidate's row describes only the candidate, so it has none.
        """
        if self.is_candidate:
            return []
        shifts = list(dropwhile(lambda shift: shift.undone or not shift.worse, self._shifts_within(stats.WINDOW)))
        return shifts or self._shifts_within(_SPEED_UP_RUNS)

    def _shifts_within(self, runs: int) -> list[CaseChange]:
        first_row = len(self.timeline.runs) - runs
        return [change for change in self.changes if change.to_row >= first_row and not change.machine_changed]

    @property
    def shown_shift(self) -> CaseChange | None:
        """The recent shift, if it gave the case its status."""
        return self.recent_shift if self.status in ("slowed", "faster") else None

    @property
    def unconfirmed_slowdown(self) -> CaseChange | None:
        """The last stored run as a change, if the gate finds it slower and it is not yet listed as a shift."""
        verdict, rows = self.verdict, self.history.measured_rows.tolist()
        if self.is_candidate or not verdict.regressed or len(rows) < 2:
            return None
        if any(change.worse and change.to_row in rows[-_CATCHING_UP_RUNS:] for change in self.changes):
            return None
        before = float(self.history.values[rows[-2]]) if verdict.baseline is None else verdict.baseline
        found = between(self.timeline, self.history, "shift", (rows[-2], rows[-1]), (before, verdict.value or 0.0), 1)
        # The heading must give the figure that the row gives, and that is the verdict's.
        return found if verdict.change is None else replace(found, change=verdict.change, remaining=verdict.change)

    @property
    def rank(self) -> tuple[bool, bool, bool, int, float, str, str]:
        """The sort key: the candidate's cases first, then what blocks, what needs a look, the status and the size."""
        size = self.verdict.change or 0.0
        if self.status == "drifting" and self.verdict.drift:
            size = self.verdict.drift.total
        elif self.shown_shift:
            size = self.shown_shift.change
        name, metric = self.history.key
        group = not self.is_candidate, not self.blocks, not self.worrying
        return *group, _ORDER.index(self.status), -size, name, metric or ""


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

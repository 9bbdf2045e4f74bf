"""One entry for all the cases that moved at one commit range."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime

from gate.changes.find import CaseChange, Kind


@dataclass(frozen=True, slots=True)
class Change:
    """The cases that changed in one commit range, which may be of several scopes.

    Those that got worse come first, and within each group the largest change comes first.
    """

    kind: Kind
    from_commit: str | None
    to_commit: str | None
    time: datetime | None
    cases: tuple[CaseChange, ...]

    @property
    def worse(self) -> bool:
        """Whether any case got worse."""
        return self.cases[0].worse

    @property
    def leading_cases(self) -> list[CaseChange]:
        """The cases that got worse or, if none did, all of them."""
        return [case for case in self.cases if case.worse == self.worse]

    @property
    def repository(self) -> str | None:
        """The commits' repository, if the runs were imported with one."""
        return self.cases[0].repository

    @property
    def runs(self) -> int:
        """How many runs it lasted, in the case where it lasted longest."""
        return max(case.runs for case in self.cases)

    @property
    def lasting_slowdowns(self) -> list[CaseChange]:
        """The cases that got worse, are still measured and have not recovered."""
        return [case for case in self.cases if case.worse and not case.undone and not case.retired]


def grouped(changes: Iterable[CaseChange]) -> list[Change]:
    """The entries, newest first, without the changes that the machine caused."""
    members: dict[Hashable, list[CaseChange]] = {}
    for change in changes:
        if not change.machine_changed:
            members.setdefault(_range(change), []).append(change)
    entries = [_entry(cases) for cases in members.values()]
    return sorted(entries, key=_recency, reverse=True)


def _range(change: CaseChange) -> Hashable:
    if change.from_commit and change.to_commit and change.from_commit != change.to_commit:
        return change.kind, change.from_commit, change.to_commit
    return change.kind, change.suite, change.machine, change.from_row, change.to_row


def _entry(cases: list[CaseChange]) -> Change:
    cases.sort(key=lambda case: (not case.worse, not case.gates, -case.size, case.label))
    time = min((case.time for case in cases if case.time), default=None)
    return Change(cases[0].kind, cases[0].from_commit, cases[0].to_commit, time, tuple(cases))


def _recency(entry: Change) -> tuple[float, int, float]:
    first = entry.cases[0]
    return entry.time.timestamp() if entry.time else 0.0, first.to_row, first.change

"""The list of what changed, and the slowdown that heads the page."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.changes import CaseChange, Change
from gate.model.fields import filled
from gate.output import changes
from gate.report.values import Json, seconds

Positions = Mapping[tuple[str | None, str | None, str, str | None], int]
"""Each case's index in the page's list of cases, by suite, machine, name and metric."""


def last_slowdown(entries: Sequence[Change]) -> Change | None:
    """The newest lasting slowdown, with only the cases that are still slower. Those seen in several runs come first."""
    lasting = [
        replace(entry, cases=cases)
        for entry in entries
        if (cases := tuple(case for case in entry.lasting_slowdowns if case.gates))
    ]
    return next((entry for entry in lasting if entry.runs > 1), lasting[0] if lasting else None)


def entry(change: Change, positions: Positions, repository_url: str | None) -> Json:
    """One entry of the list."""
    leading = change.leading_cases
    return filled(
        id=_identifier(change),
        words=changes.summary(change),
        tone=next((tone for tone in map(_tone, leading) if tone != "quiet"), "quiet"),
        time=seconds(change.time),
        range=changes.commit_range(change),
        link=changes.range_link(change, repository_url),
        remark=changes.duration(change),
        cases=[
            {"case": positions[case.suite, case.machine, case.name, case.metric], **case_change(case)}
            for case in change.cases
        ],
    )


def case_change(change: CaseChange) -> Json:
    """One case's part in a change."""
    return filled(
        words=changes.size(change.change, change.unit, change.better),
        tone=_tone(change),
        levels=changes.levels(change),
        remark=changes.outcome(change) or (None if change.gates or not change.worse else "never blocks"),
        fromRow=change.from_row,
        toRow=change.to_row,
    )


def _identifier(change: Change) -> str:
    """A short name for the entry in the page's address. It stays the same when the page is written again."""
    place = change.time or change.cases[0].to_row
    return f"{zlib.crc32(ascii((change.kind, change.from_commit, change.to_commit, str(place))).encode()):x}"


def _tone(change: CaseChange) -> str:
    if change.undone or change.retired or change.machine_changed:
        return "quiet"
    if not change.worse:
        return "good"
    return "bad" if change.runs > 1 and change.gates else "warn"

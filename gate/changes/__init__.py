"""Finds the shifts (sudden changes) and drifts (gradual changes) in a history. It does no I/O."""

from collections.abc import Sequence

from gate.changes.entries import Change, grouped
from gate.changes.find import CaseChange, in_timeline
from gate.changes.timeline import timelines
from gate.model import Record
from gate.thresholds import Thresholds

__all__ = ["CaseChange", "Change", "landed"]


def landed(records: Sequence[Record], thresholds: Thresholds) -> list[Change]:
    """What changed in `records`, which are oldest first and of any scopes. The newest change comes first."""
    return grouped(change for timeline in timelines(records, thresholds) for change in in_timeline(timeline))

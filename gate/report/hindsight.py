"""What the gate makes of a board's own runs: each case's last verdict, its level shifts and its noise over time."""

from dataclasses import replace

import numpy as np

from gate import stats
from gate.baseline.table import Past, Table
from gate.judge.case import conclude
from gate.judge.evidence import Subject, findings
from gate.model import Case, CaseVerdict, GateError, Side
from gate.model.group import Group
from gate.report.boards import Board, Track
from gate.thresholds import Limit, Thresholds

_MOST_CHECKPOINTS = 12


def last_verdicts(board: Board, thresholds: Thresholds) -> dict[int, CaseVerdict]:
    """For each column that has a value, the last one judged against the runs before it."""
    by_row: dict[int, list[Subject]] = {}
    for track in board.tracks:
        if (row := last_row(board.past.values[:, track.column])) >= 0:
            by_row.setdefault(row, []).append(_subject(track, board.past, row))
    group = Group(board.suite, board.machine, (), {})
    verdicts: dict[int, CaseVerdict] = {}
    for row, subjects in by_row.items():
        past = _before(board.past, row)
        found = findings(subjects, past, thresholds.false_alarms)
        verdicts |= {s.column: conclude(s, found.get(s.column), past, group) for s in subjects}
    return verdicts


def last_row(values: Table) -> int:
    """The last run that has a value; -1 if none has."""
    return int(np.flatnonzero(np.isfinite(values)).max(initial=-1))


def shifts(values: Table, last: CaseVerdict) -> list[stats.Shift]:
    """The level shifts before any drift. Inside one, a shift would blame a single commit for the work of many."""
    found = stats.shifts(values, higher=last.better == "higher")
    return [shift for shift in found if not last.drift or shift.row <= last_row(values) - last.drift.runs]


def noise_over_time(board: Board, thresholds: Thresholds) -> tuple[list[int], Table]:
    """A few evenly spaced rows, and each column's spread as the gate saw it there; NaN where it could not tell."""
    runs, width = board.past.values.shape
    count = min(_MOST_CHECKPOINTS, -(-runs // 20)) if runs > stats.MIN_RUNS and board.tracks else 0
    rows = [(runs - 1) * (step + 1) // count for step in range(count)]
    columns = [track.column for track in board.tracks]
    spreads = np.full((count, width), np.nan)
    for index, row in enumerate(rows):
        evidence = stats.against_history(
            board.past.values[row : row + 1, columns],
            _before(board.past, row).values[:, columns],
            higher=np.array([track.better == "higher" for track in board.tracks]),
            min_change=np.array([track.rule.min_change for track in board.tracks]),
            budget=thresholds.false_alarms,
        )
        spreads[index, columns] = np.where(evidence.judged, evidence.spread, np.nan)
    return rows, spreads


def bound(limit: Limit, track: Track) -> float | None:
    """The limit in the case's unit. Old runs cannot be measured again, so one that does not fit is no error here."""
    try:
        return limit.within(track.unit, track.name)
    except GateError:
        return None


def _subject(track: Track, past: Past, row: int) -> Subject:
    beside = np.nan if past.references is None else past.references[row, track.column]
    reference = Side(float(beside)) if np.isfinite(beside) else None
    case = Case(track.name, track.metric, track.unit, float(past.values[row, track.column]), reference=reference)
    limits = tuple(
        limit
        for limit in track.rule.limits
        if bound(limit, track) is not None and (reference or limit.key != "min_relative_speed")
    )
    return Subject([case], replace(track.rule, limits=limits), track.better, track.column)


def _before(past: Past, row: int) -> Past:
    window = slice(max(row - stats.WINDOW, 0), row)
    references = None if past.references is None else past.references[window]
    return replace(past, rows=past.rows[window], values=past.values[window], bases=None, references=references)

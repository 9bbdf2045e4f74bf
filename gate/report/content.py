"""The data that the page's scripts draw, as plain JSON values."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gate import stats
from gate.baseline.table import Table
from gate.judge.limits import past_speeds
from gate.model import CaseVerdict, Record, Verdict, units
from gate.model.fields import filled
from gate.report import hindsight
from gate.report.boards import MOST_RUNS, Board, Track, boards
from gate.report.standing import WORRYING, rank, retired, standing
from gate.thresholds import Thresholds

Json = dict[str, Any]


def content(
    records: Sequence[Record], thresholds: Thresholds, candidate: Verdict | None, repository_url: str | None
) -> Json:
    """Boards hold the runs; cases, worst first, refer to a board by its position and to a run by its row."""
    places: list[Json] = []
    ranked: list[tuple[Any, Json]] = []
    for board in boards(records, thresholds, candidate):
        checkpoints, spreads = hindsight.noise_over_time(board, thresholds)
        ranked += _cases(board, len(places), thresholds, spreads)
        places.append(
            {
                "suite": board.suite,
                "machine": board.machine,
                "commits": [row.commit for row in board.past.rows],
                "times": [row.time and int(row.time.timestamp()) for row in board.past.rows],
                "checkpoints": checkpoints,
                "full": len(board.past.rows) == MOST_RUNS,
            }
        )
    ranked.sort(key=lambda pair: (pair[0], pair[1]["name"], pair[1].get("metric", "")))
    return {
        "repository": _web_address(repository_url),
        "candidate": candidate
        and {"outcome": candidate.outcome, "commit": candidate.commit, "problems": candidate.problems},
        "boards": places,
        "cases": [case for _, case in ranked],
    }


def _cases(board: Board, position: int, thresholds: Thresholds, spreads: Table) -> Iterator[tuple[Any, Json]]:
    last = hindsight.last_verdicts(board, thresholds)
    for track in board.tracks:
        if not (verdict := track.candidate or last.get(track.column)):
            continue
        values = board.past.values[:, track.column]
        shifts = hindsight.shifts(values, last[track.column]) if track.column in last else []
        gone = not track.candidate and (board.idle or retired(values))
        status = "retired" if gone else standing(verdict, shifts, len(values))
        blocks = bool(track.candidate and verdict.blocks)
        measured = verdict if verdict.value is not None else last.get(track.column, verdict)
        unit, factor = units.readable(measured.value or 0.0, track.unit)
        case = filled(
            board=position,
            name=track.name,
            metric=track.metric,
            unit=unit,
            better=track.better,
            timed=(kind := units.parse(unit).kind) == "time" or kind.endswith("/s"),
            status=status,
            shifted=status in ("slowed", "faster") and status != verdict.status,
            worrying=blocks or (status in WORRYING and not verdict.advisory),
            blocks=blocks,
            **_verdict(verdict, factor),
            drift=_drift(verdict, values, candidate=bool(track.candidate)),
            limits=list(_limits(track, verdict, factor)),
            attempts=[value * factor for value in verdict.attempts] if track.candidate else None,
            candidate=bool(track.candidate),
            values=_series(values * factor),
            relative=_relative(board, track, verdict),
            spreads=[_number(spread) for spread in spreads[:, track.column].tolist()],
            shifts=[_shift(shift, factor) for shift in shifts],
        )
        yield rank(status, verdict, shifts, blocks=blocks), case


def _verdict(verdict: CaseVerdict, factor: float) -> Json:
    return {
        "value": None if verdict.value is None else units.tidy(verdict.value * factor),
        "baseline": None if verdict.baseline is None else units.tidy(verdict.baseline * factor),
        "change": _number(verdict.change),
        "spread": _number(verdict.spread),
        "detectable": _number(verdict.detectable),
        "minChange": verdict.min_change,
        "against": verdict.against,
        "lacking": verdict.runs_lacking or None,
        "advisory": verdict.advisory or None,
        "accepted": verdict.accepted or None,
        "note": verdict.note,
    }


def _drift(verdict: CaseVerdict, values: Table, *, candidate: bool) -> Json | None:
    if not (drift := verdict.drift):
        return None
    judged_at = len(values) if candidate else hindsight.last_row(values)
    return filled(
        total=_number(drift.total),
        row=max(judged_at - drift.runs, 0),
        commit=drift.since_commit,
        time=drift.since_time and int(drift.since_time.timestamp()),
        limit=drift.limit,
    )


def _limits(track: Track, verdict: CaseVerdict, factor: float) -> Iterator[Json]:
    checks = {check.key: check for check in verdict.limits}
    for limit in track.rule.limits:
        if (bound := hindsight.bound(limit, track)) is not None:
            scale = 1.0 if limit.key == "min_relative_speed" else factor
            check = checks.get(limit.key)
            yield filled(
                key=limit.key,
                limit=units.tidy(bound * scale),
                value=check and units.tidy(check.value * scale),
                passed=check and check.passed,
            )


def _relative(board: Board, track: Track, verdict: CaseVerdict) -> Json | None:
    """The case's speed beside its reference, if it ever had one."""
    references = None if board.past.references is None else board.past.references[:, track.column]
    speeds = past_speeds(board.past.values[:, track.column], references, track.better == "higher")
    if verdict.relative_speed is None and not np.isfinite(speeds).any():
        return None
    attempts = None
    if track.candidate and verdict.relative_speed is not None:
        held = (check.attempts for check in verdict.limits if check.key == "min_relative_speed")
        attempts = list(next(held, ()) or [verdict.relative_speed])
    reference = verdict.reference if track.candidate else None
    return filled(reference=reference, values=_series(speeds), attempts=attempts)


def _shift(shift: stats.Shift, factor: float) -> Json:
    return filled(
        row=shift.row,
        before=_number(shift.before * factor),
        after=_number(shift.after * factor),
        change=_number(shift.change),
    )


def _series(values: Table) -> str:
    """Text, with nothing for a gap: the page splits it only for the cases that it draws."""
    return ",".join([f"{value:.6g}" if math.isfinite(value) else "" for value in values.tolist()])


def _number(value: float | None) -> float | None:
    return float(f"{value:.6g}") if value is not None and math.isfinite(value) else None


def _web_address(url: str | None) -> str | None:
    """Only a web address may become a link, and never with the credentials that a git remote can hold."""
    found = re.fullmatch(r"(https?://)(?:[^/]*@)?([^\s@?#\\]+)", url or "")
    return found[1] + found[2].rstrip("/") if found else None

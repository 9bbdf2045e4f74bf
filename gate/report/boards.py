"""Sorts a mixed history into one table for each suite and machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from gate.baseline.table import Past, Wanted
from gate.model import CaseVerdict, Column, Direction, Key, Record, Verdict
from gate.thresholds import Rule, Thresholds

MOST_RUNS = 2000
"""Older runs are left out, so that the file stays small enough to open at once."""
_IDLE = timedelta(days=90)


@dataclass(frozen=True, slots=True)
class Track:
    """One case, and its column in the board's table."""

    name: str
    metric: str | None
    unit: str
    better: Direction | None
    rule: Rule
    column: int
    candidate: CaseVerdict | None


@dataclass(frozen=True, slots=True)
class Board:
    """One suite on one machine."""

    suite: str | None
    machine: str | None
    past: Past
    tracks: list[Track]
    idle: bool
    """The suite has long since moved to other machines."""


def boards(records: Sequence[Record], thresholds: Thresholds, candidate: Verdict | None) -> Iterator[Board]:
    """A board for each suite and machine that the history or the candidate has."""
    judged: dict[tuple[str | None, str | None], dict[Key, CaseVerdict]] = {}
    for case in candidate.cases if candidate else ():
        judged.setdefault((case.suite, case.machine), {})[case.name, case.metric] = case
    places = dict.fromkeys([*judged, *((record.suite, record.machine) for record in records)])
    named = {suite for suite, machine in places if machine}
    for suite, machine in places:
        cases = judged.get((suite, machine), {})
        # Runs that name no machine serve every machine, so they need a board only where there is no other.
        if machine is None and suite in named and not cases:
            continue
        of_suite = [record for record in records if record.suite == suite]
        own = [record for record in of_suite if record.machine in (machine, None)]
        columns = _columns(own, cases, thresholds, suite, machine)
        rules = [thresholds.rule(column.name, column.metric, suite, machine) for column in columns]
        tracks = [
            Track(name, metric, unit, rule.better or better, rule, index, cases.get((name, metric)))
            for index, ((name, metric, unit, better), rule) in enumerate(zip(columns, rules, strict=True))
            if not rule.ignore
        ]
        past = Past.of(own, _wanted(columns, thresholds, suite, machine), most=MOST_RUNS)
        yield Board(suite, machine, past, tracks, idle=not cases and _lags(own[-1], of_suite[-1]))


def _columns(
    records: Sequence[Record],
    cases: dict[Key, CaseVerdict],
    thresholds: Thresholds,
    suite: str | None,
    machine: str | None,
) -> list[Column]:
    """Every case under its newest name and unit. An old name that a newer case claims is not a case of its own."""
    columns = {key: Column(*key, case.unit, case.better) for key, case in cases.items() if case.value is not None}
    seen = set(columns)
    for record in {id(record.columns): record for record in reversed(records)}.values():
        if keys := {column[:2] for column in record.columns} - seen:
            unclaimed = Past.of([record], _wanted(list(columns.values()), thresholds, suite, machine)).unclaimed
            columns |= {column[:2]: column for column in unclaimed if column[:2] in keys}
            seen |= keys
    unmeasured = [Column(*key, case.unit, case.better) for key, case in cases.items() if key not in columns]
    return [*columns.values(), *unmeasured]


def _wanted(columns: list[Column], thresholds: Thresholds, suite: str | None, machine: str | None) -> list[Wanted]:
    return [
        Wanted(name, metric, unit, thresholds.rule(name, metric, suite, machine).renamed_from)
        for name, metric, unit, _ in columns
    ]


def _lags(record: Record, newest: Record) -> bool:
    return bool(record.time and newest.time and newest.time - record.time > _IDLE)

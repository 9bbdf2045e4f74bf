"""What the gate would have blocked, and whether later runs bore it out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

import numpy as np

from gate import stats
from gate.baseline.table import Past, Table, Wanted
from gate.judge import check
from gate.judge.limits import past_speeds, within
from gate.model import Case, CaseVerdict, Record, Run, Side, codec
from gate.thresholds import Thresholds

Fate = Literal["noise", "real", "unknown"]
_LATER = 5


@dataclass(frozen=True, slots=True)
class Cause:
    """One case that blocked one run, by a limit's key or by `history`, `base` or `max_drift`."""

    name: str
    metric: str | None
    rule: str
    fate: Fate


@dataclass(frozen=True, slots=True)
class Block:
    """A run that would have been blocked. It looks like noise when most of its causes went away by themselves."""

    suite: str | None
    machine: str | None
    commit: str | None
    time: datetime | None
    fate: Fate
    causes: tuple[Cause, ...]


@dataclass(frozen=True, slots=True)
class CaseSummary:
    """A case of the last run: its noise, and how often it blocked."""

    name: str
    metric: str | None
    suite: str | None
    machine: str | None
    unit: str
    baseline: float | None
    spread: float | None
    detectable: float | None
    blocked: int
    noise: int


@dataclass(frozen=True, slots=True)
class Backtest:
    """`judged` counts the runs that had a limit or enough history to be held against."""

    runs: int
    judged: int
    blocked: int
    noise: int
    blocks: tuple[Block, ...]
    cases: tuple[CaseSummary, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(codec.dump(self))


def series(records: Sequence[Record]) -> list[list[Record]]:
    """The records of each suite and machine. Those that name no machine lead every machine's series."""
    keys = dict.fromkeys((record.suite, record.machine) for record in records)
    named = {suite for suite, machine in keys if machine}
    return [
        [record for record in records if record.suite == suite and record.machine in (machine, None)]
        for suite, machine in keys
        if machine or suite not in named
    ]


def replay(
    records: Sequence[Record], thresholds: Thresholds, progress: Callable[[int, int], None] = lambda *_: None
) -> Backtest:
    """Judge each run against those before it. `progress` hears how many are done, of how many."""
    # A trial period is when a team most wants to know what would block.
    thresholds = replace(thresholds, advisory=False)
    blocks: list[Block] = []
    cases: list[CaseSummary] = []
    seen: set[int] = set()
    judged = 0
    for line in series(records):
        own: list[Block] = []
        for index, record in enumerate(line):
            if id(record) in seen and record is not line[-1]:
                continue
            run = replace(as_run(record), machine=line[-1].machine or record.machine)
            verdict = check(run, line[max(0, index - stats.WINDOW) : index], thresholds, partial=True)
            if id(record) not in seen:
                seen.add(id(record))
                judged += any(case.against or case.limits for case in verdict.cases)
                if blocking := [case for case in verdict.cases if case.blocks]:
                    own.append(_block(record, blocking, line[index + 1 : index + 1 + _LATER]))
            progress(len(seen), len(records))
        blocks += own
        cases += _summaries(verdict.cases, own)
    noise = sum(block.fate == "noise" for block in blocks)
    return Backtest(len(seen), judged, len(blocks), noise, tuple(blocks), tuple(cases))


def as_run(record: Record) -> Run:
    """A stored run as results again."""

    def side(row: Sequence[float] | None, index: int) -> Side | None:
        return None if row is None or math.isnan(row[index]) else Side(row[index])

    cases = (
        Case(name, metric, unit, value, better=better, reference=side(record.references, i), base=side(record.bases, i))
        for i, ((name, metric, unit, better), value) in enumerate(zip(record.columns, record.values, strict=True))
    )
    return Run(tuple(cases), record.suite, record.machine, record.commit, record.time)


def _block(record: Record, blocking: list[CaseVerdict], later: Sequence[Record]) -> Block:
    after = Past.of(later, [Wanted(case.name, case.metric, case.unit) for case in blocking])
    causes = tuple(cause for column, case in enumerate(blocking) for cause in _causes(case, after, column))
    fates = [cause.fate for cause in causes]
    fate: Fate = "noise" if 2 * fates.count("noise") > len(fates) else "real" if "real" in fates else "unknown"
    return Block(record.suite, record.machine, record.commit, record.time, fate, causes)


def _causes(case: CaseVerdict, after: Past, column: int) -> Iterator[Cause]:
    values = after.values[:, column]

    def cause(rule: str, later: Table, went_away: Callable[[float], bool]) -> Cause:
        known = later[np.isfinite(later)]
        fate: Fate = "unknown" if len(known) < 2 else "noise" if went_away(float(np.median(known))) else "real"
        return Cause(case.name, case.metric, rule, fate)

    for limit in case.limits:
        if not limit.passed and not limit.soft:
            references = None if after.references is None else after.references[:, column]
            later = past_speeds(values, references, case.better == "higher") if "speed" in limit.key else values
            yield cause(limit.key, later, partial(within, limit.key, limit.limit))
    if case.regressed and case.value is not None and case.baseline is not None:
        halfway, key = (case.value + case.baseline) / 2, "min" if case.better == "higher" else "max"
        yield cause(case.against or "history", values, partial(within, key, halfway))
    if case.drift and case.drift.exceeded:
        yield Cause(case.name, case.metric, "max_drift", "real")


def _summaries(last: Sequence[CaseVerdict], blocks: Sequence[Block]) -> Iterator[CaseSummary]:
    fates: dict[tuple[str, str | None], list[Fate]] = {}
    for block in blocks:
        for key, fate in {(cause.name, cause.metric): cause.fate for cause in block.causes}.items():
            fates.setdefault(key, []).append(fate)
    for case in last:
        if not case.broken:
            own = fates.get((case.name, case.metric), [])
            noise = case.baseline, case.spread, case.detectable
            yield CaseSummary(
                case.name, case.metric, case.suite, case.machine, case.unit, *noise, len(own), own.count("noise")
            )

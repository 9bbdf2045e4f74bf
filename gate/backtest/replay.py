"""Which runs the gate would have blocked, and whether the later runs confirmed each slowdown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

import numpy as np

from gate.baseline.table import RunTable, Table
from gate.judge.limits import past_speeds, within
from gate.judge.replay import Series, all_series
from gate.model import Column, Direction, Key, Record, codec, units
from gate.model.verdict import CaseVerdict
from gate.thresholds import Thresholds

Fate = Literal["noise", "real", "unknown"]
_LATER_RUNS = 5
"""How many runs after a block tell whether it was noise."""


@dataclass(frozen=True, slots=True)
class Cause:
    """One case that blocked one run, by a limit's key or by `history`, `base` or `max_drift`."""

    name: str
    metric: str | None
    rule: str
    fate: Fate
    change: float | None
    """Extra cost: over the baseline, over the limit that it missed, or all of the drift. None if it rose from zero."""
    unit: str
    better: Direction | None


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
    """A case that is still measured: its noise, and how often it blocked."""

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
    """The result of a backtest. `judged` counts the runs that had a limit or enough history to compare with."""

    runs: int
    judged: int
    blocked: int
    noise: int
    blocks: tuple[Block, ...]
    cases: tuple[CaseSummary, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(codec.dump(self))


def replay(
    records: Sequence[Record], thresholds: Thresholds, progress: Callable[[int, int], None] = lambda *_: None
) -> Backtest:
    """Judge each run against the runs before it. `progress` is called with the number done and the total."""
    # Advisory mode is switched off here, because a team that is trying the gate wants to see what would block.
    every_series = all_series(records, replace(thresholds, advisory=False))
    rows_to_judge = _rows_to_judge(every_series)
    total = sum(map(len, rows_to_judge))
    blocks: list[Block] = []
    cases: list[CaseSummary] = []
    done = judged = 0
    for series, rows in zip(every_series, rows_to_judge, strict=True):
        own_blocks = []
        for row in rows:
            verdict = series.judge(row)
            judged += any(case.checked for case in verdict.cases)
            if blocking := [case for case in verdict.cases if case.blocks]:
                own_blocks.append(_block(series, row, blocking))
            done += 1
            progress(done, total)
        blocks += own_blocks
        cases += _summaries(series, own_blocks)
    noise = sum(block.fate == "noise" for block in blocks)
    return Backtest(total, judged, len(blocks), noise, tuple(blocks), tuple(cases))


def _rows_to_judge(every_series: Sequence[Series]) -> list[list[int]]:
    """A run that names no machine is in several series. It is judged only in the first of them."""
    seen: set[int] = set()
    rows = []
    for series in every_series:
        identities = [id(run.shards[0].values) for run in series.runs]
        rows.append([row for row, identity in enumerate(identities) if identity not in seen])
        seen.update(identities)
    return rows


def _block(series: Series, row: int, blocking: Sequence[CaseVerdict]) -> Block:
    columns = [series.column(Column(case.name, case.metric, case.unit, case.better)) for case in blocking]
    later = RunTable.of_runs(series.runs[row + 1 : row + 1 + _LATER_RUNS], columns)
    causes = tuple(cause for column, case in enumerate(blocking) for cause in _causes(case, later, column))
    fates = [cause.fate for cause in causes]
    fate: Fate = "noise" if 2 * fates.count("noise") > len(fates) else "real" if "real" in fates else "unknown"
    run = series.runs[row]
    return Block(series.scope.suite, run.machine, run.commit, run.time, fate, causes)


def _causes(case: CaseVerdict, later: RunTable, column: int) -> Iterator[Cause]:
    values, higher = later.values[:, column], case.better == "higher"
    cause = partial(Cause, case.name, case.metric, unit=case.unit, better=case.better)
    for limit in case.limits:
        if not limit.passed and not limit.soft:
            references = None if later.references is None else later.references[:, column]
            measured = past_speeds(values, references, higher) if limit.key == "min_relative_speed" else values
            larger, smaller = max(limit.value, limit.limit), min(limit.value, limit.limit)
            excess = units.tidy(larger / smaller - 1) if smaller else None
            yield cause(limit.key, _fate(measured, limit.key, limit.limit), excess)
    if case.regressed and case.value is not None and case.baseline is not None:
        halfway = (case.value + case.baseline) / 2
        yield cause(case.against or "history", _fate(values, "min" if higher else "max", halfway), case.change)
    if case.drift and case.drift.exceeded:
        yield cause("max_drift", "real", case.drift.total)


def _fate(later: Table, key: str, bound: float) -> Fate:
    """A block was noise if the median of the later runs is within the bound again."""
    known = later[np.isfinite(later)]
    if len(known) < 2:
        return "unknown"
    return "noise" if within(key, bound, float(np.median(known))) else "real"


def _summaries(series: Series, blocks: Sequence[Block]) -> Iterator[CaseSummary]:
    fates: dict[Key, list[Fate]] = {}
    for block in blocks:
        for key, fate in {(cause.name, cause.metric): cause.fate for cause in block.causes}.items():
            fates.setdefault(key, []).append(fate)
    for row, columns in series.current_cases.items():
        keys = {column.key for column in columns}
        for case in series.judge(row).cases:
            if (case.name, case.metric) in keys and not case.broken:
                own = fates.get((case.name, case.metric), [])
                yield CaseSummary(
                    case.name,
                    case.metric,
                    case.suite,
                    case.machine,
                    case.unit,
                    case.baseline,
                    case.spread,
                    case.detectable,
                    blocked=len(own),
                    noise=own.count("noise"),
                )

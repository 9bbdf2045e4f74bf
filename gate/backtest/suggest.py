"""A thresholds.yaml whose limits fit the noise."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import yaml

from gate import stats
from gate.baseline.table import Table, baseline_table
from gate.judge.limits import past_speeds, usual_noise
from gate.judge.replay import Series, all_series
from gate.model import GateError, Record, fields, units
from gate.stats.critical import student_critical
from gate.thresholds import Thresholds
from gate.thresholds.rules import LIMIT_KEYS

_MIN_RUNS_TO_FIT = 3
_MAX_DEGREES_OF_FREEDOM = 10
"""A cap on the degrees of freedom, so that a limit allows for heavy tails even after a long history."""
_HEADER = """\
# Limits that every recent run passes, with room for each case's noise, added to your other settings.
# They catch a slow slide that no single pull request shows. Read them before you commit them.
"""


def suggest(records: Sequence[Record], thresholds: Thresholds) -> str:
    """The present settings, with each case's limits replaced by ones that its recent runs would not have missed."""
    settings = (thresholds.written.plain() if thresholds.written else None) or {}
    written = settings.pop("cases", None) or {}
    every_series = all_series(records, thresholds)
    several_suites = len({series.scope.suite for series in every_series}) > 1
    fitted: dict[str, list[dict[str, Any]]] = {}
    for series in every_series:
        suite, machine, _ = series.scope
        # A time that fits one CPU would block every run on a slower one.
        scope = fields.filled(suite=suite if several_suites else None, machine=machine)
        for name, limits in _fit(series).items():
            fitted.setdefault(name, []).append(scope | limits)
    if not fitted:
        raise GateError(
            f"no case has the {_MIN_RUNS_TO_FIT} runs that a limit needs to be fitted; record more runs first"
        )
    cases: dict[str, Any] = {}
    # The later entry wins, so full names go last.
    for name in sorted({**written, **fitted}, key=lambda name: "*" not in name):
        entries = written.get(name) or []
        entries = entries if isinstance(entries, list) else [entries]
        if name in fitted:
            entries = [kept for entry in entries if (kept := _without_limits(entry or {}))] + fitted[name]
        cases[name] = entries[0] if len(entries) == 1 else entries
    return _HEADER + _dump({**settings, "cases": cases})


def _without_limits(entry: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in entry.items() if key not in LIMIT_KEYS}
    return kept if kept.keys() - {"suite", "machine"} else {}


def _fit(series: Series) -> dict[str, Any]:
    """Each case's limits, as thresholds.yaml spells them."""
    thresholds, (suite, machine, _) = series.thresholds, series.scope
    current = [column for columns in series.current_cases.values() for column in columns]
    rules = {column: thresholds.rule(column.name, column.metric, suite, machine) for column in current}
    gating = {column: rule for column, rule in rules.items() if rule.asked and not rule.ignore}
    records = [shard for run in series.runs for shard in run.shards]
    past = baseline_table(records, series.scope, list(map(series.column, gating)), stats.WINDOW)
    budget = thresholds.false_alarms / max(len(gating), 1)
    fitted: dict[str, Any] = {}
    for index, (column, rule) in enumerate(gating.items()):
        if (better := rule.better or column.better) is None:
            continue
        higher, values = better == "higher", past.values[:, index]
        limits = {}
        if (bound := _bound(values, higher, rule.min_change, budget)) is not None:
            shown, factor = units.readable(bound, column.unit)
            limits["min" if higher else "max"] = f"{bound * factor:.12g} {shown}".strip()
        speeds = past_speeds(values, None if past.references is None else past.references[:, index], higher)
        if (bound := _bound(speeds, True, rule.min_change, budget)) is not None:
            limits["min_relative_speed"] = f"{bound:.12g}"
        if limits and column.metric:
            fitted.setdefault(column.name, {}).setdefault("metrics", {})[column.metric] = limits
        elif limits:
            fitted.setdefault(column.name, {}).update(limits)
    return fitted


def _bound(values: Table, higher: bool, min_change: float, budget: float) -> float | None:
    """The limit for one case, or None if it has too few runs.

    The limit allows for the case's noise, and for its worst run since the last shift.
    """
    values = values[np.isfinite(values)]
    if len(values) < _MIN_RUNS_TO_FIT:
        return None
    level_start = max((shift.row for shift in stats.shifts(values, higher=higher) if shift.confirmed), default=0)
    present = values[level_start:]
    level = float(np.median(present))
    deviations = float(student_critical(min(len(values) - 1, _MAX_DEGREES_OF_FREEDOM), budget))
    relative_noise = usual_noise(values) / (float(np.median(values)) or math.inf)
    room = 1 + max(deviations * relative_noise, min_change)
    if higher:
        return _rounded(min(level / room, float(present.min())), math.floor)
    return _rounded(max(level * room, float(present.max())), math.ceil)


def _rounded(bound: float, outwards: Callable[[float], int]) -> float:
    """To three significant digits."""
    step = 10.0 ** (math.floor(math.log10(bound)) - 2) if bound else 1.0
    return units.tidy(outwards(units.tidy(bound / step)) * step)


class _Dumper(yaml.SafeDumper):
    """Our reader takes every scalar as text, so `true` and `1.05` need no quotes to stay what they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        plain = kind is yaml.ScalarNode and value not in ("", "~", "null")
        return self.DEFAULT_SCALAR_TAG if plain else super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


def _dump(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)

"""A thresholds.yaml whose limits fit the noise."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import yaml
from scipy import special

from gate import stats
from gate.backtest.replay import series
from gate.baseline.table import Past, Table, Wanted
from gate.judge.limits import past_speeds, usual_noise
from gate.model import GateError, Record, units
from gate.thresholds import Thresholds
from gate.thresholds.rules import LIMIT_KEYS

_FEWEST = 3
_HEADER = """\
# Limits that every recent run passes, with room for each case's noise, added to your other settings.
# They catch a slow slide that no single pull request shows. Read them before you commit them.
"""


def suggest(records: Sequence[Record], thresholds: Thresholds) -> str:
    """The present settings, with each case's limits replaced by ones that its recent runs would not have missed."""
    settings = (thresholds.written.plain() if thresholds.written else None) or {}
    written = settings.pop("cases", None) or {}
    lines = series(records)
    fitted: dict[str, list[dict[str, Any]]] = {}
    for line in lines:
        suite, machine = line[-1].suite, next((record.machine for record in line if record.machine), None)
        scope = {"suite": suite} if len({each[-1].suite for each in lines}) > 1 and suite else {}
        # A time that fits one CPU would block every run on a slower one.
        scope |= {"machine": machine} if machine else {}
        for name, limits in _fit(line, thresholds, suite, machine).items():
            fitted.setdefault(name, []).append(scope | limits)
    if not fitted:
        raise GateError(f"no case has the {_FEWEST} runs that a limit needs to be fitted; record more runs first")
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


def _fit(line: list[Record], thresholds: Thresholds, suite: str | None, machine: str | None) -> dict[str, Any]:
    rules = {column: thresholds.rule(column.name, column.metric, suite, machine) for column in line[-1].columns}
    gating = {column: rule for column, rule in rules.items() if rule.asked and not rule.ignore}
    wanted = [Wanted(column.name, column.metric, column.unit, rule.renamed_from) for column, rule in gating.items()]
    past = Past.of(line, wanted, most=stats.WINDOW)
    budget = thresholds.false_alarms / max(len(gating), 1)
    fitted: dict[str, Any] = {}
    for index, (column, rule) in enumerate(gating.items()):
        if (better := rule.better or column.better) is None:
            continue
        higher, values = better == "higher", past.values[:, index]
        limits = {}
        for bound in _bound(values, higher, rule.min_change, budget):
            shown, factor = units.readable(bound, column.unit)
            limits["min" if higher else "max"] = f"{bound * factor:.12g} {shown}".strip()
        if past.references is not None:
            for bound in _bound(past_speeds(values, past.references[:, index], higher), True, rule.min_change, budget):
                limits["min_relative_speed"] = f"{bound:.12g}"
        if limits and column.metric:
            fitted.setdefault(column.name, {}).setdefault("metrics", {})[column.metric] = limits
        elif limits:
            fitted.setdefault(column.name, {}).update(limits)
    return fitted


def _bound(values: Table, higher: bool, min_change: float, budget: float) -> Iterator[float]:
    """The limit for one series, if it is long enough: beyond its worst run at the present level, and its noise."""
    values = values[np.isfinite(values)]
    if len(values) < _FEWEST:
        return
    since = max((shift.row for shift in stats.shifts(values, higher=higher)), default=0)
    level, worst = float(np.median(values[since:])), float(values[since:].min() if higher else values[since:].max())
    deviations = -float(special.stdtrit(min(len(values) - 1, 10), budget))
    room = 1 + max(deviations * usual_noise(values) / (float(np.median(values)) or math.inf), min_change)
    bound = min(level / room, worst) if higher else max(level * room, worst)
    step = 10.0 ** (math.floor(math.log10(bound)) - 2) if bound else 1.0
    yield units.tidy((math.floor if higher else math.ceil)(units.tidy(bound / step)) * step)


class _Dumper(yaml.SafeDumper):
    """Our reader takes every scalar as text, so `true` and `1.05` need no quotes to stay what they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        plain = kind is yaml.ScalarNode and value not in ("", "~", "null")
        return self.DEFAULT_SCALAR_TAG if plain else super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


def _dump(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)

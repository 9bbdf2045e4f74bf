"""A case against the hard limits of thresholds.yaml."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gate.baseline.table import Table
from gate.model import Case, GateError, label, units
from gate.model.errors import quote
from gate.model.fields import MAX_VALUE
from gate.model.verdict import LimitCheck
from gate.thresholds import Limit
from gate.thresholds.tree import place

RECENT = 20
"""How many of the baseline's runs tell whether it misses a limit too, and what noise is usual."""
_SOFT_DEVIATIONS = 2


def relative_speed(case: Case, higher: bool) -> float | None:
    """How many times faster the case is than its reference, at the precision that is printed."""
    if case.printed and case.printed.relative_speed:
        return float(case.printed.relative_speed)
    if case.reference is None or case.value is None:
        return None
    dividend, divisor = (case.value, case.reference.value) if higher else (case.reference.value, case.value)
    if not divisor:
        return MAX_VALUE if dividend else 1.0
    return units.significant(min(dividend / divisor, MAX_VALUE))


def _printed_value(case: Case, key: str, bound: float) -> float:
    if case.printed and case.printed.value:
        return float(case.printed.value)
    exact, rounded = units.tidy(case.value or 0.0), units.significant(case.value or 0.0)
    # Rounding to four digits must not make a value miss a limit that has more digits, so such a value is not rounded.
    return exact if within(key, bound, exact) and not within(key, bound, rounded) else rounded


def hold(
    limit: Limit,
    attempts: Sequence[Case],
    *,
    higher: bool,
    soft: bool,
    past: Table,
    references: Table | None,
    branch: str | None,
) -> LimitCheck:
    """Check the best attempt against one limit. `past` and `references` are the case's earlier values."""
    name = label(*attempts[0].key)
    bound = limit.within(attempts[0].unit, name)
    if limit.key == "min_relative_speed":
        values = [speed for case in attempts if (speed := relative_speed(case, higher)) is not None]
        if not values:
            raise GateError(
                f"{place(limit.source, limit.line)}: 'min_relative_speed' applies to {quote(name)}, which has no "
                "reference in the results; measure one, or narrow the entry"
            )
        past = past_speeds(past, references, higher)
    else:
        values = [_printed_value(case, limit.key, bound) for case in attempts]
    best = min(values) if limit.key == "max" else max(values)
    passed = within(limit.key, bound, best)
    check = LimitCheck(limit.key, bound, best, passed, limit.entry, limit.line, tuple(values), base_branch=branch)
    if passed:
        return check
    recent = past[np.isfinite(past)][-RECENT:]
    missed = sum(not _within_as_printed(limit.key, bound, earlier) for earlier in recent.tolist())
    forgiven = soft and abs(best - bound) <= _SOFT_DEVIATIONS * usual_noise(recent)
    return replace(check, base_missed=missed, base_runs=len(recent), soft=forgiven)


def within(key: str, bound: float, value: float) -> bool:
    """Whether the value meets the limit. A value equal to the limit passes."""
    return value <= bound if key == "max" else value >= bound


def _within_as_printed(key: str, bound: float, value: float) -> bool:
    return within(key, bound, value) or within(key, bound, units.significant(value))


def past_speeds(values: Table, references: Table | None, higher: bool) -> Table:
    """Relative speed in each earlier run; not finite where it is unknown."""
    if references is None:
        return np.full_like(values, np.nan)
    with np.errstate(all="ignore"):
        return values / references if higher else references / values


def usual_noise(values: Table) -> float:
    """The standard deviation, estimated from the differences between consecutive runs.

    That way a lasting change affects only one difference.
    """
    return float(np.abs(np.diff(values)).mean() * np.sqrt(np.pi) / 2) if len(values) > 2 else 0.0

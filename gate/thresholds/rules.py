"""Entries of thresholds.yaml, and the rule that they add up to for one case."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple, Self

from gate.model import Case, Direction, GateError, label, units
from gate.model.errors import quote
from gate.thresholds.tree import place

LimitKey = Literal["max", "min", "min_relative_speed"]
LIMIT_KEYS: tuple[LimitKey, ...] = ("max", "min", "min_relative_speed")
DEFAULT_MIN_CHANGE = 0.03
_MEMORY = re.compile(
    r"(?i)((peak|max)[-_ ]?)?(mem|memory|rss|heap)([-_ ](bytes|usage|used|peak))?( \(rank \d+\))?"
    r"|alloc(s|ations|ated)(_per_iter)?|·?gc\.alloc\.rate\.norm|max_bytes_used"
    r"|dhat\.(total_bytes|total_blocks|at_t_gmax_bytes)"
)
# Peak memory moves by a few percent with the allocator and the length of a path.
_LEAST_MEMORY_CHANGE = 0.1
# Harnesses report averages, which vary by less than one small object or one allocation.
_LEAST_BYTES, _LEAST_ALLOCATIONS = 15, 0.5


@dataclass(frozen=True, slots=True)
class Amount:
    """A `min_change` such as 0.5ms, and where it was written."""

    size: float
    unit: str
    place: str = field(compare=False)

    def __str__(self) -> str:
        return f"{self.size:.12g} {self.unit}"

    def within(self, unit: str) -> float | None:
        """The size in another unit; None if that is of another kind."""
        factor = units.factor(self.unit, unit)
        return None if factor is None else units.tidy(self.size * factor)


class MinChange(NamedTuple):
    """The key `min_change` as it was written."""

    share: float | None
    amount: Amount | None


@dataclass(frozen=True, slots=True)
class Limit:
    """A hard bound, and where it was written."""

    key: LimitKey
    amount: float
    unit: str
    entry: str
    source: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.amount:.12g} {self.unit}".strip()

    def for_unit(self, unit: str) -> Self:
        """The limit in a reciprocal unit. A minimum rate becomes a maximum time, and the other way round."""
        dividend = units.reciprocal(self.unit, unit)
        if dividend is None or not self.amount:
            return self
        opposite: LimitKey = "min" if self.key == "max" else "max"
        return replace(self, key=opposite, amount=units.significant(dividend / self.amount), unit=unit)

    def within(self, unit: str, name: str) -> float:
        """The bound in the unit of the case `name`."""
        if self.key == "min_relative_speed":
            return self.amount
        # A bare number would change its meaning on the day that the harness prints µs for ms.
        meaning = units.parse(unit)
        if not self.unit and (not self.amount or (meaning.kind != "time" and meaning.scale == 1)):
            return self.amount
        if (factor := units.factor(self.unit, unit)) is None:
            raise GateError(
                f"{place(self.source, self.line)}: '{self.key}: {self}' does not fit {quote(name)}, which is measured "
                f"in {quote(unit) if unit else 'no unit'}; write it like '{self.key}: {self.amount:g}{unit}'"
            )
        return units.tidy(self.amount * factor)


@dataclass(frozen=True, slots=True)
class Rule:
    """All that thresholds.yaml says about one case."""

    min_change: float
    """As a share; 0 where an amount replaces it."""
    max_drift: float | None = None
    soft_limits: bool = False
    advisory: bool = False
    ignore: bool = False
    better: Direction | None = None
    renamed_from: tuple[str, ...] = ()
    limits: tuple[Limit, ...] = ()
    min_change_entry: str | None = None
    asked: bool = True
    """False for a secondary metric that is only shown: no entry addresses it, and it is not memory."""
    min_amount: Amount | None = None
    memory: Literal["by default", "as asked"] | None = None
    """Set for a metric of memory or allocations, which gates even if no entry addresses it."""
    paths: tuple[str, ...] | None = None
    """What can affect the case, as GitHub's path filters; None if anything can."""

    @property
    def gates(self) -> bool:
        """Whether the case may block."""
        return self.asked and not self.advisory and not self.ignore

    def for_case(self, case: Case) -> Self:
        """The rule with the `min_change` that fits this case's unit."""
        rule = self._without_unfit_amount(case)
        if not self.memory:
            return rule
        if self.memory == "by default" and (case.direction != "lower" or units.is_timed(case.unit)):
            return replace(rule, asked=False)
        if self.min_change_entry is not None or rule.min_amount:
            return rule
        if units.parse(case.unit).kind != "size":
            return replace(rule, min_amount=Amount(_LEAST_ALLOCATIONS, case.unit, ""))
        share = max(rule.min_change, _LEAST_MEMORY_CHANGE if self.memory == "by default" else 0)
        return replace(rule, min_change=share, min_amount=Amount(_LEAST_BYTES, "B", ""))

    def as_part_of(self, main: Case, part: Case) -> Self:
        """For a time such as hyperfine's `system`: a change matters only if it would matter in the benchmark's time."""
        if self.min_amount or not main.value or {units.parse(case.unit).kind for case in (main, part)} != {"time"}:
            return self
        return replace(self, min_amount=Amount(self.min_change * main.value, main.unit, ""))

    def _without_unfit_amount(self, case: Case) -> Self:
        if self.min_amount is None or self.min_amount.within(case.unit) is not None:
            return self
        if self.min_change_entry is not None:
            raise GateError(
                f"{self.min_amount.place}: 'min_change: {self.min_amount}' does not fit {quote(label(*case.key))}, "
                f"which is measured in {quote(case.unit) if case.unit else 'no unit'}; write a share like 3%, or an "
                "amount in the case's unit"
            )
        return replace(self, min_change=self.min_change or DEFAULT_MIN_CHANGE, min_amount=None)

    def amount_in(self, unit: str) -> float:
        """`min_change` as an amount in this unit; 0 if it is only a share."""
        return (self.min_amount and self.min_amount.within(unit)) or 0.0

    def min_share(self, case: Case, base: float) -> float:
        """The least extra cost that matters where the base measures `base`. It can be infinite."""
        rule = self.for_case(case)
        if not (amount := rule.amount_in(case.unit)):
            return rule.min_change
        # Where higher is better, extra cost is what is lost, as a share of what is left.
        whole = base - amount if (self.better or case.direction) == "higher" else base
        return max(rule.min_change, amount / whole if whole > 0 else math.inf)

    def direction(self, case: Case) -> Direction | None:
        """Which way is better. Only a case that is not judged may leave that open."""
        better = self.better or case.direction
        if better is None and self.asked and not self.ignore and not (case.metric and self.limits):
            raise GateError(
                f"{quote(label(*case.key))}: its unit {quote(case.unit)} does not say which way is better; set "
                "'better: lower' or 'better: higher' for it in thresholds.yaml or in the results, or pass --better"
            )
        return better


@dataclass(frozen=True, slots=True)
class Entry:
    """Settings for the cases that match `name`: for their main measurement, or for the metrics that match `metric`."""

    name: str
    metric: str | None
    suite: str | None
    machine: str | None
    settings: Mapping[str, Any]
    line: int | None

    def covers(self, suite: str | None, machine: str | None) -> bool:
        """Whether the entry applies to this suite on this machine."""
        return matches(self.suite or "*", suite or "") and self.is_for_machine(machine)

    def is_for_machine(self, machine: str | None) -> bool:
        """Whether its `machine`, if it has one, matches."""
        return matches(self.machine or "*", machine or "")

    def addresses(self, metric: str | None) -> bool:
        """Whether the entry is about this measurement of the benchmarks that it names."""
        return metric is None if self.metric is None else metric is not None and matches(self.metric, metric)

    @property
    def has_limit(self) -> bool:
        """Whether it sets a hard bound."""
        return any(key in self.settings for key in LIMIT_KEYS)

    @property
    def exact(self) -> bool:
        """Whether it names one case in full."""
        return "*" not in self.name + (self.metric or "")


def is_memory(metric: str) -> bool:
    """Whether a secondary metric is memory or allocations, by the names that harnesses give those."""
    return _MEMORY.fullmatch(metric) is not None


def matches(pattern: str, text: str) -> bool:
    """`*` stands for anything, and every other character for itself."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))


def old_name(pattern: str, old: str, name: str) -> str:
    """`renamed_from` for one case: in `"new/*": {renamed_from: "old/*"}` the star keeps what it matched."""
    if pattern.count("*") != 1:
        return old
    before, after = pattern.split("*")
    return old.replace("*", name[len(before) : len(name) - len(after)], 1)

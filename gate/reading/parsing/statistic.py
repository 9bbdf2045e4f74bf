"""Which number stands for a case's samples."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple, Self

from gate.model import Case, Measurement, fields, units
from gate.model.errors import quote
from gate.model.reading import Statistic
from gate.reading.parsing import ticks


class Stated(NamedTuple):
    """The statistics that a harness gives, in the case's unit."""

    median: float | None = None
    mean: float | None = None
    min: float | None = None
    """The best sample: of a rate, the highest."""
    tick: float | None = None
    """The resolution of the clock, where it is coarse."""

    @classmethod
    def of(
        cls, unit: str, median: float | None, mean: float | None, best: float | None, quantiles: Sequence[float]
    ) -> Self:
        """From numbers in the unit that the harness uses."""
        own_unit, scale = units.spelling(unit)
        given = {"median": median, "mean": mean, "min": best}
        scaled = {key: fields.number(value, f"the {key}") * scale for key, value in given.items() if value is not None}
        tick = ticks.of_browser([quantile * scale for quantile in quantiles], own_unit) if quantiles else None
        return cls(**scaled, tick=tick)


class Chooser:
    """Gives each case the statistic that the user asked for, and remembers where it could not."""

    def __init__(self, wanted: Statistic | None) -> None:
        self.wanted = wanted
        self._lacking: list[str] = []
        self._zero: list[str] = []

    def settle(self, case: Case, stated: Stated) -> Case:
        """The case with its final value, and with the harness's mean and best sample if those are other numbers."""
        if case.value is None:
            return case
        value = self._chosen(case, case.value, stated)
        mean = case.mean if stated.mean is None else stated.mean
        if units.parse(case.unit).kind == "time":
            if not value and (average := mean or (case.samples and _of_samples("mean", case.samples, case))):
                self._zero.append(case.name)
                value = average
            elif stated.tick and mean and value in (stated.median, stated.min):
                value = ticks.refined_by_mean(value, mean, stated.tick)
            elif self.wanted != "mean" and value != mean:
                value = ticks.refined_by_samples(value, case.samples)
        mean, best = (None if other == value else other for other in (mean, stated.min or case.best))
        reference, base = self._settle_side(case.reference, case), self._settle_side(case.base, case)
        if (value, mean, best, reference, base) == (case.value, case.mean, case.best, case.reference, case.base):
            return case
        printed = case.printed if value == case.value else None
        return replace(case, value=value, mean=mean, best=best, printed=printed, reference=reference, base=base)

    def warnings(self) -> list[str]:
        """Where a value is not the statistic that the user expects."""
        found = []
        if self._lacking:
            found.append(f"The harness gives no {self.wanted} for {_some(self._lacking)}, so its own value is used")
        if self._zero:
            statistic = self.wanted or "median"
            found.append(f"The {statistic} of {_some(self._zero)} is 0, as from a coarse clock, so the mean is used")
        return found

    def _chosen(self, case: Case, own_value: float, stated: Stated) -> float:
        if not self.wanted:
            return own_value
        given: float | None = getattr(stated, self.wanted)
        if given is not None:
            return given
        if case.samples:
            return _of_samples(self.wanted, case.samples, case)
        if stated != Stated() and not case.metric:
            self._lacking.append(case.name)
        return own_value

    def _settle_side(self, side: Measurement | None, case: Case) -> Measurement | None:
        if not side or not side.samples:
            return side
        value = _of_samples(self.wanted, side.samples, case) if self.wanted else side.value
        if units.parse(case.unit).kind == "time" and self.wanted != "mean":
            value = ticks.refined_by_samples(value, side.samples) or _of_samples("mean", side.samples, case)
        return replace(side, value=value)


def _of_samples(statistic: Statistic, samples: Sequence[float], case: Case) -> float:
    if statistic == "median":
        return median(samples)
    if statistic == "mean":
        return sum(samples) / len(samples)
    return max(samples) if case.direction == "higher" else min(samples)


def _some(names: Sequence[str]) -> str:
    first, *others = dict.fromkeys(names)
    return f"{quote(first)} and {len(others):,} more" if others else quote(first)

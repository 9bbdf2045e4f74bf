"""Which number stands for a case's samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.model import Case, Side, units
from gate.model.case import median
from gate.model.errors import quote
from gate.model.reading import Statistic

Stated = Mapping[Statistic, float]
"""The statistics that a harness gives, in the case's unit. `min` is the best sample: of a rate, the highest."""


class Chooser:
    """Gives each case the value that the user asked for, and remembers where it could not."""

    def __init__(self, wanted: Statistic | None) -> None:
        self.wanted = wanted
        self._lacking: list[str] = []
        self._zero: list[str] = []

    def settle(self, case: Case, stated: Stated) -> Case:
        """The case with its final value."""
        if case.error or (case.value and not self.wanted):
            return case
        value = case.value
        if self.wanted and self.wanted in stated:
            value = stated[self.wanted]
        elif self.wanted and case.samples:
            value = _of_samples(self.wanted, case.samples, case)
        elif self.wanted and stated and not case.metric:
            self._lacking.append(case.name)
        if not value and units.parse(case.unit).kind == "time" and (mean := _mean(case, stated)):
            self._zero.append(case.name)
            value = mean
        printed = case.printed if value == case.value else None
        reference, base = self._settle_side(case.reference, case), self._settle_side(case.base, case)
        return replace(case, value=value, printed=printed, reference=reference, base=base)

    def warnings(self) -> list[str]:
        """Where a value is not the statistic that the user expects."""
        found = []
        if self._lacking:
            found.append(f"The harness gives no {self.wanted} for {_some(self._lacking)}, so its own value is used")
        if self._zero:
            statistic = self.wanted or "median"
            found.append(f"The {statistic} of {_some(self._zero)} is 0, as from a coarse clock, so the mean is used")
        return found

    def _settle_side(self, side: Side | None, case: Case) -> Side | None:
        if side and side.samples and self.wanted:
            return replace(side, value=_of_samples(self.wanted, side.samples, case))
        return side


def _of_samples(statistic: Statistic, samples: Sequence[float], case: Case) -> float:
    if statistic == "median":
        return median(samples)
    if statistic == "mean":
        return sum(samples) / len(samples)
    return max(samples) if case.direction == "higher" else min(samples)


def _mean(case: Case, stated: Stated) -> float | None:
    return stated.get("mean") or (_of_samples("mean", case.samples, case) if case.samples else None)


def _some(names: Sequence[str]) -> str:
    first, *others = dict.fromkeys(names)
    return f"{quote(first)} and {len(others):,} more" if others else quote(first)

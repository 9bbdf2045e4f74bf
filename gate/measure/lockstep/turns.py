"""One case's turns, and the round that they add up to."""

import random
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from gate.harnesses.turns import NoTurnsError
from gate.measure.sides import Side
from gate.model import Case, units
from gate.model.rounds import CaseId, Round
from gate.stats import sequential, tuning

Values = Mapping[str | None, float]
"""One turn's measurements by metric, in the units of the head's plain run."""
Outcomes = dict[CaseId, Round | NoTurnsError]
"""For each case, its round or why it has none."""


class Rounds(Protocol):
    """A way of taking turns."""

    def round(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> Outcomes:
        """Measure each case for about `seconds`. `ids` name main measurements; secondary ones come along."""

    def close(self) -> None:
        """Remove what is temporary."""


def calls_in(seconds: float, case: Case) -> int:
    """How many calls of the case take about that long."""
    one_call = units.convert(case.value or 0.0, case.unit, "s")
    return max(1, round(seconds / max(one_call, 1e-10))) if one_call else 1


def take_turns(
    id_: CaseId, base: Callable[[], Values], head: Callable[[], Values], goes_on: Callable[[bool], bool], seconds: float
) -> dict[CaseId, Round]:
    """Let the sides take turns until their ratio is precise or the time is up. `goes_on` has the last word on that."""
    pairs: list[tuple[Values, Values]] = []
    start = time.monotonic()

    def wanted() -> bool:
        least, overtime = tuning.LEAST_TURNS
        allowed = seconds * overtime if len(pairs) < least else seconds
        return time.monotonic() - start < allowed and not _is_precise(pairs, id_.metric)

    base_first = random.random() < 0.5
    while not pairs or goes_on(wanted()):
        if base_first:
            first = base()
            pairs.append((first, head()))
        else:
            first = head()
            pairs.append((base(), first))
        base_first = not base_first
    metrics = [metric for metric in pairs[0][1] if all(metric in b and metric in h for b, h in pairs)]
    return {id_._replace(metric=metric): _round(pairs, metric) for metric in metrics}


def _is_precise(pairs: Sequence[tuple[Values, Values]], metric: str | None) -> bool:
    # Only now and then, since the sides wait meanwhile; and after both orders equally often.
    return len(pairs) % tuning.TURNS_PER_LOOK == 0 and _round(pairs, metric).error < tuning.ROUND_PRECISION


def _round(pairs: Sequence[tuple[Values, Values]], metric: str | None) -> Round:
    bases, heads = ([values[metric] for values in side] for side in zip(*pairs, strict=True))
    if 0 in bases or 0 in heads:
        return Round(statistics.median(bases), statistics.median(heads))
    log_ratio, error = sequential.summarise_turns(np.log(np.divide(heads, bases)))
    base = statistics.median(bases)
    return Round(base, base * float(np.exp(log_ratio)), error)

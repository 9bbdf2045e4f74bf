"""Turns the two sides' results of one start into rounds, each with the best ratio that its method allows."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean, median, quantiles

from gate.measure.methods.protocol import Method
from gate.model import Case, Measurement, units
from gate.model.rounds import CaseId, Round

# Pauses double the mean, so a median that holds none is about half of it.
_UNPAUSED = 0.6
_QUANTILES = 20
_FEWEST_SAMPLES = 10


def rounds_of(bases: Mapping[CaseId, Case], heads: Mapping[CaseId, Case], method: Method) -> dict[CaseId, Round]:
    """The round of each case that both sides measured."""
    rounds = {}
    for id_, head in heads.items():
        # A count or a size is the same however long its side was stopped.
        took_turns = method.name == "lockstep" and units.is_timed(head.unit)
        paused = took_turns and method.pauses_clock
        if id_ in bases and (found := Round.of(bases[id_], head, method.name, paused=paused)):
            ratio_of = _ratio_of_means if paused else _steadied_ratio
            rounds[id_] = replace(found, ratio=ratio_of(found.base, found.head)) if took_turns else found
    return rounds


def _ratio_of_means(base: Measurement, head: Measurement) -> float | None:
    """Pauses lengthen a mean evenly. A median is of use only if few samples hold a pause, so that it holds none."""
    base_mean, head_mean = (side.mean or fmean(side.samples or [0.0]) for side in (base, head))
    if not (base_mean and head_mean) or max(base.value / base_mean, head.value / head_mean) < _UNPAUSED:
        return None
    return head_mean / base_mean


def _steadied_ratio(base: Measurement, head: Measurement) -> float | None:
    """The middle one of three ratios: of the medians, of the means, and of like samples.

    On a core that has two speeds, a median can lie in the gap between them, where a few samples move it far. The other
    two do not jump there. A real slowdown moves at least two of the three.
    """
    if _is_median_of_many(base) and _is_median_of_many(head):
        bases, heads = (quantiles(side.samples, n=_QUANTILES, method="inclusive") for side in (base, head))
        of_like = median(own / other for own, other in zip(heads, bases, strict=True))
        of_means = fmean(head.samples) / fmean(base.samples)
    elif base.value and base.mean and head.mean and base.best and head.best:
        of_like, of_means = head.best / base.best, head.mean / base.mean
    else:
        return None
    return median([head.value / base.value, of_means, of_like])


def _is_median_of_many(side: Measurement) -> bool:
    samples = side.samples
    return (
        len(samples) >= _FEWEST_SAMPLES and min(samples) > 0 and math.isclose(side.value, median(samples), rel_tol=1e-6)
    )

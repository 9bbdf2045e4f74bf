"""How far a case varies around its level when nothing has changed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Bools, Floats, Ints, count, newest_entries, resistant_quantile, zero_filled
from gate.stats.tuning import (
    FAST_WEIGHT,
    FEWEST_PEERS,
    HALF_LIFE,
    IGNORED_SPIKES,
    LANDED,
    NOISE_FLOOR,
    SPIKE_FACTOR,
    SPIKE_QUANTILE,
)


@dataclass(frozen=True)
class Noise:
    """What a table of past errors (runs × cases) says about each case."""

    runs: Ints
    deviation: Floats
    """The weighted root mean square of the errors, without spikes. Zero for a counter."""
    scores: Floats
    """Each error in deviations of the other runs. NaN where it says nothing about the next run."""
    newest: Floats
    """The newest run's error."""
    landed: Floats
    """The newest run's error if it may be a slowdown that has just merged, and otherwise zero."""
    constant: Bools
    """Whether the runs lay exactly on their level, but for spikes and the newest."""

    @classmethod
    def of(cls, errors: Floats, may_be_exact: Bools | bool = False) -> Self:
        """A constant case that `may_be_exact` is a counter."""
        filled, newest = zero_filled(errors), newest_entries(errors)
        spikes = _spikes(errors)
        ordinary = np.where(spikes, 0.0, filled)
        constant = np.count_nonzero(ordinary, axis=0) == (ordinary[newest] != 0)
        variance, variance_without = _variances(ordinary, _weights(~np.isnan(errors) & ~spikes))
        scores = errors / np.sqrt(variance_without)

        has_landed = _has_landed(zero_filled(scores[newest]), constant)
        deviation = np.sqrt(np.where(has_landed, variance_without[newest], variance))
        scores[newest] = np.where(has_landed, np.nan, scores[newest])
        scores[_ignored_spikes(spikes & (scores > 0))] = np.nan
        scores[:, constant] = np.nan
        return cls(
            runs=count(errors),
            deviation=np.where(constant & may_be_exact, 0.0, deviation),
            scores=scores,
            newest=filled[newest],
            landed=np.where(has_landed, filled[newest], 0.0),
            constant=constant,
        )


def _spikes(errors: Floats) -> Bools:
    """Spikes are the few errors that lie far beyond all the rest.

    They were temporary, since a lasting change starts a new level.
    """
    sizes = np.abs(errors)
    ordinary_size = resistant_quantile(sizes, SPIKE_QUANTILE, IGNORED_SPIKES)
    spikes: Bools = sizes > SPIKE_FACTOR * np.maximum(ordinary_size, NOISE_FLOOR)
    return spikes


def _ignored_spikes(spikes: Bools) -> Bools:
    """The spikes of the newest few runs that have any."""
    has_spike = np.asarray(spikes.any(axis=1))
    runs_with_spikes_since = np.cumsum(has_spike[::-1])[::-1]
    ignored: Bools = spikes & (runs_with_spikes_since <= IGNORED_SPIKES)[:, None]
    return ignored


def _weights(present: Bools) -> Floats:
    """Each entry's weight, by the number of newer ones in its column. A column adds up to one, unless it is empty."""
    by_age = 0.5 ** (np.arange(len(present) + 1) / HALF_LIFE)
    weights = present * by_age[np.cumsum(present[::-1], axis=0)[::-1]]
    shares: Floats = weights / np.maximum(weights.sum(axis=0), by_age[-1])
    return shares


def _variances(errors: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's weighted mean square; and, for each entry, the same without that entry."""
    slow_weight = 2 / (1 + FAST_WEIGHT)  # so that symmetric noise keeps its variance
    terms = weights * errors**2 * np.array([slow_weight, slow_weight * FAST_WEIGHT]).take(errors < 0)
    total = terms.sum(axis=0)
    without_each = (total - terms) / np.where(weights < 1, 1 - weights, 1)
    return total + NOISE_FLOOR**2, without_each + NOISE_FLOOR**2


def _has_landed(newest_scores: Floats, constant: Bools) -> Bools:
    # When most of the suite got slower, for example with a new runner image, assume that every case did.
    varying = ~constant | (newest_scores != 0)
    moved = np.count_nonzero(newest_scores > LANDED / 2)
    suite_moved = 2 * moved > max(int(varying.sum()), FEWEST_PEERS)
    has_landed: Bools = newest_scores > np.where(constant | suite_moved, 0, LANDED)
    return has_landed

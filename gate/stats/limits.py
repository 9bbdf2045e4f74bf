"""The largest error that passes, for each attempt and case: the lowest that any view of the run allows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import Floats, Ints, zero_filled
from gate.stats.attempts import independence, noise_left
from gate.stats.critical import critical_values, worst_scores
from gate.stats.machine import machine_views
from gate.stats.noise import Noise
from gate.stats.tuning import OWN_SHARE, SUITE_WEIGHT
from gate.stats.view import View, suite_view


@dataclass(frozen=True)
class Views:
    """Four views of a run's errors (its distances from the baseline).

    They are taken alone, against the other cases, for the suite as a whole, and against a reference.
    """

    plain: View
    machine: list[View]
    suite: View
    reference: View | None
    excused: Floats
    """The part of each error that a slow reference accounts for."""
    worst_scores: Floats
    """Each past run's highest score in any view. One critical value thus covers all views, and all cases."""

    @classmethod
    def of(cls, past: Floats, now: Floats, noise: Noise, reference: View | None, tick_cost: Floats) -> Self:
        """From errors (runs × cases, attempts × cases) and their noise."""
        excused = zero_filled(reference.explained) if reference else np.zeros_like(now)
        machine = machine_views(past, now, noise)
        suite = suite_view(past, now - excused, noise)
        scores = noise.scores
        for _, residual_scores in machine:
            scores = np.fmax(scores, np.minimum(residual_scores, noise.scores / OWN_SHARE))
        # One tick never blocks, so it must not raise the critical value for the other cases.
        scores = np.where(past > tick_cost, scores, np.minimum(scores, 0))
        worst = np.fmax(worst_scores(scores), SUITE_WEIGHT * suite.noise.scores[:, 0])
        return cls(View(excused, now, noise), [view for view, _ in machine], suite, reference, excused, worst)

    def critical(self, noise: Noise, budget: float) -> Floats:
        """Counters raise no false alarms, so they take no part of the budget."""
        cases = np.count_nonzero(self.plain.noise.deviation * self.plain.noise.runs)
        return critical_values(self.worst_scores, noise.runs, int(cases), budget)

    def limit(self, budget: float, least: Floats, attempts: Ints | int, *, independent: bool = False) -> Floats:
        """With `independent`, as if the attempts had come from separate jobs."""
        plain = self.plain
        plain_independence = 1.0 if independent else (independence(plain.scores, plain.noise.scores) or 0.0)

        def left(view: View) -> Floats:
            """The noise left in one view. Attempts may share the machine's noise and differ in the rest."""
            own = None if independent else independence(view.scores, view.noise.scores)
            return noise_left(attempts, plain_independence if own is None else own)

        def limit_in(view: View, weight: float = 1.0) -> Floats:
            return view.limit(self.critical(view.noise, budget) / weight, left(view), least)

        critical, plain_left = self.critical(plain.noise, budget), noise_left(attempts, plain_independence)
        limit = plain.limit(critical, plain_left, least)

        # The other cases can only add to the evidence against a case that is slower by itself.
        by_itself = self.excused + plain.noise.landed
        by_itself = by_itself + np.maximum(OWN_SHARE * critical * plain.noise.deviation * plain_left, least)
        for view in self.machine:
            limit = np.fmin(limit, np.maximum(limit_in(view), by_itself))

        suite_is_slower = self.suite.residuals > limit_in(self.suite, SUITE_WEIGHT)
        # A case counts as part of the suite's slowdown only if it moved by a large enough share of it.
        its_part = self.excused + plain.noise.landed + OWN_SHARE * self.suite.scores * plain.noise.deviation
        part_of_it = np.maximum(its_part, plain.limit(OWN_SHARE * critical, plain_left, least))
        limit = np.where(suite_is_slower, np.fmin(limit, part_of_it), limit)

        if self.reference:
            limit = np.fmin(limit, np.maximum(limit_in(self.reference), plain.noise.landed + least))
        return limit

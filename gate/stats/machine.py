"""The part of a case's error that the other cases predict, since they ran on the same machine."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gate.stats.arrays import NORMAL_MAD, Bools, Floats, count, resistant_quantile, zero_filled
from gate.stats.noise import Noise
from gate.stats.tuning import HALF_LIFE, MOST_SET_ASIDE, OUTLIER, RIDGE
from gate.stats.view import View


def machine_views(past: Floats, now: Floats, plain: Noise) -> list[tuple[View, Floats]]:
    """From errors, a view and its past scores for each set of cases that some attempt measured. Usually one."""
    measured = ~np.isnan(now) & ~plain.constant
    selections = {cases.tobytes(): cases for cases in measured if np.count_nonzero(cases) > 1}
    views = []
    for cases in selections.values():
        same_cases = (measured == cases).all(axis=1)
        views.append(_view(past, np.where(same_cases[:, None], now, np.nan), plain.deviation, cases))
    return views


def _view(past: Floats, now: Floats, deviation: Floats, cases: Bools) -> tuple[View, Floats]:
    scale = np.where(cases, deviation, np.nan)
    regression = _Regression.fit(_predictors(past, scale))
    noise = Noise.of(past - regression.leave_one_out() * scale)
    explained = np.full_like(now, np.nan)
    for attempt in np.flatnonzero(count(now.T)):
        explained[attempt] = regression.predict(_predictors(now[attempt], scale), noise.deviation / scale) * scale
    residuals = now - explained
    view = View(explained, residuals, noise, _dispersion(residuals / noise.deviation))
    return view, noise.scores / _dispersion(noise.scores)


def _predictors(errors: Floats, scale: Floats) -> Floats:
    return np.clip(zero_filled(errors / scale), -OUTLIER, OUTLIER)


def _dispersion(scores: Floats) -> Floats:
    """For each row, how many times more than usual its cases disagree; at least one."""
    cases = count(scores.T)
    typical = resistant_quantile(np.abs(scores).T, 0.5, outliers=1)
    variance = zero_filled(typical / NORMAL_MAD) ** 2
    # A few cases give a poor estimate, so it is pooled with MOST_SET_ASIDE imaginary cases of usual variance.
    pooled = (cases * variance + MOST_SET_ASIDE) / (cases + MOST_SET_ASIDE)
    dispersion: Floats = np.sqrt(np.maximum(pooled, 1))[:, None]
    return dispersion


@dataclass(frozen=True)
class _Regression:
    """The ridge regression of every case on all the others, in standardised errors.

    With X the weighted past runs, the precision matrix is P = (X'X + RIDGE I)⁻¹, and the residual of case c in a run x
    is (P x)[c] / P[c, c]. P has a row for each case, so it is only ever applied, through the small matrix X X'.
    """

    past: Floats
    root_weights: Floats
    weighted: Floats
    """X."""
    solved: Floats
    """(X X' + RIDGE I)⁻¹ X, which equals X P."""
    diagonal: Floats
    """The diagonal of P."""

    @classmethod
    def fit(cls, past: Floats) -> Self:
        ages = np.arange(len(past))[::-1, None]
        root_weights = np.sqrt(0.5 ** (ages / HALF_LIFE))
        weighted = past * root_weights
        solved = np.linalg.inv(weighted @ weighted.T + RIDGE * np.eye(len(past))) @ weighted
        diagonal = (1 - (weighted * solved).sum(axis=0)) / RIDGE
        return cls(past, root_weights, weighted, solved, diagonal)

    def leave_one_out(self) -> Floats:
        """What a fit without each past run predicts for it, by the Sherman-Morrison formula."""
        leverage = (self.weighted * self.solved).sum(axis=1, keepdims=True)
        residuals = self.solved / ((1 - leverage) * self.diagonal + self.solved**2)
        predictions: Floats = self.past - residuals / self.root_weights
        return predictions

    def predict(self, run: Floats, usual_residual: Floats) -> Floats:
        """Predict each case from the others.

        A case that has changed is replaced by its prediction, so that it does not distort the predictions for the rest.
        """
        run = run.copy()
        residuals = self._residuals(run)
        for set_aside in range(MOST_SET_ASIDE):
            likeliest = np.abs(residuals * np.sqrt(self.diagonal)).argmax()
            if set_aside and not abs(residuals[likeliest]) > OUTLIER * usual_residual[likeliest]:
                break
            run[likeliest] -= residuals[likeliest]
            residuals = self._residuals(run)
        return run - residuals

    def _residuals(self, run: Floats) -> Floats:
        residuals: Floats = (run - (self.weighted @ run) @ self.solved) / RIDGE / self.diagonal
        return residuals

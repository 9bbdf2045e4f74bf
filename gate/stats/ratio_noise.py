"""What rounds of base and head say about each case's true change, given that its noise is not known.

A round is the true change plus normal noise, and now and then it is an outlier. Every noise level on a grid is weighed
by how well it explains the case's own rounds, its stored ratios and the other cases. So is every choice of outliers.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from gate.stats import tuning
from gate.stats.arrays import NORMAL_MAD, Floats, Ints, count, median
from gate.stats.tuning import NoiseModel

# The standard deviations of one round that are tried.
_LEVELS = np.geomspace(0.004, 1.5, 24)
# How many of a case's lowest rounds, and of its highest, may be outliers. More than that count as noise.
_MOST_OUTLIERS = 2
# The distances within which a quantile is searched, and the steps that find it to 0.2%.
_NEAREST, _FARTHEST, _SEARCH_STEPS = 1e-5, 100.0, 12
# The _TAIL quantile of a normal value's size is _NORMAL_TAIL times the median size. If the noise level varies with
# width w, that factor grows by about exp(_TAIL_GROWTH * w²).
_TAIL, _NORMAL_TAIL, _TAIL_GROWTH = 0.98, 3.45, 1.3
_TINY = 1e-300


@dataclass(frozen=True)
class Estimate:
    """Each case's true change, as a mixture of normal distributions.

    The tables have a row for each case and choice of outliers, and a column for each noise level.
    """

    case_of_row: Ints
    weights: Floats
    """The weights of one case add up to one."""
    means: Floats
    errors: Floats

    @classmethod
    def of(cls, ratios: Floats, errors: Floats, past: Floats, model: NoiseModel) -> Self:
        """From log ratios and their known errors (rounds × cases), and earlier ratios (runs × cases).

        NaN stands for no value. Each case has at least one round, and all were measured in one job by one method.
        """
        case_of_row, likelihood, means, errors = _fits(ratios, errors, _outlier_share(past, model), model.outlier_size)
        likelihood = likelihood * _from_history(past, model)[case_of_row]
        prior = _from_other_cases(case_of_row, likelihood, means, errors, model)
        # Where stored ratios show a case's noise, the other cases may raise that but not lower it.
        prior = np.where((count(past) >= tuning.MIN_RUNS)[:, None], np.maximum.accumulate(prior, axis=1), prior)
        weights = likelihood * prior[case_of_row]
        return cls(case_of_row, weights / _by_case(case_of_row, weights).sum(axis=1)[case_of_row, None], means, errors)

    @property
    def change(self) -> Floats:
        """The best estimate."""
        return self._average(self.means)

    @property
    def spread(self) -> Floats:
        """The likely standard deviation of one round."""
        return np.exp(self._average(np.log(_LEVELS)))

    def chance_below(self, change: Floats) -> Floats:
        """The probability that the true change is smaller than `change`."""
        return self._average(ndtr((change[self.case_of_row, None] - self.means) / self.errors))

    def margin(self, chance: Floats | float, side: int) -> Floats:
        """How far the true change may lie above (1) or below (-1) the estimate, except with this chance."""
        offsets = side * (self.means - self.change[self.case_of_row, None])
        near, far = (np.full(self.case_of_row[-1] + 1, end) for end in (_NEAREST, _FARTHEST))
        for _ in range(_SEARCH_STEPS):
            middle = np.sqrt(near * far)
            is_near = self._average(ndtr((offsets - middle[self.case_of_row, None]) / self.errors)) > chance
            near, far = np.where(is_near, middle, near), np.where(is_near, far, middle)
        return np.asarray(np.sqrt(near * far))

    def _average(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.case_of_row, (self.weights * values).sum(axis=1)), dtype=float)


def _fits(ratios: Floats, errors: Floats, share: float, size: float) -> tuple[Ints, Floats, Floats, Floats]:
    """For each choice of outliers and noise level: its likelihood, the rounds' weighted mean, and that mean's error."""
    order, centre = np.argsort(ratios, axis=0), median(ratios)
    ratios, errors = np.take_along_axis(ratios - centre, order, 0), np.take_along_axis(errors, order, 0)
    lows, highs = np.indices((_MOST_OUTLIERS + 1,) * 2).reshape(2, -1)
    rounds = count(ratios)[:, None]
    # Several pairs of numbers can mean that all rounds are outliers, and only one of them may count.
    all_rounds = (lows + highs == rounds) & (highs == np.minimum(rounds, _MOST_OUTLIERS))
    case_of_row, choice = np.nonzero((lows + highs < rounds) | all_rounds)
    low, high, rounds = lows[choice], highs[choice], rounds[case_of_row, 0]

    precision, total, squares = np.zeros((3, len(choice), len(_LEVELS)))
    for rank in range(rounds.max()):
        rows = np.flatnonzero(rounds > rank)
        is_outlier = (rank < low[rows]) | (rank >= rounds[rows] - high[rows])
        variance = np.maximum(_LEVELS, errors[rank, case_of_row[rows], None]) ** 2 + is_outlier[:, None] * size**2
        ratio = ratios[rank, case_of_row[rows], None]
        precision[rows] += 1 / variance
        total[rows] += ratio / variance
        squares[rows] += ratio**2 / variance + np.log(variance)
    log_likelihood = (total**2 / precision - squares - np.log(precision)) / 2
    log_likelihood += ((low + high) * np.log(share / (1 - share)))[:, None]
    log_likelihood -= np.maximum.reduceat(log_likelihood.max(axis=1), _first_rows(case_of_row))[case_of_row, None]
    return case_of_row, np.exp(log_likelihood), total / precision + centre[case_of_row, None], precision**-0.5


def _outlier_share(past: Floats, model: NoiseModel) -> float:
    """The share of rounds that are outliers.

    Stored ratios can only lower it, since their outliers may have been real changes.
    """
    sizes = np.abs(past)
    outliers = np.count_nonzero(sizes > tuning.OUTLIER * np.fmax(median(sizes) / NORMAL_MAD, tuning.NOISE_FLOOR))
    return float(min(model.outlier_share, (1 + outliers) / (1 / model.outlier_share + count(past).sum())))


def _from_history(past: Floats, model: NoiseModel) -> Floats:
    """For each case, how well each noise level fits its stored ratios."""
    log_likelihood = np.zeros((past.shape[1], len(_LEVELS)))
    for run in past:
        known = np.flatnonzero(~np.isnan(run))
        sizes = np.abs(run[known, None])
        log_likelihood[known] += np.log(_normal(sizes, _LEVELS) + tuning.REAL_CHANGES * _real_change(sizes, _LEVELS[0]))
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    width = np.clip(_between_days(past), tuning.LEAST_BETWEEN_DAYS, model.between_days)
    return np.asarray(likelihood @ _around(_LEVELS, width).T + _TINY**0.25)


def _between_days(past: Floats) -> float:
    """How much the noise varies from one run to the next. That shows as tails heavier than a normal distribution's."""
    sizes = np.abs(past)
    scores = (sizes / np.fmax(median(sizes), NORMAL_MAD * tuning.NOISE_FLOOR))[~np.isnan(past)]
    tail = np.quantile(scores, _TAIL, method="lower") / _NORMAL_TAIL if scores.size else 1.0
    return float(np.sqrt(np.log(max(tail, 1.0)) / _TAIL_GROWTH))


def _from_other_cases(case_of_row: Ints, fits: Floats, means: Floats, errors: Floats, model: NoiseModel) -> Floats:
    """For each case, the chance of each noise level, from the method's usual noise and all cases but itself."""
    # From the suite's level (rows) to a case's own (columns).
    noisy = np.array(model.noisy_shares)[:, None, None]
    own_level = (1 - noisy) * _around(_LEVELS, model.between_cases)
    own_level += noisy * _around(_LEVELS * tuning.NOISY_CASE[0], tuning.NOISY_CASE[1])
    # The first row of a case has no outliers, and at the highest noise level it is the plain mean of its rounds.
    changes = means[_first_rows(case_of_row), -1]
    common = np.median(changes) if len(changes) >= tuning.FEWEST_PEERS else 0.0
    densities = _real_change(means, errors), _real_change(-means, errors), _normal(means - common, errors)
    *changed, unchanged = (
        _by_case(case_of_row, fits * each) @ own_level.swapaxes(1, 2) for each in (*densities, _normal(means, errors))
    )
    # Cases that scatter widely around a common change have changed by different amounts.
    changed[-1] *= (model.usual >= _LEVELS) & (noisy == noisy.min())

    # Real changes scatter the cases too, so each kind of commit is weighed as well.
    # The axes from here on: that kind, the share of noisy cases, the case, and the suite's level.
    chance, *shares = np.array(tuning.KINDS_OF_COMMIT).T[:, :, None, None, None]
    mixed = unchanged * (1 - sum(shares)) + sum(share * fit for share, fit in zip(shares, changed, strict=True))
    own = np.log(mixed + _TINY)
    prior = np.log(chance * _around(np.array([model.usual]), model.between_jobs) + _TINY)
    others = prior + own.sum(axis=2, keepdims=True) - own
    suite_level = np.exp(others - others.max(axis=(0, 1, 3), keepdims=True)).sum(axis=0)
    return np.asarray((suite_level @ own_level).sum(axis=0) + _TINY**0.25)


def _around(centres: Floats, width: float) -> Floats:
    """For each centre, a log-normal distribution over the noise levels."""
    weights = _normal(np.log(_LEVELS / centres[:, None]), width)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _real_change(measured: Floats, error: Floats | float) -> Floats:
    """About the density of a measured slowdown, if real ones of every order of magnitude are equally common."""
    least, most = tuning.REAL_CHANGE_SIZES
    size = np.hypot(np.maximum(measured, least), error)
    return np.asarray(ndtr((measured - least) / error) / (size * np.log(most / least)))


def _normal(values: Floats, deviation: Floats | float) -> Floats:
    return np.asarray(np.exp(-0.5 * (values / deviation) ** 2) / (deviation * np.sqrt(2 * np.pi)))


def _first_rows(case_of_row: Ints) -> Ints:
    return np.flatnonzero(np.diff(case_of_row, prepend=-1))


def _by_case(case_of_row: Ints, table: Floats) -> Floats:
    return np.add.reduceat(table, _first_rows(case_of_row))

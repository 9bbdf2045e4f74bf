"""Shifts and creep."""

import numpy as np
import pytest

from gate import stats
from tests.stats.support import check, steady, then


def levels(*pieces, noise=0.02, seed=0):
    """One series, from (runs, level) pairs."""
    exact = np.concatenate([np.full(runs, float(level)) for runs, level in pieces])
    return exact * steady(len(exact), noise=noise, level=1, seed=seed)[:, 0]


def creep(series, higher=False):
    width = series.shape[1]
    return stats.drift(series, higher=np.full(width, higher), min_change=np.full(width, 0.03))


def rise(noise=0.003, cases=1, before=20):
    """Steady runs, then ten merges of 2% each."""
    return steady(before + 10, cases, noise) * 1.02 ** np.maximum(np.arange(1 - before, 11), 0)[:, None]


class TestShifts:
    @pytest.mark.parametrize("seed", range(5))
    def test_each_lasting_step_is_found_with_its_size(self, seed):
        found = stats.shifts(levels((200, 100), (15, 130), (200, 100), (85, 80), seed=seed), higher=False)
        assert [shift.row for shift in found] == [200, 215, 415]
        assert [shift.change for shift in found] == pytest.approx([0.3, -0.23, -0.2], abs=0.03)
        assert (found[0].before, found[0].after) == pytest.approx((100, 130), rel=0.02)

    def test_rows_count_the_gaps(self):
        series = levels((30, 100), (30, 50))
        series[1::3] = np.nan
        (shift,) = stats.shifts(series, higher=True)
        assert (shift.row, shift.change) == (30, pytest.approx(1.0, abs=0.05))

    def test_a_counter_steps_from_zero(self):
        assert stats.shifts(levels((10, 0), (3, 2), noise=0), higher=False) == [(10, 0, 2, np.inf, 3)]

    @pytest.mark.parametrize("rare", [0.02, 0.2, 0.5])
    def test_outliers_and_two_modes_are_not_shifts(self, rare):
        series = steady(500, 50, 0.02) * np.where(np.random.default_rng(1).random((500, 50)) < rare, 1.4, 1)
        assert sum(bool(stats.shifts(column, higher=False)) for column in series.T) <= 2

    @pytest.mark.parametrize("series", [[], [np.nan] * 20, [1, 2, 3], [5] * 40])
    def test_nothing_is_found_in_nothing(self, series):
        assert stats.shifts(np.array(series, dtype=float), higher=False) == []


class TestCreep:
    @pytest.mark.parametrize("cases", [1, 5])
    @pytest.mark.parametrize("noise", [0, 0.002, 0.005])
    def test_ten_small_merges_all_pass_and_their_total_is_reported(self, noise, cases):
        runs = np.hstack([rise(noise), steady(30, cases - 1, noise, seed=1)])
        verdicts = [check(runs[:row], runs[row])[0] for row in range(20, 30)]
        assert not any(case.blocks for case in verdicts)
        assert verdicts[-1].drift.total == pytest.approx(0.22, abs=0.03)
        assert verdicts[-1].drift.runs == pytest.approx(9, abs=1)

    def test_a_large_step_during_creep_still_blocks(self):
        runs = rise()
        assert check(runs, runs[-1] * 1.2)[0].blocks

    def test_falling_throughput_creeps(self):
        total, since = creep(1 / rise(0), higher=True)
        assert (total[0], since[0]) == (pytest.approx(1.02**10 - 1), 20)
        assert np.isnan(creep(rise(), higher=True)[0]).all()

    def test_gaps_outliers_and_an_older_step_do_not_hide_it(self):
        runs = rise(before=60)
        runs[:20] *= 2
        runs[40] *= 3
        runs[[30, 31, 50]] = np.nan
        total, since = creep(runs)
        assert (total[0], since[0]) == (pytest.approx(0.22, abs=0.02), pytest.approx(60, abs=1))

    def test_a_run_that_wins_it_back_has_none(self):
        assert np.isnan(creep(then(rise(), 100))[0]).all()

    @pytest.mark.parametrize("size", [1.05, 1.3])
    @pytest.mark.parametrize("since", [1, 2, 5, 20])
    def test_an_abrupt_step_is_not_creep(self, size, since):
        runs = steady(50, 100)
        runs[-since:] *= size
        assert np.isnan(creep(runs)[0]).all()

    @pytest.mark.parametrize("runs", [3, 8, 20, 101])
    def test_noise_is_not_creep(self, runs):
        assert np.isfinite(creep(steady(runs, 1000, 0.05))[0]).sum() <= 2

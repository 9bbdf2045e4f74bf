"""Shifts, drift and the band that the report draws."""

import numpy as np
import pytest

from gate import stats
from tests.stats.support import check, steady, then


def levels(*pieces, noise=0.02, seed=0):
    """One series, from (runs, level) pairs."""
    exact = np.concatenate([np.full(runs, float(level)) for runs, level in pieces])
    return exact * steady(len(exact), noise=noise, level=1, seed=seed)[:, 0]


def drift(series, higher=False):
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

    @pytest.mark.parametrize("level", [300, 50])
    @pytest.mark.parametrize(("runs", "confirmed"), [(1, False), (2, False), (3, True)])
    def test_a_jump_is_listed_from_its_first_run_and_confirmed_by_its_third(self, level, runs, confirmed):
        (shift,) = stats.shifts(levels((58, 100), (runs, level)), higher=False)
        assert (shift.row, shift.runs, shift.confirmed) == (58, runs, confirmed)
        assert shift.after == pytest.approx(level, rel=0.05)

    def test_a_jump_that_came_back_is_none(self):
        assert stats.shifts(levels((58, 100), (2, 300), (1, 100)), higher=False) == []

    def test_zero_times_and_one_tick_are_no_jump(self):
        assert stats.shifts(levels((20, 100), (4, 0)), higher=False, timed=True) == []
        assert stats.shifts(levels((20, 0.8), (1, 0.9), noise=0), higher=False, timed=True) == []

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
        found = [shift for column in series.T for shift in stats.shifts(column, higher=False)]
        assert sum(shift.confirmed for shift in found) <= 4
        assert len(found) <= 6

    @pytest.mark.parametrize("series", [[], [np.nan] * 20, [1, 2, 3], [5] * 40])
    def test_nothing_is_found_in_nothing(self, series):
        assert stats.shifts(np.array(series, dtype=float), higher=False) == []


class TestDrift:
    @pytest.mark.parametrize("cases", [1, 5])
    @pytest.mark.parametrize("noise", [0, 0.002, 0.005])
    def test_ten_small_merges_all_pass_and_their_total_is_reported(self, noise, cases):
        runs = np.hstack([rise(noise), steady(30, cases - 1, noise, seed=1)])
        verdicts = [check(runs[:row], runs[row])[0] for row in range(20, 30)]
        assert not any(case.blocks for case in verdicts)
        assert verdicts[-1].drift.total == pytest.approx(0.22, abs=0.03)
        assert verdicts[-1].drift.runs == pytest.approx(9, abs=1)

    def test_a_large_step_during_drift_still_blocks(self):
        runs = rise()
        assert check(runs, runs[-1] * 1.2)[0].blocks

    def test_falling_throughput_drifts(self):
        total, since = drift(1 / rise(0), higher=True)
        assert (total[0], since[0]) == (pytest.approx(1.02**10 - 1), 20)
        assert np.isnan(drift(rise(), higher=True)[0]).all()

    def test_gaps_outliers_and_an_older_step_do_not_hide_it(self):
        runs = rise(before=60)
        runs[:20] *= 2
        runs[40] *= 3
        runs[[30, 31, 50]] = np.nan
        total, since = drift(runs)
        assert (total[0], since[0]) == (pytest.approx(0.22, abs=0.02), pytest.approx(60, abs=1))

    def test_a_run_that_wins_it_back_has_none(self):
        assert np.isnan(drift(then(rise(), 100))[0]).all()

    @pytest.mark.parametrize("size", [1.05, 1.3])
    @pytest.mark.parametrize("since", [1, 2, 5, 20])
    def test_an_abrupt_step_is_not_drift(self, size, since):
        runs = steady(50, 100)
        runs[-since:] *= size
        assert np.isnan(drift(runs)[0]).all()

    @pytest.mark.parametrize("runs", [3, 8, 20, 101])
    def test_noise_is_not_drift(self, runs):
        assert np.isfinite(drift(steady(runs, 1000, 0.05))[0]).sum() <= 2


class TestBands:
    def bands(self, series, rows, higher=False):
        return stats.bands(series, rows, higher=np.array([higher]), timed=np.array([True]))

    @pytest.mark.parametrize("row", [6, 40, 130])
    def test_they_are_what_the_gate_used(self, row):
        series = levels((100, 100), (30, 150))[:, None]
        band = self.bands(series, [row])
        (case,) = check(series[:row], band.level[0])
        assert (band.level.item(), band.noise.item()) == pytest.approx((case.baseline, case.spread))

    @pytest.mark.parametrize("higher", [False, True])
    def test_they_hold_most_runs(self, higher):
        series = steady(100, noise=0.04)
        band = self.bands(series, range(20, 100), higher)
        assert 0.85 < np.mean((band.low < series[20:]) & (series[20:] < band.high)) < 1

    def test_too_few_runs_have_none(self):
        assert np.isnan(self.bands(steady(), [0, stats.MIN_RUNS - 1])).all()

"""Nothing in a history hides the next slowdown."""

import numpy as np
import pytest

from tests.stats.support import blocked, check, statuses, steady, then


@pytest.mark.parametrize("cases", [1, 10])
@pytest.mark.parametrize("height", [0, 10, 160, 1000])
@pytest.mark.parametrize("rows", [[15], [15, 16], [5, 20], [5, 15, 25], [10, 11, 12, 13, 14], [26, 27], [27, 28]])
def test_runs_that_came_back_hide_nothing(rows, height, cases):
    history = steady(30, cases, 0.015)
    history[rows] *= height / 100
    assert not blocked(check(history, np.full(cases, 100)))
    assert blocked(check(history, [130] + [100] * (cases - 1))) == ["c0"]


def test_freaks_in_one_case_do_not_blunt_the_others():
    history = steady(30, 5, 0.02)
    clean = check(history, history[-1])[1].detectable
    history[[10, 20], 0] *= 10
    assert check(history, history[-1])[1].detectable == pytest.approx(clean, rel=0.25)


def test_a_short_history_survives_a_freak():
    assert blocked(check([100, 101, 99, 900, 100.5, 99.5, 100.2], 130))


@pytest.mark.parametrize(("since", "status"), [(1, "suspect"), (2, "slower"), (3, "slower")])
def test_a_slowdown_that_was_just_reverted_lets_no_smaller_one_through(since, status):
    history = np.vstack([steady(30), steady(5, level=300, seed=1), steady(since, seed=2)])
    assert statuses(check(history, 150)) == [status]
    assert statuses(check(history, 100)) == ["ok"]


@pytest.mark.parametrize(
    ("value", "status", "baseline"), [(100, "ok", 100), (200, "suspect", 100), (300, "ok", 300), (400, "slower", 300)]
)
@pytest.mark.parametrize("attempts", [1, 3])
def test_one_slow_run_is_not_yet_the_level(value, status, baseline, attempts):
    (case,) = check(then(steady(), 300), *[value] * attempts)
    assert (case.status, case.baseline) == (status, pytest.approx(baseline, rel=0.02))


def test_a_gross_change_on_a_wild_history_is_suspect():
    wild = [120, 35, 280, 80, 330, 60, 150, 210]
    assert statuses(check(wild, 600)) == statuses(check(wild, 600, 620)) == ["suspect"]
    assert statuses(check(wild, 140)) == ["ok"]


class TestClocks:
    @pytest.mark.parametrize(
        ("usual", "one_tick", "more", "unit"),
        [(0.8, 0.9, 1.0, "ms"), (0.02, 0.03, 0.04, "s"), (12, 13, 15, "ns"), (0, 1, 5, "ms"), (5, 4, 3, "ops/s")],
    )
    def test_one_tick_passes_and_more_block(self, usual, one_tick, more, unit):
        assert statuses(check([usual] * 10, one_tick, unit=unit)) == ["ok"]
        assert statuses(check([usual] * 10, more, unit=unit)) == ["slower"]

    def test_one_tick_less_is_no_speed_up(self):
        assert statuses(check([0.8] * 10, 0.7)) == ["ok"]

    @pytest.mark.parametrize(("usual", "now"), [(1, 2), (100, 110), (0.8, 0.87)])
    def test_round_numbers_excuse_neither_a_doubling_nor_a_finer_reading(self, usual, now):
        assert blocked(check([usual] * 10, now))

    def test_a_size_has_no_ticks(self):
        assert blocked(check([8] * 10, 9, unit="B"))

    def test_zeros_are_no_runs(self):
        (case,) = check(then(steady(10), 0, 0, 0), 100)
        assert (case.status, case.runs) == ("ok", 10)

    def test_a_time_of_zero_is_no_speed_up_and_clears_nothing(self):
        assert statuses(check(steady(), 0)) == ["suspect"]
        assert statuses(check(steady(), 130, 0)) == ["slower"]

    def test_a_rate_of_zero_blocks(self):
        assert blocked(check(steady(), 0, unit="ops/s"))

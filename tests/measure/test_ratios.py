"""The ratio of one round whose sides waited for their turns."""

from statistics import median

import pytest

from gate.measure.methods import alternating, waiting
from gate.measure.ratios import rounds_of
from gate.model import Case
from gate.model.rounds import CaseId

A = CaseId(None, "a", None)


def ratio(base, head, statistic=median, method=waiting.METHOD):
    sides = ({A: Case("a", None, "ms", statistic(samples), tuple(samples))} for samples in (base, head))
    found = rounds_of(*sides, method)[A]
    return found.ratio or found.head.value / found.base.value


def two_speeds(slow, factor=1.0):
    return [factor] * (100 - slow) + [2 * factor] * slow


@pytest.mark.parametrize("factor", [1.0, 1.05])
@pytest.mark.parametrize(("base", "head"), [(49, 51), (51, 49)])
def test_a_median_between_two_speeds_of_the_core_neither_makes_a_slowdown_nor_hides_one(base, head, factor):
    assert ratio(two_speeds(base), two_speeds(head, factor)) == pytest.approx(factor, abs=0.015)


def test_many_more_slow_calls_are_a_slowdown():
    assert ratio(two_speeds(40), two_speeds(60)) == pytest.approx(1.6 / 1.4)
    assert ratio(two_speeds(0), two_speeds(70)) == 2


def test_a_stall_is_none():
    assert ratio([1.0] * 100, [1.0] * 99 + [500]) == 1


def test_another_statistic_and_whole_runs_keep_their_own_ratio():
    assert ratio([1, *[3] * 20], [2, *[3] * 20], statistic=min) == 2
    assert ratio(two_speeds(49), two_speeds(51), method=alternating.METHOD) == 2


@pytest.mark.parametrize(("head", "expected"), [((2, 1.51, 1), 1.51 / 1.49), ((2, 1.8, 1), 1.8 / 1.49), ((1, 9, 1), 1)])
def test_without_samples_the_best_one_stands_for_them(head, expected):
    sides = ({A: Case("a", None, "ms", value, mean=mean, best=best)} for value, mean, best in ((1, 1.49, 1), head))
    assert rounds_of(*sides, waiting.METHOD)[A].ratio == pytest.approx(expected)

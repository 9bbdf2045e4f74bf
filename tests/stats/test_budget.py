"""Simulated pull requests: those that change nothing keep to the budget, and slowdowns are caught often enough."""

import numpy as np
import pytest
from scipy.special import ndtr

from gate.stats.critical import critical_values
from gate.stats.tuning import TAIL_INDEX
from tests.stats.support import against_base, against_history, blocked, check, run, steady

BUDGET = 0.02
simulation = pytest.mark.simulation


def normal(rng, shape):
    return rng.normal(0, 0.04, shape)


def heavy_tailed(rng, shape):
    return 0.025 * rng.standard_t(3, shape)


def two_runners(rng, shape):
    """Three jobs in ten get a machine that is slower, by more for some cases than for others."""
    return rng.normal(0, 0.02, shape) + (rng.random((shape[0], 1)) < 0.3) * rng.uniform(0.1, 0.4, shape[1])


def unequal(rng, shape):
    return rng.normal(0, 1, shape) * np.geomspace(0.005, 0.1, shape[-1])


def share_blocked(noise, cases, trials, *, slowdown=0.0, attempts=1, shared=0.0, budget=BUDGET):
    """After 60 runs. With a slowdown only the slowed case counts. The attempts have `shared` of their variance."""
    rng, blocks = np.random.default_rng(0), []
    for _ in range(trials):
        costs = noise(rng, (61 + attempts, cases))
        now = np.exp(np.sqrt(shared) * costs[60] + np.sqrt(1 - shared) * costs[61:])
        now[:, 0] *= 1 + slowdown
        slower = against_history(np.exp(costs[:60]), now, budget).slower
        blocks.append(slower[0] if slowdown else slower.any())
    return np.mean(blocks)


def jobs(noise, cases, rounds, trials, *, slowdown=0.0, runs=0):
    """The evidence of jobs that measured head and base, one bare value a round."""
    rng = np.random.default_rng(0)
    for _ in range(trials):
        head, base = np.exp(noise(rng, (2, rounds, cases))).transpose(0, 2, 1)
        head[0] *= 1 + slowdown
        past = np.exp(noise(rng, (runs, cases)) - noise(rng, (runs, cases)))
        yield against_base(head, base, past, BUDGET)


def assert_within_budget(share, budget=BUDGET):
    """Halfway to twice the budget. With a thousand trials, that is two standard errors from either."""
    assert share < 1.5 * budget


class TestAgainstTheHistory:
    @pytest.mark.parametrize(("noise", "floor"), [(normal, 0.12), (two_runners, 0.3)])
    def test_a_slowdown_of_15_percent_is_caught(self, noise, floor):
        assert share_blocked(noise, 10, 200, slowdown=0.15) > floor

    @pytest.mark.parametrize("budget", [0.01, 0.02, 0.05])
    def test_the_learned_tail_spends_the_budget(self, budget):
        suites = 1 + np.random.default_rng(0).pareto(TAIL_INDEX, (500, 100))
        critical = np.array([critical_values(worst, np.array([100]), 1, budget) for worst in suites])
        assert np.mean(critical**-TAIL_INDEX) == pytest.approx(budget, rel=0.25)

    def test_the_example_of_the_docs(self):
        history = np.array([100, 103, 98, 101, 105, 99, 102, 97, 104, 100, 101, 99]) + 0.25
        found = [check(history, *attempts)[0] for attempts in ([106], [112], [112, 110])]
        assert [case.status for case in found] == ["suspect", "slower", "slower"]
        assert [case.detectable for case in found] == pytest.approx([0.101, 0.101, 0.047], abs=0.001)

    def test_more_attempts_catch_more(self):
        one, two, twelve = (share_blocked(normal, 10, 100, slowdown=0.1, attempts=count) for count in (1, 2, 12))
        assert 2 * one < two < twelve

    def test_two_machines_each_get_half_of_the_budget(self):
        def on(machine, values):
            return run(values, machine=machine)

        runs = steady(41, 5, 0.04)
        history = [on(machine, values) for values in runs[:-1] for machine in "ab"]
        together = check(history, on("a", runs[-1]), on("b", runs[-1]))
        halved = against_history(runs[:-1], runs[-1], BUDGET / 2).detectable
        assert not blocked(together)
        assert [case.detectable for case in together] == pytest.approx([*halved, *halved])
        assert (halved < 1.4 * against_history(runs[:-1], runs[-1]).detectable).all()

    @simulation
    @pytest.mark.parametrize("cases", [1, 10, 200])
    @pytest.mark.parametrize("noise", [normal, heavy_tailed, two_runners])
    def test_one_run_keeps_to_the_budget(self, noise, cases):
        assert_within_budget(share_blocked(noise, cases, 1000))

    @simulation
    @pytest.mark.parametrize("budget", [0.01, 0.05])
    def test_other_budgets_are_kept_and_used(self, budget):
        share = share_blocked(heavy_tailed, 10, 3000, budget=budget)
        assert_within_budget(share, budget)
        assert share > budget / 2

    @simulation
    @pytest.mark.parametrize(
        ("cases", "attempts", "shared"), [(1, 2, 0), (1, 12, 0), (1, 12, 0.9), (10, 2, 0), (10, 2, 0.9), (10, 12, 0)]
    )
    def test_measuring_again_keeps_to_the_budget(self, shared, attempts, cases):
        assert_within_budget(share_blocked(normal, cases, 1000, attempts=attempts, shared=shared))


class TestAgainstTheBase:
    @pytest.mark.parametrize(("rounds", "runs", "floor"), [(1, 40, 0.3), (3, 0, 0.75)])
    def test_a_slowdown_of_20_percent_is_caught(self, rounds, runs, floor):
        assert np.mean([found.slower[0] for found in jobs(normal, 10, rounds, 60, slowdown=0.2, runs=runs)]) > floor

    @pytest.mark.parametrize("budget", [0.01, 0.02, 0.05])
    def test_known_noise_spends_most_of_the_budget(self, budget):
        deviation, same = 0.04, np.full((10, 1), 100.5)
        past = np.exp(deviation * np.tile([[1], [-1]], (50, 10)))
        limits = np.log1p(against_base(same, same, past, budget).detectable)
        assert 0.5 * budget < ndtr(-limits / deviation).sum() < 1.1 * budget

    @pytest.mark.parametrize(("rounds", "runs"), [(1, 0), (1, 40), (4, 0)])
    def test_the_interval_holds_the_true_change(self, rounds, runs):
        holds = [(found.low < 0) & (found.high > 0) for found in jobs(normal, 10, rounds, 50, runs=runs)]
        assert np.mean(holds) > 0.92

    @simulation
    @pytest.mark.parametrize("cases", [1, 10, 200])
    @pytest.mark.parametrize(
        ("noise", "rounds"), [(normal, 1), (heavy_tailed, 1), (unequal, 1), (normal, 2), (heavy_tailed, 2)]
    )
    def test_bare_values_keep_to_the_budget(self, noise, rounds, cases):
        assert_within_budget(
            np.mean([found.slower.any() for found in jobs(noise, cases, rounds, 2000 // (5 + cases // 10))])
        )

    @simulation
    @pytest.mark.parametrize("cases", [1, 10, 200])
    @pytest.mark.parametrize("noise", [normal, unequal])
    def test_past_ratios_keep_to_the_budget(self, noise, cases):
        assert_within_budget(
            np.mean([found.slower.any() for found in jobs(noise, cases, 1, 2000 // (5 + cases // 4), runs=30)])
        )

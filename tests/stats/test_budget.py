"""Simulated pull requests that change nothing are blocked no more often than the budget allows."""

import numpy as np
import pytest
from scipy.special import bdtrc

from tests.stats.support import against_base, against_history

BUDGET = 0.02


def normal(rng, shape):
    return rng.normal(0, 0.04, shape)


def heavy_tailed(rng, shape):
    return 0.025 * rng.standard_t(3, shape)


def two_runners(rng, shape):
    """Three jobs in ten get a machine that is slower, by more for some cases than for others."""
    return rng.normal(0, 0.02, shape) + (rng.random((shape[0], 1)) < 0.3) * rng.uniform(0.1, 0.4, shape[1])


def assert_within_budget(blocks):
    """Fails when a gate that spent exactly its budget would block this often less than once in a hundred seeds."""
    assert bdtrc(sum(blocks) - 1, len(blocks), BUDGET) > 0.01, f"{sum(blocks)} of {len(blocks)} blocked"


@pytest.mark.parametrize("cases", [1, 10, 200])
@pytest.mark.parametrize("noise", [normal, heavy_tailed, two_runners])
def test_one_run_against_history(noise, cases):
    rng = np.random.default_rng(0)
    histories = (np.exp(noise(rng, (41, cases))) for _ in range(300))
    assert_within_budget([against_history(runs[:-1], runs[-1]).slower.any() for runs in histories])


@pytest.mark.parametrize("shared", [0, 0.9], ids=["separate jobs", "one runner"])
def test_measuring_again(shared):
    rng, blocks = np.random.default_rng(0), []
    for _ in range(300):
        runs = normal(rng, (43, 10))
        attempts = np.sqrt(shared) * runs[-1] + np.sqrt(1 - shared) * runs[-3:-1]
        blocks.append(against_history(np.exp(runs[:-3]), np.exp(attempts)).slower.any())
    assert_within_budget(blocks)


@pytest.mark.parametrize("cases", [1, 10, 200])
@pytest.mark.parametrize("noise", [normal, heavy_tailed])
def test_two_rounds_against_the_base(noise, cases):
    rng = np.random.default_rng(0)
    jobs = (np.exp(noise(rng, (2, cases, 2))) for _ in range(150))
    assert_within_budget([against_base(head, base).slower.any() for head, base in jobs])


@pytest.mark.parametrize("noise", [normal, heavy_tailed])
def test_one_bare_value_a_side_in_a_large_suite(noise):
    rng = np.random.default_rng(0)
    jobs = (np.exp(noise(rng, (2, 200, 1))) for _ in range(150))
    assert_within_budget([against_base(head, base).slower.any() for head, base in jobs])

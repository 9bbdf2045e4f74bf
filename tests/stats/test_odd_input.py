"""Gaps, zeros and huge values give evidence that holds together, and no numpy warning."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gate
from gate import stats
from tests.stats.support import check, steady

pytestmark = pytest.mark.filterwarnings("error")

ODD = [np.nan, 0.0, 5e-324, 1e-300, 1.0, 1e300, 1.7e308]


def odd_table(rng, rows, cases, gaps=True):
    """Each column has its own share of odd values, from none to all."""
    odd = rng.choice(rng.choice(ODD if gaps else ODD[1:], 2), (rows, cases))
    return np.where(rng.random((rows, cases)) < rng.choice([0, 0.1, 0.9, 1], cases), odd, rng.uniform(1, 2, odd.shape))


def assert_consistent(found, min_change):
    assert (found.slower.astype(int) + found.suspect + found.faster <= found.judged).all()
    assert (found.change[found.slower] > min_change[found.slower]).all()
    assert (found.detectable[found.judged] >= min_change[found.judged] - 1e-9).all()
    assert np.isfinite(found.baseline[found.judged]).all()


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from([0, 1, 2, 6, 7, 30]), st.integers(1, 10), st.integers(1, 3))
def test_any_table_of_measurements(seed, runs, cases, attempts):
    rng = np.random.default_rng(seed)
    past, beside = odd_table(rng, runs, cases), odd_table(rng, runs, cases)
    now, now_beside = odd_table(rng, attempts, cases), odd_table(rng, attempts, cases)
    rules = {"higher": rng.random(cases) < 0.5, "min_change": rng.choice([0, 0.03], cases)}
    options = {"budget": rng.choice([1e-6, 0.02, 0.99]), "timed": rng.random(cases) < 0.5}
    for references in {}, {"reference_now": now_beside, "reference_past": beside}:
        assert_consistent(stats.against_history(now, past, **rules, **options, **references), rules["min_change"])
    assert not (stats.drift(past, **rules)[0] <= 0).any()
    assert all(0 < shift.row < runs for shift in stats.shifts(past[:, 0], higher=False, timed=options["timed"][0]))


@given(st.integers(0, 2**32), st.sampled_from([0, 7]), st.integers(1, 10), st.integers(1, 3))
def test_any_pairs_of_files(seed, runs, cases, attempts):
    rng = np.random.default_rng(seed)
    units, samples = rng.choice(["ms", "ops/s", "B"], cases), rng.choice([1, 6])

    def pair():
        head, base = (np.minimum(odd_table(rng, samples, cases, False), 1e99).T.tolist() for _ in range(2))
        listed = [
            {"name": str(c), "unit": units[c], "samples": head[c], "base": {"samples": base[c]}} for c in range(cases)
        ]
        return gate.Run.from_dict({"cases": listed})

    verdict = gate.check([pair() for _ in range(attempts)], [pair() for _ in range(runs)])
    json.dumps(verdict.to_dict(), allow_nan=False)
    assert all(case.change is None or case.change > 0.03 for case in verdict.cases if case.regressed)


def test_a_new_case_and_gaps_leave_the_others_judged():
    history = steady(30, 5)
    history[:, 0] = history[::2, 1] = history[-10:, 2] = np.nan
    assert [case.status for case in check(history, [100, 130, 130, 100, 100])] == [
        "new",
        "slower",
        "slower",
        "ok",
        "ok",
    ]

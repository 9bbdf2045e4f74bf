"""Head against base in one job."""

import numpy as np
import pytest

import gate
from tests.stats.support import against_base, blocked, check, run, steady


def processes(rng, cases, rounds, noise, samples=1):
    """Each process has its own luck, which its samples share."""
    return 100 * np.exp(rng.normal(0, noise, (cases, rounds, 1)) + rng.normal(0, 0.003, (cases, rounds, samples)))


def sampled(head, base):
    return gate.Run.from_dict({"cases": [{"name": "c0", "unit": "ms", "samples": head, "base": {"samples": base}}]})


@pytest.mark.parametrize("cases", [1, 20])
@pytest.mark.parametrize("rounds", [2, 3, 4])
def test_a_machine_that_keeps_slowing_passes_when_the_order_alternates(cases, rounds):
    slots = 100 * 1.03 ** np.arange(2 * rounds).reshape(rounds, 2, 1) * np.ones(cases)
    attempts = [run(pair[1 - turn % 2], base=pair[turn % 2]) for turn, pair in enumerate(slots)]
    assert {case.status for case in check([], *attempts)} == {"ok"}


@pytest.mark.parametrize("cases", [1, 100])
@pytest.mark.parametrize("samples", [1, 10])
@pytest.mark.parametrize("rounds", [1, 2])
def test_no_history_is_needed(cases, samples, rounds):
    rng = np.random.default_rng(0)
    head, base = (processes(rng, cases, rounds, 0.01, samples) for _ in range(2))
    assert not against_base(head, base).slower.any()
    # One bare value a side, among many cases, is the weakest evidence there is.
    assert against_base(head * (1.4 if samples == rounds == 1 else 1.25), base).slower.all()
    assert against_base(head * 0.6, base).faster.all()
    head[0] *= 1.25
    assert np.flatnonzero(against_base(head, base).slower).tolist() == [0]


@pytest.mark.parametrize("cases", [1, 4])
@pytest.mark.parametrize("rounds", [2, 3, 6])
@pytest.mark.parametrize("noise", [0.01, 0.04])
def test_a_quarter_slower_is_caught_in_a_small_suite(cases, rounds, noise):
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        head, base = (processes(rng, cases, rounds, noise) for _ in range(2))
        head[0] *= 1.25
        found.append(against_base(head, base))
    assert np.mean([each.slower[0] for each in found]) >= (0.75 if (rounds, noise) == (2, 0.04) else 0.9)
    assert np.mean([each.slower[0] or each.suspect[0] for each in found]) >= 0.95


@pytest.mark.parametrize(
    ("factors", "rounds"),
    [([1, 1.5] * 10, 1), ([1, 1.3] * 10, 3), (np.linspace(1.3, 3, 20), 2), ([0.5] * 10 + [1] * 9 + [1.3], 2)],
    ids=["half slower", "half slower, in rounds", "all slower, unevenly, in rounds", "half faster"],
)
def test_many_real_changes_are_not_taken_for_noise(factors, rounds):
    rng, factors = np.random.default_rng(0), np.array(factors)
    head, base = (processes(rng, 20, rounds, 0.01) for _ in range(2))
    assert (against_base(head * factors[:, None, None], base).slower == (factors > 1)).all()


def test_bare_values_that_are_all_slower_by_different_amounts_get_no_tick():
    # No case shows the noise here, so only the larger slowdowns are proven.
    factors = np.linspace(1.3, 3, 20)
    found = against_base(100.5 * factors[:, None], np.full((20, 1), 100.5))
    assert found.slower[factors > 2].all() and (found.slower | found.suspect).all()


def test_one_bad_round_does_not_block():
    rounds = [run([130, 130], base=[100, 100]), run([101, 131], base=[100, 101])]
    assert blocked(check([], *rounds)) == ["c1"]


def test_a_disturbance_in_half_of_the_samples_does_not_block():
    base = [100, 101, 99, 100, 102] * 2
    assert not blocked(check([], sampled([150, 152, 149, 151, 150, *base[5:]], base)))
    assert blocked(check([], sampled([1.5 * sample for sample in base], base)))


def test_tight_samples_do_not_make_two_processes_alike():
    assert not blocked(check([], sampled([105, 105.01] * 500, [100, 100.01] * 500)))


def test_widely_scattered_samples_widen_the_margin():
    assert not blocked(check([], sampled([200, 90, 130, 260, 110], [70, 210, 100, 80, 160])))


def test_a_shift_that_the_whole_job_shares_does_not_block():
    assert not blocked(check([], run(steady(1, 100, level=106)[0], base=np.full(100, 100))))


def test_past_ratios_teach_each_case_its_noise():
    ratios = np.hstack([steady(40, 1, 0.01, level=1), steady(40, 1, 0.1, level=1)])
    cases = check([run(100 * row, base=[100, 100]) for row in ratios], run([108, 120], base=[100, 100]))
    assert blocked(cases) == ["c0"]
    assert blocked(check([], run([101, 130], base=[100, 100]))) == ["c1"]


def test_a_real_change_among_past_ratios_is_not_noise():
    ratios = steady(40, 1, 0.01, level=1)
    ratios[20] = 3
    assert against_base([[110]], [[100]], ratios).slower.all()


@pytest.mark.parametrize(("base", "head", "blocks"), [(100, 103, False), (100, 104, True), (0, 0, False), (0, 1, True)])
def test_a_counter_blocks_past_min_change_once_it_is_seen_not_to_vary(base, head, blocks):
    now, unchanged = run(head, "B", base=base), run(base, "B", base=base)
    for (case,) in check([], now, now), check([unchanged] * 10, now):
        assert (case.blocks, case.baseline, case.value) == (blocks, base, head)


def test_throughput_is_slower_when_it_falls():
    cases = check([], run([50, 200], "ops/s", base=[100, 100]))
    assert [(case.status, case.change) for case in cases] == [("slower", 1.0), ("faster", -0.5)]


@pytest.mark.parametrize("cases", [1, 3, 10])
def test_one_bare_value_a_side_blocks_only_a_gross_slowdown(cases):
    def status(value):
        return check([], run([value] + [100] * (cases - 1), base=[100] * cases))[0].status

    assert [status(value) for value in (102, 116, 600)] == ["ok", "suspect", "slower"]


def test_a_real_speed_up_does_not_hide_a_gross_slowdown_among_bare_values():
    assert blocked(check([], run([600, 20] + [100] * 8, base=[100] * 10))) == ["c0"]


def test_the_interval_is_as_wide_as_little_is_known():
    (bare,) = check([], run(110, base=100))
    (known,) = check([run(100 * ratio, base=100) for ratio in steady(40, level=1)], run(110, base=100))
    assert bare.interval[0] < 0 < known.interval[0] < known.change < known.interval[1] < bare.interval[1]


def test_only_a_case_with_a_base_has_an_interval():
    assert check(steady(), 130)[0].interval is None


def test_a_counters_interval_is_its_change():
    now = run(110, "B", base=100)
    assert check([], now, now)[0].interval == pytest.approx((0.1, 0.1))


def test_one_tick_of_a_rounded_time_does_not_block():
    assert not blocked(check([], sampled([0.3] * 10, [0.2] * 10)))
    assert blocked(check([], sampled([0.5] * 10, [0.2] * 10)))


def test_a_time_of_zero_is_no_speed_up():
    assert check([], run(0, base=100))[0].status == "suspect"

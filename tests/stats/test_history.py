"""A run against its history."""

import numpy as np
import pytest

import gate
from gate import stats
from tests.stats.support import against_history, blocked, check, run, steady, then

NOISY = np.array([4455, 5259, 9129, 6210, 8840, 4790, 7320, 9010, 5105, 6650] * 2, dtype=float)


def test_a_noisy_history_does_not_block_and_says_what_it_can_detect():
    (case,) = check(NOISY, 4485, unit="ops/s")
    assert not case.blocks
    assert case.detectable > case.change > 0
    assert 0.2 < case.spread < 0.5


@pytest.mark.parametrize("history", [NOISY[:, None], steady(), steady(noise=0.05), then(steady(), 130), steady(6)])
def test_detectable_is_the_edge_between_passing_and_blocking(history):
    (usual,) = check(history, history[-1])
    edge = usual.baseline * (1 + usual.detectable)
    assert not check(history, edge * 0.999)[0].regressed
    assert blocked(check(history, edge * 1.001))


def test_spread_is_one_deviation():
    assert np.median(against_history(steady(100, 50, 0.04), np.full(50, 100.0)).spread) == pytest.approx(0.04, rel=0.15)


def test_too_few_runs_are_not_judged():
    assert check(steady(stats.MIN_RUNS - 1), 200)[0].status == "new"
    assert check(steady(stats.MIN_RUNS), 200)[0].status == "slower"


def test_one_of_200_noisy_cases_twice_as_slow_blocks():
    runs = steady(21, 200, 0.08)
    runs[-1, 7] *= 2
    assert blocked(check(runs[:-1], runs[-1])) == ["c7"]


@pytest.mark.parametrize("cases", [1, 3, 10, 100])
def test_every_case_slower_is_not_taken_for_a_slow_machine(cases):
    runs = steady(31, cases) * steady(31, 1, 0.02, level=1, seed=1)
    assert len(blocked(check(runs[:-1], runs[-1] * 1.2))) == cases


def test_half_of_the_cases_slower_blocks_that_half():
    runs = steady(31, 8)
    runs[-1, :4] *= 1.2
    assert blocked(check(runs[:-1], runs[-1])) == ["c0", "c1", "c2", "c3"]


def test_other_cases_tell_a_slow_machine_from_a_slow_case():
    history = steady(60, 12) * steady(60, 1, 0.1, level=1, seed=1)
    slow_machine = steady(1, 12, level=115, seed=2)[0]
    assert not blocked(check(history, slow_machine))
    slow_machine[3] *= 1.12
    assert blocked(check(history, slow_machine)) == ["c3"]


def test_a_case_is_not_blamed_because_the_others_got_faster():
    history = steady(60, 12) * steady(60, 1, 0.1, level=1, seed=1)
    assert not blocked(check(history, [106] + [60] * 11))


@pytest.mark.parametrize("cases", [2, 3, 12])
def test_a_speed_up_is_not_held_against_a_case_that_usually_moves_with_it(cases):
    history = steady(60, cases) * steady(60, 1, 0.05, level=1, seed=1)
    level = np.array([case.baseline for case in check(history, history[-1])])
    assert not blocked(check(history, level * ([0.7] + [1.08] * (cases - 1))))


def test_cases_that_follow_different_machines_each_get_their_own_allowance():
    disk, processor = steady(80, 2, 0.1, level=1, seed=1).T
    history = steady(80, 8) * np.column_stack([disk] * 4 + [processor] * 4)
    level = stats.bands(history, [80], higher=np.zeros(8, bool), timed=np.ones(8, bool)).level[0]
    assert not blocked(check(history, level * ([1.2] * 4 + [1.1] * 4)))
    assert blocked(check(history, level * ([1.2] * 4 + [1.1] * 3 + [1.25]))) == ["c7"]


def test_a_slowdown_of_every_case_is_caught_within_the_noise_of_each():
    runs = steady(61, 40, 0.06)
    assert not blocked(check(runs[:-1], runs[-1]))
    assert len(blocked(check(runs[:-1], runs[-1] * 1.12))) >= 10


@pytest.mark.parametrize("seed", range(10))
def test_a_case_blocks_exactly_when_its_change_exceeds_detectable(seed):
    runs = steady(42, 20, 0.02, seed=seed) * steady(42, 1, 0.05, level=1, seed=seed + 10)
    for attempts in runs[-2:-1], runs[-2:]:
        found = against_history(runs[:-2], attempts * np.linspace(1, 1.8, 20))
        assert found.slower.any()
        assert (found.slower == (found.change > found.detectable)).all()


@pytest.mark.parametrize(("unit", "passes", "blocks"), [("ms", 145, 155), ("ops/s", 55, 45)])
def test_min_change_may_be_an_amount(unit, passes, blocks):
    settings = {"unit": unit, "cases": {"c0": {"min_change": f"50 {unit}"}}}
    assert not blocked(check(steady(), passes, **settings))
    assert blocked(check(steady(), blocks, **settings))


def test_a_case_that_is_40_percent_faster_is_shown_as_faster():
    assert [case.status for case in check(steady(cases=2), [60, 100])] == ["faster", "ok"]
    assert [case.status for case in check(steady(cases=2), [140, 70], unit="ops/s")] == ["faster", "slower"]


def test_each_case_has_its_own_min_change():
    assert blocked(check(steady(cases=2), [115, 115], cases={"c0": {"min_change": "25%"}})) == ["c1"]


def test_a_smaller_budget_raises_the_critical_value():
    history = steady(60, 5, 0.04)
    strict, usual, loose = (against_history(history, history[-1], budget).detectable for budget in (0.01, 0.02, 0.05))
    assert (strict > usual).all() and (usual > loose).all()


def test_more_samples_from_one_job_are_no_more_certain():
    def sampled(repeats):
        case = {"name": "c0", "unit": "ms", "samples": [105.9, 106, 106.1] * repeats}
        return check(steady(noise=0.04), gate.Run.from_dict({"cases": [case]}))[0]

    few, many = sampled(1), sampled(1000)
    assert (many.status, many.detectable) == (few.status, few.detectable)
    assert not many.blocks


class TestMeasuringAgain:
    @pytest.mark.parametrize("further", [1, 2, 5, 11])
    def test_only_what_stands_blocks(self, further):
        cases = check(steady(cases=2), [130, 130], *[[101, 130]] * further)
        assert [case.status for case in cases] == ["ok", "slower"]
        assert cases[0].value == 101

    def test_suspect_is_what_a_second_attempt_could_confirm(self):
        history = steady(60, noise=0.04)
        (usual,) = check(history, 100)
        doubtful = usual.baseline * (1 + 0.9 * usual.detectable)
        assert check(history, doubtful)[0].status == "suspect"
        assert check(history, doubtful, doubtful * 1.04)[0].status == "slower"
        assert check(history, doubtful, 100)[0].status == "ok"

    def test_one_lucky_attempt_among_many_clears_nothing(self):
        assert not blocked(check(steady(), 130, 131, 100))
        assert blocked(check(steady(), 130, 131, 100, 129, 130, 132))

    def test_an_attempt_at_some_cases_is_judged_beside_those(self):
        history = steady(60, 12) * steady(60, 1, 0.1, level=1, seed=1)
        first = steady(1, 12, level=100, seed=2)[0]
        first[3] *= 1.15
        second = np.where(np.arange(12) < 6, first * 1.02, np.nan)
        assert blocked(check(history, first, second)) == ["c3"]

    def test_attempts_that_repeat_each_other_add_nothing(self):
        history, now = steady(60, 10, 0.04), steady(1, 10, 0.04, seed=1)
        once, six_times = against_history(history, now), against_history(history, now.repeat(6, axis=0))
        assert six_times.detectable == pytest.approx(once.detectable)

    def test_a_case_measured_once_keeps_the_critical_value_for_one_attempt(self):
        history = then(steady(60, 2, 0.04), 98)
        once, mixed = against_history(history, [100.0, 100]), against_history(history, [[100, 100], [110, np.nan]])
        assert mixed.detectable[0] < once.detectable[0]
        assert mixed.detectable[1] == once.detectable[1]


class TestAfterAChangeLands:
    @pytest.mark.parametrize("noise", [0, 0.005, 0.02])
    @pytest.mark.parametrize("since", [1, 2, 3, 4, 6, 12])
    def test_a_slowdown_is_the_new_baseline(self, since, noise):
        history = np.vstack([steady(noise=noise), steady(since, noise=noise, level=130, seed=1)])
        (same,) = check(history, 130)
        assert same.status == "ok"
        assert same.baseline == pytest.approx(130, rel=0.02)
        assert blocked(check(history, 160))

    @pytest.mark.parametrize("since", [1, 2, 3, 5])
    @pytest.mark.parametrize("step", [1.04, 1.08, 1.3])
    def test_a_slowdown_of_the_whole_suite_is_not_laid_on_the_next_run(self, step, since):
        runs = steady(41 + since, 50, 0.02)
        runs[40:] *= step
        assert not blocked(check(runs[:-1], runs[-1]))

    def test_three_runs_at_150_let_150_pass(self):
        assert check(then(steady(), 150, 150, 150), 150)[0].status == "ok"

    @pytest.mark.parametrize("since", [2, 3, 4, 12])
    def test_going_back_on_a_speed_up_is_caught(self, since):
        history = np.vstack([steady(), steady(since, level=70, seed=1)])
        assert [check(history, value)[0].status for value in (70, 100)] == ["ok", "slower"]

    def test_a_speed_up_is_not_credited_to_the_next_run(self):
        (case,) = check(then(steady(), 70), 70)
        assert (case.status, case.baseline) == ("ok", 70)

    @pytest.mark.parametrize("outlier", [0, 50, 90, 130, 1000])
    @pytest.mark.parametrize("since", [0, 1, 5])
    def test_one_outlier_neither_blames_the_next_run_nor_blinds_the_gate(self, outlier, since):
        history = then(steady(), outlier, *[100] * since)
        (case,) = check(history, 100)
        assert case.status == "ok"
        assert case.baseline == pytest.approx(100, rel=0.02)
        assert blocked(check(history, 1.5 * max(history[-1, 0], 100)))


class TestCounters:
    @pytest.mark.parametrize("others", [0, 3, 300])
    @pytest.mark.parametrize(
        ("usual", "now", "blocks"), [(100, 103, False), (100, 104, True), (0, 0, False), (0, 1, True)]
    )
    def test_any_step_past_min_change_blocks(self, usual, now, blocks, others):
        runs = np.hstack([then(np.full((20, 1), usual), now), steady(21, others, 0.1)])
        counter = check(runs[:-1], runs[-1], unit="B")[0]
        assert (counter.blocks, counter.baseline, counter.spread) == (blocks, usual, 0)

    @pytest.mark.parametrize("since", [1, 2, 10])
    def test_a_counter_that_has_stepped_is_still_exact(self, since):
        history = then(np.full((10, 1), 1000.0), *[1005] * since)
        assert not blocked(check(history, 1005, unit="B", min_change="0%"))
        assert blocked(check(history, 1006, unit="B", min_change="0%"))

    def test_counters_change_nothing_for_the_timings(self):
        timings = steady(41, 6) * steady(41, 1, 0.1, level=1, seed=1)
        mixed = np.hstack([timings, np.full((41, 30), 7.0)])
        alone, among = (against_history(runs[:-1], runs[-1]) for runs in (timings, mixed))
        assert among.detectable[:6] == pytest.approx(alone.detectable)


class TestReferences:
    @pytest.fixture(params=[0.0, 0.1], ids=["steady machine", "noisy machine"])
    def history(self, request):
        both = steady(40, 2) * steady(40, 1, request.param, level=1, seed=1)
        return [run(value, reference=reference) for value, reference in both]

    def test_a_machine_that_slows_both_does_not_block(self, history):
        assert not blocked(check(history, run(150, reference=150)))

    @pytest.mark.parametrize("machine", [1.0, 1.2])
    def test_a_slowdown_within_the_noise_of_the_machine_is_caught(self, history, machine):
        assert blocked(check(history, run(110 * machine, reference=100 * machine)))

    @pytest.mark.parametrize("reference", [95, 80, 50, 0])
    def test_a_reference_that_alone_got_faster_does_not_block(self, history, reference):
        assert not blocked(check(history, run(101, reference=reference)))

    def test_a_faster_reference_on_a_slow_machine_does_not_block(self):
        both = steady(40, 2) * steady(40, 1, 0.1, level=1, seed=1)
        assert not blocked(check([run(a, reference=b) for a, b in both], run(115, reference=115 * 0.6)))

    def test_a_faster_reference_hides_no_slowdown(self, history):
        assert blocked(check(history, run(200, reference=50)))

    def test_a_run_without_its_reference_is_still_judged(self, history):
        assert blocked(check(history, 200))


def test_twice_the_cost_on_a_wild_history_stops_the_merge_once_it_is_repeated_above_every_run():
    wild = np.array([100, 40, 260, 90, 310, 55, 120, 200]) + 0.5
    found = [check(wild, *attempts)[0] for attempts in ([340], [340, 345], [290, 295])]
    assert [(case.status, case.undecided) for case in found] == [
        ("suspect", False),
        ("suspect", True),
        ("suspect", False),
    ]

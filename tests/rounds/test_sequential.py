"""The sequential test and its schedule, on a made-up machine."""

import math

import numpy as np
import pytest

from gate.model.rounds import Round
from gate.stats import sequential
from tests.rounds.support import PaperMeter, compare, side, simulate


def scripted(changes, **options):
    """A meter that gives each case its changes in percent, over and over."""
    taken = dict.fromkeys(changes, 0)

    def draw(name):
        taken[name] += 1
        return Round(100.0, 100 + changes[name][(taken[name] - 1) % len(changes[name])])

    return PaperMeter(draw, **options)


def outcome(changes, max_time=None, settings=None, **options):
    meter, values = scripted(changes, **options), dict.fromkeys(changes, 100)
    return compare(meter, side(values), side(values), max_time, **settings or {}), meter


def share(finding, trials, **options):
    runs = [simulate(seed, **options)[0] for seed in range(trials)]
    return sum(any(each.finding == finding for each in found.values()) for found in runs) / trials


def test_the_looks_together_spend_the_budget_and_no_more():
    counts = np.arange(1, 40)
    early = sequential.share_of_budget(counts, final=False)
    spent = np.cumsum(early) - early + sequential.share_of_budget(counts, final=True)
    assert spent == pytest.approx(1.0)
    assert list(early[:2]) == [0, 0]


def test_the_worked_example_of_the_manual():
    found, _ = outcome({"parse": [5.1, 6.2, 4.4, 5.6, 4.9], **{f"other{n}": [0.4, -0.5] for n in range(7)}})
    parse = found["parse"]
    assert (parse.finding, len(parse.rounds), parse.method) == ("slower", 5, "lockstep")
    assert [round(100 * x, 1) for x in (parse.change, *parse.interval)] == [5.2, 4.4, 6.1]
    assert 0.03 <= parse.detectable <= parse.change


def test_settled_cases_get_no_more_rounds():
    found, meter = outcome({"a": [0.3, -0.2], "b": [10, 11, 9], "c": [-20, -21], "d": [0.1, 0.5]})
    assert {name: each.finding for name, each in found.items()} == {"a": "ok", "b": "slower", "c": "faster", "d": "ok"}
    assert meter.asked[:2] == [["a", "b", "c", "d"]] * 2 and set(map(tuple, meter.asked[2:])) == {("b",)}


def test_a_steady_change_below_min_change_does_not_block_however_sure_it_is():
    assert outcome({"a": [2.4, 2.6, 2.5]})[0]["a"].finding == "ok"
    assert outcome({"a": [8.4, 8.6, 8.5]}, settings={"min_change": "10ms"})[0]["a"].finding == "ok"


def test_what_looks_slower_without_proof_is_suspect_and_says_how_much_time_it_lacks():
    found, meter = outcome({"a": [25, -10, 20, -5]}, max_time=12)
    assert found["a"].finding == "suspect" and found["a"].seconds_needed > 5
    assert found["a"].interval[0] < 0 < found["a"].change < found["a"].detectable
    assert 8 < meter.now <= 12


def test_a_wild_round_hides_no_slowdown():
    found, _ = outcome({"a": [10, -45, 11, 9, 10, 10.5, 9.5, 10, 11, 9], "b": [0, 0.4], "c": [0.2, 0]}, max_time=60)
    assert found["a"].finding == "slower" and found["a"].change == pytest.approx(0.10, abs=0.01)


def test_a_round_whose_turns_were_disturbed_is_left_out():
    rounds = iter([Round(100, 110, 0.005), Round(100, 70, 0.2), *[Round(100, x, 0.005) for x in (111, 109, 110) * 3]])
    found = compare(PaperMeter(lambda _: next(rounds)), side({"a": 100}), side({"a": 100}))
    assert found["a"].finding == "slower" and 70 not in [each.head for each in found["a"].rounds]


@pytest.mark.parametrize(("changes", "finding"), [([60], "suspect"), ([500], "slower"), ([60, 62], "slower")])
def test_when_starts_are_capped_only_a_gross_change_is_proven(changes, finding):
    found, meter = outcome({"a": changes}, starts=len(changes))
    assert (found["a"].finding, len(meter.asked)) == (finding, len(changes))


def test_the_default_time_has_a_floor_of_rounds_and_a_set_time_has_none():
    many = {f"c{n}": [30, 35, 25, 31] for n in range(40)}
    assert min(len(each.rounds) for each in outcome(many, method="alternating")[0].values()) >= 4
    assert outcome(many, max_time=25, method="alternating")[1].asked == []


@pytest.mark.parametrize(
    ("unit", "base", "head", "finding"),
    [("ms", 2, 3, "suspect"), ("ms", 2, 6, "slower"), ("B", 2, 3, "slower"), ("B", 0, 8, "slower"), ("B", 0, 0, "ok")],
)
def test_a_rounded_time_is_no_counter(unit, base, head, finding):
    meter = PaperMeter(lambda _: Round(base, head), method="alternating")
    found = compare(meter, side({"a": base}, unit), side({"a": head}, unit))["a"]
    assert found.finding == finding
    assert math.isinf(found.change) == (base == 0 < head)


def test_a_rate_that_falls_is_slower():
    rates = iter([90.1, 91.2, 90.6, 90.9, 90.4, 91.0] * 5)
    meter = PaperMeter(lambda _: Round(100.3, next(rates)))
    found = compare(meter, side({"a": 100}, "ops/s"), side({"a": 91}, "ops/s"))["a"]
    assert found.finding == "slower" and found.change == pytest.approx(0.105, abs=0.01)


def test_turns_that_met_the_other_speed_do_not_move_a_round():
    change, error = sequential.summarise_turns(np.array([0.05, 0.049, 0.051, 0.64, 0.05, -0.54, 0.052, 0.048]))
    assert change == pytest.approx(0.05, abs=0.001) and error < 0.002


@pytest.mark.simulation
@pytest.mark.parametrize(("cases", "trials"), [(1, 1000), (10, 500), (200, 100)])
def test_the_budget_holds_with_heavy_tails_and_no_help_from_min_change(cases, trials):
    # A budget of 10% can be told from twice itself in far fewer trials than one of 2%.
    blocked = share("slower", trials, cases=cases, spread=0.1, min_change="0.01%", false_alarms="10%")
    assert blocked <= 0.11


@pytest.mark.simulation
def test_the_default_budget_holds_when_starts_are_capped():
    assert share("slower", 600, cases=3, spread=0.05, starts=2, min_change="0.01%") <= 0.025


@pytest.mark.simulation
def test_harmless_commits_seldom_end_suspect():
    assert share("suspect", 150, cases=8, spread=0.03) <= 0.1


@pytest.mark.simulation
@pytest.mark.parametrize(("cases", "slower", "floor"), [(8, 0.05, 0.9), (8, 0.1, 0.97), (200, 0.05, 0.8)])
def test_small_slowdowns_are_caught_within_six_plain_runs(cases, slower, floor):
    trials = [simulate(seed, cases, 0.015, slower) for seed in range(150 if cases < 100 else 30)]
    assert np.mean([found["c0"].finding == "slower" for found, _ in trials]) >= floor
    assert np.mean([cost for _, cost in trials]) <= 6
    assert np.mean([low <= slower <= high for found, _ in trials for low, high in [found["c0"].interval]]) >= 0.88

"""How the time is spent, on a clock that only the rounds advance."""

from types import SimpleNamespace

import pytest

from gate.measure import schedule
from gate.measure.evidence import Evidence
from gate.measure.meter import Taken
from gate.measure.methods import alternating, slices, waiting
from gate.measure.ratios import rounds_of
from gate.measure.schedule import Allowance, take_rounds
from gate.measure.sides import Side, measured
from gate.model.rounds import CaseId, Doubt
from tests.support import run

NAMES = "abcdefgh"
A, B = (CaseId(None, name, None) for name in "ab")


def side(**values):
    runs = [run(dict.fromkeys(NAMES, 100) | values)]
    return Side(None, runs, 9.0, 1.0, measured(runs))


class PaperMeter:
    """Starting a side takes one second, and so does each case."""

    def __init__(self, whole, narrowed):
        self.now, self.asked, self.can_narrow, self.lost = 18.0, [], True, set()
        self.heads, self.method, self.ruled_out = {True: whole, False: narrowed}, waiting.METHOD, False

    def method_of(self, _):
        return self.method

    def has_ruled_out(self, *_):
        return self.ruled_out

    def round(self, base, _, ids, *, whole):
        self.asked.append("whole" if whole else "".join(id_.name for id_ in ids))
        self.now += 2 * (1 + len(NAMES if whole else ids))
        heads = {id_: case for id_, case in self.heads[whole].cases.items() if whole or id_ in ids}
        return Taken(rounds_of(base.cases, heads, self.method), whole)


@pytest.fixture
def measure(monkeypatch):
    def call(doubts, seconds=None, starts=None, whole=100, narrowed=100, first=waiting.METHOD, ruled_out=False):
        meter, evidence = PaperMeter(side(a=whole), side(a=narrowed)), Evidence()
        meter.ruled_out = ruled_out
        monkeypatch.setattr(schedule, "time", SimpleNamespace(monotonic=lambda: meter.now))
        evidence.add(Taken(rounds_of(side().cases, side(a=whole).cases, first), whole=True))
        take_rounds(meter, evidence, side(), side(), lambda _: doubts, Allowance(0.0, seconds, starts))
        return meter, [each.head.value for each in evidence.rounds()[A]]

    return call


def test_nothing_is_measured_without_a_doubt(measure):
    assert measure({})[0].asked == []


def test_a_slight_doubt_gets_under_three_plain_runs_and_a_suspect_more(measure):
    meter, _ = measure({A: Doubt.SLIGHT, B: Doubt.SUSPECT})
    assert meter.asked == ["ba"] + ["b"] * 9
    assert 6 * 9 < meter.now <= 7 * 9


def test_a_case_near_the_limit_gets_a_second_round_even_if_the_first_used_up_the_time(measure, monkeypatch):
    monkeypatch.setattr("gate.measure.tuning.PLAIN_RUNS", dict.fromkeys(Doubt, 2))
    assert measure({A: Doubt.NEAR, B: Doubt.SLIGHT})[0].asked == ["a"]


def test_a_large_slowdown_gets_its_rounds_however_long_they_take(measure):
    assert len(measure(dict.fromkeys(side().cases, Doubt.LARGE))[1]) == 12


def test_no_round_begins_that_the_users_limits_have_no_room_for(measure):
    assert measure({A: Doubt.LARGE}, seconds=29)[0].asked == ["a", "a"]
    assert measure({A: Doubt.LARGE}, starts=3)[0].asked == ["a", "a", "a"]


@pytest.mark.parametrize(("whole", "narrowed"), [(200, 100), (100, 200)])
def test_narrowed_rounds_that_disagree_do_not_count_and_are_taken_no_more(measure, whole, narrowed):
    meter, heads = measure({A: Doubt.SUSPECT}, starts=4, whole=whole, narrowed=narrowed)
    assert (meter.asked, heads) == (["a", "a", "whole", "whole"], [whole] * 3)


@pytest.mark.parametrize(
    ("narrowed", "counts"), [((100, 101, 99), False), ((100, 108, 88), True), ((60, 30, 99), False), ((30, 109), True)]
)
def test_narrowed_rounds_may_differ_from_the_whole_ones_by_their_own_noise(narrowed, counts):
    evidence = Evidence()
    for value, whole in (110, True), *((value, False) for value in narrowed):
        evidence.add(Taken(rounds_of(side().cases, side(a=value).cases, waiting.METHOD), whole))
    assert len(evidence.rounds()[A]) == 1 + counts * len(narrowed)


def test_narrowed_rounds_that_agree_count(measure):
    assert measure({A: Doubt.SUSPECT}, starts=2, whole=105, narrowed=106)[1] == [105, 106, 106]


def test_slices_that_turn_out_to_mislead_are_forgotten(measure):
    meter, heads = measure({A: Doubt.SUSPECT}, starts=1, first=slices.METHOD, ruled_out=True)
    assert (meter.asked, len(heads)) == (["whole"], 1)


def test_slices_that_may_hide_a_slowdown_give_way_to_the_plain_round_when_measuring_ends():
    meter, evidence = PaperMeter(side(), side()), Evidence()
    for head, method in (side(a=200), alternating.METHOD), (side(), slices.METHOD):
        evidence.add(Taken(rounds_of(side().cases, head.cases, method), whole=True))
    take_rounds(meter, evidence, side(), side(a=200), lambda _: {}, Allowance(0.0, None, 0))
    assert [(each.method, each.head.value) for each in evidence.rounds()[A]] == [("alternating", 200)]
    assert evidence.rounds()[B][0].paused


def test_a_case_that_needs_another_method_is_not_kept_waiting_by_the_others():
    meter, evidence = PaperMeter(side(), side()), Evidence()
    evidence.add(Taken(rounds_of(side().cases, side().cases, waiting.METHOD), whole=True))
    all_cases = meter.round
    meter.round = lambda base, head, ids, whole: all_cases(base, head, ids[:1], whole=whole)
    take_rounds(meter, evidence, side(), side(), lambda _: dict.fromkeys((A, B), Doubt.SUSPECT), Allowance(0, None, 4))
    assert meter.asked == ["a", "b", "a", "b"]


def test_a_change_that_is_blocked_anyway_gets_less_time(measure):
    assert 4 * 9 < measure({A: Doubt.BLOCKED})[0].now <= 4.5 * 9


def test_if_not_all_slight_doubts_fit_into_the_time_the_slowest_ones_are_measured(monkeypatch):
    meter, evidence = PaperMeter(side(), side()), Evidence()
    monkeypatch.setattr(schedule, "time", SimpleNamespace(monotonic=lambda: meter.now))
    evidence.add(Taken(rounds_of(side().cases, side(f=102, c=101, g=100.5).cases, waiting.METHOD), whole=True))
    doubts = dict.fromkeys(side().cases, Doubt.SLIGHT)
    take_rounds(meter, evidence, side(), side(), lambda _: doubts, Allowance(0.0, None, None))
    assert meter.asked == ["fcg"]

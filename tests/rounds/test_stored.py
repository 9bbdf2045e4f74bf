"""A comparison goes into the history with its method, and comes back as the verdict that was given."""

from dataclasses import replace

import pytest

import gate
from gate.commands.record import with_comparisons
from gate.history import encoding
from gate.judge.replay import all_series
from tests.core.comparisons import measured, rounds
from tests.support import run


def stored(**cases):
    """The verdict on these rounds, and the run as it is read back from its file."""
    results = run(dict.fromkeys(cases, 100.5), machine="m")
    verdict = gate.check(results, context=measured(**cases))
    return verdict, encoding.decode(encoding.encode(with_comparisons(results, verdict).record), "file")


def replayed(record, **settings):
    return all_series([record], gate.Thresholds.from_dict(settings))[0].judge(0)


def test_replay_gives_the_verdict_that_was_given():
    given, record = stored(
        slower=rounds(105.1, 105.3, 104.9, 105.2),
        same=rounds(100.2),
        faster=rounds(80.1, 80.3),
        wild=rounds(213, 430, 105, 410, 110, method="alternating"),
    )
    again = replayed(record)
    assert {case.status for case in given.cases} == {"slower", "ok", "faster", "suspect"}
    for case in given.cases:
        (other,) = (each for each in again.cases if each.name == case.name)
        for key in "status", "blocks", "undecided", "method", "rounds", "against":
            assert getattr(other, key) == getattr(case, key)
        assert other.change == pytest.approx(case.change, abs=1e-5)
    assert [case.name for case in replayed(record, min_change="10%").cases if case.blocks] == ["wild"]


@pytest.mark.parametrize(("method", "status"), [("lockstep", "suspect"), (None, "slower")])
def test_only_ratios_of_the_same_method_vouch_for_a_pair(method, status):
    history = [stored(a=rounds(100.1 + number % 3 / 10, method=method))[1] for number in range(20)]
    pair = run({"a": {"value": 112, "base": {"value": 100}}}, machine="m")
    assert gate.check(pair, history).cases[0].status == status


def test_comparisons_change_neither_the_id_nor_the_lines_that_earlier_releases_read():
    _, record = stored(a=rounds(100.2))
    plain = replace(record, comparisons=None)
    assert encoding.run_id(record) == encoding.run_id(plain)
    assert encoding.encode(record).splitlines()[1:4] == [*encoding.encode(plain).splitlines()[1:], b""]
    with pytest.raises(encoding.Damaged):
        encoding.decode(encoding.encode(record).replace(b'"ok"', b'"no"'), "file")


def test_a_results_file_cannot_bring_its_own_verdict():
    pair = {"value": 300, "base": {"value": 100}, "comparison": ["lockstep", 9, 0.0, 0.001, "ok"]}
    assert gate.check(run({"a": pair})).exit_code == 1

"""`gate backtest`."""

from pathlib import Path

import pytest

from gate import Thresholds
from gate.backtest import replay, suggest
from gate.history import Store
from tests.support import check, run, steady

LEVELS = {"quiet": 100, "spiky": 100, "slowed": 100}


@pytest.fixture
def history(cli):
    """`spiky` jumps once and comes back; `slowed` jumps and stays."""
    runs = [*steady(LEVELS), run(LEVELS | {"spiky": 150}), *steady(LEVELS, count=10, seed=1)]
    runs += steady(LEVELS | {"slowed": 150}, count=10, seed=2)
    Store.open("kept", None).add([each.record for each in runs], set())
    return runs


def test_it_tells_noise_from_a_real_slowdown_and_names_the_causes(cli, history):
    found = cli("backtest", "--history", "kept", "--json").json
    causes = [(block["fate"], block["causes"][0]["name"], block["causes"][0]["rule"]) for block in found["blocks"]]
    assert causes == [("noise", "spiky", "history"), ("real", "slowed", "history")]
    assert all(case["detectable"] >= 0.03 for case in found["cases"])
    text = cli("backtest", "--history", "kept").out
    assert "2 of 41 runs would have been blocked" in text
    assert "1 of those looks real, and 1 looks like noise" in text


def test_it_blocks_what_check_blocks_even_during_a_trial(history):
    cases = {"quiet": {"max": "100.3ms"}}
    expected = sum(check(each, history[:index], cases=cases).outcome != "pass" for index, each in enumerate(history))
    heard = []
    settings = Thresholds.from_dict({"cases": cases, "advisory": True})
    result = replay([each.record for each in history], settings, lambda *progress: heard.append(progress))
    assert result.blocked == expected > 5
    assert ("quiet", "max") in {(cause.name, cause.rule) for block in result.blocks for cause in block.causes}
    assert heard[-1] == (41, 41)


def test_suggested_limits_pass_the_history_catch_a_slowdown_and_keep_other_settings(cli, history):
    Path("thresholds.yaml").write_text("false_alarms: 1%\ncases:\n  quiet: {max: 1ms, min_change: 5%}\n")
    settings = Thresholds.from_yaml(cli("backtest", "--history", "kept", "--suggest").out)
    assert (settings.false_alarms, settings.rule("quiet").min_change) == (0.01, 0.05)
    limits = {name: settings.rule(name).limits[0].amount for name in LEVELS}
    assert 102 < limits["quiet"] < 110
    assert 152 < limits["slowed"] < 170


def test_suggestions_follow_the_direction_the_reference_and_the_machine():
    case = {"value": 1000, "reference": {"value": 500}}
    records = [run({"no: *": case}, "req/s", machine="X").record] * 5
    settings = Thresholds.from_yaml(suggest(records, Thresholds()))
    assert {limit.key: limit.amount for limit in settings.rule("no: *", machine="X").limits} == {
        "min": 970,
        "min_relative_speed": 1.94,
    }
    assert not settings.rule("no: *", machine="Y").limits


def test_an_empty_history_says_how_to_fill_it(cli):
    done = cli("backtest")
    assert (done.code, "gate record" in done.err) == (2, True)

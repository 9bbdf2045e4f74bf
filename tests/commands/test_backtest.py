"""`speed-gate backtest`."""

import json
import re
from pathlib import Path

import pytest

from gate import Thresholds
from gate.backtest import replay, suggest
from gate.history.store import Store
from tests.support import check, run, steady, write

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


def test_it_answers_first_with_the_size_of_each_blocked_slowdown(cli, history):
    answer, blocks, *_ = cli("backtest", "--history", "kept").out.split("\n\n")
    assert (answer.startswith("2 of 41 runs"), len(answer.splitlines())) == (True, 3)
    assert [bool(re.search(r"(49|50)[.\d]*% slower", row)) for row in blocks.splitlines()[1:]] == [True, True]


@pytest.mark.parametrize("with_commits", [True, False])
def test_it_covers_every_shard_though_the_newest_run_lacks_one(cli, with_commits):
    for number in range(17):
        commit = {"commit": f"{number // 2 + 1:040x}"} if with_commits else {}
        shard = write("r.json", {("parse", "render")[number % 2]: 100 + number / 10}, **commit)
        cli("record", shard, "--history", "kept")
    assert {case["name"] for case in cli("backtest", "--history", "kept", "--json").json["cases"]} == {
        "parse",
        "render",
    }
    settings = Thresholds.from_yaml(cli("backtest", "--history", "kept", "--suggest").out)
    assert {entry.name for entry in settings.entries} == {"parse", "render"}


def test_a_suggestion_from_gos_imported_history_fits_its_next_run(cli):
    def entry(number):
        bench = {"name": "BenchmarkSort", "value": 100 + number % 3, "unit": "ns/op", "extra": "1000 times\n8 procs"}
        return {"commit": {"id": f"{number + 1:040x}"}, "date": 1.7e12 + number, "tool": "go", "benches": [bench]}

    data = {"repoUrl": "https://forge.invalid/demo", "entries": {"Go": [entry(number) for number in range(4)]}}
    Path("data.js").write_text(f"window.BENCHMARK_DATA = {json.dumps(data)}")
    cli("import", "data.js", "--history", "kept")
    Path("thresholds.yaml").write_text(cli("backtest", "--history", "kept", "--suggest").out)
    codes = []
    for value in 101, 200:
        Path("out.txt").write_text(f"pkg: example.com/demo\nBenchmarkSort-8 \t 1000 \t {value} ns/op\nPASS\n")
        codes.append(cli("check", "out.txt", "--history", "kept", "--suite", "Go").code)
    assert codes == [0, 1]
    assert "https://forge.invalid/demo" in cli("history", "export", "--history", "kept").out

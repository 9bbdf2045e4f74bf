"""`check`, `backtest` and the report hold a run against the same baseline."""

import random
from pathlib import Path

import pytest

from tests.report.sample import data
from tests.support import commit, write

HISTORY = "--history", "kept"


def record(cli, cases, day, unit="ms", **top):
    time = f"2026-03-{day:02}T12:00:00Z"
    assert cli("record", write("r.json", cases, unit, time=time, **{"machine": "M", **top}), *HISTORY).code == 0


def check(cli, cases, unit="ms", **top):
    verdict = cli("check", write("now.json", cases, unit, **{"machine": "M", **top}), "--json", *HISTORY).json
    return {case["name"]: case for case in verdict["cases"]}


@pytest.mark.parametrize(("own_runs", "status"), [(19, "ok"), (20, "slower")])
def test_they_agree_on_a_history_with_imports_shards_and_bases(cli, origin, own_runs, status):
    rng = random.Random(0)
    Path("old").mkdir()
    for number in range(60):
        wild = {name: 100 * rng.lognormvariate(0, 0.3) for name in ("alone", "paired")}
        write(f"old/{number}.json", wild, time=f"2026-01-01T00:{number:02}:00Z")
    cli("import", "old", *HISTORY)
    for day in range(1, own_runs + 1):
        commit()
        record(cli, {"alone": 100 + rng.random()}, day)
        record(cli, {"paired": {"value": 100 + rng.random(), "base": {"value": 100 + rng.random()}}}, day)

    head = commit()
    shards = {"alone": 108}, {"paired": {"value": 140, "base": {"value": 140}}}
    checked = check(cli, shards[0] | shards[1])
    assert (checked["alone"]["runs"], checked["paired"]["status"]) == (20 if own_runs == 20 else 79, "ok")
    assert (checked["alone"]["status"] == "slower") == (status == "slower")
    for shard in shards:
        record(cli, shard, 28)
    assert check(cli, shards[0] | shards[1]) == checked, "its own record changes nothing"

    replayed = cli("backtest", "--json", *HISTORY).json
    blocking = [cause["name"] for block in replayed["blocks"] if block["commit"] == head for cause in block["causes"]]
    assert blocking == [name for name, case in checked.items() if case["blocks"]]
    assert (replayed["runs"], len(replayed["cases"])) == (60 + own_runs + 1, 2)
    for case in replayed["cases"]:
        for key in "baseline", "spread", "detectable":
            assert case[key] == checked[case["name"]][key]

    assert cli("report", "--out", "site", *HISTORY).code == 0
    reported = {case["name"]: case for case in data(Path("site/index.html").read_text(encoding="utf-8"))["cases"]}
    for name, case in checked.items():
        assert reported[name]["status"] == case["status"]
        assert reported[name]["noise"]["size"] == pytest.approx(case["spread"], rel=0.01)


def test_runs_under_a_machines_former_name_keep_serving(cli):
    for day in range(1, 8):
        record(cli, {"a": 100 + day / 10}, day, machine="CPU")
    renamed = {"machine": "CPU, Linux", "former_machine": "CPU"}
    assert check(cli, {"a": 150}, **renamed)["a"]["status"] == "slower"
    record(cli, {"a": 150}, 9, **renamed)
    replayed = cli("backtest", "--json", *HISTORY).json
    assert (replayed["blocked"], [case["machine"] for case in replayed["cases"]]) == (1, ["CPU, Linux"])


def test_a_former_name_serves_only_a_case_that_alone_claims_it(cli):
    for day in range(1, 8):
        record(cli, {"Parse": 100 + day / 10, "Sort": 100 + day / 10}, day)
    now = {name: {"value": 100, "former_names": [name[2:]]} for name in ("x.Parse", "x.Sort", "y.Sort")}
    assert [check(cli, now)[name]["runs"] for name in now] == [7, 0, 0]


def test_a_full_name_decides_where_names_have_moved(cli):
    for day in range(1, 8):
        record(cli, {"Hex": {"value": 100 + day / 10, "full_name": "Hex-64"}}, day)
    checked = check(cli, {"Hex": 5, "Hex-64": 100})
    assert (checked["Hex"]["runs"], checked["Hex-64"]["runs"]) == (0, 7)


def test_a_history_of_rates_serves_a_time(cli):
    for day in range(1, 8):
        record(cli, {"a": 10 + day / 100}, day, "iter/sec")
    case = check(cli, {"a": 150})["a"]
    assert (case["status"], case["baseline"]) == ("slower", pytest.approx(100, rel=0.01))


def test_runs_of_another_version_of_a_benchmark_do_not_count(cli):
    for day, version in enumerate([None, "1", "1", "2", "2", "2"], 1):
        record(cli, {"a": {"value": 100 + day / 10, "version": version}}, day)
    assert [check(cli, {"a": {"value": 9, "version": version}})["a"]["runs"] for version in "123"] == [3, 3, 0]
    assert check(cli, {"a": 9})["a"]["runs"] == 6


def test_what_the_first_release_did_not_store_leaves_the_id_alone(cli):
    record(cli, {"a": 100}, 1)
    record(cli, {"a": {"value": 100, "version": "1", "former_names": ["b"]}}, 1, toolchain="CPython 3.12")
    assert len(cli("history", "list", "--json", *HISTORY).json) == 1


def test_a_sharded_history_fills_the_window(cli):
    Path("old").mkdir()
    for number in range(330):
        run, shard = divmod(number, 3)
        write(f"old/{number}.json", {f"case {shard}": 100 + run % 3}, machine="M", commit=f"{run + 1:040x}")
    cli("import", "old", *HISTORY)
    assert [case["runs"] for case in check(cli, {f"case {shard}": 99 for shard in range(3)}).values()] == [100] * 3

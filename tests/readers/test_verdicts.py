"""What is read has to reach the right verdict: names find their history, and units their direction."""

import json
from pathlib import Path

import pytest

from tests.readers.support import go, parse, sample
from tests.support import check, statuses


def steady(write):
    """Twenty runs that differ by under 1%."""
    return [parse(write(1 + index % 5 / 500)) for index in range(20)]


def put(package, time):
    return go(f"BenchmarkPut-8 \t100\t {time} ns/op", package=package)


def jmh(*rows):
    return [
        {"benchmark": name, "params": params, "primaryMetric": {"score": score, "scoreUnit": unit}}
        for name, params, score, unit in rows
    ]


@pytest.mark.parametrize(("package", "status"), [("shop/db", "slower"), ("shop/cache", "ok")])
def test_one_go_package_alone_finds_its_own_history(package, status):
    history = steady(lambda noise: put("shop/db", 100 * noise) + put("shop/cache", 200 * noise))
    assert statuses(check(parse(put(package, 200)), history))[f"{package}.BenchmarkPut"] == status


def test_each_jmh_parameter_has_its_own_history():
    def write(small, large):
        return jmh(("add", {"size": "1"}, small, "ns/op"), ("add", {"size": "1000"}, large, "ns/op"))

    history = steady(lambda noise: write(10 * noise, 900 * noise))
    assert statuses(check(parse(write(20, 900)), history)) == {"add (size=1)": "slower", "add (size=1000)": "ok"}


def test_a_halved_throughput_is_slower_and_a_halved_time_faster():
    def write(scale):
        return jmh(("rate", {}, 800 * scale, "ops/s"), ("time", {}, 800 * scale, "ns/op"))

    assert statuses(check(parse(write(0.5)), steady(write))) == {"rate": "slower", "time": "faster"}


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("plain.csv", "load [a=1, b=2]"),
        ("asv.json", "io.Load.time_read(8, 'csv')"),
        ("benchmarkdotnet.json", "Shop.Hash.Sha(N: 10) (Runtime=.NET 8.0)"),
        ("pytest-benchmark.json", "test_text.py::test_join[10]"),
    ],
)
def test_any_name_can_be_given_a_limit(cli, file, name):
    Path(file).write_text(sample(file), encoding="utf-8")
    Path("thresholds.yaml").write_text(f'cases:\n  "{name}":\n    max: 1ns\n')
    cases = cli("check", file, "--json").json["cases"]
    assert [case["name"] for case in cases if case["status"] == "over-limit"] == [name]


def test_a_history_of_times_is_no_baseline_for_a_size(cli):
    for index in range(8):
        Path("out.csv").write_text(f"name,value,unit\nload,10.{index},ms\n")
        cli("record", "out.csv", "--history", "past")
    Path("out.csv").write_text("name,value,unit\nload,5000,B\n")
    assert cli("check", "out.csv", "--history", "past", "--json").json["cases"][0]["status"] == "new"
    assert "Not comparable" in cli("check", "out.csv", "--history", "past").out


@pytest.mark.parametrize("results", ["empty.txt", "none-*.json"])
def test_an_empty_file_and_a_glob_that_matches_nothing_get_no_verdict(cli, results):
    Path("empty.txt").touch()
    done = cli("check", results)
    assert done.code == 2
    assert results in done.err


def test_the_manuals_examples_are_read(cli):
    page = (Path(__file__).parents[2] / "docs" / "harnesses.md").read_text(encoding="utf-8")

    def block(start):
        return start + page.split(f"\n{start}", 1)[1].partition("```")[0]

    assert len(parse(json.loads(block("{\n"))).cases) == 5
    assert len(parse(block("name,value")).cases) == 3
    Path("thresholds.yaml").write_text(block("pattern:"))
    Path("out.txt").write_text(block("boot took"))
    assert [(case["name"], case["value"]) for case in cli("read", "out.txt").json["cases"]] == [
        ("boot", 1250.5),
        ("first query", 38),
    ]

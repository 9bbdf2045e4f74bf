"""Another tool's history gets the names and units that the readers give the same harness."""

import json
from datetime import UTC, datetime

import pytest

from gate import importers
from gate.importers import export
from gate.model import Case, GateError, Measurement, Run
from gate.model.comparison import Comparison
from tests.readers.support import find, mains, parse, sample

FILL = "BenchmarkFill/size-64 (example.com/shop/a)"
PROCS = "1000 times\n2 procs"

# For each tool: our sample, and some of its results as github-action-benchmark stores them.
STORED = {
    "pytest": ("pytest-benchmark.json", [("test_text.py::test_join[10]", 1 / 2.659e-07, "iter/sec", "rounds: 5")]),
    "go": (
        "go.txt",
        [
            (FILL, 91.975, "ns/op\t 702.475 MB/s\t 3.000 hits/op\t 64 B/op\t 1 allocs/op", PROCS),
            (f"{FILL} - ns/op", 91.975, "ns/op", PROCS),
            (f"{FILL} - B/op", 64, "B/op", PROCS),
            (f"{FILL} - allocs/op", 1, "allocs/op", PROCS),
        ],
    ),
    "cargo": ("libtest.txt", [("decode", 12480.25, "ns/iter", "")]),
    "benchmarkjs": ("benchmarkjs.txt", [("fill 8 x 8 grid", 73.25, "ops/sec", "62 samples")]),
    "catch2": ("catch2.txt", [("chatty", 7.46395, "ns", "5 samples")]),
    "julia": ("julia.json", [("solve/sparse", 61.5, "ns", "gctime=0\nmemory=0\nallocs=0")]),
    "customSmallerIsBetter": ("custom-json.json", [("cold start", 182.5, "ms", "")]),
    "googlecpp": (
        "google-benchmark.json",
        [
            ("BM_Copy/64", 10.5, "us/iter", "iterations: 1000\ncpu: 10 us"),
            ("BM_Copy/64", 12.5, "us/iter", "iterations: 1000\ncpu: 12 us"),
            ("BM_Copy/64_mean", 11.5, "us/iter", "iterations: 2"),
            ("BM_Copy/64_stddev", 1.4, "us/iter", "iterations: 2"),
            ("BM_Gpu", 0, "us/iter", "iterations: 0"),
        ],
    ),
    "jmh": (
        "jmh.json",
        [
            ('shop.Cart.add ( {"size":"1000"} )', 2.5, "ops/ms", "threads: 1"),
            ("shop.Cart.total", 310.5, "ns/op", "threads: 1"),
            ("shop.Cart.total", 325.0, "ns/op", "threads: 1"),
        ],
    ),
}


def entry(tool, benches):
    benches = [dict(zip(("name", "value", "unit", "extra"), bench, strict=False)) for bench in benches]
    return {"commit": {"id": "c0ffee1"}, "date": 1746093600000, "tool": tool, "benches": benches}


HISTORY = {"lastUpdate": 1, "entries": {tool: [entry(tool, benches)] for tool, (_, benches) in STORED.items()}}


def imported(*entries):
    history = json.dumps({"lastUpdate": 1, "entries": {"Benchmark": entries}}, indent=2)
    return list(importers.parse(f"window.BENCHMARK_DATA = {history}".encode(), "data.js"))


@pytest.mark.parametrize("tool", STORED)
def test_imported_cases_are_those_that_the_reader_gives(tool):
    file, benches = STORED[tool]
    (run,), ours = imported(entry(tool, benches)), parse(sample(file))
    for case in run.cases:
        same = find(ours, *case.key)
        assert (case.value, case.unit, case.direction) == (pytest.approx(same.value), same.unit, same.direction)
    assert (run.commit, run.time.isoformat(), run.suite, run.machine) == (
        "c0ffee1",
        "2025-05-01T10:00:00+00:00",
        None,
        None,
    )


@pytest.mark.parametrize(
    "line",
    [
        [("BenchmarkA", 12, "ns/op\t 64 B/op", PROCS)],
        [("BenchmarkA", 12, "ns/op", PROCS), ("BenchmarkA - B/op", 64, "B/op", PROCS)],
        [("BenchmarkA - ns/op", 12, "ns/op", PROCS), ("BenchmarkA - B/op", 64, "B/op", PROCS)],
        [
            ("BenchmarkA", 12, "ns/op\t 64 B/op", PROCS),
            ("BenchmarkA - ns/op", 12, "ns/op", PROCS),
            ("BenchmarkA - B/op", 64, "B/op", PROCS),
        ],
    ],
)
def test_each_way_of_storing_a_go_line_counts_it_once(line):
    (run,) = imported(entry("go", line * 2))
    assert {case.key: case.samples for case in run.cases} == {
        ("BenchmarkA", None): (12, 12),
        ("BenchmarkA", "memory"): (64, 64),
    }


def test_a_custom_tool_says_which_way_is_better():
    (run,) = imported(entry("customBiggerIsBetter", [("free", 150, "MB")]))
    assert run.cases[0].direction == "higher"


def test_several_suites_keep_their_names():
    assert [run.suite for run in importers.parse(json.dumps(HISTORY).encode(), "data.json")] == list(STORED)


def test_a_history_is_found_after_a_banner_and_whatever_the_order_of_its_keys():
    text = 'Fetched {"files": 1}\n' + json.dumps(HISTORY, sort_keys=True)
    assert {run.suite for run in importers.parse(text.encode(), "data.json")} == set(STORED)


def test_a_history_given_as_one_run_points_to_import():
    with pytest.raises(GateError, match="`speed-gate import`"):
        parse(HISTORY)


def test_a_value_stored_as_null_is_left_out_with_a_warning():
    (run,) = imported(entry("cargo", [("a", None, "ns/iter"), ("b", 2, "ns/iter")]))
    assert list(mains(run)) == ["b"]
    assert "'a' has no value" in run.warnings[0]


def test_a_damaged_history_is_an_error():
    with pytest.raises(GateError, match=r"data\.js: line 1: the JSON is cut off"):
        list(importers.parse(f"window.BENCHMARK_DATA = {json.dumps(HISTORY)[:500]}".encode(), "data.js"))
    with pytest.raises(GateError, match=r"entries\.Benchmark\[0\]: benches\[0\]\.value is -1"):
        imported(entry("cargo", [("a", -1, "ns/iter")]))


def test_saved_comments_are_runs_in_their_order():
    logs = [sample("oneflow.txt").replace("2048.0", total) for total in ("2049.0", "2046.0")]
    text = "".join(
        f"<details>\n<summary>Speed stats:</summary>\n\n```\n{log}```\n</details>\n" for log in [logs[0], "", logs[1]]
    )
    assert importers.parse(text.encode(), "comments.txt") == [parse(log) for log in logs]


@pytest.mark.parametrize("format", [None, "asv"])
def test_a_folder_is_read_in_order_and_other_files_are_noted(tmp_path, format):
    (tmp_path / "runner").mkdir()
    for number in (10, 9):
        (tmp_path / "runner" / f"{number}.json").write_text(sample("asv.json").replace("8192", str(number)))
    (tmp_path / "runner" / "machine.json").write_text('{"machine": "runner", "version": 1}')
    notes = []
    runs = list(importers.load(tmp_path, format=format, note=notes.append))
    assert [find(run, "io.peakmem_read").value for run in runs] == [9, 10]
    assert ["machine.json holds no results" in note for note in notes] == [True]


def test_a_run_that_measured_nothing_does_not_stop_a_folder(tmp_path):
    (tmp_path / "1.json").write_text('{"commit_hash": "abc1234", "results": {}}')
    (tmp_path / "2.json").write_text(sample("asv.json"))
    notes = []
    assert len(list(importers.load(tmp_path, note=notes.append))) == len(notes) == 1


def test_a_folder_with_a_damaged_file_or_no_results_is_an_error(tmp_path):
    with pytest.raises(GateError, match="no file in this folder holds results"):
        list(importers.load(tmp_path, note=print))
    (tmp_path / "cut.json").write_text(sample("asv.json")[:200])
    with pytest.raises(GateError, match=r"cut\.json: .*cut off"):
        list(importers.load(tmp_path, note=print))


@pytest.mark.parametrize("tool", ["pytest", "go", "googlecpp", "julia", "cargo"])
def test_an_entry_without_a_tool_is_told_by_its_results(tool):
    stored = entry(tool, STORED[tool][1])
    assert imported({**stored, "tool": None}) == imported(stored)


@pytest.mark.parametrize("write", [export.write_csv, export.write_json_lines])
def test_an_export_keeps_how_each_case_compared_with_its_base(write):
    comparison = Comparison("lockstep", 12, 0.05, 0.01, "slower")
    case = Case("a", unit="ms", value=2.0, base=Measurement(1.9), comparison=comparison)
    text = "".join(write([Run((case,), time=datetime(2026, 1, 1, tzinfo=UTC)).record]))
    (run,) = importers.parse(text.encode(), "export")
    assert run.record.comparisons.at(0) == comparison
    with pytest.raises(GateError, match="'comparison' is damaged"):
        list(importers.parse(text.replace("lockstep", "magic").encode(), "export"))

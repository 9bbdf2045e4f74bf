"""What each harness's file means."""

import json
import subprocess
import sys

import pytest

from gate import reading
from gate.model import GateError
from tests.readers.support import FOLDER, SAMPLES, find, mains, parse, sample

JOIN = "test_text.py::test_join[10]"
FILL = "example.com/shop/a.BenchmarkFill/size-64"
SHA = "Shop.Hash.Sha(N: 10) (Runtime=.NET 8.0)"

# The file, its format, how many benchmarks it holds, and one of them.
MAIN = [
    ("asv.json", "asv", 4, "io.Load.time_read(8, 'csv')", 0.75, "s"),
    ("asv.json", "asv", 4, "io.peakmem_read", 8192, "B"),
    ("benchmarkdotnet.csv", "csv", 2, "Sha (N=1000)", 1204.5, "ns"),
    ("benchmarkdotnet.json", "benchmarkdotnet", 2, SHA, 52.5, "ns"),
    ("benchmarkjs.txt", "benchmarkjs", 2, "split, then join", 2450118, "ops/s"),
    ("benchmarkjs.txt", "benchmarkjs", 2, "fill 8 x 8 grid", 73.25, "ops/s"),
    ("bmf.json", "bmf", 2, "search", 2436.5, "ns"),
    ("catch2-no-analysis.txt", "catch2", 7, "vector / push", 5.3098, "ns"),
    ("catch2.txt", "catch2", 7, "vector / push", 6.21069, "ns"),
    ("catch2.xml", "catch2", 7, "deque / front / push", 7.12401, "ns"),
    ("pytest-codspeed.json", "pytest-codspeed", 2, "tests/test_kiln.py::test_fire", 11291.354166666666, "ns"),
    ("criterion.csv", "csv", 1, "hash/short", 255, "ns"),
    ("criterion.jsonl", "criterion", 2, "hash/long", 2500, "ns"),
    ("criterion.txt", "criterion", 2, "lex", 1.0025, "µs"),
    ("criterion.txt", "criterion", 2, "parse/a rather large document", 4.25, "ms"),
    ("custom-json.json", "custom-json", 2, "bundle", 412, "kB"),
    ("go.txt", "go", 3, FILL, 91.975, "ns"),
    ("google-benchmark.csv", "csv", 2, "BM_running_mean", 7.25, "µs"),
    ("google-benchmark.json", "google-benchmark", 3, "BM_Copy/64", 11.5, "µs"),
    ("google-benchmark.json", "google-benchmark", 3, "BM_Only", 20.5, "µs"),
    ("hyperfine-2.json", "hyperfine", 1, "build", 1.5, "s"),
    ("hyperfine.csv", "csv", 2, "sleep 0.004", 0.004998584, "s"),
    ("hyperfine.json", "hyperfine", 2, "sleep 0.004", 0.004998584, "s"),
    ("jmh.csv", "csv", 2, "shop.Cart.add (size=1)", 40500, "ops/s"),
    ("jmh.json", "jmh", 4, "shop.Cart.add (size=1000)", 2500, "ops/s"),
    ("jmh.json", "jmh", 4, "shop.Cart.total (mode=sample)", 325, "ns"),
    ("julia.json", "julia", 2, "solve/dense", 150.5, "ns"),
    ("libtest.txt", "libtest", 3, "decode", 12480.25, "ns"),
    ("libtest.txt", "libtest", 3, "store: setup", 1204, "ns"),
    ("native.json", "native", 2, "parse", 41.2, "µs"),
    ("oneflow.txt", "oneflow", 2, "bert (batch=8)", 20.48, "ms"),
    ("plain.csv", "csv", 2, "load [a=1, b=2]", 1234.5, "µs"),
    ("pyperf.json", "pyperf", 2, "startup", 0.022, "s"),
    ("pyperf.json", "pyperf", 2, "heap", 4096, "B"),
    ("pytest-benchmark.csv", "csv", 2, JOIN, 2.659e-07, "s"),
    ("pytest-benchmark.json", "pytest-benchmark", 2, JOIN, 2.659e-07, "s"),
    ("vitest-5.json", "vitest", 4, "sort.bench.js > small > sort > copy", 0.00027, "ms"),
    ("vitest.json", "vitest", 2, "sort.bench.ts > large > native", 12.5, "ms"),
]


@pytest.mark.parametrize(("file", "format", "count", "name", "value", "unit"), MAIN)
def test_a_file_is_detected_and_read(file, format, count, name, value, unit):
    run = reading.read(FOLDER / file)
    assert len(mains(run)) == count
    assert mains(run)[name] == (pytest.approx(value), unit)
    assert all(case.direction for case in run.cases if not case.metric and not case.error)
    assert not run.warnings
    assert reading.read(FOLDER / file, format=format) == run
    assert parse(run.to_dict()).to_dict() == run.to_dict()


def test_every_format_has_a_sample():
    assert {reading.read(FOLDER / file).harness for file in SAMPLES} | {"pattern", "query"} == set(reading.FORMATS)


@pytest.mark.parametrize(
    ("file", "name", "metric", "value", "direction"),
    [
        ("benchmarkdotnet.json", SHA, "memory", 112, "lower"),
        ("bmf.json", "search", "throughput", 410.5, "higher"),
        ("criterion.jsonl", "hash/short", "throughput", 2e9, "higher"),
        ("criterion.txt", "parse/a rather large document", "throughput", 235.29, "higher"),
        ("go.txt", FILL, "allocations", 1, "lower"),
        ("go.txt", FILL, "hits/op", 3, None),
        ("google-benchmark.csv", "BM_Copy/64", "Misses", 3, None),
        ("google-benchmark.json", "BM_Copy/64", "bytes_per_second", 5.5e6, "higher"),
        ("hyperfine-2.json", "build", "memory", 4096, "lower"),
        ("jmh.csv", "shop.Cart.add (size=1)", "gc.alloc.rate.norm", 24, "lower"),
        ("jmh.json", "shop.Cart.total (mode=sample)", "p0.99", 400, "lower"),
        ("julia.json", "solve/dense", "allocations", 4, "lower"),
        ("libtest.txt", "decode", "throughput", 820, "higher"),
        ("pytest-benchmark.json", JOIN, "items", 10, None),
    ],
)
def test_a_secondary_metric_has_its_own_direction(file, name, metric, value, direction):
    case = find(parse(sample(file)), name, metric)
    assert (case.value, case.direction) == (value, direction)


@pytest.mark.parametrize(
    ("file", "name", "samples"),
    [
        ("asv.json", "io.Load.time_read(1, 'csv')", (0.2, 0.25, 0.3)),
        ("criterion.jsonl", "hash/short", (250, 262.5)),
        ("google-benchmark.json", "BM_Copy/64", (10.5, 12.5)),
        ("jmh.json", "shop.Cart.add (size=1)", (39500, 41500)),
        ("jmh.json", "shop.Cart.total (mode=sample)", (325,)),
        ("pyperf.json", "startup", (0.021, 0.023, 0.022)),
    ],
)
def test_samples_are_kept_without_warm_ups_and_aggregates(file, name, samples):
    assert find(parse(sample(file)), name).samples == samples


def test_parameters_and_skipped_benchmarks_are_kept():
    assert find(parse(sample("pytest-benchmark.json")), JOIN).params == (("n", "10"),)
    assert parse(sample("asv.json")).skipped == ("io.Load.time_read(1, 'json')",)
    assert (
        parse(sample("google-benchmark.json")).skipped == parse(sample("google-benchmark.csv")).skipped == ("BM_Gpu",)
    )


def test_the_machine_is_a_processor_and_never_a_host():
    assert parse(sample("pyperf.json")).machine == "Xeon 8370C, 4 CPUs"
    assert parse(sample("google-benchmark.json")).machine is None


def test_commit_and_time_come_from_the_file():
    run = parse(sample("asv.json"))
    assert (run.commit, run.time.isoformat()) == ("ab" * 20, "2025-05-01T10:00:00+00:00")
    assert parse(sample("pytest-benchmark.json")).commit is None


@pytest.mark.parametrize(
    ("file", "old", "new", "name"),
    [
        ("asv.json", "0.75", "null", "io.Load.time_read(8, 'csv')"),
        ("benchmarkdotnet.csv", "47.5 ns", "NA", "Sha (N=10)"),
        ("benchmarkdotnet.json", '"Statistics": {', '"Statistics": null, "Other": {', SHA),
        ("benchmarkjs.txt", "(62 runs", "(0 runs", "fill 8 x 8 grid"),
        ("google-benchmark.csv", "false", "true", "BM_Gpu"),
        ("google-benchmark.json", '"skipped"', '"error_occurred"', "BM_Gpu"),
        ("libtest.txt", "bench:      12,480.25 ns/iter (+/- 310.50) = 820 MB/s", "FAILED", "decode"),
    ],
)
def test_a_failed_benchmark_is_a_case_with_an_error(file, old, new, name):
    assert find(parse(sample(file).replace(old, new)), name).error


def test_asv_files_of_version_1_are_read():
    results = {"time_a": 0.5, "time_b": {"params": [["<Db at 0x7f12>", "2"]], "result": [1.0, None]}}
    run = parse({"commit_hash": "abc1234", "results": results, "version": 1})
    assert mains(run) == {"time_a": (0.5, "s"), "time_b(<Db>)": (1.0, "s"), "time_b(2)": "failed"}


def test_asv_keeps_environments_and_objects_of_one_repr_apart():
    results = {"time_b": {"params": [["<Db at 0x7f12>", "<Db at 0x7f99>"]], "result": [1.0, 2.0]}}
    run = parse({"commit_hash": "abc1234", "results": results, "params": {"cpu": "M2"}, "env_name": "conda-py3.12"})
    assert (list(mains(run)), run.machine) == (["time_b(<Db>)", "time_b(<Db> #2)"], "M2, conda-py3.12")


def test_vitest_5_has_failed_and_skipped_tests_and_no_path_in_its_names():
    run = parse(sample("vitest-5.json"))
    assert mains(run)["sort.bench.js > small > boom"] == "Error: no data"
    assert run.skipped == ("sort.bench.js > small > later",)
    assert parse(sample("vitest-5.json").replace("/shop/src/", r"D:\\a\\src\\")) == run


def test_pkgbenchmark_wraps_the_same_results():
    assert parse({"name": "Shop", "benchmarkgroup": sample("julia.json")}) == parse(sample("julia.json"))


def test_a_command_that_exited_with_an_error_is_measured_with_a_warning():
    run = parse({"results": [{"command": "grep x", "mean": 0.5, "exit_codes": [0, 2]}]})
    assert mains(run) == {"grep x": (0.5, "s")}
    assert "exit code 0 or 2" in run.warnings[0]


def test_commands_of_one_name_are_told_apart_by_their_parameters():
    run = parse({"results": [{"command": "zip", "mean": n, "parameters": {"level": str(n)}} for n in (1, 9)]})
    assert mains(run) == {"zip (level=1)": (1, "s"), "zip (level=9)": (9, "s")}


def test_the_json_of_several_programs_in_one_log_is_one_run():
    first = sample("google-benchmark.json")
    assert len(mains(parse(f"{first}next program\n{first.replace('BM_', 'Other_')}"))) == 6
    with pytest.raises(GateError, match="cut off"):
        parse(first + first[:400])


def test_a_counter_that_is_not_a_measurement_is_left_out_with_a_warning():
    run = parse(sample("google-benchmark.json").replace('"misses": 3.0', '"misses": NaN'))
    assert "misses" not in {case.metric for case in run.cases}
    assert "BM_Copy/64 [misses]" in run.warnings[0]


@pytest.mark.parametrize(
    ("file", "key"),
    [
        ("benchmarkdotnet.json", "Mean"),
        ("criterion.jsonl", "typical"),
        ("custom-json.json", "value"),
        ("google-benchmark.json", "real_time"),
        ("hyperfine.json", "command"),
        ("jmh.json", "scoreUnit"),
        ("julia.json", "times"),
        ("pytest-benchmark.json", "stats"),
        ("vitest.json", "fullName"),
    ],
)
def test_a_missing_key_is_named_with_the_file(file, key):
    with pytest.raises(GateError, match=f"^out.txt: .*lacks the key '{key}'"):
        parse(sample(file).replace(f'"{key}"', '"other"'))


@pytest.mark.parametrize(
    "text",
    [
        '{"cases": [{"name": "a", "value": 9, "value": 1}]}',
        '{"a": {"latency": {"value": 9}}, "a": {"latency": {"value": 1}}}',
    ],
)
def test_a_key_given_twice_is_refused(text):
    with pytest.raises(GateError, match="twice"):
        parse(text)


def test_a_comma_after_the_last_item_is_named():
    with pytest.raises(GateError, match=r"line 2, column .*a comma after the last item"):
        parse('{"cases": [\n{"name": "a", "value": 1},]}')


def test_an_unknown_format_gets_the_nearest_name():
    with pytest.raises(GateError, match="did you mean 'hyperfine'"):
        parse("{}", format="hyperfin")


def test_a_table_meant_for_people_gets_the_flag_to_use():
    with pytest.raises(GateError, match="--benchmark-json"):
        parse("Name (time in us)   Max\n-----\ntest_join   2.0\n-----\n")


def test_the_manual_names_every_format():
    page = (FOLDER.parents[2] / "docs/harnesses.md").read_text(encoding="utf-8")
    assert [format for format in reading.FORMATS if f"`{format}`" not in page] == []


def test_reading_results_json_imports_no_other_reader():
    code = "import json, sys, gate.reading as r; r.read('-'); print(json.dumps(list(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=sample("native.json").encode(),
        capture_output=True,
        cwd=FOLDER.parents[2],
        check=True,
    )
    assert not {"gate.reading.formats.go", "gate.reading.parsing.tables", "gzip", "csv"} & set(json.loads(done.stdout))


def test_bmf_version_1_gives_a_case_for_each_variant():
    variants = [{"parameters": {"n": n}, "measures": {"latency": {"p99": 9e3, "median": n * 5}}} for n in (1, 10)]
    run = parse(json.dumps({"sort": variants}))
    assert [(case.name, case.value, case.unit) for case in run.cases] == [
        ("sort (n=1)", 5, "ns"),
        ("sort (n=10)", 50, "ns"),
    ]

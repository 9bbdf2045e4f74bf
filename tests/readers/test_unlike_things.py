"""Results that are not of the same benchmark, or not of the same work, are never compared as if they were."""

import json
import re

import pytest

from gate import Thresholds
from gate.model import GateError
from gate.model.pairing import pair
from gate.model.reading import Reading
from gate.thresholds.rules import is_memory
from tests.readers.support import SAMPLES, find, go, mains, parse, sample

HEAD = "     name       hz     min     max    mean     p75     p99    p995    p999     rme  samples\n"


def vitest_row(ms):
    return f"{HEAD}   · stack  {1000 / ms:.2f}" + f"  {ms:.4f}" * 7 + "  ±0.40%      200\n\n"


def vitest_5(*benchmarks, path="/w/a.bench.js", **more):
    listed = [{"tasks": tasks} for tasks in benchmarks]
    return {"name": path, "assertionResults": [{"title": "t", "status": "passed", "benchmarks": listed, **more}]}


def task(name, ms, **more):
    return {"name": name, "latency": {"mean": ms, "p50": ms}, **more}


def values(content, **options):
    return {name: result[0] for name, result in mains(parse(content, **options)).items()}


def criterion(binary, time):
    return f"  Running benches/codec.rs ({binary})\ndecode    time:   [{time} ms {time} ms {time} ms]\n"


@pytest.mark.parametrize("file", [file for file in SAMPLES if file != "native.json"])
def test_two_runs_in_one_file_lose_no_benchmark_and_make_up_no_value(file):
    once, twice = (parse((sample(file) + "\n") * times) for times in (1, 2))
    assert set(mains(once)) <= set(mains(twice))
    assert set(mains(twice).values()) == set(mains(once).values())


@pytest.mark.parametrize(
    "file",
    [
        "criterion.jsonl",
        "google-benchmark.txt",
        "google-benchmark.csv",
        "hyperfine.json",
        "julia.json",
        "pyperf.json",
        "bmf.json",
        "k6.txt",
        "k6.json",
        "locust.txt",
        "nvbench.json",
        "gungraun.json",
    ],
)
def test_a_name_that_two_programs_may_share_is_not_pooled(file):
    text = sample(file).replace("Running ", "") + "\n"
    once, twice = ([case for case in parse(text * n).cases if not (case.metric or case.error)] for n in (1, 2))
    assert len(twice) == 2 * len(once) > 0


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (f"deps/codec-{'0a' * 8}", f"deps/codec-{'1b' * 8}", {"decode": 2, "decode #2": 4}),
        (f"deps/codec-{'0a' * 8}", f"deps/codec-{'0a' * 8}", {"decode": 3}),
        (
            f"build/kiln/{'0a' * 8}/out/a-{'0a' * 8}",
            f"build/kiln/{'1b' * 8}/out/b-{'1b' * 8}.exe",
            {"a: decode": 2, "b: decode": 4},
        ),
        (
            f"build/kiln/{'0a' * 8}/out/codec-{'0a' * 8}",
            f"build/pot-shop/{'1b' * 8}/out/codec-{'1b' * 8}",
            {"kiln/codec: decode": 2, "pot-shop/codec: decode": 4},
        ),
    ],
)
def test_only_the_same_cargo_binary_repeats_a_benchmark(first, second, expected):
    assert values(criterion(f"target/release/{first}", 2) + criterion(f"target/release/{second}", 4)) == expected


def test_two_google_benchmarks_of_one_name_are_two_cases_with_their_own_counters():
    rows = [{"name": "BM_A", "family_index": index, "real_time": 1 + index, "hits": index} for index in (0, 1, 0, 1)]
    run = parse({"benchmarks": rows})
    assert [find(run, name).samples for name in ("BM_A", "BM_A #2")] == [(1, 1), (2, 2)]
    assert find(run, "BM_A #2", "hits").value == 1


def test_a_google_benchmark_that_fails_in_each_repetition_is_one_failure():
    table = "name,iterations,real_time,error_occurred,error_message\n" + "BM_A,,,true,no model\n" * 2
    assert mains(parse(table)) == {"BM_A": "no model"}


@pytest.mark.parametrize("label", ["|{}| ", " {}  ", "|{} (bench)| "])
def test_vitest_projects_are_named_in_any_order(label):
    node, dom = (f" ✓ {label.format(name)}a.bench.ts\n{vitest_row(ms)}" for name, ms in (("node", 2), ("dom", 8)))
    assert values(node + dom) == values(dom + node) == {"a.bench.ts > stack (node)": 2, "a.bench.ts > stack (dom)": 8}
    assert values(node) == {"a.bench.ts > stack": 2}


def test_vitest_projects_in_json_go_by_their_hash_or_are_refused():
    groups = [{"fullName": "a", "benchmarks": [{"id": f"{ms}f_0_0", "name": "b", "mean": ms}]} for ms in (8, 2)]
    files = [{"filepath": "/w/a", "groups": [group]} for group in groups]
    assert values({"files": files}) == {"a > b (project 8f)": 8, "a > b (project 2f)": 2}
    with pytest.raises(GateError, match="--project NAME"):
        parse({"testResults": [vitest_5([task("b", 1)])] * 2})


def test_files_of_one_name_get_as_much_of_their_path_as_tells_them_apart():
    files = [vitest_5([task("b", ms)], path=f"/w/{package}/bench/a.js") for package, ms in (("x", 1), ("y", 2))]
    assert values({"testResults": files}) == {"x/bench/a.js > t > b": 1, "y/bench/a.js > t > b": 2}


def test_vitest_s_failed_tries_and_stored_results_are_left_out():
    retried = vitest_5([task("b", 9)], [task("b", 2), task("old", 1, fromStore=True)], failureMessages=["Error: x"])
    assert values({"testResults": [retried]}) == {"a.bench.js > t > b": 2}
    assert values(f" ✓ a.js > t 169ms (retry x1)\n{vitest_row(9)}{vitest_row(2)}") == {"a.js > t > stack": 2}


@pytest.mark.parametrize("times", [(310, 0.07), (310, 312, 0.07), (310,) * 9 + (0.07,) * 9, (310, 0.07) * 9])
def test_repetitions_in_two_far_groups_are_refused(times):
    table = "name,value,unit\n" + "".join(f"fire,{time},ms\n" for time in times)
    log = "".join(f"fire took {time}\n" for time in times)
    for content in (table, log, go(*(f"Benchmark_fire \t 9\t {time} ns/op" for time in times))):
        with pytest.raises(GateError, match=r"fire' is given as 0\.07.* and as 310"):
            parse(content, pattern=r"(?P<name>\w+) took (?P<value>\S+)")


@pytest.mark.parametrize("times", [(310, 322), (900, 1, 1, 1, 1), (1, 1, 900) * 6])
def test_outliers_and_mixed_samples_are_repetitions(times):
    assert parse("name,value\n" + "".join(f"fire,{time}\n" for time in times)).cases[0].samples == times


def test_rows_that_differ_in_a_column_are_refused_unless_they_are_numbered():
    with pytest.raises(GateError, match="differ in the column 'size'"):
        parse("name,size,value\nsort,10,1\nsort,1000,3\n")
    assert values("name,size,run,value\nsort,10,1,1\nsort,1000,2,3\n") == {"sort": 2}


@pytest.mark.parametrize(("old", "new"), [("kiln/pots", "kiln/v2/pots"), ("kiln/v2", "kiln/v3"), ("a.v2", "a.v3")])
def test_a_go_module_s_next_major_version_is_paired_with_the_last(old, new):
    base, head = (parse(go("BenchmarkA \t 9\t 5 ns/op", package=package)) for package in (old, new))
    assert list(pair(head, base).partners.values()) == list(base.cases)


def test_oneflow_lines_without_a_framework_are_read_as_they_are():
    line = "{} time: {}.0ms (= {}00.0ms / 100, batch={})\n".format
    log = line("resnet50", 128, 128, 16) + line("resnet50", 74, 74, 8) + line("bert base", 9, 9, 8)
    assert values(log) == {"resnet50 (batch=16)": 128, "resnet50 (batch=8)": 74, "bert base (batch=8)": 9}


def hyperfine(code):
    return {"results": [{"command": "diff", "mean": 1, "exit_codes": [code] * 2}]}


def jmh(batch):
    metric = {"score": 1, "scoreUnit": "us/op"}
    return [{"benchmark": "A.b", "mode": "ss", "measurementBatchSize": batch, "primaryMetric": metric}]


def jmh_log(batch):
    settings = f"# Measurement: 5 iterations, single-shot each, {batch} calls per op\n# Benchmark: A.b\n"
    return settings + "Benchmark  Mode  Cnt  Score  Error  Units\nA.b  ss  5  41.200 ± 0.300  us/op\n"


def vllm(completed):
    return {"num_prompts": 200, "completed": completed, "request_throughput": 9.0}


def k6(failed):
    return {"metrics": {"http_req_duration": {"med": 5}, "http_req_failed": {"passes": 1, "value": failed}}}


def locust(failed):
    return [{"name": "/", "num_requests": 100, "num_failures": failed, "total_response_time": 500}]


@pytest.mark.parametrize(
    ("make", "usual", "alike", "other"),
    [
        (hyperfine, 0, 0, 1),
        (jmh, 1000, 1000, 100),
        (jmh_log, 1000, 1000, 100),
        (vllm, 200, 199, 120),
        (k6, 0, 0.01, 0.4),
        (locust, 0, 1, 40),
    ],
)
def test_other_work_is_another_version(make, usual, alike, other):
    first, second, third = (parse(make(setting)).cases[0].version for setting in (usual, alike, other))
    assert first
    assert third
    assert first == second != third


@pytest.mark.parametrize("code", [126, 127, None])
def test_a_command_that_never_started_or_was_killed_has_failed(code):
    assert parse(hyperfine(code)).cases[0].error


@pytest.mark.parametrize(
    ("log", "failure", "named"),
    [
        (f" ✓ a.ts\n{vitest_row(2)}", " FAIL  glaze.ts [ glaze.ts ]\nError: gone\n", "glaze.ts"),
        (f" ✓ a.ts\n{vitest_row(2)}", "⎯⎯⎯ Unhandled Errors ⎯⎯⎯\n", "vitest"),
        ("Name (time in us)   Median\n---\ntest_a   2.0000\n---\n", "ERROR test_b.py - ImportError\n", "test_b.py"),
        ("Name (time in us)   Median\n---\ntest_a   2.0000\n---\n", "1 passed, 1 error in 2.1s\n", "pytest-benchmark"),
        (
            "\n\nNode.js v22.1.0\n" + sample("benchmarkjs.txt"),
            "TypeError: x\n    at a.js:1\n\nNode.js v22.1.0\n",
            "benchmarkjs",
        ),
        (sample("google-benchmark.csv"), "terminate called after throwing\n", "google-benchmark"),
        ("| Method | Mean |\n|---|---|\n| A | 52.5 ns |\n", "Benchmarks with issues:\n", "benchmarkdotnet"),
        ("name,value,status\na,1,ok\n", "b,0.1,FAILED\n", "b"),
    ],
)
def test_a_part_that_failed_breaks_the_run(log, failure, named):
    assert not any(case.error for case in parse(log).cases)
    assert [case.name for case in parse(log + failure).cases if case.error] == [named]


def test_a_vitest_file_whose_hook_failed_breaks_the_run():
    assert find(parse({"testResults": [vitest_5([task("b", 1)]) | {"status": "failed"}]}), "a.bench.js").error


def test_a_name_may_look_like_a_comment_or_like_logging():
    assert values("name,value,unit\n# second try, of 3\n# of retries,41,ms\n") == {"# of retries": 41}
    time = " " * 24 + "time:   [1 ms 2 ms 3 ms]\nFound 1 outliers among 100 measurements (1.00%)\n"
    assert list(values(f"a long name\n{time}ERROR handling\n{time}")) == ["a long name", "ERROR handling"]


@pytest.mark.parametrize(
    ("mean", "median", "value"), [(0.251, 0.3000000007, 0.251), (0.16, 0.2000000011, 0.16), (9, 0.2, 0.3)]
)
def test_a_browser_s_median_is_refined_by_the_mean(mean, median, value):
    row = {"name": "b", "min": 0.0999999996, "max": 70.7000000011, "mean": mean, "median": median}
    report = {"files": [{"groups": [{"fullName": "a", "benchmarks": [row]}]}]}
    assert values(report) == {"a > b": pytest.approx(value)}
    row["max"] = 70.7013
    assert values(report) == {"a > b": median}


@pytest.mark.parametrize(
    ("samples", "value"),
    [([15.625] * 30 + [31.25] * 10, 19.53125), ([10] * 39 + [500], 10), ([100, 100, 101] * 10, 100), ([1, 1, 2], 1)],
)
def test_only_samples_in_a_few_whole_ticks_are_averaged(samples, value):
    (case,) = parse({"cases": [{"name": "a", "unit": "ms", "samples": samples, "base": {"samples": samples}}]}).cases
    assert case.value == case.base.value == value


def test_the_harness_s_mean_is_kept_through_repetitions_and_another_statistic():
    runs = [{"benchmarks": [{"fullname": "a", "stats": {"median": 2, "mean": mean}}]} for mean in (3, 5)]
    assert parse("".join(map(json.dumps, runs))).cases[0].mean == 4
    first = parse(sample("deno.json")).cases[0]
    assert parse(sample("deno.json"), reading=Reading(statistic="min")).cases[0].mean == first.value


def test_memory_metrics_are_recognised_and_lower_is_better():
    found = [case for file in SAMPLES for case in parse(sample(file)).cases if is_memory(case.metric or "")]
    assert {"memory", "allocations"} <= {case.metric for case in found}
    assert {case.direction for case in found} == {"lower"}
    assert not is_memory("gc.alloc.rate")


def test_pytest_codspeed_names_its_python_and_keeps_its_mean():
    run = parse(sample("pytest-codspeed.json"))
    assert (run.toolchain, run.cases[0].mean) == ("CPython 3.11.7", pytest.approx(14757.15))


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        ("┃ Benchmark ┃ Time (best) ┃\n│ test_fire │ 1.20µs │\n", r"\.codspeed/results_"),
        ("===== 2 benchmark tested =====\n", "--codspeed-mode walltime"),
        ({"creator": {"name": "pytest-codspeed"}, "instrument": {"type": "analysis"}}, "--codspeed-mode walltime"),
        ("Harness: codspeed v4.0.0\nChecked: benches/a.rs::fire\n", "cargo bench"),
    ],
)
def test_codspeed_s_output_without_true_times_gets_the_fix(content, fix):
    with pytest.raises(GateError, match=fix):
        parse(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            [{"Date": 17, "Suites": [{"Runs": [{"Name": name, "N": 5, "NsPerOp": 24} for name in "ab"]}]}],
            [("a", 24, "ns", "lower"), ("b", 24, "ns", "lower")],
        ),
        ({"timeout_ms": 5, "requests_per_sec": 90}, [("requests_per_sec", 90, "", "higher")]),
        ({"latency_ms": {"max": 9, "median": 4}}, [("latency_ms median", 4, "ms", "lower")]),
        ({"score": 7}, [("score", 7, "", None)]),
        ("kernel;GB/s\nadd;12\nmul;40,5\n", [("add", 12, "", "higher"), ("mul", 40.5, "", "higher")]),
        ("sort 10: 3 ms\nsort 100: 1 s\n", [("sort 10", 3, "ms", "lower"), ("sort 100", 1, "s", "lower")]),
        (
            "train step 1: 3 ms\ntest step 1: 5 ms\n",
            [("train step", 3, "ms", "lower"), ("test step", 5, "ms", "lower")],
        ),
        ("Built in 3 s\na: 900 kB/s\nb: 2 MB/s\n", [("a", 900, "kB/s", "higher"), ("b", 2, "MB/s", "higher")]),
    ],
)
def test_a_suggested_setting_reads_every_result_and_guesses_no_direction(content, expected):
    with pytest.raises(GateError) as error:
        parse(content)
    settings = Thresholds.from_yaml(re.search(r"put `(.*?)` in thresholds", str(error.value))[1]).reading
    run = parse(content, reading=settings)
    assert [(case.name, case.value, case.unit, case.direction) for case in run.cases] == expected

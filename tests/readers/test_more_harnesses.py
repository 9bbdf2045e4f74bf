"""What the output of the Rust, JavaScript, load-testing and machine-learning harnesses means."""

import json

import pytest

from gate import reading
from gate.model import GateError
from tests.readers.support import FOLDER, find, mains, parse, sample

FILL = "kiln::fill::Vec<u8>::64"
FIRE = "kiln::pots::fire small"
SERVE = "example/kiln-1b (request_rate=10)"
COPY = "copy [Device=0 T=U8 Elements=2^10]"

# The file, its harness, how many benchmarks it holds, and one of them.
MAIN = [
    ("divan.txt", "divan", 4, FILL, 1.02, "µs"),
    ("divan.txt", "divan", 4, "kiln::fire", 72, "s"),
    ("gungraun.txt", "gungraun", 3, FIRE, 1840, "instructions"),
    ("gungraun.txt", "gungraun", 3, "kiln::pots::fire large", 91000, "instructions"),
    ("gungraun.txt", "gungraun", 3, "kiln::pots::cool", 300, "instructions"),
    ("gungraun.json", "gungraun", 1, FIRE, 1840, "instructions"),
    ("tinybench.txt", "tinybench", 3, "it's | wide", 1239, "ns"),
    ("tinybench.json", "tinybench", 3, "sort", 0.049356, "ms"),
    ("tinybench-rows.json", "tinybench", 3, "sort", 50453, "ns"),
    ("mitata.txt", "mitata", 7, "small pots > fill 64", 11.27, "µs"),
    ("mitata.md", "mitata", 7, "b", 4.23, "µs"),
    ("mitata.json", "mitata", 7, "small pots > sort", 1617.759, "ns"),
    ("mitata-0.txt", "mitata", 3, "sort", 54683, "ns"),
    ("mitata-0.json", "mitata", 3, "small pots > sort", 2432.468, "ns"),
    ("deno.txt", "deno", 5, "sort_bench.ts > small pots > a | b", 1e6 / 337800, "µs"),
    ("deno.json", "deno", 5, "sort_bench.ts > sort", 58616, "ns"),
    ("k6.txt", "k6", 6, "http_req_duration", 0.89166, "ms"),
    ("k6-legacy.txt", "k6", 7, "glaze_time", 61000, "ms"),
    ("k6.json", "k6", 7, "glaze_time", 61504.5, "ms"),
    ("k6-export.json", "k6", 7, "http_req_duration{name:pots}", 1.1500765, "ms"),
    ("locust.txt", "locust", 3, "POST new pot", 4, "ms"),
    ("locust.csv", "locust", 3, "GET /pots", 4.864029, "ms"),
    ("locust.json", "locust", 3, "GET /pots", 81.919928 / 12, "ms"),
    ("size-limit.txt", "size-limit", 4, "node_modules/mitata/src/main.mjs", 10360, "B"),
    ("size-limit.json", "size-limit", 4, "core", 320, "B"),
    ("vllm.txt", "vllm", 3, f"{SERVE} > ttft", 48, "ms"),
    ("vllm.jsonl", "vllm", 9, "example/kiln-1b (cache=off) > throughput", 2002, "tok/s"),
    ("llama-bench.md", "llama-bench", 3, "llama 1B Q4_0 tg128 @ d64", 31.5, "tok/s"),
    ("llama-bench.csv", "llama-bench", 3, "llama 1B Q4_0 pp512 (n_threads=2)", 210.5, "tok/s"),
    ("llama-bench.json", "llama-bench", 3, "llama 1B Q4_0 pp512 (n_threads=4)", 400.25, "tok/s"),
    ("nvbench.txt", "nvbench", 2, COPY, 7.5e-6, "s"),
    ("nvbench.json", "nvbench", 2, COPY, 7.5e-6, "s"),
]


@pytest.mark.parametrize(("file", "harness", "count", "name", "value", "unit"), MAIN)
def test_a_file_is_detected_and_read(file, harness, count, name, value, unit):
    run = reading.read(FOLDER / file)
    assert (run.harness, len(mains(run))) == (harness, count)
    assert mains(run)[name] == (pytest.approx(value), unit)
    assert find(run, name).direction == ("higher" if unit.endswith("/s") else "lower")
    assert reading.read(FOLDER / file, format=harness) == run


@pytest.mark.parametrize(
    "files",
    [
        ("tinybench.txt", "tinybench.json", "tinybench-rows.json"),
        ("mitata.txt", "mitata.md", "mitata.json"),
        ("mitata-0.txt", "mitata-0.json"),
        ("deno.txt", "deno.json"),
        ("k6-legacy.txt", "k6.json", "k6-export.json"),
        ("locust.txt", "locust.csv", "locust.json"),
        ("size-limit.txt", "size-limit.json"),
        ("llama-bench.md", "llama-bench.csv", "llama-bench.json"),
        ("nvbench.txt", "nvbench.json"),
    ],
)
def test_every_form_gives_the_same_names(files):
    assert len({frozenset(mains(parse(sample(file)))) for file in files}) == 1


@pytest.mark.parametrize(
    ("printed", "saved"),
    [("deno.txt", "deno.json"), ("k6.txt", "k6.json"), ("locust.txt", "locust.json"), ("nvbench.txt", "nvbench.json")],
)
def test_a_log_with_both_forms_counts_once(printed, saved):
    assert parse(sample(printed) + sample(saved)).cases == parse(sample(saved)).cases


@pytest.mark.parametrize(
    ("file", "name", "metric", "value", "unit", "direction"),
    [
        ("divan.txt", FILL, "throughput", 62.74e6, "B/s", "higher"),
        ("divan.txt", FILL, "throughput in item/s", 980.3e3, "item/s", "higher"),
        ("divan.txt", FILL, "allocations", 2, "", "lower"),
        ("divan.txt", FILL, "memory", 1024, "B", "lower"),
        ("gungraun.txt", FIRE, "estimated_cycles", 2595, "", "lower"),
        ("gungraun.json", FIRE, "dhat.at_t_gmax_bytes", 256, "B", "lower"),
        ("mitata.txt", "sort", "memory", 8.47 * 1024, "B", "lower"),
        ("deno.txt", "sort_bench.ts > sort", "p99", 99.8, "µs", "lower"),
        ("k6.txt", "http_req_duration", "p95", 1.76, "ms", "lower"),
        ("k6.txt", "iteration_duration", "data_received", 2500, "B", "lower"),
        ("k6.json", "iteration_duration", "checks", 100, "%", "higher"),
        ("k6-export.json", "http_req_duration", "failures", 100 * 2 / 22, "%", "lower"),
        ("k6-export.json", "http_req_duration", "throughput", 1021.92, "req/s", "higher"),
        ("locust.txt", "GET /pots", "p99", 20, "ms", "lower"),
        ("locust.csv", "Aggregated", "throughput", 77.9504, "req/s", "higher"),
        ("vllm.jsonl", f"{SERVE} > ttft", "p99", 97, "ms", "lower"),
        ("nvbench.txt", COPY, "throughput", 136.533e6, "elem/s", "higher"),
        ("nvbench.json", COPY, "cpu_time", 12.5e-6, "s", "lower"),
    ],
)
def test_a_secondary_metric(file, name, metric, value, unit, direction):
    case = find(parse(sample(file)), name, metric)
    assert (case.value, case.unit, case.direction) == (pytest.approx(value), unit, direction)


def test_gungraun_names_its_metrics_alike_in_both_forms():
    printed, saved = (
        {case.metric: case.value for case in parse(sample(file)).cases if case.name == FIRE}
        for file in ("gungraun.txt", "gungraun.json")
    )
    assert printed == saved


@pytest.mark.parametrize(
    ("file", "name", "error"),
    [
        ("tinybench.txt", "throws", "kiln is cold"),
        ("tinybench.json", "throws", "failed"),
        ("mitata.txt", "throws", "kiln is cold"),
        ("mitata.md", "throws", "kiln is cold"),
        ("mitata.json", "throws", "kiln is cold"),
        ("deno.txt", "sort_bench.ts > throws", "kiln is cold"),
        ("deno.json", "sort_bench.ts > throws", "kiln is cold"),
        ("locust.csv", "GET /broken", "every request failed"),
        ("size-limit.txt", "gone", "no files"),
        ("size-limit.json", "gone", "no files"),
        ("nvbench.txt", "copy [Device=0 T=F64 Elements=2^10]", "out of memory"),
        ("nvbench.json", "copy [Device=0 T=F64 Elements=2^10]", "out of memory"),
    ],
)
def test_a_benchmark_that_failed_is_an_error(file, name, error):
    assert error in find(parse(sample(file)), name).error


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("divan.txt", "kiln::fill::later"),
        ("k6.txt", "http_req_duration{name:never}"),
        ("nvbench.json", "copy [Device=0 T=F32 Elements=2^10]"),
    ],
)
def test_a_benchmark_that_did_not_run_is_skipped(file, name):
    assert parse(sample(file)).skipped == (name,)


@pytest.mark.parametrize("bad", ["NaN", "-1.5", "1e999", "4x2"])
@pytest.mark.parametrize(
    ("file", "value"),
    [
        ("divan.txt", "320"),
        ("gungraun.txt", "91000"),
        ("gungraun.json", "1840"),
        ("tinybench.txt", "100746"),
        ("mitata.txt", "11.27"),
        ("deno.txt", "70.5"),
        ("deno.json", "58616.0"),
        ("k6.txt", "891.66"),
        ("k6-export.json", "1.693209"),
        ("locust.csv", "4.864029402983252"),
        ("locust.json", "81.9199279999907"),
        ("size-limit.txt", "320"),
        ("size-limit.json", "320"),
        ("vllm.txt", "48.00"),
        ("vllm.jsonl", "48.0"),
        ("llama-bench.md", "31.50"),
        ("llama-bench.json", "31.5"),
        ("nvbench.txt", "7.500"),
        ("nvbench.json", "0.0000075"),
    ],
)
def test_a_value_that_is_no_measurement_is_refused(file, value, bad):
    with pytest.raises(GateError):
        parse(sample(file).replace(value, bad))


DIVAN = "kiln     fastest │ slowest │ median │ mean │ samples │ iters\n"
TIMES = "310 ns  │ 390 ns  │ 320 ns │ 325 ns │ 100 │ 3200\n"


def test_divan_finds_the_times_after_what_a_benchmark_prints():
    assert mains(parse(f"{DIVAN}╰─ cool  opening the door\nclosed\n{TIMES}")) == {"kiln::cool": (320, "ns")}


def test_divan_names_the_benchmark_that_panicked():
    run = parse(f"{DIVAN}├─ cool  {TIMES}├─ fire  \nthread 'main' panicked at benches/kiln.rs:9:5:\nno gas\n")
    assert mains(run)["kiln::cool"] == (320, "ns")
    assert "panicked" in mains(run)["kiln::fire"]


def test_divan_cut_between_two_branches_is_refused():
    with pytest.raises(GateError, match="ends before the last branch"):
        parse(f"{DIVAN}├─ cool  {TIMES}")


def test_divan_s_targets_of_one_name_are_not_pooled():
    assert list(mains(parse(f"{DIVAN}╰─ cool  {TIMES}\n" * 2))) == ["kiln::cool", "kiln::cool #2"]


def test_llama_bench_s_tables_differ_by_a_column_that_only_one_has():
    plain = "| model | test | t/s |\n|--|--|--|\n| kiln | pp 512 | 200.00 ± 1.00 |\n"
    flash = "| model | fa | test | t/s |\n|--|--|--|--|\n| kiln | 1 | pp512 | 300.00 ± 1.00 |\n"
    assert mains(parse(plain + flash)) == {"kiln pp512": (200, "tok/s"), "kiln pp512 (flash_attn=1)": (300, "tok/s")}


def test_k6_s_machine_readable_summary():
    trend = {"name": "iteration_duration", "contains": "time", "values": {"avg": 5.0, "med": 4.0, "p(95)": 9.0}}
    share = {"name": "checks_succeeded", "contains": "default", "values": {"matches": 3, "total": 4, "rate": 0.75}}
    run = parse({"version": "1.0.0", "results": {"metrics": [trend], "checks": {"metrics": [share]}}})
    assert {case.metric: case.value for case in run.cases} == {None: 4, "p95": 9, "checks": 75}


def test_iai_has_bare_names_and_no_earlier_counts():
    log = "fire_small\n  Instructions:   1840 (+8.2%)\n  L1 Accesses:    2410\n\ncool\n  Instructions:    300\n"
    assert mains(parse(log)) == {"fire_small": (1840, "instructions"), "cool": (300, "instructions")}


@pytest.mark.parametrize(
    "summary",
    [
        {"summaries": [{"events": {"Ir": {"new": 1840, "old": 1700}}}]},
        {"callgrind_run": {"total": {"summary": {"Ir": {"metrics": {"Both": [1840, 1700]}}}}}},
    ],
)
def test_gungraun_s_earlier_json(summary):
    document = {"module_path": "kiln::fire", "id": None, "callgrind_summary": summary}
    assert mains(parse([document])) == {"kiln::fire": (1840, "instructions")}


def test_gungraun_names_the_benchmark_that_crashed():
    log = (
        "kiln::cool\n  Instructions:  300|N/A  (*****)\nkiln::fire\nerror: bench failed, to rerun pass `--bench kiln`\n"
    )
    assert mains(parse(log))["kiln::fire"] == "it began and gave no result"


def test_tinybench_2_has_only_the_mean():
    table = "│ (index) │ Task Name │ ops/sec │ Average Time (ns) │\n│ 0 │ 'sort' │ '24,271' │ 41200.5 │\n└──┘\n"
    assert mains(parse(table)) == {"sort": (41200.5, "ns")}


def test_tinybench_s_results_without_names_get_the_line_to_write():
    results = [
        {key: value for key, value in task.items() if key != "name"} for task in json.loads(sample("tinybench.json"))
    ]
    with pytest.raises(GateError, match=r"bench\.tasks\.map"):
        parse(results)


@pytest.mark.parametrize(
    "table",
    [
        "benchmark  time (avg)  iter/s  (min … max)  p75  p99  p995\n"
        "by 2  41.2 ns/iter  24,271,844.7  (40 ns … 90 ns)  42 ns  50 ns  60 ns\n",
        "benchmark  time/iter (avg)  iter/s  (min … max)  p75  p99  p995\n"
        "by 2  41.2 ns  24,270,000 ( 40.0 ns …  90.0 ns)  42.0 ns  50.0 ns  60.0 ns\n",
    ],
)
def test_deno_s_earlier_tables(table):
    assert mains(parse(table)) == {"by 2": (pytest.approx(41.2, rel=1e-3), "ns")}


def test_k6_fails_when_every_request_did():
    summary = json.loads(sample("k6-export.json"))
    summary["metrics"]["http_req_failed"] = {"passes": 22, "fails": 0, "value": 1}
    assert mains(parse(summary))["http_req_duration"] == "every request failed"


def test_k6_says_what_it_assumes_and_what_failed():
    warnings = " ".join(parse(sample("k6-export.json")).warnings)
    assert "no unit for 'glaze_time'" in warnings
    assert "9.09% of k6's requests failed" in warnings


def test_k6_s_stream_of_samples_gets_the_flag_to_use():
    with pytest.raises(GateError, match="--summary-export"):
        parse('{"metric":"vus","type":"Point","data":{"time":"2026-03-01T10:00:00Z","value":5,"tags":null}}\n')


def test_locust_s_last_table_counts():
    log = sample("locust.txt")
    assert (
        parse(log.replace("37.30", "11.11").partition("Response time percentiles")[0] + log).cases == parse(log).cases
    )


def test_size_limit_s_lone_check_and_its_times():
    run = parse("\n  Size:         2.5 kB with all dependencies\n  Loading time: 49 ms  on slow 3G\n\n")
    assert mains(run) == {"bundle": (2500, "B")}
    assert find(run, "bundle", "loading").value == 0.049


def test_a_listing_of_files_is_not_size_limit_s():
    with pytest.raises(GateError, match="no known format"):
        parse([{"name": "pots.txt", "size": 120, "type": "file"}])


@pytest.mark.parametrize(
    ("output", "name", "value", "unit"),
    [
        ({"avg_latency": 1.25, "latencies": [1.0, 1.5], "percentiles": {"50": 1.25}}, "latency", 1.25, "s"),
        ({"total_num_tokens": 900, "requests_per_second": 3.0, "tokens_per_second": 450.0}, "throughput", 450, "tok/s"),
        ("Avg latency: 1.25 seconds\n", "latency", 1.25, "s"),
        ("Throughput: 3.00 requests/s, 450.00 total tokens/s, 90.00 output tokens/s\n", "throughput", 450, "tok/s"),
    ],
)
def test_vllm_s_offline_benchmarks(output, name, value, unit):
    assert mains(parse(output)) == {name: (value, unit)}


def test_vllm_s_failed_requests_are_not_passed_over():
    result = json.loads(sample("vllm.jsonl").splitlines()[0])
    assert "50 of the requests" in parse(result | {"completed": 150}).warnings[0]
    assert mains(parse(result | {"completed": 0})) == {f"{SERVE} > throughput": "no request was completed"}


def test_llama_bench_s_json_lines_are_one_run():
    lines = "".join(json.dumps(test) + "\n" for test in json.loads(sample("llama-bench.json")))
    assert parse(lines) == parse(sample("llama-bench.json"))


def test_mitata_s_longest_name_has_one_space_before_its_error():
    name = "a long name that goes on well past the column"
    log = sample("mitata.txt").replace("throws".ljust(len(name)), name.upper())
    assert mains(parse(log))[name.upper()] == "kiln is cold"


@pytest.mark.parametrize("later", ["libtest.txt", "deno.txt", "nvbench.txt"])
def test_mitata_leaves_a_later_harness_s_rows_alone(later):
    first, second = sample("mitata.txt"), sample(later)
    assert len(mains(parse(first + second))) == len(mains(parse(first))) + len(mains(parse(second)))

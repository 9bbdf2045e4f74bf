"""The tables that harnesses print for people give the cases of their JSON."""

import pytest

from gate import reading
from gate.model import GateError
from tests.readers.support import FOLDER, find, mains, parse, sample

POTS = "shop.kiln.Fire.pots (clay=red earth, size=8)"

# The file, its harness, how many benchmarks it holds, and one of them.
MAIN = [
    ("google-benchmark.txt", "google-benchmark", 4, "BM_Fill/4096", 105, "ns"),
    ("google-benchmark.txt", "google-benchmark", 4, "BM_Pair<unsigned int, char>/repeats:3", 0.001, "µs"),
    ("google-benchmark-tabular.txt", "google-benchmark", 4, "BM_Fill/64", 29.9, "ns"),
    ("pytest-benchmark.txt", "pytest-benchmark", 4, "test_sort[a b]", 13.748, "µs"),
    ("pytest-benchmark.txt", "pytest-benchmark", 4, "test_fire", 2.0692, "ms"),
    ("pytest-benchmark-compare.txt", "pytest-benchmark", 4, "test_kiln.py::test_fire", 2.2567, "ms"),
    ("jmh.txt", "jmh", 3, POTS, 41.2, "ns"),
    ("jmh.txt", "jmh", 3, "shop.fan.Cool.down", 2500, "ops/s"),
    ("benchmarkdotnet.txt", "benchmarkdotnet", 3, "Shop.Kiln.Fire(N: 1000)", 4120.5, "ns"),
    ("hyperfine.txt", "hyperfine", 3, "nap", 12.4, "ms"),
    ("hyperfine-2.txt", "hyperfine", 2, "build", 1.5, "s"),
    ("hyperfine-2.txt", "hyperfine", 2, "make clean", 41.2, "ms"),
    ("hyperfine.md", "hyperfine", 3, "echo a | cat", 4.3, "ms"),
    ("vitest-1.txt", "vitest", 6, "sort.bench.js > large > by hand 2", 1000 / 431.68, "ms"),
    ("vitest-3.txt", "vitest", 5, "sort.bench.js > large > nested > native", 1000 / 419002.15, "ms"),
    ("vitest-5.txt", "vitest", 4, "sort.bench.js > large > sorts > native", 1.1822, "ms"),
]


@pytest.mark.parametrize(("file", "harness", "count", "name", "value", "unit"), MAIN)
def test_a_table_is_detected_and_read(file, harness, count, name, value, unit):
    run = reading.read(FOLDER / file)
    assert (run.harness, len(mains(run))) == (harness, count)
    assert mains(run)[name] == (pytest.approx(value), unit)
    assert reading.read(FOLDER / file, format=harness) == run


@pytest.mark.parametrize(
    ("file", "name", "metric", "value"),
    [
        ("google-benchmark.txt", "BM_Fill/64", "bytes_per_second", 1.79704 * 2**30),
        ("google-benchmark.txt", "BM_Fill/64", "per_pot", 33.1682e-9),
        ("google-benchmark-tabular.txt", "BM_Fill/64", "pots", 2500),
        ("jmh.txt", POTS, "gc.alloc.rate.norm", 1e-4),
        ("benchmarkdotnet.txt", "Shop.Kiln.Fire(N: 1000)", "memory", 1536),
        ("benchmarkdotnet.txt", "Shop.Kiln.Fire(N: 10)", "memory", 0),
        ("hyperfine.txt", "nap", "user", 0.8),
        ("hyperfine-2.txt", "build", "memory", 6.5 * 2**20),
        ("hyperfine-2.txt", "build", "instructions", 2.5e9),
    ],
)
def test_a_secondary_metric(file, name, metric, value):
    assert find(parse(sample(file)), name, metric).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("file", "name", "error"),
    [
        ("google-benchmark.txt", "BM_Cold", "kiln is cold"),
        ("pytest-benchmark.txt", "test_kiln.py::test_cold", "ZeroDivisionError"),
        ("benchmarkdotnet.txt", "Shop.Kiln.Cool down(N: 10)", "no statistics"),
        ("vitest-1.txt", "sort.bench.js > broken > throws", "no samples"),
        ("vitest-3.txt", "sort.bench.js > broken", "no result"),
        ("vitest-5.txt", "sort.bench.js > large > broken", "kiln is cold"),
    ],
)
def test_a_benchmark_that_failed_is_an_error(file, name, error):
    assert error in find(parse(sample(file)), name).error


@pytest.mark.parametrize("bad", ["NaN", "-1.5", "1e999", "4x2"])
@pytest.mark.parametrize(
    ("file", "value"),
    [
        ("google-benchmark.txt", "33.2"),
        ("pytest-benchmark.txt", "2.0692"),
        ("jmh.txt", "5120.750"),
        ("benchmarkdotnet.txt", "41.20"),
        ("hyperfine.txt", "12.4"),
        ("hyperfine.md", "12.4"),
        ("vitest-5.txt", "1.1822"),
    ],
)
def test_a_value_that_is_no_measurement_is_refused(file, value, bad):
    with pytest.raises(GateError):
        parse(sample(file).replace(value, bad))


@pytest.mark.parametrize("harness", ["google-benchmark", "pytest-benchmark", "jmh", "benchmarkdotnet", "hyperfine"])
def test_a_log_with_the_table_and_the_file_gives_the_file(harness):
    saved = sample(f"{harness}.json")
    both = parse(sample(f"{harness}.txt") + saved)
    # A failure that only the log shows is kept, under the format's name.
    assert tuple(case for case in both.cases if case.name != harness) == parse(saved).cases


def test_hyperfine_s_summary_and_markdown_count_once():
    assert parse(sample("hyperfine.txt") + sample("hyperfine.md")) == parse(sample("hyperfine.txt"))


def test_hyperfine_2_s_markdown():
    table = "| Command | Mean Wall Time [s] | Change |\n|-|-|-|\n| `a` | 1.500 ± 0.020 |  |\n| `b` | 3.000 | +100% |\n"
    assert mains(parse(table)) == {"a": (1.5, "s"), "b": (3, "s")}


def test_google_benchmark_s_log_names_its_program():
    assert parse(sample("google-benchmark.txt")).program == "./g19"


def test_vitest_s_tree_for_a_terminal_gives_the_same_names():
    tree = """ ✓ src/kiln.bench.js (2) 900ms
   ✓ large (1) 600ms
     name   hz  min  max  mean  p75  p99  p995  p999  rme  samples
   · 2 pots  250.00  3.9000  4.5000  4.0000  4.1000  4.4000  4.5000  4.5000  ±0.50%  125   fastest
   ✓ small (1) 300ms
     name   hz  min  max  mean  p75  p99  p995  p999  rme  samples
   · 2 pots  16,000,000.00  0.0000  0.1000  0.0001  0.0001  0.0001  0.0001  0.0002  ±0.16%  8000000  [1.02x] ⇑
             15,000,000.00  0.0000  0.1000  0.0001  0.0001  0.0001  0.0001  0.0002  ±0.16%  7500000  (baseline)
"""
    assert mains(parse(tree)) == {
        "src/kiln.bench.js > large > 2 pots": (4, "ms"),
        "src/kiln.bench.js > small > 2 pots": (6.25e-5, "ms"),
    }


def test_too_few_digits_get_a_warning():
    (warning,) = parse(sample("google-benchmark.txt")).warnings
    assert "'BM_Pair<unsigned int, char>/repeats:3' is printed as 0.001 us" in warning


def test_google_benchmark_s_repetitions_are_samples_and_its_aggregates_are_not():
    rows = zip(("", "", "_mean", "_median", "_stddev"), (40, 44, 42, 42, 2.83), strict=True)
    table = "Benchmark  Time  CPU  Iterations\n" + "".join(f"BM_A{x}  {t} ns  {t} ns  2\n" for x, t in rows)
    assert find(parse(table), "BM_A").samples == (40, 44)
    assert list(mains(parse(table))) == ["BM_A"]


def test_pytest_s_rows_of_one_name_are_refused_since_they_are_sorted_by_speed():
    with pytest.raises(GateError, match=r"2 rows are named 'test_a'.*--benchmark-name=long"):
        parse("Name (time in us)   Median\n-----\ntest_a   2.0000\ntest_a   3.0000\n-----\n")


@pytest.mark.parametrize(
    "table",
    [
        "Benchmark  Mode  Cnt  Score  Error  Units\nKiln.fire  avgt  5  41,200 ± 0,300  ns/op\n",
        "Benchmark  Mode  Cnt  Score  Error  Units\nKiln.fire  avgt  5  41.200 ?  0.300  ns/op\n",
        "[info] Benchmark  Mode  Cnt  Score  Error  Units\n[info] Kiln.fire  avgt  5  41.200 ± 0.300  ns/op\n",
        "Benchmark  Mode  Samples  Score  Score error  Units\nKiln.fire  avgt  5  41.200  0.300  ns/op\n",
        "Benchmark  Mode  Cnt  Score  Error  Units\nKiln.fire  ss  41.200  ns/op\n",
    ],
)
def test_jmh_s_table_in_each_spelling(table):
    assert mains(parse(table)) == {"Kiln.fire": (41.2, "ns")}


JMH_START = "# Benchmark mode: Throughput\n# Benchmark: shop.Kiln.crack\n# Parameters: (size = 8)\n"


def test_jmh_names_a_benchmark_that_its_table_leaves_out():
    run = parse(f"{JMH_START}# Warmup Iteration   1: <failure>\n" + sample("jmh.txt"))
    assert find(run, "shop.Kiln.crack (size=8)").error


def test_jmh_s_log_without_its_table_is_cut_off():
    with pytest.raises(GateError, match="ends before JMH's table"):
        parse(JMH_START)


def test_benchmarkdotnet_s_markdown_tells_jobs_from_parameters():
    table = """| Method | Job        | Runtime  | N  | Mean         |
|------- |----------- |--------- |--- |-------------:|
| **Sha** | **Job-ABCDEF** | **.NET 8.0** | **10** | **1,052.5 μs** |
| Sha    | Job-GHIJKL | .NET 9.0 | 10 |      41.5 μs |

| Package | Stars | Forks | Issues | Size |
|---------|-------|-------|--------|------|
| kiln    | 1     | 2     | 3      | 4    |
"""
    assert mains(parse(table)) == {
        "Sha(N: 10) (Runtime=.NET 8.0)": (1052.5, "µs"),
        "Sha(N: 10) (Runtime=.NET 9.0)": (41.5, "µs"),
    }


def test_hyperfine_names_the_command_that_failed():
    log = "Benchmark 1: make\n  Time (abs ≡):  1.250 s  [User: 1.1 s, System: 0.1 s]\nBenchmark 2: false\n"
    assert mains(parse(log + "Error: Command terminated with non-zero exit code: 1. Use the '-i' option.\n")) == {
        "make": (1.25, "s"),
        "false": "Command terminated with non-zero exit code: 1",
    }

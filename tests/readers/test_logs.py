"""Harnesses that print text: names, crashes and lines that cannot be read."""

import pytest

from gate.model import GateError
from tests.readers.support import find, go, mains, parse, sample


def test_two_go_packages_with_one_name_are_two_cases_that_keep_their_names_alone():
    first, second = (go("BenchmarkPut-8 \t100\t 12 ns/op", package=name) for name in ("shop/db", "shop/cache"))
    assert list(mains(parse(first + second))) == ["shop/db.BenchmarkPut", "shop/cache.BenchmarkPut"]
    assert list(mains(parse(second))) == ["shop/cache.BenchmarkPut"]


@pytest.mark.parametrize("cpus", ["", "-2", "-64"])
def test_go_names_do_not_depend_on_the_cpu_count(cpus):
    run = parse(go(*(f"{name}{cpus}\t100\t 12 ns/op" for name in ("BenchmarkA", "BenchmarkB/size-64"))))
    assert list(mains(run)) == ["shop/db.BenchmarkA", "shop/db.BenchmarkB/size-64"]


def test_each_value_of_the_cpu_flag_is_a_case():
    run = parse(go("BenchmarkA\t100\t 12 ns/op", "BenchmarkA-4\t100\t 4 ns/op"))
    assert mains(run) == {"shop/db.BenchmarkA": (12, "ns"), "shop/db.BenchmarkA-4": (4, "ns")}


@pytest.mark.parametrize("file", ["go-failures.txt", "go-events.jsonl"])
def test_go_failures_are_counted_once_and_printing_benchmarks_are_read(file):
    run = parse(sample(file))
    errors = {case.name.removeprefix("example.com/shop/"): case.error for case in run.cases if case.error}
    assert errors.keys() - {"d"} == {"b.BenchmarkTree/bad", "b.BenchmarkTree/late", "c.BenchmarkBoom"}
    assert errors["c.BenchmarkBoom"] == "panic: boom"
    assert find(run, "example.com/shop/b.BenchmarkChatty").value > 100
    assert find(run, "example.com/shop/b.BenchmarkGlued").value > 90


def test_a_go_package_that_does_not_build_or_fails_a_test_breaks_the_run():
    assert mains(parse(sample("go-failures.txt")))["example.com/shop/d"] == "build failed"
    run = parse(sample("go.txt") + "--- FAIL: TestOpen (0.00s)\nFAIL\nFAIL\tshop/db\t0.1s\nFAIL\n")
    assert mains(run)["shop/db"] == "go test failed"


def test_go_output_without_its_last_lines_is_refused():
    with pytest.raises(GateError, match="ends before go test's PASS"):
        parse(sample("go.txt").partition("PASS")[0])


def test_indented_go_output_keeps_its_packages():
    indented = "".join(f"  {line}  \n" for line in sample("go-failures.txt").splitlines())
    assert mains(parse(indented)) == mains(parse(sample("go-failures.txt")))


def test_two_benchmark_js_suites_with_the_same_names_are_not_mixed():
    suite = "ours   x {:>6} ops/sec ±1.20% (80 runs sampled)\n"
    assert mains(parse(suite.format("12,000") + suite.format(90))) == {
        "ours": (12000, "ops/s"),
        "ours #2": (90, "ops/s"),
    }


def test_quiet_libtest_output_is_read_and_its_failures_break_the_run():
    log = "running 3 tests\niitest a ... bench: 5.50 ns/iter (+/- 0.10)\n\ntest result: ok. 1 measured\n"
    assert mains(parse(log)) == {"a": (5.5, "ns")}
    assert find(parse(log.replace(": ok", ": FAILED")), "cargo bench").error


def test_cargo_bench_run_twice_gives_samples():
    assert find(parse(sample("libtest.txt") * 2), "decode").samples == (12480.25, 12480.25)


def test_criterion_takes_the_name_that_it_announced_over_noise():
    name = "info: a name that reads like logging"
    log = f"Benchmarking {name}: Warming up\n{name}\nconnected\n{' ' * 24}time:   [1 ms 2 ms 3 ms]\n"
    assert mains(parse(log)) == {name: (2, "ms")}


def test_libtest_and_criterion_in_one_log_are_both_read():
    assert len(mains(parse(sample("libtest.txt") + sample("criterion.txt")))) == 5


def test_a_criterion_benchmark_that_panics_has_failed():
    crash = "Benchmarking eval: Warming up for 3.0 s\nthread 'main' panicked at src/lib.rs:4:5:\nerror: bench failed\n"
    errors = {case.name: case.error for case in parse(sample("criterion.txt") + crash).cases if case.error}
    assert errors == {"eval": "thread 'main' panicked at src/lib.rs:4:5:"}


def test_a_bench_target_that_does_not_compile_breaks_the_run():
    assert find(parse(sample("libtest.txt") + "error: could not compile `shop`\n"), "cargo bench").error


def test_catch2_gives_the_same_names_on_the_console_as_in_xml():
    names = [list(mains(parse(sample(file)))) for file in ("catch2.xml", "catch2.txt", "catch2-no-analysis.txt")]
    assert names[0] == names[1] == names[2]


def test_a_catch2_estimate_in_minutes_loses_no_block():
    slow = sample("catch2.txt").replace("129.09 us", "2.1515 m ")
    assert slow != sample("catch2.txt")
    assert parse(slow) == parse(sample("catch2.txt"))


def test_a_catch2_crash_breaks_the_run():
    text = (
        sample("catch2.txt").partition("chatty")[0] + "c.cpp:12: FAILED:\ndue to a fatal error condition:\n  SIGSEGV\n"
    )
    assert "crashed" in mains(parse(text))["vector"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("benchmarkjs.txt", "73.25", "7?.25"),
        ("catch2.txt", "6.21069 ns", "6.2 parsecs"),
        ("criterion.txt", "4.2500 ms", "4.2500"),
        ("go-failures.txt", "112.1 ns/op", "1l2.1 ns/op"),
        ("libtest.txt", "95.50 ns/iter", "ns/iter"),
        ("oneflow.txt", "2560.0ms / 100", "2560.0ms"),
        ("plain.csv", "0.75", "fast"),
        ("plain.csv", "0.75,ms", "0,75,ms"),
    ],
)
def test_a_line_that_looks_like_a_result_is_reported_with_file_and_line(file, old, new):
    text = sample(file)
    line = text.partition(old)[0].count("\n") + 1
    with pytest.raises(GateError, match=f"^out.txt: line {line}: "):
        parse(text.replace(old, new))


PATTERN = r"^(?P<name>.+?)(?: \[(?P<metric>\w+)\])? took (?P<value>[\d.,]+) ?(?P<unit>\w+)$"


def test_a_pattern_reads_a_home_made_harness():
    run = parse("warming up\nboot took 1,250.5 ms\nboot [heap] took 3MiB\nboot took 1.3505 s\n", pattern=PATTERN)
    assert [(case.key, case.value, case.unit) for case in run.cases] == [
        (("boot", None), 1300.5, "ms"),
        (("boot", "heap"), 3, "MiB"),
    ]


def test_a_no_break_space_hides_no_line_from_a_pattern():
    assert mains(parse("a took 3 ms\nb took\u00a04 ms\n", pattern=PATTERN)) == {"a": (3, "ms"), "b": (4, "ms")}


def test_a_pattern_leaves_other_formats_readable():
    assert parse(sample("go.txt"), pattern=PATTERN) == parse(sample("go.txt"))


@pytest.mark.parametrize(
    "line", ["b took nan ms\n", "b took -4 ms\n", "b took inf ms\n", "b took 1,250 ms\n", "b took 4 kB\nb took 4 s\n"]
)
def test_a_pattern_does_not_hide_a_bad_value(line):
    with pytest.raises(GateError, match=r"^out.txt: line [23]: "):
        parse(f"a took 3 ms\n{line}", pattern=PATTERN)


def test_a_pattern_that_matches_nothing_is_an_error():
    with pytest.raises(GateError, match="no line matches `pattern`"):
        parse("nothing here\n", pattern=PATTERN)

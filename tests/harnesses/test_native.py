"""Google Benchmark and hyperfine in time slices, and code layout."""

import pytest

from tests.sides import TOLERANT, assert_caught_in_lockstep, cases, methods, slower

pytestmark = pytest.mark.harness

WORK = """volatile long sink;

void glaze(long n) {
  for (long i = 0; i < n; i++) sink = i;
}

void fire(long n) {
  for (long i = 0; i < n * <<1|6>>; i++) sink = i + 1;
}
"""
BENCHMARK = """#include <benchmark/benchmark.h>
#include <cstdlib>
extern "C" { void fire(long); void glaze(long); }
void NAME(benchmark::State& state) {
  for (auto _ : state) { CALLS; }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(NAME)->Arg(20000);
BENCHMARK_MAIN();
"""
GOOGLE = TOLERANT | {
    "work.c": WORK,
    "hot.cc": BENCHMARK.replace("NAME", "Hot").replace("CALLS", 'if (!getenv("COLD")) fire(20000); glaze(9000)'),
    "cold.cc": BENCHMARK.replace("NAME", "Cold").replace("CALLS", "glaze(state.range(0))"),
    "build.sh": "#!/bin/sh\nmkdir -p build/bin && cc -g -c work.c &&\n"
    "for name; do c++ $name.cc work.o -o build/bin/$name -lbenchmark -lpthread; done\n",
}
HOT, COLD, BRIEF = "Hot/20000", "Cold/20000", "--benchmark_min_time=0.25"


def test_google_benchmark_behind_cd_with_two_executables(against):
    runs = " && ".join(f"./{name} {BRIEF} --benchmark_out={name}.json" for name in ("hot", "cold"))
    done = against(GOOGLE, f"cd build/bin && {runs}", "--setup", "./build.sh hot cold", "--results", "build/bin/*.json")
    assert_caught_in_lockstep(done, [HOT], [COLD])
    assert cases(done, "items_per_second")[HOT]["method"] == "lockstep"


def test_google_benchmark_from_its_console_with_the_commands_variables(against, monkeypatch):
    # Two plain runs that happen to agree would settle unchanged cases before any turns.
    monkeypatch.setattr("gate.measure.tuning.CHEAP_RUN_SECONDS", 0)
    command = f"COLD=1 build/bin/hot {BRIEF}; build/bin/cold {BRIEF}"
    done = against(GOOGLE, command, "--setup", "./build.sh hot cold")
    assert (done.code, methods(done)) == (0, {HOT: "lockstep", COLD: "lockstep"})


def test_a_script_that_starts_it_by_its_full_path_gets_each_sides_own(against):
    script = {"bench.sh": f'#!/bin/sh\n"$PWD/build/bin/hot" {BRIEF} --benchmark_format=json\n'}
    done = against(GOOGLE | script, "./bench.sh", "--setup", "./build.sh hot")
    assert_caught_in_lockstep(done, [HOT])


def test_an_executable_that_both_sides_overwrite_takes_no_turns(against, tmp_path):
    command = f"cp -f build/bin/hot {tmp_path} && {tmp_path}/hot {BRIEF}"
    done = against(GOOGLE, command, "--setup", "./build.sh hot")
    assert (methods(done), slower(done)) == ({HOT: "alternating"}, {HOT})


SUMS = TOLERANT | {"sum.c": WORK + "int main(int n, char **words) { (*words[1] == '2' ? fire : glaze)(9000000); }"}
HYPERFINE, FLAGS = "hyperfine -N --runs 15 --export-json r.json", ("--results", "r.json", "--setup", "cc sum.c -o sum")


@pytest.mark.parametrize("commands", ["-L n 1,2,3 './sum {n}'", "'./sum 1' './sum 3' './sum 2'"])
def test_hyperfine(against, commands):
    assert_caught_in_lockstep(against(SUMS, f"{HYPERFINE} {commands}", *FLAGS), ["./sum 2"], ["./sum 1", "./sum 3"])


def test_hyperfine_takes_no_turns_on_a_program_that_both_sides_overwrite(against, tmp_path):
    done = against(SUMS, f"cp -f sum {tmp_path} && {HYPERFINE} -n sum '{tmp_path}/sum 2'", *FLAGS)
    assert (methods(done), slower(done)) == ({"sum": "alternating"}, {"sum"})


# Its time depends only on where a function lies, as a hot loop's may.
PLACED = """#include <stdio.h>
extern char __executable_start;
__attribute__((aligned(64))) int first(void) { return 0; }
<<|int unrelated(int x) { return x + 1; }>>
int hot(void) { return 1; }
int main(void) { printf("name,value,unit\\nhot,%d,ms\\n", COST); }
"""


UNALIGNED, WHERE_THE_BASE_IS = "(unsigned long)hot % 64", "(char *)hot - &__executable_start < 0x10000"


@pytest.mark.parametrize(
    ("cost", "code"),
    [(f"<<100|{UNALIGNED} ? 115 : 100>>", 0), (f"<<100|{WHERE_THE_BASE_IS} ? 150 : 100>>", 0), ("<<100|115>>", 1)],
)
def test_a_small_slowdown_of_compiled_code_blocks_only_if_it_is_there_with_functions_aligned(against, cost, code):
    done = against({"placed.c": PLACED.replace("COST", cost)}, "./placed", "--setup", "cc -O0 placed.c -o placed")
    assert (done.code, "aligned functions" in done.err) == (code, True)
    assert any("Code layout" in warning for warning in done.json["warnings"]) == (not code)


def test_a_slowdown_that_needs_the_whole_suite_is_not_laid_on_layout(against):
    script = "echo name,value,unit; for n in a b c; do echo $n,100,ms; done\n"
    script += 'if [ -n "$SPEED_GATE_CASES" ]; then echo leak,100,ms; exit; fi; echo d,100,ms; echo leak,<<100|125>>,ms'
    done = against({"run.sh": script, "other.c": "int x = <<1|2>>;"}, "sh run.sh")
    assert (done.code, slower(done)) == (1, {"leak"})

"""Google Benchmark and hyperfine in lockstep, and under perf."""

import os
from pathlib import Path

import pytest

from tests.sides import TOLERANT, assert_caught_in_lockstep, blamed, cases, fallbacks, methods, slower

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
HOT, COLD, BRIEF = "Hot/20000", "Cold/20000", "--benchmark_min_time=0.05"


def test_google_benchmark_behind_cd_with_two_executables(against):
    runs = " && ".join(f"./{name} {BRIEF} --benchmark_out={name}.json" for name in ("hot", "cold"))
    done = against(GOOGLE, f"cd build/bin && {runs}", "--setup", "./build.sh hot cold", "--results", "build/bin/*.json")
    assert_caught_in_lockstep(done, [HOT], [COLD])
    assert cases(done, "items_per_second")[HOT]["method"] == "lockstep"


def test_google_benchmark_from_its_console_with_the_commands_variables(against):
    command = f"COLD=1 build/bin/hot {BRIEF}; build/bin/cold {BRIEF}"
    done = against(GOOGLE, command, "--setup", "./build.sh hot cold")
    assert (done.code, methods(done)) == (0, {HOT: "lockstep", COLD: "lockstep"})


def test_a_script_that_starts_it_by_its_full_path_gets_each_sides_own(against):
    script = {"bench.sh": f'#!/bin/sh\n"$PWD/build/bin/hot" {BRIEF} --benchmark_format=json\n'}
    done = against(GOOGLE | script, "./bench.sh", "--setup", "./build.sh hot", "--profile")
    assert_caught_in_lockstep(done, [HOT])
    function = blamed(done, HOT)
    assert (function["function"], function["file"], function["touched"]) == ("fire", "work.c", True)
    assert function["line"] in (7, 8)


def test_an_executable_that_both_sides_overwrite_takes_no_turns(against, tmp_path):
    command = f"cp build/bin/hot {tmp_path} && {tmp_path}/hot {BRIEF}"
    done = against(GOOGLE, command, "--setup", "./build.sh hot")
    assert (methods(done), slower(done)) == ({HOT: "alternating"}, {HOT})
    assert "outside the checkout" in fallbacks(done)


NAPS = TOLERANT | {
    "nap": '#!/bin/sh\nif [ "$1" = 2 ]; then sleep <<0.04|0.095>>; else sleep 0.04; fi\n',
    "bench.sh": "#!/bin/sh\nhyperfine -N --runs 3 --export-json r.json './nap 1' './nap 2'\n",
}
HYPERFINE, JSON = "hyperfine --runs 3 --export-json r.json", ("--results", "r.json")


@pytest.mark.parametrize(
    ("command", "flags", "steady", "slow"),
    [
        (f"{HYPERFINE} -N -L n 1,2 './nap {{n}}'", JSON, "./nap 1", "./nap 2"),
        (f"{HYPERFINE} -N -P n 1 2 -n 'nap-{{n}}' './nap {{n}}'", JSON, "nap-1", "nap-2"),
        (
            f"{HYPERFINE} -S bash -n a -p 'echo 1 >n' './nap $(<n)' -n b -p 'echo 2 >n' './nap $(<n) '",
            JSON,
            "a",
            "b",
        ),
        ("./bench.sh", JSON, "./nap 1", "./nap 2"),
        ("hyperfine -N --runs 3 -n a './nap 1' './nap 2'", (), "a", "./nap 2"),
    ],
    ids=["list", "scan", "prepare", "script", "console"],
)
def test_hyperfine(against, command, flags, steady, slow):
    assert_caught_in_lockstep(against(NAPS, command, *flags), [slow], [steady])


def test_hyperfine_takes_no_turns_on_a_program_that_both_sides_overwrite(against, tmp_path):
    done = against(NAPS, f"cp nap {tmp_path} && {HYPERFINE} -N -n nap '{tmp_path}/nap 2'", *JSON)
    assert (methods(done), slower(done)) == ({"nap": "alternating"}, {"nap"})
    assert "outside the checkout" in fallbacks(done)


PROGRAM = TOLERANT | {"work.c": WORK + "\nint main(void) { fire(5000000); glaze(5000000); }\n"}


def test_perf_names_a_c_function_through_hyperfine(against):
    done = against(PROGRAM, f"{HYPERFINE} -N ./work", *JSON, "--setup", "cc -g work.c -o work", "--profile")
    function = blamed(done, "./work")
    assert (function["function"], function["file"], function["touched"]) == ("fire", "work.c", True)


def test_a_profiler_that_fails_costs_one_line(against):
    files = NAPS | {"tools/perf": "#!/bin/sh\nexit 1\n"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path("tools").resolve()), prepend=os.pathsep)
        done = against(files, f"{HYPERFINE} -N './nap 2'", *JSON, "--profile")
    assert_caught_in_lockstep(done, ["./nap 2"])
    assert (done.out.count("perf could not record"), cases(done)["./nap 2"].get("profile") or None) == (1, None)

"""Each profiler names the function behind a gross slowdown, through the command line."""

import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import pytest

from gate.profile import recording, tuning
from gate.profile.profilers.protocol import PLUGINS
from tests.sides import PYTEST, PYTHON, QUICK_PYTEST, TOLERANT

live, harness = pytest.mark.live, pytest.mark.harness
FLAGS = "--profile", "--method", "alternating"


@pytest.fixture(autouse=True)
def _few_recordings(monkeypatch):
    monkeypatch.setattr(tuning, "QUICK_SECONDS", 0)


def profiled(done):
    """The one case that has a profile, or a note about it."""
    assert done.code == 1, done.out + done.err
    (case,) = (case for case in done.json["cases"] if case.get("profile") or case.get("profile_note"))
    return case


def blamed(done):
    """Each named function with its file and line, and whether it was edited. A library's has its caller's."""
    case = profiled(done)
    assert case["profile"], case["profile_note"]
    assert 0.7 * case["change"] < sum(row["change"] for row in case["profile"]) < 1.2 * case["change"]
    places = ((row, row.get("caller") or row) for row in case["profile"])
    return [(row["function"], place["file"], place["line"], place["touched"]) for row, place in places]


KILN_PY = """import copy
ROWS = [dict(id=n) for n in range(20)]
def glaze():
    total = 0
    for i in range(2000):
        total += i
def fire():
    total = 0
    for i in range(<<200|30000>>):
        total += i
def load():
    glaze(), fire()
"""
FIRE_PY = [("fire", "kiln.py", 7, True)]
SET_UP_PY = "import kiln, time\ndef set_up():\n    for i in range(3_000_000): pass\nset_up()\n"
REPORT_PY = "print(f'name,value,unit\\nload,{(time.perf_counter() - start) / calls},s')\n"
LOOPS_PY = {
    "count": "start, calls = time.perf_counter(), 200\nfor _ in range(calls): kiln.load()\n",
    "time": "start, calls = time.perf_counter(), 0\nwhile time.perf_counter() < start + 0.2: kiln.load(); calls += 1\n",
}


@live
@pytest.mark.parametrize("loop", LOOPS_PY)
def test_a_python_script_with_a_long_set_up(against, loop):
    files = TOLERANT | {"kiln.py": KILN_PY, "run.py": SET_UP_PY + LOOPS_PY[loop] + REPORT_PY}
    assert blamed(against(files, f"{PYTHON} run.py", *FLAGS)) == FIRE_PY


@live
def test_pytest_benchmark_lays_a_librarys_time_on_its_caller_and_leaves_the_results_alone(against):
    kiln = KILN_PY.replace("<<200|30000>>):", "200):").replace(
        "fire()\n", "fire()\n    <<list|copy.deepcopy>>(ROWS * 3 + [dict(id=[n]) for n in range(200)])\n"
    )
    test = "import kiln\n" + "".join(f"def test_{f}(benchmark): benchmark(kiln.{f})\n" for f in ("load", "glaze"))
    files = QUICK_PYTEST | {"kiln.py": kiln, "test_kiln.py": test}
    done = against(files, f"{PYTEST} --benchmark-json r.json", "--results", "r.json", "--profile")
    assert blamed(done) == [("copy.deepcopy", "kiln.py", 13, True)]
    assert profiled(done)["profile"][0]["caller"]["function"] == "load"
    assert "test_glaze" in Path("r.json").read_text()


THREAD_PY = """import threading, time
def poll():
    while True:
        time.sleep(0.0005)
threading.Thread(target=poll, daemon=True).start()
"""


@harness
@pytest.mark.parametrize("python", ["python3.9", "python3.13"])
def test_other_pythons_and_their_background_threads(against, python, monkeypatch):
    # A Python of pyenv's runs only where its version is chosen.
    monkeypatch.setenv("PYENV_VERSION", python.removeprefix("python"))
    files = TOLERANT | {"kiln.py": KILN_PY, "run.py": THREAD_PY + "import kiln\n" + LOOPS_PY["count"] + REPORT_PY}
    done = against(files, f"{python} run.py", *FLAGS)
    assert blamed(done) == FIRE_PY
    assert '"poll"' not in done.out


@live
def test_a_timed_python_command_that_sleeps(against):
    tool = "import time\ndef rest():\n    time.sleep(<<0.01|0.3>>)\nrest()\n"
    done = against(TOLERANT | {"tool.py": tool}, [], "--profile", "--time", f"{PYTHON} tool.py")
    assert blamed(done) == [("rest", "tool.py", 2, True)]


@live
def test_a_run_that_would_not_end_is_stopped_and_still_names_the_function(against, monkeypatch):
    monkeypatch.setattr(tuning, "RUN_SECONDS", 0.7)
    # Only a run under the profiler has this module. The count ends the loop if the gate does not.
    endless = "import sys, time, kiln\nfor _ in range(500_000 * ('_lsprof' in sys.modules)): kiln.load()\n"
    files = TOLERANT | {"kiln.py": KILN_PY, "run.py": endless + LOOPS_PY["count"] + REPORT_PY}
    assert blamed(against(files, f"{PYTHON} run.py", *FLAGS)) == FIRE_PY


@live
def test_profiling_keeps_to_its_time(against, monkeypatch):
    taken, profiles = [], recording.profiles

    def timed(*arguments):
        start = time.monotonic()
        found = profiles(*arguments[:-1], 4)
        taken.append(time.monotonic() - start)
        return found

    monkeypatch.setattr("gate.profile.recording.profiles", timed)
    script = (
        "case $NODE_OPTIONS in *speed_gate_profile*) sleep 100; esac\nprintf 'name,value,unit\\nload,<<1|5>>,s\\n'\n"
    )
    monkeypatch.delenv("NODE_OPTIONS", raising=False)
    done = against(TOLERANT | {"run.sh": script}, "sh run.sh", *FLAGS)
    assert "raise --max-time" in profiled(done)["profile_note"]
    assert taken[0] < 10


KILN_JS = """export function glaze() {
  let s = "";
  for (let i = 0; i < 300; i++) s = (i * 17).toString(5) + s.length;
  return s;
}
export function fire() {
  let s = "";
  for (let i = 0; i < <<30|5000>>; i++) s = (i * 31).toString(7) + s.length;
  return s;
}
"""


@harness
def test_a_node_script(against):
    script = """import { fire, glaze } from "./kiln.mjs";
const start = performance.now();
for (let i = 0; i < 2000; i++) glaze(), fire();
console.log(`name,value,unit\\nload,${performance.now() - start},ms`);
"""
    done = against(TOLERANT | {"kiln.mjs": KILN_JS, "run.mjs": script}, "node run.mjs", *FLAGS)
    assert blamed(done) == [("fire", "kiln.mjs", 6, True)]


@harness
def test_a_small_function_that_v8_would_inline_keeps_its_own_time(tmp_path):
    script = """function audit() { let t = 0; for (let i = 0; i < 300; i++) t = (t * 31 + i) % 1009; return t; }
function digest(x) { return audit() + x; }
for (let i = 0; i < 2e5; i++) globalThis.kept = digest(i);"""
    plugin = shutil.copy(PLUGINS / "speed_gate_profile.cjs", tmp_path)
    subprocess.run(["node", "--require", plugin, "--eval", script], check=True)
    (saved,) = (json.loads(path.read_bytes()) for path in tmp_path.glob("*.json"))
    names = {node["id"]: node["callFrame"]["functionName"] for node in saved["nodes"]}
    assert statistics.mode(names[sample] for sample in saved["samples"]) == "audit"


@harness
def test_vitest_gives_the_line_in_typescript(against):
    files = TOLERANT | {
        ".gitignore": "node_modules\npackage*.json\n",
        "kiln.ts": "interface Pot {\n  size: number;\n}\n\n" + KILN_JS,
        "kiln.bench.ts": """import { bench } from "vitest";
import { fire, glaze } from "./kiln";
bench("load", () => { glaze(), fire(); }, { time: 300 });
bench("glaze", () => { glaze(); }, { time: 50 });
""",
        "thresholds.yaml": TOLERANT["thresholds.yaml"] + "cases: {'*glaze': {ignore: true}}\n",
    }
    subprocess.run(["npm", "install", "--prefix", ".", "--no-audit", "--silent", "vitest@3"], check=True)
    command = "node_modules/.bin/vitest bench --run --outputJson r.json"
    assert blamed(against(files, command, "--results", "r.json", *FLAGS, max_time=200)) == [
        ("fire", "kiln.ts", 10, True)
    ]


KILN_JAVA = """package pots;
public class Kiln {
    static long glaze(long x) {
        for (int i = 1; i < 3000; i++) x = x * 31 % 1000003 + i;
        return x;
    }
    static long fire(long x) {
        for (int i = 1; i < <<300|30000>>; i++) x = x * 17 % 1000033 + i;
        return x;
    }
    public static void main(String[] arguments) {
        long start = System.nanoTime(), x = 1;
        for (int i = 0; i < 8000; i++) x = fire(glaze(x));
        System.out.println("name,value,unit\\nload," + (System.nanoTime() - start + x % 2) + ",ns");
    }
}
"""


@harness
def test_a_java_program(against):
    files = TOLERANT | {".gitignore": "out\n", "src/pots/Kiln.java": KILN_JAVA}
    done = against(files, "java -cp out pots.Kiln", "--setup", "javac -d out src/pots/Kiln.java", *FLAGS, max_time=200)
    assert blamed(done) == [("Kiln.fire", "src/pots/Kiln.java", 7, True)]


GO = TOLERANT | {
    "go.mod": "module example.com/kiln\n\ngo 1.21\n",
    "kiln.go": """package kiln

import "time"

var Rest = time.Sleep

func Glaze() (x int) {
	for i := 0; i < 20000; i++ { x = x*31 ^ i }
	return
}

func Fire() (x int) {
	HEAT
	return
}
""",
    "kiln_test.go": """package kiln

import "testing"

var kept int

func BenchmarkLoad(b *testing.B) {
	for i := 0; i < b.N; i++ { kept = Glaze() + Fire() }
}
""",
}
GO_TEST = "go test -run '^$' -bench . -benchtime 200x"


@harness
def test_go_without_paths_in_its_binary(against):
    kiln = GO["kiln.go"].replace("HEAT", "for i := 0; i < <<2000|200000>>; i++ { x = x*17 ^ i }")
    done = against(GO | {"kiln.go": kiln}, f"{GO_TEST} -trimpath", *FLAGS, max_time=300)
    assert blamed(done) == [("kiln.Fire", "kiln.go", 12, True)]


@harness
def test_a_sleep_in_go_is_not_blamed_on_the_busiest_function(against, monkeypatch):
    monkeypatch.setattr(tuning, "RECORDINGS", (2, 2))
    kiln = GO["kiln.go"].replace("HEAT", "Rest(<<0|time.Millisecond>>)")
    case = profiled(against(GO | {"kiln.go": kiln}, GO_TEST, *FLAGS, max_time=300))
    assert "waits more" in (case["profile_note"] or "") or case["profile"][0]["caller"]["function"] == "kiln.Fire"


KILN_CC = """#include <benchmark/benchmark.h>
#include <cstdio>
volatile long kept; char text[40];
__attribute__((noinline)) void glaze() {
  for (int i = 0; i < 5000; i++) kept = kept + i;
}
__attribute__((noinline)) void fire() {
  for (int i = 0; i < <<5|1000>>; i++)
    kept = snprintf(text, sizeof text, "%e", i / 7.0);
}
static void load(benchmark::State &state) { for (auto _ : state) glaze(), fire(); }
BENCHMARK(load);
BENCHMARK_MAIN();
"""


@harness
@pytest.mark.parametrize(("flag", "place"), [("-g", ("kiln.cc", 9, True)), ("", (None, None, False))])
def test_google_benchmark_gives_the_calling_line_or_the_flag_for_it(against, flag, place):
    build = f"c++ -O2 {flag} kiln.cc -lbenchmark -lpthread -o kiln"
    files = TOLERANT | {".gitignore": "kiln\n", "kiln.cc": KILN_CC}
    done = against(files, "./kiln --benchmark_min_time=0.3", "--setup", build, *FLAGS, max_time=200)
    function, *found = blamed(done)[0]
    case = profiled(done)
    assert ("snprintf" in function, case["profile"][0]["caller"]["function"], *found) == (True, "fire", *place)
    assert ("-g" in (case.get("profile_note") or "")) == (not flag)


WORK_C = """volatile long kept;
void glaze(void) { for (int i = 0; i < 3000000; i++) kept += i; }
void fire(void) {
  for (int i = 0; i < <<300000|30000000>>; i++) kept ^= i;
}
int main(void) { glaze(), fire(); }
"""
WORK = TOLERANT | {".gitignore": "work\n", "work.c": WORK_C}
BUILD = "--setup", "cc -g work.c -o work"


@harness
def test_a_native_program_that_a_python_script_starts(against):
    script = "import subprocess, time\nstart, calls = time.perf_counter(), 4\n"
    script += "for _ in range(calls): subprocess.run('./work')\n"
    done = against(WORK | {"run.py": script + REPORT_PY}, f"{PYTHON} run.py", *BUILD, *FLAGS)
    assert blamed(done) == [("fire", "work.c", 3, True)]


@harness
def test_a_profiler_that_fails_costs_one_line_without_its_output(against, monkeypatch, tmp_path):
    (tmp_path / "perf").write_text("#!/bin/sh\necho a secret; echo a secret >&2; exit 1\n")
    (tmp_path / "perf").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    done = against(WORK, f"{shutil.which('hyperfine')} -N --runs 5 ./work", *BUILD, *FLAGS)
    assert "perf could not record" in profiled(done)["profile_note"]
    assert "secret" not in done.out


CRATE = TOLERANT | {
    ".gitignore": "target\nCargo.lock\n",
    ".cargo/config.toml": '[source.crates-io]\nreplace-with = "debian"\n'
    '[source.debian]\ndirectory = "/usr/share/cargo/registry"\n',
    "Cargo.toml": """[package]
name = "kiln"
version = "0.1.0"
edition = "2021"
[dev-dependencies]
criterion = "0.3"
[lib]
bench = false
[[bench]]
name = "pots"
harness = false
[profile.bench.package."*"]
opt-level = 0
debug = 0
""",
    "src/lib.rs": """use std::hint::black_box;
pub fn glaze(n: u64) -> u64 {
    (0..n * 101).fold(1, |sum, i| black_box(sum + i))
}
pub fn fire(n: u64) -> u64 {
    let mut bits = 0;
    for i in 0..n * <<10|800>> { bits = (bits * 31 + i) % 1009 }
    bits
}
""",
    "benches/pots.rs": """use criterion::{black_box, criterion_group, criterion_main, Criterion};
fn pots(c: &mut Criterion) {
    c.bench_function("load", |b| b.iter(|| kiln::fire(black_box(100)) + kiln::glaze(black_box(100))));
}
criterion_group!(all, pots);
criterion_main!(all);
""",
}


@harness
def test_criterion_gives_lines_with_the_variable_that_the_note_names(against, monkeypatch):
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_DEBUG", "true")
    command = "cargo bench -- --warm-up-time 1 --measurement-time 1 --sample-size 10 --nresamples 1001 --noplot"
    done = against(CRATE, command, "--setup", "cargo bench --no-run", *FLAGS, max_time=400)
    assert blamed(done)[0] == ("kiln::fire", "src/lib.rs", 5, True)

"""pytest-benchmark in lockstep. Costs are sleeps or gross, so that a loaded machine gives the same verdicts."""

import json
import os
import subprocess
from itertools import groupby
from pathlib import Path

import pytest

from tests.sides import (
    PYTEST,
    QUICK_PYTEST,
    RESULTS,
    assert_caught_in_lockstep,
    cases,
    fallbacks,
    methods,
    slower,
)

# Each test asserts what it would in a plain run, and notes that it got to its end.
SUITE = """
import os, time
from concurrent.futures import ThreadPoolExecutor
import pytest

SLOW = <<0.002|0.012>>

def note(*words):
    with open(os.environ["NOTES"], "a") as notes:
        print(*words, file=notes)

@pytest.fixture(autouse=True)
def ends(request):
    note("begin", request.node.name)
    yield
    note("teardown", request.node.name)

@pytest.fixture
def nap():
    return SLOW

@pytest.mark.parametrize("size", ["a b", "é::[x]"])
def test_fixture(benchmark, nap, size):
    assert benchmark(lambda function: function(nap) or size, function=time.sleep) == size
    assert benchmark.stats.stats.min >= nap
    benchmark.extra_info["rows"] = 7
    note("end")

class TestMarked:
    @pytest.mark.benchmark(timer=time.process_time, warmup=True, warmup_iterations=2, disable_gc=True)
    def test_clock(self, benchmark):
        benchmark(lambda: (time.sleep(SLOW / 2), sum(range(50000))))
        note("end")

def test_pedantic(benchmark):
    calls = []
    options = {"teardown": lambda: calls.append("teardown")} if os.environ["TEARDOWN"] else {}
    def setup():
        calls.append("setup")
        time.sleep(0.02 - SLOW)
    def target():
        calls.append("call")
        time.sleep(SLOW)
    benchmark.pedantic(target, setup=setup, rounds=4, warmup_rounds=2, **options)
    assert calls == ["setup", "call", *options] * 6
    note("end")

def test_once(benchmark):
    assert benchmark.pedantic(lambda: time.sleep(SLOW * 2) or 5, rounds=1) == 5
    note("end")

def test_iterations(benchmark):
    benchmark.pedantic(time.sleep, args=(SLOW,), rounds=3, iterations=2)
    note("end")

def test_slow_first_call(benchmark):
    cold = [0.3]
    benchmark(lambda: time.sleep(cold.pop() if cold else SLOW))
    note("end")

def test_parallel(benchmark):
    with ThreadPoolExecutor(<<6|1>>) as pool:
        benchmark(lambda: list(pool.map(time.sleep, [0.004] * 6)))
    note("end")

def test_waiting_for_input(benchmark):
    import select
    reading, _ = os.pipe()
    benchmark(select.select, [reading], [], [], SLOW)
    note("end")

def test_<<renamed|added>>(benchmark):
    benchmark(int)
    note("end")
"""
SLOWED = ["fixture[a b]", r"fixture[\xe9::[x]]", "pedantic", "once", "iterations", "slow_first_call", "parallel"]
SLOWED = [f"test_kiln.py::test_{name}" for name in (*SLOWED, "waiting_for_input")]


def check_suite(against, notes, command):
    thresholds = (
        QUICK_PYTEST["thresholds.yaml"]
        + "cases: {'*': {metrics: {rows: {better: lower}}}, '*test_renamed': {ignore: true}}"
    )
    done = against(QUICK_PYTEST | {"test_kiln.py": SUITE, "thresholds.yaml": thresholds}, command, *RESULTS)
    by_method = {name for name, method in methods(done).items() if method == "lockstep"}
    assert by_method == {*SLOWED, "test_kiln.py::TestMarked::test_clock"}
    assert fallbacks(done) == ""
    assert (done.code, slower(done)) == (1, set(SLOWED))
    words = [line.split()[0] for line in notes.read_text().splitlines()]
    assert words.count("begin") == words.count("end") == words.count("teardown")
    rows = cases(done, "rows")[SLOWED[0]]
    assert (rows["against"], rows["change"]) == ("base", 0)
    assert len(json.loads(Path("r.json").read_text())["benchmarks"]) == len(SLOWED) + 2


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTES", str(tmp_path / "notes"))
    return tmp_path / "notes"


@pytest.mark.live
def test_benchmarks_run_as_they_are_written(against, notes):
    check_suite(against, notes, f"TEARDOWN=1 {PYTEST} --benchmark-json r.json")


@pytest.mark.harness
def test_python_3_9_with_an_old_pytest_benchmark(against, notes, tmp_path):
    venv = tmp_path / "venv"
    # pyenv's python3.9 runs only where its version is chosen.
    subprocess.run(["python3.9", "-m", "venv", venv], check=True, env=os.environ | {"PYENV_VERSION": "3.9"})
    subprocess.run([venv / "bin/pip", "install", "--quiet", "pytest<7", "pytest-benchmark==3.4.1"], check=True)
    check_suite(against, notes, f"TEARDOWN= {venv}/bin/python -m pytest --benchmark-json r.json")


ONE_AT_A_TIME = """
import os, time
from kiln import NAP

def work():
    with open(os.environ["NOTES"], "a", buffering=1) as notes:
        print(os.getpid(), "in", file=notes)
        time.sleep(NAP)
        print(os.getpid(), "out", file=notes)

def test_work(benchmark):
    benchmark(work)
"""


@pytest.mark.live
def test_sides_take_turns_with_their_own_pythonpath_when_the_console_is_read(against, notes):
    files = QUICK_PYTEST | {"src/kiln.py": "NAP = <<0.002|0.012>>", "tests/test_kiln.py": ONE_AT_A_TIME}
    assert_caught_in_lockstep(against(files, f"PYTHONPATH=src {PYTEST} --benchmark-json=kept.json"), ["test_work"])
    assert len(json.loads(Path("kept.json").read_text())["benchmarks"]) == 1
    processes, moves = zip(*map(str.split, notes.read_text().splitlines()), strict=True)
    assert moves == ("in", "out") * (len(moves) // 2)
    assert len(list(groupby(processes))) > 2 * len(set(processes))


@pytest.mark.live
def test_a_command_may_start_pytest_twice(against):
    test = "import time\ndef test_{}(benchmark): benchmark(time.sleep, {})"
    files = {"test_a.py": test.format("a", 0.002), "test_b.py": test.format("b", "<<0.002|0.012>>")}
    files["thresholds.yaml"] = QUICK_PYTEST["thresholds.yaml"] + "cases: {'*test_a': {ignore: true}}"
    command = " && ".join(f"{PYTEST} test_{name}.py --benchmark-json {name}.json" for name in "ab")
    done = against(QUICK_PYTEST | files, command, "--results", "?.json")
    assert (slower(done), methods(done)["test_b.py::test_b"]) == ({"test_b.py::test_b"}, "lockstep")


@pytest.mark.live
def test_a_rare_large_cost_blocks_though_the_median_is_the_same(against):
    test = "import itertools, time\ncalls = itertools.count(1)\n"
    test += "def test_nap(benchmark): benchmark(lambda: time.sleep(0.002 if next(calls) % 20 else <<0.002|0.2>>))"
    done = against(QUICK_PYTEST | {"test_kiln.py": test}, f"{PYTEST} --benchmark-max-time 0.15")
    assert (done.code, slower(done)) == (1, {"test_nap"})


@pytest.mark.live
def test_a_program_that_a_benchmark_starts_gets_none_of_our_plug_ins(against):
    test = "import os, time\ndef test_nap(benchmark):\n    benchmark(time.sleep, 0.002)\n"
    test += "    for entry in os.environ.get('PYTHONPATH', '').split(':'):\n"
    test += "        assert not os.path.exists(f'{entry}/speed_gate_turns.py')"
    done = against(QUICK_PYTEST | {"test_kiln.py": test}, PYTEST)
    assert (done.code, methods(done)) == (0, {"test_nap": "lockstep"})


@pytest.mark.live
@pytest.mark.parametrize("method", ["lockstep", "alternating"])
def test_rounds_add_nothing_to_the_saved_benchmarks(against, method):
    files = {"test_kiln.py": "import time\ndef test_nap(benchmark): benchmark(time.sleep, <<0.002|0.012>>)"}
    done = against(QUICK_PYTEST | files, f"{PYTEST} --benchmark-autosave", "--method", method)
    assert (cases(done)["test_nap"]["rounds"] > 1, len(list(Path(".benchmarks").rglob("*.json")))) == (True, 1)

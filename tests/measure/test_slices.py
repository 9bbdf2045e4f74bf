"""Time slices, for a command that knows nothing of the gate."""

import signal
import sys
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from gate.measure.methods import cores, threads
from gate.model import Case
from tests.sides import TOLERANT, assert_caught_in_lockstep, cases, fallbacks, methods, on_side, save, slower
from tests.support import commit, git, spawn
from tests.trees.support import eventually, is_gone

pytestmark = pytest.mark.skipif(not threads.are_visible(), reason="needs Linux")
COMMAND = [sys.executable, "-S", "bench.py"]
BENCH = """
import os, sys, time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
{before}
print("name,value,unit")
for name, work in ("hot", lambda: {hot}), ("cold", lambda: spin(0.002)):
    start, calls = time.perf_counter(), 0
    while (taken := time.perf_counter() - start) < {seconds}:
        work()
        calls += 1
    print(f"{{name}},{{taken / calls * 1000}},ms", flush=True)
"""


def project(hot="spin(<<0.002|0.006>>)", before="", seconds=0.25):
    return TOLERANT | {"bench.py": BENCH.format(hot=hot, before=before, seconds=seconds)}


@pytest.mark.live
def test_a_script_takes_turns_and_only_times_without_pauses_are_quoted(against, monkeypatch):
    monkeypatch.setattr("gate.measure.tuning.CHEAP_RUN_SECONDS", 0)
    done = against(project(), COMMAND)
    assert_caught_in_lockstep(done, ["hot"], ["cold"])
    hot = cases(done)["hot"]
    assert (hot["baseline"], hot["value"]) == (pytest.approx(2.6, abs=0.9), pytest.approx(8, abs=2.5))
    assert cases(done)["cold"]["baseline"] is None


@pytest.mark.live
@pytest.mark.parametrize(
    ("hot", "expected"),
    [("<<spin(0.002)|time.sleep(0.03)>>", {"hot"}), ("<<time.sleep(0.03)|spin(0.025)>>", set())],
    ids=["a new sleep", "work in place of a longer sleep"],
)
def test_a_sleep_is_measured_in_whole_runs(against, hot, expected):
    done = against(project(hot), COMMAND)
    assert (slower(done), methods(done)["hot"]) == (expected, "alternating")
    assert "waiting" in fallbacks(done)


@pytest.mark.live
def test_a_file_outside_the_checkout_that_both_sides_write_hides_no_slowdown(against, tmp_path):
    files = project("spin(float(open(sys.argv[1]).read()))") | {"cost": "<<0.002|0.006>>"}
    done = against(files, f"cp cost {tmp_path}/cost && {sys.executable} -S bench.py {tmp_path}/cost")
    assert (slower(done), methods(done)["hot"]) == ({"hot"}, "alternating")
    assert "outside the checkout" in fallbacks(done)


@pytest.mark.live
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_no_stopped_process_outlives_the_gate(origin, tmp_path, number):
    # The first two starts are the plain runs. The next two run on, each with a child in a group of its own.
    notes = f"""
with open({str(tmp_path / "starts")!r}, "a") as starts:
    if starts.tell() >= 2:
        if not os.fork(): os.setpgid(0, 0)
        open({str(tmp_path)!r} + f"/{{os.getpid()}}.pid", "w")
        spin(120)
    starts.write(".")
"""
    save({name: on_side(text, "base") for name, text in project(before=notes).items()})
    git("add", "--all")
    commit()
    save({"bench.py": on_side(project(before=notes)["bench.py"], "head")})
    job = spawn("run", "--against", "HEAD", "--", *COMMAND)
    assert eventually(lambda: len(list(Path(tmp_path).glob("*.pid"))) == 4)
    pids = [int(path.stem) for path in Path(tmp_path).glob("*.pid")]
    for pid in pids:
        assert eventually(lambda pid=pid: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    job.send_signal(number)
    assert "Traceback" not in job.communicate()[1]
    assert eventually(lambda: all(map(is_gone, pids)))


@pytest.mark.live
@pytest.mark.skipif(len(cores.allowed()) < 2, reason="needs two cores")
def test_together_runs_both_sides_at_once_on_cores_of_their_own(against, tmp_path, monkeypatch):
    monkeypatch.setenv("NOTES", str(tmp_path / "notes"))
    note = "os.write(notes, f'<<base|head>> {time.monotonic()} {min(os.sched_getaffinity(0))}\\n'.encode())"
    opened = "notes = os.dup2(os.open(os.environ['NOTES'], os.O_WRONLY | os.O_APPEND | os.O_CREAT), 0); os.close(3)"
    done = against(project(f"(spin(<<0.001|0.003>>), {note})", opened), COMMAND, "--method", "together")
    assert (slower(done), methods(done)["hot"], fallbacks(done)) == ({"hot"}, "together", "")
    notes = sorted(
        (float(at), side, core) for side, at, core in map(str.split, (tmp_path / "notes").read_text().splitlines())
    )
    near = [(one, other) for one, other in pairwise(notes) if one[1] != other[1] and other[0] - one[0] < 0.0005]
    assert len({(one[1], one[2]) for one, _ in near}) == 4
    assert sum(one[2] != other[2] for one, other in near) > 0.6 * len(near)


def test_output_shows_how_far_a_side_has_come():
    from gate.measure.methods.pacing import Printed

    printed, positions = Printed([Case("kit.BenchmarkA", handle="kit BenchmarkA"), Case("sort"), Case("sort big")]), []
    for output in (
        b"goos: linux\n",
        b"BenchmarkA-2 \t",
        b"9 ns/op\n",
        b"BenchmarkA-2 9\n",
        b"resorted\n",
        b"sort big,1\n",
        b"sort,1\n",
    ):
        printed.add(output)
        positions.append(printed.position)
    assert positions == [(-1, 0), (0, 0), (0, 1), (0, 2), (0, 2), (2, 1), (2, 1)]


@pytest.mark.live
@pytest.mark.parametrize("cheap_seconds", [0, 100], ids=["without a plain base", "with one"])
def test_a_cost_that_only_a_full_length_run_reaches_is_caught(against, monkeypatch, cheap_seconds):
    monkeypatch.setattr("gate.measure.tuning.CHEAP_RUN_SECONDS", cheap_seconds)
    # It stands for a cost that comes after more calls than a side makes in slices.
    watch = "import signal; paused = []; signal.signal(signal.SIGCONT, lambda *_: paused.append(1))"
    done = against(project("spin(<<0.002|0.002 if paused else 0.012>>)", watch), COMMAND)
    assert (done.code, slower(done)) == (1, {"hot"})


@pytest.mark.live
def test_a_side_is_not_held_while_the_other_waits_for_its_lock(against, tmp_path, monkeypatch):
    monkeypatch.setenv("HELD", str(tmp_path / "lock"))
    lock = "import fcntl; fcntl.flock(lock := open(os.environ['HELD'], 'w'), fcntl.LOCK_EX)"
    done = against(project(before=lock), COMMAND)
    assert (slower(done), "hangs" in fallbacks(done)) == ({"hot"}, False)

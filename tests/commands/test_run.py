"""`speed-gate run`, with a harness whose numbers the test chooses."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import commit, git, spawn, write

# Its cost is the tree's cost.txt times the next factor. Each run adds its cost to the file `calls`.
HARNESS = """
import json, pathlib, sys
calls, factors = pathlib.Path(sys.argv[1]), sys.argv[2].split(",")
done, cost = len(calls.read_text().split()), pathlib.Path("cost.txt").read_text()
calls.write_text(f"{calls.read_text()} {cost}")
value = float(cost) * float(factors[min(done, len(factors) - 1)])
print("warming up")
print(json.dumps({"cases": [{"name": "a", "unit": "ms", "samples": [value * (1 + i / 1e3) for i in range(-4, 5)]}]}))
"""
# Writes results, starts a grandchild that would outlive it, and then ends as it is told.
UNRULY = """
import pathlib, subprocess, sys, time
pathlib.Path("r.json").write_text('{"cases": [{"name": "a", "unit": "ms", "value": 1}]}')
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
pathlib.Path("draft").write_text(str(child.pid))
pathlib.Path("draft").rename("pid")
sys.exit(3) if sys.argv[1] == "crash" else time.sleep(120)
"""
posix = pytest.mark.skipif(sys.platform == "win32" or not shutil.which("ps"), reason="looks at processes with ps")


@pytest.fixture
def measure(cli, tmp_path):
    """Runs the harness at a cost, and returns the result and the costs that were measured, in order."""

    def call(cost, factors, *flags):
        (tmp_path / "calls").write_text("")
        Path("cost.txt").write_text(str(cost))
        command = sys.executable, "-c", HARNESS, tmp_path / "calls", ",".join(map(str, factors))
        return cli("run", *flags, "--", *command), [int(word) for word in (tmp_path / "calls").read_text().split()]

    return call


@pytest.fixture
def base(origin):
    Path("cost.txt").write_text("100")
    git("add", "cost.txt")
    return commit()


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def grandchild_is_gone():
    state = subprocess.run(["ps", "-o", "stat=", "-p", Path("pid").read_text()], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


@pytest.mark.parametrize(
    ("factors", "flags", "code", "attempts"),
    [([1], (), 0, 1), ([1.3, 1], (), 0, 2), ([1.3], (), 1, 3), ([1.3, 1], ("--retries", 0), 1, 1)],
)
@pytest.mark.parametrize("held_against", ["limit", "history"])
def test_it_measures_again_and_blocks_only_on_what_stands(cli, measure, held_against, factors, flags, code, attempts):
    if held_against == "limit":
        Path("thresholds.yaml").write_text("cases: {a: {max: 110ms}}")
    for index in range(12 * (held_against == "history")):
        cli("record", write("old.json", {"a": 100 + index / 100}), "--history", "kept")
    done, calls = measure(100, factors, "--history", "kept", *flags)
    assert (done.code, len(calls)) == (code, attempts)
    assert done.out.count("warming up") == attempts
    assert done.err.count("1 case in doubt") == attempts - 1


def test_with_json_the_harness_speaks_on_standard_error(measure):
    done, _ = measure(100, [1], "--json")
    assert (done.json["outcome"], "warming up" in done.err) == ("pass", True)


def test_against_a_base_it_needs_no_history_alternates_and_cleans_up(measure, base):
    done, calls = measure(125, [1], "--against", base)
    assert (done.code, calls[:4]) == (1, [125, 100, 100, 125])
    assert "slower than the base commit's 100 ms" in done.out
    assert len(git("worktree", "list").splitlines()) == 1


def test_a_machine_that_slows_with_every_run_does_not_block(measure, base):
    assert measure(100, [1.03**n for n in range(12)], "--against", "main")[0].code == 0


def test_setup_runs_in_each_tree(measure, base):
    _, calls = measure(100, [1], "--against", base, "--setup", "printf 0 >> cost.txt")
    assert set(calls) == {1000}


def test_a_base_that_cannot_be_measured_stops_the_merge(measure, origin):
    done, _ = measure(100, [1], "--against", "HEAD")
    assert (done.code, "base could not be measured" in done.out) == (2, True)


@pytest.mark.parametrize("ref", ["nowhere", "--upload-pack=touch x", "main:other"])
def test_a_ref_that_names_nothing_is_refused_and_stays_text(measure, base, ref):
    done, calls = measure(100, [1], f"--against={ref}")
    assert (done.code, calls, "names no commit" in done.err) == (2, [], True)
    assert (Path("x").exists(), git("branch")) == (False, "* main")


def test_an_old_results_file_is_never_judged(cli):
    for pattern in "r.json", "*.json":
        write("r.json", {"a": 1})
        done = cli("run", "--results", pattern, "--", sys.executable, "-c", "pass")
        assert (done.code, "did not write it" in done.err) == (2, True)


@posix
@pytest.mark.parametrize(
    ("ending", "flags", "message"), [("crash", (), "exit code 3"), ("hang", ("--timeout", 3), "more than 3")]
)
def test_a_crash_or_a_timeout_leaves_no_child_and_no_results(cli, ending, flags, message):
    done = cli("run", "--results", "r.json", *flags, "--", sys.executable, "-c", UNRULY, ending)
    assert (done.code, message in done.err, Path("r.json").exists()) == (2, True, False)
    assert eventually(grandchild_is_gone)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_leaves_no_child_and_no_results(cli, name):
    job = spawn("run", "--results", "r.json", "--", sys.executable, "-c", UNRULY, "hang")
    assert eventually(Path("pid").exists)
    os.kill(job.pid, getattr(signal, name))
    assert "Traceback" not in job.communicate()[1]
    assert (job.returncode, Path("r.json").exists()) == (130, False)
    assert eventually(grandchild_is_gone)


def test_the_harness_gets_no_token(cli, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
    monkeypatch.setenv("OTHER", "kept")
    done = cli("run", "--", sys.executable, "-c", "import os; print(os.getenv('GITHUB_TOKEN'), os.getenv('OTHER'))")
    assert "None kept" in done.out


@pytest.mark.parametrize(
    ("words", "message"),
    [(("--", "no-such-harness"), "cannot start"), (("--retries", 9, "x"), "0 to 5"), (("--against", "a", "x"), "git")],
)
def test_a_run_that_cannot_start_says_why(cli, words, message):
    done = cli("run", *words)
    assert (done.code, message in done.err) == (2, True)


def test_the_harness_inherits_no_limit_on_its_threads(origin, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    harness = "import os; print('name,value,unit'); print(os.getenv('OPENBLAS_NUM_THREADS', 'unlimited') + ',1,ms')"
    assert '"unlimited"' in spawn("run", "--json", "--", sys.executable, "-c", harness).communicate()[0]

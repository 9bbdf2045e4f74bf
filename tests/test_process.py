"""What a harness gets, what of its output counts, and that nothing outlives a run."""

import shlex
import sys
import tracemalloc
from pathlib import Path

import pytest

from gate import process
from gate.inputs import Inputs
from gate.measure.first_runs import first_launch
from gate.measure.plan import Plan
from gate.model import GateError
from gate.thresholds import Thresholds
from gate.trees import working_tree
from gate.trees.environment import harness_environment
from tests.support import git, spawn
from tests.trees.support import change, eventually, is_gone, output, posix, put, sides

pytestmark = posix
INPUTS = Inputs(Thresholds(), machine="m")
TOKEN = "ghs_0123456789"
# Leaves a process in a session of its own, and writes its pid to a file.
DAEMON = """
import pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], start_new_session=True)
pathlib.Path(sys.argv[1] + "~").write_text(str(child.pid))
pathlib.Path(sys.argv[1] + "~").rename(sys.argv[1])
"""


def daemon(file):
    return shlex.join([sys.executable, "-c", DAEMON, str(file)])


def measured(command, *results, **options):
    plan = Plan(command, results, **options)
    with working_tree(None, plan) as tree:
        return [case.value for run in first_launch(plan, INPUTS, tree, quiet=True).run().runs for case in run.cases]


def test_tokens_and_their_copies_are_withheld(tmp_path):
    tokens = dict.fromkeys(["GITEA_TOKEN", "GH_ENTERPRISE_TOKEN", "ACTIONS_RUNTIME_TOKEN"], TOKEN)
    env = {**tokens, "URL": f"https://{TOKEN}@a.invalid", "SPEED_GATE_CASES": "stale", "INPUT_SIZE": "9"}
    assert harness_environment(env, tmp_path) == {"INPUT_SIZE": "9"}
    assert harness_environment({**env, "INPUT_TOKEN": "x", "WORD": "axe"}, tmp_path) == {"WORD": "axe"}


def test_a_variable_is_let_through_by_name(tmp_path):
    env = {"ACTIONS_RUNTIME_TOKEN": TOKEN, "GITHUB_ENV": "real"}
    assert harness_environment({**env, "SPEED_GATE_PASS_ENV": "GITHUB_ENV, ACTIONS_RUNTIME_TOKEN"}, tmp_path) == env


def test_the_steps_files_are_scratch_files(cli, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(Path("summary").absolute()))
    assert measured("echo words >> $GITHUB_STEP_SUMMARY; printf 'name,value,unit\\na,1,ms'") == [1]
    assert not Path("summary").exists()


def test_a_harnesss_daemon_ends_with_it_and_a_setups_with_the_tree(origin, tmp_path):
    change({"file": "SIDE"})
    with sides(setup=daemon("from-setup")) as (_, head, base):
        pids = [(tree.root / "from-setup").read_text() for tree in (head, base)]
        with process.started(base.program("sleep 120")) as other:
            output(daemon(tmp_path / "pid"), head)
            assert eventually(lambda: is_gone((tmp_path / "pid").read_text()))
            assert other.running
        assert not any(map(is_gone, pids))
    assert eventually(lambda: all(map(is_gone, pids)))


def test_a_setup_that_hangs_runs_out_of_time(cli):
    with pytest.raises(GateError, match=r"more than 0\.1 seconds"):
        measured("true", setup="sleep 120", timeout=0.1)


def test_the_next_run_cleans_up_after_a_killed_one_and_not_after_a_live_one(origin, tmp_path):
    change({"file": "SIDE"})
    setup = f"if grep -q base file; then pwd > {tmp_path}/tree; {daemon(tmp_path / 'pid')}; sleep 120; fi"
    command = "printf", "name,value,unit\\na,1,ms"
    with (tmp_path / "log").open("w") as log:
        job = spawn("run", "--against", "HEAD^", "--setup", setup, "--", *command, stdout=log, stderr=log)
    assert eventually((tmp_path / "pid").exists)
    tree, pid = Path((tmp_path / "tree").read_text().strip()), (tmp_path / "pid").read_text()
    with sides():
        assert (tree.exists(), is_gone(pid)) == (True, False)
    job.kill()
    job.wait()
    with sides():
        pass
    assert (tree.parent.exists(), len(git("worktree", "list").splitlines())) == (False, 1)
    assert eventually(lambda: is_gone(pid))


def test_endless_output_is_refused_within_the_limit(cli, monkeypatch):
    monkeypatch.setattr(process, "MAX_BYTES", 4 * 2**20)
    tracemalloc.start()
    try:
        with pytest.raises(GateError, match="more than the limit of 4 MiB"):
            measured("yes | cat")
        with pytest.raises(GateError, match="did not write it"):
            measured("head -c 50000000 /dev/zero", "r.csv")
        assert tracemalloc.get_traced_memory()[1] < 25 * 2**20
    finally:
        tracemalloc.stop()


def test_a_quiet_run_reads_only_standard_output_and_logs_standard_error(cli, capfd):
    assert measured("echo name,value,unit; echo b,2,ms >&2; echo a,1,ms") == [1]
    with pytest.raises(GateError, match="exit code 3") as raised:
        measured("echo no compiler >&2; exit 3")
    assert ("compiler" in str(raised.value), "\nno compiler" in capfd.readouterr().err) == (False, True)


@pytest.mark.parametrize(
    ("old", "added"),
    [
        ("name,value,unit\n" + "a,1,ms\n" * 2000, "a,5,ms\n"),
        ("name,value,unit\na,1,ms\n", "name,value,unit\na,5,ms\n"),
        ("BenchmarkA-2 \t10\t1 ns/op\n", "BenchmarkA-2 \t10\t5 ns/op\n"),
        ('[{"name": "a", "unit": "ms", "value": 1}]\n', '[{"name": "a", "unit": "ms", "value": 5}]\n'),
    ],
    ids=["rows", "table", "go", "json lines"],
)
@pytest.mark.parametrize("name", ["log.txt", "*.txt"])
def test_of_a_file_that_is_appended_to_only_the_new_rows_count(cli, old, added, name):
    put({"log.txt": old, "added": added, "header": "name,value,unit\n" * (added == "a,5,ms\n")})
    assert measured("[ -f log.txt ] || cat header > log.txt; cat added >> log.txt", name) == [5]


def test_a_failed_run_takes_back_only_its_own_rows(cli):
    put({"log.csv": "name,value,unit\na,1,ms\n"})
    with pytest.raises(GateError, match="exit code 1"):
        measured("echo a,5 >> log.csv; false", "*.csv")
    assert Path("log.csv").read_text() == "name,value,unit\na,1,ms\n"

"""`init` runs what it is about to write, and leaves the user's files alone."""

import json
import sys
from pathlib import Path

import pytest

from gate.init import summary
from gate.init.recipe import Recipe
from gate.init.trial import Trial
from tests.init.support import WORKFLOW, inputs, printed_arguments
from tests.support import commit, git, results
from tests.trees.support import put

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the harnesses are shell scripts")
RESULTS = json.dumps(results({"load": 100}))


def state():
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts}
    return files, git("status", "--porcelain"), git("for-each-ref"), git("worktree", "list")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--run", "echo no such data set >&2; exit 3"], "no such data set\n"),
        (["--run", "cat numbers", "--setup", "echo no compiler; exit 1"], "no compiler\n"),
        (["--run", "echo hello"], "the output"),
        (["--run", "true --out r.json"], "r.json: the command did not write it"),
        (["--run", """echo '{"cases": [{"name": "load", "error": "boom"}]}'"""], "these benchmarks failed"),
        (["--run", "sleep 60", "--timeout", "0.1"], "more than 0.1 seconds"),
        (["--run", "cat ignored"], "No such file"),
        (["--time", "echo no such flag >&2; false"], "no such flag\n"),
        ([], "speed-gate init --time COMMAND"),
    ],
)
def test_a_failure_is_shown_and_nothing_is_written(cli, origin, flags, reason):
    put({"numbers": RESULTS, "ignored": RESULTS, ".gitignore": "ignored"})
    before = state()
    done = cli("init", *flags)
    assert (done.code, state()) == (2, before)
    assert reason in done.err


def test_uncommitted_files_count_and_stay_as_they_are(cli, origin):
    put({"edited": "", "deleted": ""})
    git("add", "--all")
    commit()
    put({"edited": RESULTS, "new/bench.sh": "cat built", "staged": "", "env/pyvenv.cfg": "", "env/big": ""})
    git("add", "staged")
    Path("deleted").unlink()
    files, status, *rest = state()
    setup = "test ! -e deleted && test ! -e env/big && test -e staged && mv edited built"
    done = cli("init", "--setup", setup, "--run", "sh new/bench.sh")
    assert done.code == 0, done.err
    assert "It works: 1 case" in done.out
    assert '# "load":' in Path("thresholds.yaml").read_text("utf-8")
    for written in (WORKFLOW, Path("thresholds.yaml")):
        written.unlink()
    assert state() == (files, status, *rest)


@pytest.mark.parametrize("has_repository", [False, True])
def test_a_project_without_a_commit_is_tried_in_a_copy(cli, has_repository):
    if has_repository:
        git("init", "--quiet")
    put({"numbers": RESULTS})
    assert cli("init", "--run", "cat numbers; rm numbers").code == 0
    assert Path("numbers").exists()


@pytest.mark.parametrize(("script", "file"), [("cat numbers", None), ("echo done; cp numbers out.json", "out.json")])
def test_the_trial_tells_whether_the_command_prints_or_writes_its_results(cli, origin, script, file):
    put({"numbers": RESULTS, "out.json": RESULTS, "bench.sh": script})
    assert cli("init", "out.json", "--run", "sh bench.sh").code == 0
    assert inputs().get("results") == file


def test_timed_commands(cli, origin):
    done = cli("init", "--time", "sleep 0", "--time", "true 'a: b'")
    assert "It works: 2 cases in" in done.out
    assert inputs() == {"time": "sleep 0\ntrue 'a: b'", "against": "base", "profile": True}
    assert printed_arguments(done)[3:] == ["--time", "sleep 0", "--time", "true 'a: b'", "--profile"]


@pytest.mark.parametrize("command", ["go test -run '^$' .", "echo '$HOME' \"$(pwd)\" `x` \\ !", "a '$' '$b'"])
def test_the_printed_line_holds_the_workflows_commands(cli, command):
    done = cli("init", "--setup", command, "--run", command, "--no-try")
    assert printed_arguments(done) == ["run", "--against", "main", "--setup", command, "--profile", "--", command]


def test_the_printed_line_blocks_a_slowdown(cli, origin):
    put({"numbers": RESULTS})
    git("add", "--all")
    commit()
    git("push", "--quiet", "origin", "main")
    arguments = printed_arguments(cli("init", "--setup", "cp numbers built", "--run", "cat built"))
    arguments.remove("--profile")
    put({"numbers": json.dumps(results({"load": 300}))})
    assert cli(*arguments).code == 1


def test_a_pull_request_costs_two_builds_and_three_or_five_runs():
    lines = summary.of_trial(Trial([], (), setup_seconds=20, run_seconds=20), Recipe())
    assert lines[-1].endswith("about 100 s, or 2.3 min when something is slower.")
    assert "To shorten that" in summary.of_trial(Trial([], (), 20, 200), Recipe())[-1]

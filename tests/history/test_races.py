"""Jobs that race and jobs that are killed, as real processes against real git."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.history.test_store import baseline_runs, runs_on
from tests.support import ROOT, git, spawn, write

# Stands in for git, and kills the job's whole process group just after its Nth git command.
KILLER = """#!/bin/sh
"{git}" "$@"
code=$?
echo >> "{tally}"
[ "$(wc -l < "{tally}")" -eq "$DIE_AFTER" ] && kill -9 0
exit $code
"""
# The command line with no deadline, so that a slow machine makes these tests slow and never wrong.
WITHOUT_DEADLINES = """
import math, sys
from gate.cli import main
from gate.git import command
from gate.history import branch
branch.RETRY_SECONDS, command.TIMEOUT = math.inf, None
sys.exit(main(sys.argv[1:]))
"""


def race(*arguments, cwd=None):
    command = [sys.executable, "-c", WITHOUT_DEADLINES, *arguments]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for_locks(repository):
    """By default git gives up on another job's lock after 0.1 s, which a job takes for a refusal."""
    git("config", "core.filesRefLockTimeout", "-1", cwd=repository)


@pytest.mark.parametrize("count", [5, pytest.param(32, marks=pytest.mark.simulation)])
def test_jobs_that_record_at_once_each_leave_their_run(cli, origin, count):
    wait_for_locks(origin)
    folders = [origin.parent / f"job{number}" for number in range(count)]
    for number, folder in enumerate(folders):
        git("clone", "--quiet", "--depth=1", origin.as_uri(), folder)
        write(folder / "r.json", {"a": 100 + number})
    jobs = [race("record", "r.json", "--push", cwd=folder) for folder in folders]
    assert [(job.communicate()[1], job.returncode) for job in jobs] == [("", 0)] * count
    assert len(runs_on(origin)) == baseline_runs(cli) == count


@pytest.mark.parametrize("flags", [("--history", "kept"), ()], ids=["folder", "local branch"])
def test_jobs_that_share_a_checkout_lose_no_run(cli, origin, flags):
    wait_for_locks(".")
    jobs = [race("record", write(f"r{number}.json", {"a": 100 + number}), *flags) for number in range(4)]
    said = [job.communicate()[1] for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 4, said
    assert baseline_runs(cli, *flags) == 4


@pytest.mark.simulation
@pytest.mark.skipif(sys.platform == "win32", reason="kills by process group")
@pytest.mark.parametrize("flags", [("--push",), ()], ids=["remote", "local"])
def test_a_job_killed_after_any_step_leaves_a_readable_store(cli, origin, tmp_path, flags):
    tools, tally = tmp_path / "tools", tmp_path / "tally"
    tools.mkdir()
    (tools / "git").write_text(KILLER.format(git=shutil.which("git"), tally=tally))
    (tools / "git").chmod(0o755)
    assert cli("record", write("r.json", {"a": 100}), *flags).code == 0
    runs, step, code = 1, 0, -signal.SIGKILL
    while code == -signal.SIGKILL:
        step += 1
        tally.write_text("")
        env = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "DIE_AFTER": str(step), "TMPDIR": str(tools)}
        job = spawn("record", write("new.json", {"a": 100 + step}), *flags, env=env, start_new_session=True)
        job.communicate()
        code, before, runs = job.returncode, runs, baseline_runs(cli)
        assert runs in (before, before + 1)
    assert (code, runs, step > 5) == (0, before + 1, True)


def test_half_a_file_that_a_killed_job_left_in_a_folder_is_not_a_run(cli):
    cli("record", write("r.json", {"a": 100}), "--history", "kept")
    next(Path("kept").rglob("*.jsonl")).with_name(".0123.tmp").write_text('{"format":1,"sui')
    verdict = cli("check", write("r.json", {"a": 99}), "--history", "kept", "--json").json
    assert (verdict["parts"][0]["baseline"]["runs"], verdict["warnings"]) == (1, [])

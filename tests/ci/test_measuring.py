"""The `run` input, with a real harness in a real shell."""

import contextlib
import json
import os
import re
import sys

import pytest

from gate.commands import project as gate_project
from gate.commands import stored
from tests.ci import payloads
from tests.ci.project import TOKEN, git

PYTHON = f'"{sys.executable}" -S'
# Prints the next of the values in the tree's values.json, and the last one from then on.
HARNESS = """
import json, os, pathlib
count = pathlib.Path("count")
done = len(count.read_text()) if count.exists() else 0
count.write_text("x" * (done + 1))
values = json.loads(pathlib.Path("values.json").read_text())
pathlib.Path("environment.json").write_text(json.dumps(dict(os.environ)))
value = values[min(done, len(values) - 1)]
cases = [{"name": "parse", "unit": "ms", "samples": [value * (1 + i / 500) for i in range(-3, 4)]}]
if not pathlib.Path("only-parse").exists():
    cases.append({"name": "render", "unit": "ms", "value": 50})
print(json.dumps({"machine": "box", "cases": cases}))
"""
RUN = {"run": f"{PYTHON} bench.py", "results": ""}


def tree(*values):
    return {"bench.py": HARNESS, "values.json": json.dumps(values)}


@pytest.mark.parametrize(("values", "retries", "code"), [((130, 100), 2, 0), ((130,), 2, 1), ((130, 100), 0, 1)])
def test_only_what_stands_when_measured_again_blocks(project, values, retries, code):
    ended = project.check(project.open_pull(files=tree(*values)), retries=retries, **RUN)
    assert ended.code == code
    assert (ended.verdict["parts"][0]["attempts"] > 1) == bool(retries)


def test_the_harness_gets_the_jobs_environment_without_credentials(project):
    env = {"PYTHONPATH": "mine", "COPY": f"token {TOKEN}", "GH_TOKEN": "other", "ACTIONS_RUNTIME_TOKEN": "third"}
    project.check(project.open_pull(files=tree(100)), env=env, **RUN)
    seen = json.loads((project.work / "environment.json").read_text())
    assert (seen["PYTHONPATH"], seen["GITHUB_JOB"]) == ("mine", "bench")
    assert not [name for name in seen if re.match("INPUT_|GIT_CONFIG_VALUE|COPY|GH_|ACTIONS_RUNTIME", name)]


def test_a_harness_may_write_to_the_steps_files_and_changes_nothing_by_it(project):
    writes = 'printf "%s-%s" my line >> "$GITHUB_STEP_SUMMARY"; echo "shard-file=mine" >> "$GITHUB_OUTPUT"'
    ended = project.check(project.open_pull(files=tree(100)), run=f"{writes}; {RUN['run']}", results="")
    assert (ended.code, "my-line" in ended.summary, "shard-file" in ended.outputs) == (0, False, False)


def test_a_withheld_variable_can_be_let_through_by_name(project):
    env = {"GH_TOKEN": "other", "ACTIONS_RUNTIME_TOKEN": "for the cache"}
    project.check(project.open_pull(files=tree(100)), env=env, pass_env="A, ACTIONS_RUNTIME_TOKEN", **RUN)
    seen = json.loads((project.work / "environment.json").read_text())
    assert (seen["ACTIONS_RUNTIME_TOKEN"], "GH_TOKEN" in seen) == ("for the cache", False)


def test_what_the_harness_prints_is_shown_and_is_no_command(project):
    ended = project.check(project.open_pull(), run="echo ::add-mask::secret", results="")
    assert re.search(r"^::stop-commands::(\w+)$.*^::add-mask::secret.*^::\1::$", ended.log, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("code", ["raise SystemExit(3)", "import time; time.sleep(60)"])
def test_a_crash_or_a_timeout_is_a_broken_run(project, code):
    pull = project.open_pull(files={"bench.py": code})
    ended = project.check(pull, timeout=0.5, **RUN)
    assert (ended.code, pull.labels) == (2, [])


@pytest.mark.skipif(sys.platform == "win32", reason="a signal ends a Windows process outright")
@pytest.mark.parametrize("signal", ["INT", "TERM"])
def test_a_job_that_is_cancelled_while_it_measures_touches_nothing(project, signal):
    # More than a pipe holds, so that the signal comes only once the gate is reading.
    harness = f"printf %200000s; kill -{signal} {os.getpid()}; sleep 60"
    ended = project.check(project.open_pull(), run=harness, results="")
    assert (ended.code, project.forge.calls, ended.outputs) == (130, [], {})


def test_pull_request_target_runs_nothing(project):
    pull = project.open_pull(files=tree(100), source=payloads.FORK)
    assert project.run("pull_request_target", payloads.pull_request_event(pull.payload()), **RUN).code == 2
    assert not (project.work / "count").exists()


@pytest.mark.parametrize("checkout", ["test merge", "head"])
def test_against_base_blames_a_change_for_its_own_slowdown_only(new_project, checkout):
    project = new_project
    project.forge.merge_base = project.commit(tree(100))
    pull = project.open_pull(files={"values.json": "[150]"})
    git(project.work, "checkout", "-q", "main")
    pull.base = project.commit({"values.json": "[120]"})
    git(project.work, "checkout", "-q", "--detach", pull.head if checkout == "head" else "main")
    if checkout == "test merge":
        git(project.work, "merge", "-q", "-X", "theirs", "-m", "test merge", pull.head)
    ended = project.check(pull, against="base", **RUN)
    assert (ended.code, ended.cases["parse"]["against"]) == (1, "base")
    assert ended.cases["parse"]["baseline"] == pytest.approx(100 if checkout == "head" else 120)


def test_against_base_on_the_default_branch_builds_measures_and_records_the_parent_too(new_project):
    project = new_project
    project.commit({"bench.py": HARNESS, "source": "[100]", "only-parse": ""})
    project.commit({"source": "[150]"})
    build = f"{PYTHON} -c \"import shutil; shutil.copy('source', 'values.json')\""
    ended = project.run("push", payloads.push_event(project.head), against="base", setup=build, **RUN)
    assert (ended.code, ended.cases["parse"]["change"]) == (0, pytest.approx(0.5))
    with contextlib.chdir(project.work), gate_project.Project(gate_project.Options()) as opened:
        (record,) = stored.everything(opened)
    assert (list(record.values), list(record.bases)) == ([pytest.approx(150)], [pytest.approx(100)])


def test_against_base_records_a_first_commit_alone(new_project):
    project = new_project
    git(project.work, "checkout", "-q", "--orphan", "first")
    project.commit(tree(100))
    assert project.run("push", payloads.push_event(project.head), against="base", **RUN).code == 0
    assert project.history_tip()

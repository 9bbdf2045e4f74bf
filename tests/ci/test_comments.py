"""Whose comment is whose, when there is none, and what it lets a later run do without measuring."""

import json
import shlex

import pytest

from tests.ci import payloads
from tests.ci.project import FINE, SLOW, TOKEN
from tests.ci.test_measuring import RUN, tree
from tests.support import spawn, write


def marks(pull):
    return [body.split()[1] for body in pull.bodies if body.startswith("###")]


@pytest.mark.parametrize("other", [{}, {"GITHUB_JOB": "arm"}, {"SPEED_GATE_MATRIX": '{"os": "arm"}'}])
@pytest.mark.parametrize("comment", ["edit", "problems"])
def test_a_job_without_a_suite_does_not_overwrite_anothers_block(project, other, comment):
    pull = project.open_pull([], files={"thresholds.yaml": "cases:\n  parse:\n    max: 120ms\n"})
    for _ in range(2):
        project.check(pull, SLOW, comment=comment)
        project.write(FINE, machine="arm box")
        project.check(pull, env=other, comment=comment)
        assert marks(pull)[0] == "❌"
        assert marks(pull).count("❌") == 1
        assert len(pull.bodies) <= 2
        project.push_to(pull)


def test_a_job_that_passes_leaves_anothers_broken_run_visible(project):
    pull = project.open_pull([])
    project.check(pull, SLOW)
    project.push_to(pull)
    project.write({})
    assert project.check(pull).code == 2
    project.check(pull, FINE, env={"GITHUB_JOB": "other"})
    assert marks(pull) == ["❌", "✔️"]


def test_two_jobs_of_a_matrix_on_one_machine_keep_a_comment_each(project):
    pull = project.open_pull([])
    for python, values in (("3.11", SLOW), ("3.12", FINE), ("3.11", SLOW)):
        project.check(pull, values, env={"SPEED_GATE_MATRIX": f'{{"python": "{python}"}}'})
    assert marks(pull) == ["❌", "✔️"]


def test_a_job_keeps_its_comment_on_another_cpu_and_with_another_command(project):
    pull = project.open_pull([])
    project.check(pull, SLOW)
    project.write(FINE, machine="second")
    project.check(pull, env={"GITHUB_RUN_ATTEMPT": 2})
    project.push_to(pull)
    project.write(FINE, machine="third")
    project.check(pull, results="./results.json")
    assert project.forge.writes == ["create_comment", "edit_comment", "edit_comment"]


def test_a_job_keeps_its_comment_on_a_runner_with_other_folders(project):
    pull = project.open_pull([])
    for runner, values in (("one", SLOW), ("two", FINE)):
        temp = project.root / runner
        temp.mkdir()
        project.check(pull, results=write(temp / "results.json", values, machine="box"), env={"RUNNER_TEMP": temp})
    assert marks(pull) == ["✔️"]


def test_comment_problems_is_silent_until_there_is_one_and_then_keeps_the_comment_true(project):
    pull = project.open_pull([])
    seen = []
    for values in (FINE, SLOW, FINE):
        project.push_to(pull)
        project.check(pull, values, comment="problems")
        seen.append(marks(pull))
    assert seen == [[], ["❌"], ["✔️"]]


def test_comment_problems_speaks_when_nothing_was_checked(new_project):
    pull = new_project.open_pull()
    assert new_project.check(pull, FINE, comment="problems").code == 0
    assert marks(pull) == ["⚠️"]


def attempts(project):
    return len((project.work / "count").read_text())


@pytest.mark.parametrize(("first", "later", "code"), [(100, 150, 0), (150, 100, 1)])
@pytest.mark.parametrize("comment", ["edit", "new"])
def test_a_label_uses_the_commits_verdict_again(project, first, later, code, comment):
    pull = project.open_pull([], files=tree(first))
    measured = project.check(pull, comment=comment, **RUN)
    before = attempts(project)
    (project.work / "values.json").write_text(f"[{later}]")
    pull.add_label("automerge")
    for action in ("labeled", "unlabeled"):
        ended = project.check(pull, action=action, comment=comment, **RUN)
        assert (ended.code, ended.verdict, attempts(project)) == (code, measured.verdict, before)
        assert "Only a label changed" in ended.summary
    assert pull.labels == ([] if code else ["automerge"])


def test_the_accepting_label_applies_to_the_remembered_verdict_and_can_be_taken_back(project):
    pull = project.open_pull([], files=tree(150))
    project.check(pull, **RUN)
    before = attempts(project)
    pull.add_label("accept-slowdown")
    assert project.check(pull, action="labeled", **RUN).cases["parse"]["accepted"]
    pull.labels.clear()
    assert (project.check(pull, action="unlabeled", **RUN).code, attempts(project)) == (1, before)


@pytest.mark.parametrize("reason", ["new commit", "run again", "other inputs", "other job", "broken", "forged"])
def test_a_label_measures_anew_where_the_verdict_may_not_hold(project, reason):
    pull = project.open_pull([])
    project.check(pull, None if reason == "broken" else FINE)
    if reason == "new commit":
        project.push_to(pull)
    if reason == "forged":
        pull.comments[0]["user"] = payloads.user("stranger")
    settings = {
        "run again": {"env": {"GITHUB_RUN_ATTEMPT": 2}},
        "other inputs": {"format": "native"},
        "other job": {"env": {"GITHUB_JOB": "other"}},
    }
    assert project.check(pull, SLOW, action="labeled", **settings.get(reason, {})).code == 1


def test_of_a_large_verdict_what_blocks_is_remembered(new_project):
    pull = new_project.open_pull([], files={"thresholds.yaml": 'cases:\n  "*":\n    max: 5ms\n'})
    new_project.check(pull, {f"case/{index}": 1 + index / 3001 for index in range(1999)} | {"the last": 9})
    ended = new_project.check(pull, {"the last": 1}, action="labeled")
    assert (ended.code, ended.cases["the last"]["blocks"]) == (1, True)
    assert "all 2,000 cases" in ended.summary


def test_the_comment_gives_a_command_that_finds_the_same_slowdown_on_another_machine(new_project):
    project = new_project
    project.commit(tree(100) | {"only-parse": ""})
    project.push("main")
    project.forge.merge_base = project.head
    pull = project.open_pull(files={"values.json": "[150]"})
    command = project.check(pull, against="base", suite="two words", machine="runner", **RUN).verdict["command"]
    assert command in pull.bodies[0]
    process = spawn("run", "--json", *shlex.split(command)[2:], cwd=project.work)
    (case,) = json.loads(process.communicate()[0])["cases"]
    assert (process.returncode, case["suite"], case["against"]) == (1, "two words", "base")


@pytest.mark.parametrize(("given", "shown"), [("--quick", True), ("hunter2", False), (TOKEN, False)])
def test_a_command_that_a_secret_may_have_been_filled_into_is_not_shown(project, given, shown):
    workflow = f"run: {RUN['run']} --quick\nrun: {RUN['run']} ${{{{ secrets.KEY }}}}\n"
    pull = project.open_pull(files=tree(150) | {".github/workflows/speed.yml": workflow})
    project.check(pull, run=f"{RUN['run']} {given}", results="")
    assert (given in pull.bodies[0]) == shown

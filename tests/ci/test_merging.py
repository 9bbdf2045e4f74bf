"""A change cannot excuse itself, and a person's word is obeyed for one commit."""

import shutil

import pytest

from tests.ci import payloads
from tests.ci.project import FINE, SLOW
from tests.ci.test_measuring import PYTHON, RUN, tree

IGNORING = {"thresholds.yaml": "cases:\n  parse: {ignore: true}\n"}


@pytest.fixture
def held(project):
    """A slower pull request that ignores its own slowdown, after its first run."""
    pull = project.open_pull(files=IGNORING, auto_merge=True)
    assert (project.check(pull, SLOW).code, pull.labels, pull.auto_merge) == (0, [], False)
    return pull


def test_a_label_that_a_person_puts_back_holds_for_that_commit_only(project, held):
    comment, notice = held.bodies
    assert comment.startswith("### ⚠️ Needs a person")
    assert "a person must approve" in notice
    held.add_label("automerge")
    held.auto_merge = True
    for settings in ({"action": "labeled"}, {"env": {"GITHUB_RUN_ATTEMPT": 2}}):
        assert (project.check(held, **settings).code, held.labels, held.auto_merge) == (0, ["automerge"], True)
    assert held.bodies[0].startswith("### ⚠️ Approved by a person")
    project.push_to(held)
    assert (project.check(held).code, held.labels, held.auto_merge) == (0, [], False)


def test_a_bot_is_no_person(project, held):
    held.add_label("automerge", actor="labeller[bot]")
    project.check(held, action="labeled")
    assert held.labels == []


def test_a_label_that_could_not_be_removed_fails_the_check_and_approves_nothing(project):
    pull = project.open_pull(files=IGNORING)
    project.forge.fail("remove_label", 403)
    assert project.check(pull, SLOW).code == 2
    project.forge.mend()
    assert (project.check(pull, action="labeled").code, pull.labels) == (0, [])


def test_a_change_cannot_excuse_its_broken_run_by_making_the_suite_advisory(project):
    project.commit({"thresholds.yaml": "min_change: 3%\n"})
    pull = project.open_pull(files={"thresholds.yaml": "advisory: true\n"})
    assert (project.check(pull, results="absent.json").code, pull.labels) == (2, [])


def test_the_merge_queue_asks_for_a_person_once(project):
    pull = project.open_pull(files=IGNORING)
    event = payloads.merge_group_event(project.commit(), pull.base, pull.number)
    project.write(SLOW)
    assert (project.run("merge_group", event).code, pull.labels) == (2, [])
    assert project.run("merge_group", event).code == 0


def test_a_fork_waits_for_a_person_too(project):
    pull = project.open_pull(files=IGNORING, source=payloads.FORK)

    def run_and_publish(**settings):
        project.forge.read_only = True
        ended = project.check(pull, SLOW, **settings)
        project.forge.read_only = False
        shutil.copy(ended.outputs["verdict"], project.root / "verdict.json")
        event = payloads.workflow_run_event(pull.head, "failure" if ended.code else "success")
        project.run("workflow_run", event, mode="publish", results="verdict.json", folder=project.root)
        return ended.code, pull.labels

    assert run_and_publish() == (2, [])
    pull.add_label("automerge")
    assert run_and_publish(action="labeled") == (0, ["automerge"])


def test_the_accepting_label_lets_one_case_go_and_main_records_it(project):
    pull = project.open_pull()
    assert (project.check(pull, {"parse": 100}).code, pull.labels) == (2, [])
    pull.add_label("accept-slowdown")
    ended = project.check(pull, FINE, action="labeled")
    assert (ended.code, ended.cases["render"]["accepted"]) == (0, True)
    project.write({"parse": 100})
    assert project.run("merge_group", payloads.merge_group_event(project.head, pull.base, pull.number)).code == 0
    project.push_to(pull)
    assert project.check(pull, {"render": 50}).code == 2
    tip = project.history_tip()
    assert project.merge({"parse": 100}).code == 0
    assert project.history_tip() != tip


@pytest.mark.live
def test_time_gates_plain_commands_and_gives_the_line_to_repeat_it(new_project):
    project, command = new_project, f"{PYTHON} tool.py"
    project.forge.merge_base = project.commit({"tool.py": "import time; time.sleep(0.02)"})
    pull = project.open_pull(files={"tool.py": "import time; time.sleep(0.3)"})
    ended = project.check(pull, time=f"{command}\n", against="base", results="")
    assert (ended.code, {case["name"] for case in ended.verdict["cases"] if case["blocks"]}) == (1, {command})
    assert ended.verdict["command"].endswith(f"--time '{command}'")


def test_a_case_that_the_change_ignores_is_still_measured_until_it_is_settled(new_project):
    project = new_project
    project.forge.merge_base = project.commit(tree(100))
    pull = project.open_pull(files=IGNORING | {"values.json": "[108]"})
    ended = project.check(pull, against="base", **RUN)
    assert (ended.code, pull.labels, list(ended.cases)) == (0, [], ["render"])

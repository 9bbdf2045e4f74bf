"""Projects that are not at the top of the workspace, runs that a comment starts, and the merge queue."""

import pytest

from tests.ci import payloads
from tests.ci.project import FINE, SLOW, git
from tests.ci.test_measuring import RUN, tree
from tests.support import write


def test_a_checkout_with_a_path_is_broken_until_working_directory_names_it(project):
    pull = project.open_pull()
    project.write(SLOW)
    lost = project.check(pull, folder=project.root, results="work/results.json")
    assert (lost.code, pull.labels, "working-directory" in lost.summary) == (2, [], True)
    assert project.check(pull, folder=project.root, working_directory="work").code == 1


def test_a_folder_of_a_monorepo_has_its_own_thresholds_and_annotations_name_them_from_the_top(new_project):
    pull = new_project.open_pull(files={"libs/a b/thresholds.yaml": "cases:\n  parse:\n    max: 120ms\n"})
    write(new_project.work / "libs/a b/results.json", SLOW)
    ended = new_project.check(pull, working_directory="libs/a b")
    assert (ended.code, ended.verdict["command"]) == (1, "cd 'libs/a b' && speed-gate check results.json")
    assert "file=libs/a b/thresholds.yaml" in ended.annotations("error")[0]


def test_a_folder_of_a_monorepo_is_measured_against_the_same_folder_of_the_base(new_project):
    project = new_project
    project.forge.merge_base = project.commit({f"lib/{name}": text for name, text in tree(100).items()})
    pull = project.open_pull(files={"lib/values.json": "[150]"})
    ended = project.check(pull, working_directory="lib", against="base", **RUN)
    assert (ended.code, ended.cases["parse"]["baseline"]) == (1, pytest.approx(100))


def on_comment(project, pull, **inputs):
    """The event's own commit is the default branch's, whatever is checked out."""
    event = payloads.issue_comment_event(pull.number)
    return project.run("issue_comment", event, env={"GITHUB_SHA": pull.base}, **inputs)


@pytest.mark.parametrize("checkout", ["head", "test merge"])
def test_a_comment_starts_the_same_check_as_a_push(project, checkout):
    pull, tip = project.open_pull(files=tree(150), auto_merge=True), project.history_tip()
    if checkout == "test merge":
        git(project.work, "checkout", "-q", pull.base)
        git(project.work, "merge", "-q", "--no-ff", "-m", "test merge", pull.head)
    ended = on_comment(project, pull, **RUN)
    assert (ended.code, pull.labels, pull.auto_merge, project.history_tip()) == (1, [], False, tip)
    assert pull.head in pull.bodies[0]


def test_a_comment_never_passes_the_default_branch_off_as_the_pull_request(project):
    project.commit(tree(100))
    pull = project.open_pull(files=tree(150))
    git(project.work, "checkout", "-q", pull.base)
    ended = on_comment(project, pull, **RUN)
    assert (ended.code, pull.labels, "refs/pull/1/head" in ended.summary) == (2, [], True)


def test_a_comment_runs_no_forks_code(project):
    pull = project.open_pull(files=tree(100), source=payloads.FORK)
    assert on_comment(project, pull, **RUN).code == 2
    assert not (project.work / "count").exists()


def test_a_comments_run_that_a_push_has_overtaken_touches_nothing(project):
    pull = project.open_pull(files=tree(150))
    pull.head = "f" * 40
    assert (on_comment(project, pull, **RUN).code, project.forge.writes) == (1, [])


def at(parse, render=50):
    return {"parse": parse, "render": render}


class Queue:
    def __init__(self, project):
        self.project, self.main = project, project.head
        self.tip = self.main

    def add(self, values, *, accept=False):
        """A pull request that was checked with these values, and its branch at the end of the queue."""
        project = self.project
        git(project.work, "checkout", "-q", self.main)
        pull = project.open_pull([])
        if accept:
            pull.add_label("accept-slowdown")
        assert project.check(pull, values).code == 0
        git(project.work, "checkout", "-q", self.tip)
        self.event = payloads.merge_group_event(project.commit(), self.tip, pull.number)
        self.branch, self.tip = self.event["merge_group"]["head_ref"].removeprefix("refs/heads/"), project.head
        project.push(self.branch)
        return pull

    def check(self, values):
        self.project.write(values)
        return self.project.run("merge_group", self.event).code


def test_a_harmless_change_passes_behind_an_accepted_slowdown_and_no_other_does(project):
    queue = Queue(project)
    ahead = queue.add(at(130), accept=True)
    queue.add(FINE)
    assert [queue.check(values) for values in (at(130), at(160), at(130, render=80))] == [0, 1, 1]
    ahead.labels.clear()
    assert queue.check(at(130)) == 1


def test_accepted_slowdowns_of_one_case_add_up_in_the_queue(project):
    queue = Queue(project)
    queue.add(at(130), accept=True)
    queue.add(at(120), accept=True)
    assert [queue.check(at(value)) for value in (156, 190)] == [0, 1]


def test_an_accepted_slowdown_counts_after_its_merge_until_it_is_recorded(project):
    queue = Queue(project)
    ahead = queue.add(at(130), accept=True)
    ahead.state, ahead.into = "closed", queue.tip
    git(project.origin, "branch", "-D", queue.branch)
    queue.add(FINE)
    assert queue.check(at(130)) == 0


def test_a_pull_request_that_is_not_in_the_group_excuses_nothing(project):
    Queue(project).add(at(130), accept=True)
    git(project.work, "checkout", "-q", "main")
    queue = Queue(project)
    queue.add(FINE)
    assert queue.check(at(130)) == 1

"""The label that accepts an intended slowdown."""

import pytest

from tests.ci import payloads
from tests.ci.forge import Text

LABEL = "accept-slowdown"


def at(parse, render=50):
    return {"parse": parse, "render": render}


@pytest.fixture
def accepted(project):
    """A pull request that was blocked at 130 ms, and then labelled."""
    pull = project.open_pull([])
    assert project.check(pull, at(130)).code == 1
    pull.add_label(LABEL)
    return pull


def push(project, pull, values, **settings):
    project.push_to(pull)
    return project.check(pull, values, **settings)


def test_the_label_passes_the_slowdown_and_the_comment_shows_it(project, accepted):
    accepted.add_label("automerge")
    ended = project.check(accepted, at(130))
    assert (ended.code, ended.cases["parse"]["status"], ended.cases["parse"]["accepted"]) == (0, "slower", True)
    assert "automerge" in accepted.labels
    assert "accepted" in accepted.bodies[0].lower()


@pytest.mark.parametrize("comment", ["edit", "new"])
def test_later_pushes_pass_until_they_are_clearly_slower_than_what_was_accepted(project, accepted, comment):
    codes = [push(project, accepted, at(value), comment=comment).code for value in (130, 133, 136, 140, 140, 130)]
    assert codes == [0, 0, 1, 1, 1, 0]


def test_running_a_slower_push_again_does_not_accept_it(project, accepted):
    assert push(project, accepted, at(160)).code == 1
    assert project.check(accepted, env={"GITHUB_RUN_ATTEMPT": 2}).code == 1


@pytest.mark.parametrize("edit", ["{}\r\n\r\nAgreed with the team.", "{} Agreed.", "Agreed.\n\n{}"])
def test_a_line_that_someone_adds_to_the_comment_changes_nothing(project, accepted, edit):
    project.check(accepted, at(130))
    accepted.comments[0]["body"] = edit.format(accepted.bodies[0])
    assert push(project, accepted, at(650)).code == 1
    assert len(accepted.bodies) == 1


@pytest.mark.parametrize("answer", ["", "{}", "<html>"])
def test_an_odd_list_of_comments_is_not_an_empty_one(project, accepted, answer):
    project.check(accepted, at(130))
    project.forge.fail("list_comments", Text(answer))
    assert push(project, accepted, at(650)).code == 1


def test_another_case_is_not_covered(project, accepted):
    cases = push(project, accepted, at(130, render=80)).cases
    assert (cases["parse"]["blocks"], cases["render"]["blocks"]) == (False, True)


def test_putting_the_label_on_again_accepts_anew(project, accepted):
    assert push(project, accepted, at(160)).code == 1
    accepted.labels.remove(LABEL)
    accepted.add_label(LABEL)
    assert project.check(accepted).code == 0


def test_without_a_list_of_events_a_run_without_the_label_starts_afresh(project, accepted):
    project.forge.fail("list_events", 404)
    assert push(project, accepted, at(160)).code == 1
    accepted.labels.remove(LABEL)
    project.check(accepted)
    accepted.add_label(LABEL)
    assert project.check(accepted).code == 0


def test_a_broken_run_is_not_excused_and_forgets_nothing(project, accepted):
    assert push(project, accepted, None, results="absent.json").code == 2
    assert push(project, accepted, at(160)).code == 1
    assert push(project, accepted, at(130)).code == 0


@pytest.mark.parametrize("route", ["list_events", "get_pull"])
def test_a_failing_api_excuses_nothing_and_forgets_nothing(project, accepted, route):
    project.check(accepted, at(130))
    project.forge.fail(route, 500)
    assert push(project, accepted, at(160)).code == 1
    project.forge.mend()
    assert project.check(accepted).code == 1


def test_a_label_that_is_on_from_the_start_accepts_the_first_run_only(project):
    pull = project.open_pull([])
    pull.add_label("Slower on purpose")
    assert project.check(pull, at(130), accept_label="slower on purpose").code == 0
    assert push(project, pull, at(160), accept_label="slower on purpose").code == 1


def test_a_forged_marker_accepts_nothing(project, accepted):
    project.check(accepted, at(130))
    other = project.open_pull([])
    other.add_label(LABEL)
    project.check(other, at(500))
    accepted.add_comment("stranger", other.bodies[0])
    assert push(project, accepted, at(500)).code == 1


def test_a_fork_with_no_comment_to_remember_needs_a_maintainers_act(project):
    project.forge.read_only = True
    pull = project.open_pull([], source=payloads.FORK)
    pull.add_label(LABEL)
    assert project.check(pull, at(130), action="labeled").code == 0
    ended = push(project, pull, at(160))
    assert ended.code == 1
    assert "run the job again" in ended.summary
    assert project.check(pull, env={"GITHUB_RUN_ATTEMPT": 2}).code == 0


def test_what_was_accepted_passes_the_merge_queue_and_no_more(project, accepted):
    project.check(accepted, at(130))
    writes = project.forge.writes
    event = payloads.merge_group_event(project.commit(), accepted.base, accepted.number)
    assert project.run("merge_group", event).code == 0
    project.write(at(160))
    assert project.run("merge_group", event).code == 1
    assert project.forge.writes == writes

"""The calls to GitHub, against a forge that fails in every way that GitHub does."""

import pytest
from requests import ConnectionError, ReadTimeout

from gate.ci.forge import repository
from gate.ci.forge.api import RETRY_SECONDS, TRIES, Api, ApiError
from gate.ci.forge.event import Trigger
from gate.ci.forge.pull import Label, Pull
from tests.ci.payloads import API, BOT, FORK, REPOSITORY
from tests.ci.project import TOKEN

LOST = [502, ConnectionError(), ReadTimeout()]


@pytest.fixture
def api():
    return Api(API, REPOSITORY, TOKEN)


@pytest.fixture
def remote(forge):
    return forge.open("a" * 40, "b" * 40, labels=["AutoMerge", "needs review?"], auto_merge=True)


@pytest.fixture
def pull(api, remote):
    return Pull(api, remote.number)


@pytest.mark.parametrize("fault", LOST)
def test_a_passing_fault_is_retried_with_growing_pauses(forge, pull, waits, fault):
    forge.fail("get_pull", fault, times=3)
    assert pull.state().head == "a" * 40
    assert waits == [1, 2, 4]


def test_a_lasting_fault_ends(forge, pull):
    forge.fail("get_pull", 503)
    with pytest.raises(ApiError, match="HTTP 503"):
        pull.state()
    assert len(forge.calls) == TRIES


@pytest.mark.parametrize(
    ("status", "headers", "message", "wait"),
    [
        (429, {"Retry-After": "7"}, "Slow down", 7),
        (403, {"Retry-After": "9"}, "Slow down", 9),
        (429, {}, "Slow down", 60),
        (403, {}, "You have exceeded a secondary rate limit.", 60),
    ],
)
def test_a_rate_limit_is_waited_out(forge, pull, waits, status, headers, message, wait):
    forge.fail("get_pull", status, times=1, headers=headers, message=message)
    assert pull.state().auto_merge
    assert waits == [wait]


def test_the_hourly_limit_is_waited_out_only_if_it_ends_soon(forge, pull, waits, monkeypatch):
    monkeypatch.setattr("gate.ci.forge.api.time", lambda: 1000)
    forge.fail("get_pull", 403, times=1, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"})
    pull.state()
    forge.fail("get_pull", 403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "4000"})
    with pytest.raises(ApiError) as caught:
        pull.state()
    assert waits == [31]
    assert not caught.value.denied


def test_all_of_a_steps_waiting_is_bounded_and_every_request_is_still_sent(forge, pull, remote, waits):
    forge.fail("get_pull", 429, headers={"Retry-After": "50"})
    for _ in range(3):
        with pytest.raises(ApiError):
            pull.state()
    assert 0 < sum(waits) <= RETRY_SECONDS
    assert pull.remove_label(Label("AutoMerge"))


def test_a_refusal_is_not_retried_and_never_quotes_the_token(forge, pull, waits):
    forge.fail("get_pull", 403, message=f"{TOKEN} may not")
    with pytest.raises(ApiError, match=r"HTTP 403 \*\*\* may not") as caught:
        pull.state()
    assert caught.value.denied
    assert not waits


@pytest.mark.parametrize("carried_out", [True, False])
@pytest.mark.parametrize("fault", LOST)
def test_a_comment_whose_answer_is_lost_is_posted_once(forge, pull, remote, fault, carried_out):
    remote.add_comment(BOT, "same text")
    forge.fail("create_comment", fault, times=1, carried_out=carried_out)
    pull.post("same text")
    assert remote.bodies == ["same text"] * 2


def test_a_comment_that_was_deleted_meanwhile_is_posted_anew(pull, remote):
    remote.add_comment(BOT, "old")
    (comment,) = pull.comments
    remote.comments.clear()
    pull.edit(comment, "new")
    assert remote.bodies == ["new"]


@pytest.mark.parametrize("name", ["automerge", "NEEDS review?"])
def test_a_label_is_found_in_any_case_and_removed_in_the_servers_spelling(pull, remote, name):
    assert pull.remove_label(pull.state().label(name))
    assert len(remote.labels) == 1


def test_a_label_that_another_job_took_off_was_not_removed_by_us(pull):
    assert not pull.remove_label(Label("gone"))


@pytest.mark.parametrize("fault", LOST)
def test_a_label_whose_removal_lost_its_answer_was_removed_by_us(forge, pull, fault):
    forge.fail("remove_label", fault, times=1, carried_out=True)
    assert pull.remove_label(Label("AutoMerge"))


def test_auto_merge_that_went_off_despite_an_error_is_off(forge, pull, remote):
    forge.fail("graphql", 422, carried_out=True)
    pull.disable_auto_merge(pull.state().node_id)
    assert not remote.auto_merge


@pytest.mark.parametrize("login", [BOT, "our-app[bot]", "machine-user"])
def test_only_the_tokens_own_comments_are_ours(forge, pull, remote, login):
    forge.login = login
    for author in (login, "stranger", "other-app[bot]", "our-app", None):
        remote.add_comment(author, "text")
    assert [comment.author for comment in pull.comments if pull.is_ours(comment)] == [login]


def test_a_runs_pull_request_must_match_in_commit_and_repository(forge, api):
    forge.open("a" * 40, "b" * 40, source="guest/other")
    forge.open("c" * 40, "b" * 40, source=FORK)
    forge.open("a" * 40, "b" * 40, source=FORK, state="closed")
    right = forge.open("a" * 40, "b" * 40, source=FORK)
    trigger = Trigger("pull_request", "failure", "speed", "", "a" * 40, "change", FORK)
    assert repository.pulls_of(api, trigger) == [right.number]


def test_only_pull_requests_that_merged_count_as_merged(forge, api):
    forge.open("a" * 40, "b" * 40)
    forge.open("a" * 40, "b" * 40, state="closed")
    forge.open("a" * 40, "b" * 40, state="closed", into="d" * 40)
    forge.open("a" * 40, "b" * 40, state="closed", into="f" * 40)
    assert [(pull.number, pull.commit) for pull in repository.merged_lately(api)] == [(3, "d" * 40), (4, "f" * 40)]
    assert forge.calls == ["list_pulls"]

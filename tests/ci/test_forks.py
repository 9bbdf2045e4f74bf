"""A fork's read-only run, and the trusted job that publishes for it."""

import json
import shutil

import pytest

from tests.ci import payloads
from tests.ci.project import FINE, SLOW, markup

NOTICE = "CI failed when running job: speed. PR label automerge has been removed"


@pytest.fixture
def pull(project):
    return project.open_pull(source=payloads.FORK, auto_merge=True)


@pytest.fixture
def saved(project):
    path = project.root / "trusted/artifacts/speed-verdict/verdict.json"
    path.parent.mkdir(parents=True)
    return path


def run_in_fork(project, pull, values, saved, **settings):
    project.forge.read_only = True
    ended = project.check(pull, values, **settings)
    project.forge.read_only = False
    project.forge.calls.clear()
    shutil.copy(ended.outputs["verdict"], saved)
    return ended


def publish(project, head, conclusion, mode="publish", advisory=False, **settings):
    event = payloads.workflow_run_event(head, conclusion, **settings)
    folder = project.root / "trusted"
    return project.run("workflow_run", event, mode=mode, results="artifacts", advisory=advisory, folder=folder)


@pytest.mark.parametrize(("values", "code"), [(FINE, 0), (SLOW, 1)])
def test_a_read_only_token_still_gives_the_verdict_and_names_the_remedy(project, pull, saved, values, code):
    ended = run_in_fork(project, pull, values, saved)
    assert (ended.code, pull.bodies) == (code, [])
    assert all("mode: publish" in text for text in (ended.summary, ended.annotations("warning")[0]))
    assert ("is still on" in ended.summary) == bool(code)


def test_dependabot_is_told_the_same_and_does_not_try_to_record(project, saved):
    settings = {"env": {"GITHUB_ACTOR": "dependabot[bot]"}, "record_pull_requests": True}
    tip = project.history_tip()
    ended = run_in_fork(project, project.open_pull(), FINE, saved, **settings)
    assert (ended.code, project.history_tip()) == (0, tip)
    assert "Dependabot" in ended.summary


def test_publishing_for_dependabot_continues_the_comment_that_its_run_could_write(project, saved):
    pull = project.open_pull([])
    shutil.copy(project.check(pull, SLOW).outputs["verdict"], saved)
    publish(project, pull.head, "failure", source=payloads.REPOSITORY)
    assert project.forge.writes == ["create_comment", "edit_comment"]


def test_publishing_comments_takes_the_label_off_and_later_edits(project, pull, saved):
    run_in_fork(project, pull, SLOW, saved)
    assert publish(project, pull.head, "failure").code == 0
    assert (pull.labels, pull.auto_merge, pull.bodies[1:]) == ([], False, [NOTICE])
    assert "❌" in pull.bodies[0]
    assert "/actions/runs/41" in pull.bodies[0]
    project.push_to(pull)
    run_in_fork(project, pull, FINE, saved)
    publish(project, pull.head, "success")
    assert project.forge.writes == ["edit_comment"]
    assert "❌" not in pull.bodies[0]


@pytest.mark.parametrize("mode", ["publish", "ci-failed"])
@pytest.mark.parametrize("conclusion", ["failure", "timed_out"])
def test_a_failed_run_that_left_no_verdict_still_loses_the_label(project, pull, saved, conclusion, mode):
    assert publish(project, pull.head, conclusion, mode).code == 0
    assert (pull.labels, pull.bodies) == ([], [NOTICE])


def test_a_failed_run_cannot_keep_the_label_with_a_verdict_that_passes(project, pull, saved):
    run_in_fork(project, pull, FINE, saved, advisory=True)
    publish(project, pull.head, "failure")
    assert pull.labels == []


def test_the_publishing_job_can_be_advisory(project, pull, saved):
    run_in_fork(project, pull, SLOW, saved)
    publish(project, pull.head, "failure", advisory=True)
    assert project.forge.writes == ["create_comment"]


@pytest.mark.parametrize(
    ("conclusion", "settings"),
    [("cancelled", {}), ("skipped", {}), ("failure", {"event": "push"}), ("failure", {"source": "guest/other"})],
)
def test_a_run_that_is_not_this_pull_requests_verdict_touches_nothing(project, pull, saved, conclusion, settings):
    run_in_fork(project, pull, SLOW, saved)
    assert publish(project, pull.head, conclusion, **settings).code == 0
    assert project.forge.writes == []


def test_a_replaced_head_and_a_run_that_skipped_its_benchmarks_touch_nothing(project, pull, saved):
    publish(project, pull.head, "success")
    run_in_fork(project, pull, SLOW, saved)
    publish(project, "f" * 40, "failure")
    assert project.forge.writes == []


def test_two_pull_requests_from_one_branch_fail_loudly(project, pull, saved):
    project.forge.open(pull.head, pull.base, source=payloads.FORK)
    ended = publish(project, pull.head, "failure")
    assert ended.code == 2
    assert "#1, #2" in ended.annotations("error")[0]


@pytest.mark.parametrize(
    "content",
    ["", "[]", "[" * 200_000, '{"outcome": "pass"}', '{"outcome": "pass", "cases": [{"name": 1}]}', "\udcff"],
    ids=lambda content: ascii(content[:20]),
)
def test_a_verdict_that_is_not_one_is_a_broken_run(project, pull, saved, content):
    saved.write_bytes(content.encode("utf-8", "surrogateescape"))
    assert publish(project, pull.head, "success").outputs["outcome"] == "broken"
    assert pull.labels == []
    assert "not valid" in pull.bodies[0]


def test_too_large_or_too_many_verdicts_are_refused(project, pull, saved, monkeypatch):
    run_in_fork(project, pull, FINE, saved)
    monkeypatch.setattr("gate.ci.files.MAX_BYTES", 10)
    assert "larger than" in publish(project, pull.head, "success").summary
    for index in range(10):
        shutil.copytree(saved.parent, saved.parent.with_name(str(index)))
    assert "the limit is 10" in publish(project, pull.head, "success").summary


def test_a_saved_verdict_chooses_no_pull_request_commit_or_markup(project, pull, saved):
    other = project.forge.open("c" * 40, pull.base, labels=["automerge"])
    run_in_fork(project, pull, SLOW, saved)
    hostile = "\n\n<img src=x> @owner [link](https://evil.invalid)\n::add-mask::x"
    verdict = json.loads(saved.read_text())
    verdict |= {"pull": other.number, "commit": "c" * 40, "outcome": "broken", "thresholds_file": hostile}
    verdict |= {key: [hostile] for key in ("problems", "warnings", "loosened")}
    verdict["cases"][0] |= dict.fromkeys(("name", "metric", "unit", "note", "rule", "reference"), hostile)
    verdict |= dict.fromkeys(("command", "base_commit", "base_failure"), f"```{hostile}")
    function = {"function": hostile, "file": "x) <img src=x> @owner", "line": 1, "change": 0.5, "touched": True}
    verdict["cases"][0] |= {"profile": [function], "profile_note": hostile}
    verdict["parts"][0]["baseline"] |= {"last_commit": hostile, "other_machines": [hostile]}
    saved.write_text(json.dumps(verdict))
    ended = publish(project, pull.head, "failure", name="@owner <img src=x>")
    assert (other.labels, other.bodies) == (["automerge"], [])
    assert (pull.head in pull.bodies[0], "not valid" in pull.bodies[0], "#L1" in pull.bodies[0]) == (True, False, True)
    for body in pull.bodies:
        outside_code = markup(body)
        assert not any(sign in outside_code for sign in ("<img", "@owner", 'href="https://evil', "ccccccc"))
    assert "\n::add-mask" not in ended.log


def test_a_fork_cannot_accept_its_own_slowdown_but_a_maintainer_can(project, pull, saved):
    verdict = run_in_fork(project, pull, SLOW, saved).verdict | {"outcome": "pass"}
    verdict["cases"] = [case | {"blocks": False, "accepted": case["blocks"]} for case in verdict["cases"]]
    saved.write_text(json.dumps(verdict))
    assert publish(project, pull.head, "success").outputs["outcome"] == "regression"
    pull.add_label("accept-slowdown")
    assert run_in_fork(project, pull, SLOW, saved).code == 0
    assert publish(project, pull.head, "success").outputs["outcome"] == "pass"
    project.push_to(pull)
    assert run_in_fork(project, pull, {"parse": 200, "render": 50}, saved).code == 1


def test_publishing_fails_when_the_label_stays_on(project, pull, saved):
    run_in_fork(project, pull, SLOW, saved)
    project.forge.fail("remove_label", 403)
    assert publish(project, pull.head, "failure").code == 2


def test_publishing_fails_and_warns_of_the_label_when_it_cannot_find_the_pull_request(project, pull, saved):
    project.forge.fail("list_pulls", 500)
    ended = publish(project, pull.head, "failure")
    assert (ended.code, project.forge.writes) == (2, [])
    assert "label may still be on" in ended.annotations("error")[0]

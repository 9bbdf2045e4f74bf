"""A pull request's comment, label and auto-merge."""

import re

import pytest

from tests.ci import payloads
from tests.ci.project import FINE, NOTICE, SLOW, markup


def first_line(body):
    return body.splitlines()[0]


def test_a_slow_change_fails_loses_its_label_and_is_told_why(project):
    pull = project.open_pull(["AutoMerge", "bug"])
    ended = project.check(pull, SLOW)
    comment, notice = pull.bodies
    assert (ended.code, ended.outputs["outcome"], ended.verdict["outcome"]) == (1, "regression", "regression")
    assert pull.labels == ["bug"]
    assert notice == NOTICE
    assert "❌" in first_line(comment)
    assert f"{payloads.SERVER}/acme/app/commit/{pull.head}" in comment
    assert f"{payloads.SERVER}/acme/app/actions/runs/7" in comment
    assert comment.startswith(ended.summary.rstrip())
    assert [("parse" in line) for line in ended.annotations("error")] == [True]
    assert project.forge.writes == ["remove_label", "create_comment", "create_comment"]


def test_its_fix_turns_the_same_comment_and_adds_no_label(project):
    pull = project.open_pull()
    project.check(pull, SLOW)
    project.push_to(pull)
    ended = project.check(pull, FINE)
    comment, _ = pull.bodies
    assert (ended.code, ended.outputs["outcome"], pull.labels) == (0, "pass", [])
    assert "✔️" in first_line(comment)


def test_a_pass_leaves_the_label_and_auto_merge_and_records_nothing(project):
    pull, tip = project.open_pull(auto_merge=True), project.history_tip()
    assert project.check(pull, FINE).code == 0
    assert (pull.labels, pull.auto_merge, project.history_tip()) == (["automerge"], True, tip)


def test_two_slow_pushes_both_block_and_only_the_first_gets_a_notice(project):
    pull = project.open_pull()
    assert project.check(pull, SLOW).code == 1
    project.push_to(pull)
    assert project.check(pull, SLOW).code == 1
    assert len(pull.bodies) == 2


def test_comment_new_posts_each_time_and_the_notice_can_be_reworded(project):
    pull = project.open_pull(["ship it"])
    settings = {"comment": "new", "label": "ship it", "job_name": "{label}", "notice": "{job}: no {label} {x}"}
    project.check(pull, SLOW, **settings)
    project.check(pull, SLOW, **settings)
    assert len(pull.bodies) == 3
    assert pull.bodies[1] == "{label}: no ship it {x}"


def test_each_suite_keeps_its_own_comment_whether_the_input_or_the_file_names_it(project):
    pull = project.open_pull()
    project.check(pull, FINE, suite="cpu")
    for suite in ("gpu --> x", "cpu", "gpu --> x"):
        project.write(FINE, suite=suite)
        project.check(pull)
    assert project.forge.writes == ["create_comment"] * 2 + ["edit_comment"] * 2


def test_a_run_that_broke_before_its_suite_was_known_shares_the_comment(project):
    pull = project.open_pull([])
    for broken in (True, False, True):
        project.write({} if broken else FINE, suite="cpu")
        assert project.check(pull).code == (2 if broken else 0)
    assert len(pull.bodies) == 1


def test_our_comment_is_edited_as_number_130_of_150(project):
    pull = project.open_pull()
    for _ in range(129):
        pull.add_comment("reviewer", "hm")
    project.check(pull, FINE)
    for _ in range(20):
        pull.add_comment("reviewer", "hm")
    project.push_to(pull)
    project.check(pull, FINE)
    assert len(pull.bodies) == 150
    assert pull.head in pull.bodies[129]


@pytest.mark.parametrize("author", ["stranger", "other-app[bot]"])
def test_someone_elses_copy_of_our_comment_is_never_edited(project, author):
    pull = project.open_pull([])
    project.check(pull, FINE)
    copy = pull.add_comment(author, pull.bodies[0])["body"]
    project.check(pull, SLOW)
    assert "❌" in first_line(pull.bodies[0])
    assert pull.bodies[1:] == [copy]


def test_a_502_for_a_comment_that_was_created_leaves_one(project):
    pull = project.open_pull()
    project.forge.fail("create_comment", 502, times=1, carried_out=True)
    assert project.check(pull, FINE).code == 0
    assert len(pull.bodies) == 1


@pytest.mark.parametrize("route", ["create_comment", "list_comments", "get_pull"])
def test_no_other_failing_request_leaves_the_label_on(project, route):
    pull = project.open_pull()
    project.forge.fail(route, 500)
    ended = project.check(pull, SLOW)
    assert (ended.code, pull.labels) == (1, [])
    assert "HTTP 500" in ended.summary


def test_a_label_that_is_already_gone_is_passed_over_quietly(project):
    pull = project.open_pull()
    project.forge.fail("remove_label", 404, carried_out=True, message="Label does not exist")
    ended = project.check(pull, SLOW)
    assert (ended.code, len(pull.bodies)) == (1, 1)
    assert "still on" not in ended.log + pull.bodies[0]


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_label_that_cannot_be_removed_is_said_to_be_still_on(project, status):
    pull = project.open_pull(auto_merge=True)
    project.forge.fail("remove_label", status)
    ended = project.check(pull, SLOW)
    (comment,) = pull.bodies
    assert (ended.code, pull.auto_merge) == (1, False)
    assert all("`automerge` is still on" in text for text in (comment, ended.summary, ended.annotations("error")[0]))


def test_auto_merge_comes_off_with_the_label(project):
    pull = project.open_pull(auto_merge=True)
    project.check(pull, SLOW)
    assert (pull.labels, pull.auto_merge) == ([], False)
    assert "Auto-merge has been switched off" in pull.bodies[0]


def test_auto_merge_that_stays_on_is_named(project):
    pull = project.open_pull(auto_merge=True)
    project.forge.fail("graphql", 403)
    project.check(pull, SLOW)
    assert pull.labels == []
    assert re.search("Auto-merge is still on.*contents: write", pull.bodies[0])


def test_labels_come_from_the_api_and_not_from_a_replayed_event(project):
    pull = project.open_pull([])
    event = payloads.pull_request_event(pull.payload() | {"labels": [payloads.label("accept-slowdown")]})
    pull.add_label("automerge")
    project.write(SLOW)
    assert project.run("pull_request", event).code == 1
    assert pull.labels == []


def test_a_run_for_a_replaced_head_touches_nothing(project):
    pull, tip = project.open_pull(auto_merge=True), project.history_tip()
    event = payloads.pull_request_event(pull.payload())
    pull.head = "f" * 40
    project.write(SLOW)
    ended = project.run("pull_request", event, record_pull_requests=True)
    assert (ended.code, project.forge.writes, project.history_tip()) == (1, [], tip)
    assert "newer commit" in ended.summary
    assert project.run("pull_request", event, mode="ci-failed").code == 0
    assert project.forge.writes == []


@pytest.mark.parametrize("mode", ["auto", "ci-failed"])
def test_a_cancelled_job_touches_nothing(project, mode):
    ended = project.check(project.open_pull(), SLOW, mode=mode, env={"SPEED_GATE_JOB_STATUS": "cancelled"})
    assert (ended.code, project.forge.calls) == (0, [])


def test_an_earlier_failed_step_is_mentioned(project):
    ended = project.check(project.open_pull(), FINE, env={"SPEED_GATE_JOB_STATUS": "failure"})
    assert "earlier step" in ended.summary


@pytest.mark.parametrize("values", [SLOW, None], ids=["slow", "broken"])
@pytest.mark.parametrize("by_input", [True, False])
def test_an_advisory_suite_comments_and_never_blocks(project, values, by_input):
    project.commit({} if by_input else {"thresholds.yaml": "advisory: true\n"})
    pull = project.open_pull(auto_merge=True)
    ended = project.check(pull, values, advisory=by_input)
    assert (ended.code, project.forge.writes, ended.annotations("error")) == (0, ["create_comment"], [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"results": "nothing-*.json"}, "nothing-"),
        ({"results": ""}, "set the input 'results' or 'run'"),
        ({"thresholds": "absent.yaml"}, "absent.yaml"),
        ({"mode": "chek"}, "did you mean 'check'"),
        ({"mode": "record"}, "has not merged"),
        ({"retries": "-1"}, "whole number"),
        ({"timeout": "nan"}, "seconds"),
        ({"advisory": "yes"}, "true, false"),
        ({"against": "base"}, "needs 'run'"),
        ({"run": "x", "setup": "make"}, "needs 'against'"),
        ({"working_directory": "absent"}, "name a folder of the workspace"),
        ({"method": "lockstp"}, "did you mean 'lockstep'"),
        ({"alert": "issues"}, "did you mean 'issue'"),
        ({"bisect": "true"}, "needs 'alert' and 'run'"),
        ({"good": "v1"}, "need 'mode: bisect'"),
        ({"pass_env": "A=1"}, "names alone"),
        ({"shards": "[oops"}, "JSON list"),
    ],
)
def test_bad_input_is_a_broken_run(project, settings, message):
    pull, tip = project.open_pull(), project.history_tip()
    ended = project.check(pull, FINE, **settings)
    assert (ended.code, ended.outputs["outcome"], pull.labels, pull.bodies[1]) == (2, "broken", [], NOTICE)
    assert message in ended.annotations("error")[0]
    assert "Traceback" not in ended.log
    assert project.history_tip() == tip


def test_a_bug_of_ours_is_a_broken_run_too(project, monkeypatch):
    monkeypatch.setattr("gate.judge.check", lambda *_, **__: 1 / 0)
    pull = project.open_pull()
    ended = project.check(pull, FINE)
    assert (ended.code, pull.labels) == (2, [])
    assert "ZeroDivisionError" in pull.bodies[0]


def test_a_missed_limit_is_annotated_on_its_line(new_project):
    pull = new_project.open_pull(files={"thresholds.yaml": "cases:\n  parse:\n    max: 120ms\n"})
    (annotation,) = new_project.check(pull, SLOW).annotations("error")
    assert re.match(r"::error title=speed-gate,file=thresholds.yaml,line=[23]::parse", annotation)


def test_a_limit_that_the_base_branch_misses_too_names_that_branch(project):
    pull = project.open_pull(files={"thresholds.yaml": "cases:\n  parse:\n    max: 90ms\n"})
    event = payloads.pull_request_event(pull.payload(), "opened")
    event["pull_request"]["base"]["ref"] = "release/2"
    project.write(FINE)
    project.run("pull_request", event, ref=f"refs/pull/{pull.number}/merge")
    assert "release/2 missed this limit in" in pull.bodies[0]


def test_3000_blocking_cases_fit_in_the_comment_and_can_be_accepted(new_project):
    pull = new_project.open_pull(files={"thresholds.yaml": 'cases:\n  "*":\n    max: 1ms\n'})
    ended = new_project.check(pull, {f"größe/{index}": 2 + index / 1000 for index in range(3000)})
    assert len(pull.bodies[0].encode()) <= 65_536
    assert len(pull.bodies[0]) < len(ended.summary) < 2**20
    assert "2,950 more" in ended.annotations("error")[-1]
    pull.add_label("accept-slowdown")
    assert new_project.check(pull).code == 0


def test_a_comment_on_3000_cases_leads_with_what_blocks_and_counts_what_it_left_to_the_summary(new_project):
    pull = new_project.open_pull(files={"thresholds.yaml": 'cases:\n  "*":\n    max: 5ms\n'})
    ended = new_project.check(pull, {f"case/{index}": 1 for index in range(2999)} | {"the last": 9})
    lead, table = pull.bodies[0].split("<details>")
    left_out = int(re.search(r"([\d,]+) more cases.*summary", table)[1].replace(",", ""))
    assert ("`the last`" in lead, "`case/" in lead) == (True, False)
    assert (table.count("`case/") + left_out, ended.summary.count("`case/")) == (2999, 2999)


def test_names_stay_text_in_the_comment_and_the_log(new_project):
    names = ["a|b`c", "<img src=x>", "@owner", "x\n::add-mask::y", "##[error]z", "\n<!-- speed-gate AAAA -->"]
    pull = new_project.open_pull([], files={"thresholds.yaml": 'cases:\n  "*":\n    max: 1ms\n'})
    for _ in range(2):
        ended = new_project.check(pull, dict.fromkeys(names, 2))
    (comment,) = pull.bodies
    assert "<img" not in markup(comment)
    assert "@owner" not in markup(comment)
    assert set(re.findall(r"^\s*::([\w-]+)", ended.log, re.MULTILINE)) == {"error"}
    assert "##[" not in ended.log


def test_a_later_failed_step_takes_the_label_off_once(project):
    pull = project.open_pull(auto_merge=True)
    project.check(pull, FINE)
    for _ in range(2):
        assert project.check(pull, mode="ci-failed", results="", folder=project.root).code == 0
    assert (pull.labels, pull.auto_merge, pull.bodies[1:]) == ([], False, [NOTICE])


def test_ci_failed_adds_no_notice_to_the_gates_own(project):
    pull = project.open_pull()
    project.check(pull, SLOW)
    project.check(pull, mode="ci-failed")
    assert pull.bodies[1:] == [NOTICE]


def test_ci_failed_fails_and_says_so_once_when_the_label_stays_on(project):
    pull = project.open_pull()
    project.forge.fail("remove_label", 500)
    assert [project.check(pull, mode="ci-failed").code for _ in range(2)] == [2, 2]
    (comment,) = pull.bodies
    assert "is still on" in comment


def test_a_skip_on_purpose_passes_and_leaves_the_label(project):
    ended = project.check(project.open_pull(), skip=True, results="")
    assert (ended.code, ended.outputs, project.forge.calls) == (0, {"outcome": "skipped"}, [])

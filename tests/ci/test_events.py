"""Which event records, which checks, and against which runs."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from gate.ci import main
from tests.ci import payloads
from tests.ci.project import FINE, SLOW, git

DISPATCH = {"repository": payloads.repository()}


def baseline_runs(ended):
    return ended.verdict["parts"][0]["baseline"]["runs"]


def test_a_slower_push_to_the_default_branch_is_recorded_shown_and_passes(project):
    tip = project.history_tip()
    ended = project.merge(SLOW)
    assert (ended.code, ended.outputs["outcome"], project.forge.calls) == (0, "regression", [])
    assert project.history_tip() != tip
    assert "parse" in ended.summary
    assert (len(ended.annotations("warning")), ended.annotations("error")) == (1, [])


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_branchs_summary_speaks_of_no_merge_to_block_and_no_label(project, branch):
    ended = project.merge(SLOW, branch)
    assert not re.search(r"label|accept-slowdown|block\w* (the|this|a) merge", ended.summary + ended.log)


def test_the_default_branchs_summary_shows_creep(project):
    for step in range(1, 11):
        ended = project.merge({"parse": 100 * 1.02**step, "render": 50})
    assert ended.cases["parse"]["drift"]["total"] == pytest.approx(0.2, abs=0.04)
    assert f"{ended.cases['parse']['drift']['total']:.1%}" in ended.summary


@pytest.mark.parametrize(
    ("name", "event", "ref", "mode", "recorded"),
    [
        ("schedule", {"schedule": "17 3 * * *"}, "main", "auto", True),
        ("workflow_dispatch", DISPATCH, "main", "auto", True),
        ("workflow_dispatch", {}, "main", "auto", True),
        ("workflow_dispatch", DISPATCH, "topic", "auto", False),
        ("push", DISPATCH, "main", "check", False),
        ("push", DISPATCH, "release/1", "auto", False),
        ("push", DISPATCH, "release/1", "record", True),
        ("issue_comment", DISPATCH, "main", "auto", False),
    ],
)
def test_a_run_is_either_recorded_or_blocks(project, name, event, ref, mode, recorded):
    tip = project.history_tip()
    project.write(SLOW)
    project.commit()
    ended = project.run(name, event, ref=f"refs/heads/{ref}", mode=mode)
    assert (ended.code, project.history_tip() != tip) == (0 if recorded else 1, recorded)
    assert project.forge.writes == []


def test_a_deleted_branch_records_nothing(project):
    tip = project.history_tip()
    project.write(FINE)
    assert project.run("push", payloads.push_event("0" * 40, "topic", deleted=True)).code == 0
    assert project.history_tip() == tip


@pytest.mark.parametrize("name", ["pull_request", "pull_request_target", "workflow_run"])
@pytest.mark.parametrize("mode", ["auto", "record"])
def test_a_forks_branch_called_main_records_nothing(project, name, mode):
    pull, tip = project.open_pull(source=payloads.FORK, branch="main"), project.history_tip()
    project.write(FINE)
    finished = payloads.workflow_run_event(pull.head, "success", branch="main")
    event = finished if name == "workflow_run" else payloads.pull_request_event(pull.payload())
    project.run(name, event, ref="refs/heads/main", mode=mode)
    assert project.history_tip() == tip


def test_a_merge_group_is_judged_against_its_base_and_no_comment_is_attempted(project):
    pull, tip = project.open_pull(), project.history_tip()
    event = payloads.merge_group_event(pull.head, pull.base, pull.number)
    project.write(SLOW)
    ended = project.run("merge_group", event)
    assert (ended.code, baseline_runs(ended), project.forge.writes, project.history_tip()) == (1, 20, [], tip)
    assert "❌" in ended.summary


def test_a_harmless_change_passes_as_a_test_merge_and_as_a_head_after_main_slowed_down(project):
    pull = project.open_pull()
    git(project.work, "checkout", "-q", "main")
    for _ in range(3):
        project.merge(SLOW)
    git(project.work, "checkout", "-q", "--detach")
    git(project.work, "merge", "-q", "--no-ff", "-m", f"Merge {pull.head} into {project.head}", pull.head)
    # The event's base lags behind the test merge's parent, as GitHub's may.
    assert project.check(pull, SLOW).code == 0
    pull.base = git(project.work, "rev-parse", "main")
    git(project.work, "checkout", "-q", pull.head)
    ended = project.check(pull, FINE)
    assert (ended.code, ended.cases["parse"]["status"]) == (0, "ok")


def test_an_unseen_machine_does_not_block_and_is_warned_of(project):
    pull = project.open_pull()
    project.write(SLOW, machine="other box")
    ended = project.check(pull)
    assert ended.code == 0
    assert "other box" in ended.annotations("warning")[0]


def test_a_case_that_is_gone_is_shown_as_missing(project):
    pull = project.open_pull()
    assert project.check(pull, {"parse": 100}).cases["render"]["status"] == "missing"
    assert "render" in pull.bodies[0]


def test_a_shallow_clone_with_no_history_says_so_and_recording_creates_the_branch(new_project):
    project = new_project
    project.commit()
    git(project.work, "push", "-q", "origin", "main")
    git(project.root, "clone", "-q", "--depth=1", project.origin.as_uri(), "shallow")
    project.work = project.root / "shallow"
    project.write(FINE)
    ended = project.run("push", payloads.push_event(project.head), mode="check")
    assert (ended.code, project.history_tip()) == (0, "")
    assert "no baseline" in ended.summary.lower()
    assert project.merge(FINE).code == 0
    assert project.history_tip()


def test_a_refused_push_fails_loudly_and_comments_show_the_baselines_age(new_project):
    project = new_project
    then = datetime.now(UTC) - timedelta(days=60)
    project.write(FINE, time=then.isoformat())
    assert project.run("push", payloads.push_event(project.head)).code == 0
    git(project.origin, "config", "receive.hideRefs", "refs/heads/speed-history")
    ended = project.merge(FINE)
    assert ended.code == 2
    assert all("not recorded" in text for text in (ended.annotations("error")[0], ended.summary))
    pull = project.open_pull()
    project.check(pull, FINE)
    assert "60 days" in pull.bodies[0]


def test_a_broken_run_on_the_default_branch_fails_and_records_nothing(project):
    tip = project.history_tip()
    assert project.merge({}).code == 2
    assert project.history_tip() == tip


def test_the_report_is_written_for_a_pull_request_and_for_a_branch(project):
    pull = project.open_pull()
    assert project.check(pull, FINE | {"only in the change": 1}, report=project.root / "pull").code == 0
    assert project.merge(FINE, report=project.root / "branch").code == 0
    pages = [(project.root / name / "index.html").read_text("utf-8") for name in ("pull", "branch")]
    assert ["only in the change" in page for page in pages] == [True, False]


def test_a_pull_requests_last_run_joins_the_baseline_once_it_has_merged(new_project):
    project, settings = new_project, {"record_pull_requests": True}
    first = project.open_pull()
    project.check(first, SLOW, **settings)
    project.push_to(first)
    project.check(first, FINE, **settings)
    abandoned = project.open_pull()
    assert baseline_runs(project.check(abandoned, SLOW, **settings)) == 0
    abandoned.state = "closed"
    git(project.work, "checkout", "-q", "main")
    first.state, first.into = "closed", project.commit()
    git(project.work, "push", "-q", "origin", "main")
    later = project.open_pull()
    ended = project.check(later, FINE, **settings)
    assert (baseline_runs(ended), ended.verdict["parts"][0]["baseline"]["last_commit"]) == (1, first.into)
    assert baseline_runs(project.check(later, FINE)) == 1


def test_a_forks_run_is_never_recorded(new_project):
    pull = new_project.open_pull(source=payloads.FORK)
    assert new_project.check(pull, FINE, record_pull_requests=True).code == 0
    assert new_project.history_tip() == ""


@pytest.mark.parametrize("content", [None, "{", json.dumps({"pull_request": None})])
def test_a_missing_or_bad_event_is_one_clear_error(tmp_path, monkeypatch, capsys, content):
    if content:
        (tmp_path / "event.json").write_text(content)
        monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert main() == 2
    (line,) = capsys.readouterr().out.splitlines()
    assert "GITHUB_EVENT_" in line


def test_an_api_address_without_a_scheme_is_one_clear_error(new_project):
    ended = new_project.check(new_project.open_pull(), FINE, env={"GITHUB_API_URL": "forge.invalid/api/v3"})
    (line,) = ended.log.splitlines()
    assert (ended.code, "GITHUB_API_URL is not a web address" in line) == (2, True)

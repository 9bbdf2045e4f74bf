"""The workflows of docs/workflows.md, as printed, on a real forge and a real runner."""

import json
import re

import pytest

from tests.ci import payloads
from tests.ci.project import FINE, SLOW
from tests.ci.workflows import named
from tests.support import ONEFLOW, write

pytestmark = pytest.mark.rig

OVER_LIMIT = {"parse": 250, "render": 50}
ABOUT_50_PERCENT = r"\+(49|50)[.%]"


def notice(job):
    return f"CI failed when running job: {job}. PR label automerge has been removed"


def mark(comment):
    (found,) = [sign for sign in ("✔️", "⚠️", "❌") if sign in comment.splitlines()[0]]
    return found


def test_history_slowdown_fix_and_merge_queue(repository):
    workflow = named("speed")
    for pushes in (1, 2):
        repository.commit()
        assert repository.on_push(workflow).passed
        assert repository.recorded_runs() == pushes
    # A runner takes seconds to start, so the command line adds the rest of the history.
    for index in range(12):
        speeds = {name: value * (1 + (index * 7 % 5 - 2) / 400) for name, value in FINE.items()}
        repository.commit(speeds)
        repository.gate("record", write(repository.rig / "run.json", speeds), "--push")
    repository.push("main")

    # 150 ms is well within the limit of 200 ms: only the statistical test can object.
    number = repository.open_pull("slow", SLOW)
    finished = repository.on_pull(workflow, number)
    comment, said = repository.comments(number)
    assert (finished.passed, mark(comment), said, repository.labels(number)) == (False, "❌", notice("speed"), [])
    assert repository.git("rev-parse", "HEAD") in comment
    assert re.search(ABOUT_50_PERCENT, comment)

    base = repository.git("rev-parse", "main")
    group = repository.test_merge()
    event = payloads.merge_group_event(group, base, number)
    finished = repository.act(workflow, "merge_group", event, group)
    assert not finished.passed
    assert "outcome=regression" in finished.log
    assert repository.comments(number) == [comment, said]

    repository.label(number, "accept-slowdown")
    assert repository.act(workflow, "merge_group", event, group).passed

    repository.commit(FINE)
    repository.push("slow")
    assert repository.on_pull(workflow, number).passed
    comment, _ = repository.comments(number)
    assert (mark(comment), repository.labels(number)) == ("✔️", ["accept-slowdown"])
    assert repository.recorded_runs() == 14


def test_against_base_blocks_with_no_history(repository):
    repository.commit(files={"build.sh": "#!/bin/sh\ncp source.json speeds.json\n", "source.json": json.dumps(FINE)})
    repository.push("main")
    number = repository.open_pull("slow", files={"source.json": json.dumps(SLOW)})
    assert not repository.on_pull(named("speed-against-base"), number).passed
    comment, _ = repository.comments(number)
    assert (mark(comment), repository.labels(number)) == ("❌", [])
    assert re.search(ABOUT_50_PERCENT, comment)


def test_a_change_that_loosens_its_limit_waits_for_a_person(repository):
    workflow, looser = named("speed"), "cases:\n  parse:\n    max: 300ms\n  render:\n    max: 200ms\n"
    number = repository.open_pull("looser", OVER_LIMIT, {"thresholds.yaml": looser})
    assert repository.on_pull(workflow, number).passed
    comment, said = repository.comments(number)
    assert (mark(comment), "a person must approve" in said, repository.labels(number)) == ("⚠️", True, [])

    repository.label(number, "automerge")
    assert repository.on_pull(workflow, number, action="labeled").passed
    assert ("Approved by a person" in repository.comments(number)[0], repository.labels(number)) == (
        True,
        ["automerge"],
    )

    repository.commit()
    repository.push("looser")
    assert repository.on_pull(workflow, number).passed
    assert repository.labels(number) == []


def test_a_later_failed_step_takes_the_label_off(repository):
    number = repository.open_pull("fails", files={"test.sh": "#!/bin/sh\nexit 1\n"})
    workflow = named("speed-and-tests").replace("jobs:", "env:\n  PYTHONPATH: .\njobs:")
    # That step runs the harness itself, and act hands its token to every step.
    repository.commit(files={"bench.sh": (repository.work / "bench.sh").read_text().replace("assert not", "#")})
    repository.push("fails")
    assert not repository.on_pull(workflow, number).passed
    comment, said = repository.comments(number)
    assert (mark(comment), said, repository.labels(number)) == ("✔️", notice("test"), [])


def test_a_fork_hands_its_verdict_over(repository):
    fork = repository.api("/forks", {}, user="guest", patient=True)["full_name"]
    number = repository.open_pull("main", OVER_LIMIT, source=fork)
    head, main = repository.git("rev-parse", "HEAD", "main").split()

    def publish(run_id):
        event = payloads.workflow_run_event(head, "failure", source=fork, branch="main", name="speed", run=run_id)
        return repository.act(named("speed-publish"), "workflow_run", event, main)

    finished = repository.on_pull(named("speed-with-forks"), number, token="read-only")
    assert (finished.passed, repository.comments(number), repository.labels(number)) == (False, [], ["automerge"])
    assert "mode: publish" in finished.log
    assert publish(finished.id).passed
    comment, said = repository.comments(number)
    assert (mark(comment), said, repository.labels(number)) == ("❌", notice("speed"), [])

    repository.label(number, "automerge")
    assert publish(1).passed  # A run that failed and saved nothing.
    assert (repository.comments(number), repository.labels(number)) == ([comment, said, said], [])
    assert "speed-history" not in repository.git("ls-remote", "origin")


def test_a_matrix_gives_one_verdict_and_misses_no_shard(repository):
    workflow = named("speed-matrix")
    number = repository.open_pull("change", FINE)
    assert repository.on_pull(workflow, number).passed
    (comment,) = repository.comments(number)
    assert (mark(comment), "parse" in comment, "render" in comment) == ("✔️", True, True)

    assert not repository.on_pull(workflow.replace("[parse, render]", "[parse]"), number).passed
    comment, said = repository.comments(number)
    assert (mark(comment), said, repository.labels(number)) == ("❌", notice("speed"), [])
    assert "left no results" in comment

    docs = repository.open_pull("docs", OVER_LIMIT, labels=("automerge", "docs-only"))
    finished = repository.on_pull(workflow, docs)
    assert (finished.passed, repository.comments(docs), len(repository.labels(docs))) == (True, [], 2)
    assert "outcome=skipped" in finished.log


def test_a_release_branch_is_recorded_with_a_report(repository):
    repository.commit()
    finished = repository.on_push(named("speed-record"), "release/1.x")
    assert finished.passed
    assert "parse" in (repository.rig / f"artifacts/{finished.id}/speed-report/index.html").read_text()
    assert repository.recorded_runs() == 1
    repository.git("checkout", "--quiet", "HEAD^")
    assert repository.recorded_runs() == 0


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
def test_a_run_without_a_push_is_recorded(repository, event):
    assert repository.act(named("speed-record"), event, {}, repository.git("rev-parse", "HEAD")).passed
    assert repository.recorded_runs() == 1


def test_a_comment_starts_the_check(repository):
    number = repository.open_pull("slow", SLOW)
    event = payloads.issue_comment_event(number)
    assert not repository.act(
        named("speed-on-comment"), "issue_comment", event, repository.git("rev-parse", "main")
    ).passed
    comment, said = repository.comments(number)
    assert (mark(comment), said, repository.labels(number)) == ("❌", notice("speed"), [])
    assert re.search(ABOUT_50_PERCENT, comment)


def test_a_nightly_run_goes_from_a_slow_merge_to_one_alert(repository):
    def night():
        assert repository.act(named("speed-nightly"), "schedule", {}, repository.git("rev-parse", "main")).passed
        return repository.api("/issues?type=issues&state=all")

    assert night() == []
    before, culprit, after = (
        repository.merge(name, speeds) for name, speeds in (("a", None), ("b", SLOW), ("c", None))
    )
    (issue,) = night()
    assert (culprit in issue["body"], before in issue["body"], "`parse`" in issue["body"]) == (True, False, True)
    assert after in issue["body"]

    repository.merge("d")
    assert [(each["state"], each["comments"]) for each in night()] == [("open", 0)]
    repository.merge("fix", FINE)
    assert [(each["state"], each["comments"]) for each in night()] == [("closed", 1)]


def test_bisecting_on_demand(repository):
    good = repository.git("rev-parse", "HEAD")
    _, culprit, head = (repository.commit(speeds) for speeds in (FINE, SLOW, SLOW))
    repository.push("main")
    finished = repository.act(named("speed-bisect"), "workflow_dispatch", {"inputs": {"good": good}}, head)
    assert (finished.passed, "outcome=regression" in finished.log) == (False, True)
    assert f"The commit {culprit[:7]} made it slower" in finished.log


def test_oneflows_arrangement(repository):
    limits = (ONEFLOW / "thresholds-2022-03.yaml").read_text()
    repository.commit(files={"bench.sh": "#!/bin/sh\ncat log.txt\n", "thresholds.yaml": limits})
    repository.push("main")

    def request_review(number):
        repository.api(f"/pulls/{number}/requested_reviewers", {"reviewers": ["speed-bot"]})
        event = {"action": "review_requested", "requested_reviewer": {"login": "speed-bot"}}
        finished = repository.on_pull(named("speed-on-request"), number, **event)
        assert not repository.api(f"/pulls/{number}")["requested_reviewers"]
        return finished

    first = repository.open_pull("first", files={"log.txt": (ONEFLOW / "2022-03-run2.txt").read_text()})
    assert request_review(first).passed
    (comment,) = repository.comments(first)
    assert (ONEFLOW / "2022-03-run2.marked.txt").read_text().strip() in comment
    assert repository.labels(first) == ["automerge"]
    repository.api(f"/pulls/{first}/merge", {"Do": "squash"}, patient=True)
    repository.git("fetch", "--quiet", "origin", "main:main")

    second = repository.open_pull("second", files={"log.txt": (ONEFLOW / "2022-03-run1.txt").read_text()})
    assert not request_review(second).passed
    comment, said = repository.comments(second)
    assert (mark(comment), said, repository.labels(second)) == ("❌", notice("Speed Test"), [])
    assert repository.git("rev-parse", "main")[:7] in comment  # The baseline is the first one's run.

"""Which runs are a fair baseline, in real repositories."""

from pathlib import Path

import pytest

from gate.commands import stored
from gate.commands.check import check
from gate.commands.project import Options, Project
from gate.commands.record import record as record_runs
from tests.support import commit, git, run


def record(value, at, *, pull=None, machine="M", name="a", **top):
    with Project(Options()) as project:
        record_runs(project, [run({name: value}, machine=machine, **top)], commit=at, pull=pull)


def land(value, count=1):
    """Commits that were each measured at about this value."""
    shas = []
    for index in range(count):
        shas.append(commit(f"{value} {index}"))
        record(value + index / 100, shas[-1])
    return shas


def judge(value=100.5, machine="M", **where):
    with Project(Options()) as project:
        return check(project, [run({"a": value}, machine=machine)], **where)


@pytest.fixture(params=["full", "shallow"])
def checkout(request, origin, monkeypatch):
    """Pushes everything, and moves into a fresh clone of one branch."""

    def clone(branch):
        git("push", "--quiet", "--force", "--all", "origin")
        depth = ["--depth=1"] if request.param == "shallow" else []
        git("clone", "--quiet", *depth, "--branch", branch, origin.as_uri(), origin.parent / branch)
        monkeypatch.chdir(origin.parent / branch)

    return clone


def test_a_release_branch_is_not_held_against_mains_later_runs(checkout):
    early = land(100, 7)
    land(50, 7)
    git("switch", "--quiet", "--create", "release", early[-1])
    commit("backport")
    checkout("release")
    verdict = judge(100)
    past = verdict.parts[0].baseline
    assert (verdict.outcome, past.runs, past.first_commit, past.last_commit) == ("pass", 7, early[0], early[-1])


def test_runs_that_a_force_push_left_behind_do_not_count(checkout):
    kept = land(100, 2)
    land(50, 2)
    git("reset", "--quiet", "--hard", kept[-1])
    kept += land(101)
    checkout("main")
    past = judge().parts[0].baseline
    assert (past.runs, past.last_commit) == (3, kept[-1])


def test_ancestry_orders_runs_that_were_recorded_out_of_order(checkout):
    shas = [commit(str(number)) for number in range(3)]
    for sha in reversed(shas):
        record(100, sha)
    checkout("main")
    past = judge().parts[0].baseline
    assert (past.first_commit, past.last_commit) == (shas[0], shas[-1])


def test_a_pull_requests_own_commits_are_not_its_baseline(checkout):
    base = land(100, 7)[-1]
    git("switch", "--quiet", "--create", "change")
    land(150, 2)
    checkout("change")
    verdict = judge(150, base=base)
    assert (verdict.outcome, verdict.parts[0].baseline.runs) == ("regression", 7)


def test_the_comment_lists_what_a_pull_request_loosened(checkout):
    def limit(text):
        Path("thresholds.yaml").write_text(f"cases:\n  a: {{max: {text}}}\n")
        git("add", "thresholds.yaml")
        return commit(text)

    base = limit("90ms")
    git("switch", "--quiet", "--create", "change")
    limit("110ms")
    checkout("change")
    verdict = judge(100, base=base)
    assert (verdict.outcome, verdict.loosened) == ("pass", ("max went from 90 ms to 110 ms for 'a'",))


def test_each_machine_has_its_own_runs_and_an_unseen_one_is_told_of_the_others(origin):
    for index in range(7):
        sha = commit(str(index))
        record(211, sha, machine="X")
        record(243, sha, machine="Y")
    assert [judge(243, machine).cases[0].status for machine in "XYZ"] == ["slower", "ok", "new"]
    assert set(judge(243, "Z").parts[0].baseline.other_machines) == {"X", "Y"}


def test_shards_recorded_one_by_one_are_one_run(origin):
    for index in range(2):
        sha = commit(str(index))
        record(100, sha, name="a")
        record(100, sha, name="b")
    assert judge().parts[0].baseline.runs == 2


def test_a_pull_requests_last_run_counts_once_it_has_merged_and_never_before(origin):
    record(150, commit("first push"), pull=7)
    record(100, commit("second push"), pull=7)
    merged = commit("merge")
    assert judge().parts[0].baseline.runs == 0
    with Project(Options()) as project:
        assert project.store.waiting_pulls() == [7]
        project.store.admit({7: merged}, push=False)
        assert [(each.commit, each.values[0]) for each in stored.everything(project)] == [(merged, 100)]
        assert project.store.waiting_pulls() == []


def test_a_stale_baseline_is_warned_of(origin):
    record(100, commit(), time="2020-01-01T00:00:00Z")
    assert "is stale" in judge().warnings[0]
    land(100)
    assert judge().warnings == ()

"""A removed run stays removed, whatever other clones hold and push."""

from contextlib import chdir
from pathlib import Path

import pytest

from tests.support import git, spawn, write

BRANCH = "speed-history"


@pytest.fixture
def runs(cli, origin):
    """The ids of three runs that were recorded here and then pushed, so that the local branch has them too."""
    for value in 100, 101:
        cli("record", write("r.json", {"a": value}))
    cli("record", write("r.json", {"a": 102}), "--push")
    return listed(cli)


def listed(cli):
    return [run["id"] for run in cli("history", "list", "--json").json]


def clone(origin, name, *flags):
    git("clone", "--quiet", *flags, origin.as_uri(), origin.parent / name)
    return chdir(origin.parent / name)


def stored(origin):
    """The ids of the runs that the remote has, as any release finds them."""
    paths = git("ls-tree", "-r", "--name-only", BRANCH, "runs", cwd=origin).split()
    return [Path(path).stem.rpartition("_")[2] for path in paths]


def delete_by_hand(origin, id_):
    with clone(origin, "by-hand", "--branch", BRANCH):
        git("rm", "--quiet", next(Path("runs").rglob(f"*{id_}*")))
        git("commit", "--quiet", "--message", "drop")
        git("push", "--quiet")


def push_as_the_first_release(origin, id_):
    """It pushes every file of its local branch that the remote lacks."""
    path = next(path for path in git("ls-tree", "-r", "--name-only", BRANCH).split() if id_ in path)
    content = git("show", f"{BRANCH}:{path}")
    with clone(origin, "first-release", "--branch", BRANCH):
        Path(path).write_text(content + "\n")
        git("add", path)
        git("-c", "user.email=speed-gate@invalid", "commit", "--quiet", "--message", "Record 1 benchmark run")
        git("push", "--quiet")


@pytest.fixture(params=["by command", "by hand"])
def removed(request, cli, origin, runs):
    """The first run's id, once another clone has removed it from the remote."""
    if request.param == "by hand":
        delete_by_hand(origin, runs[0])
    else:
        with clone(origin, "other"):
            assert cli("history", "remove", runs[0], "--push").code == 0
    return runs[0]


def test_a_clone_that_still_has_the_run_neither_uses_nor_pushes_it(cli, origin, runs, removed):
    assert listed(cli) == runs[1:]
    for value in 103, 104:
        cli("record", write("r.json", {"a": value}), "--push")
    assert (len(stored(origin)), removed in stored(origin)) == (4, False)


def test_what_the_first_release_pushes_back_is_ignored_and_deleted_again(cli, origin, runs, removed):
    push_as_the_first_release(origin, removed)
    assert stored(origin) == runs
    with clone(origin, "job", "--depth=1"):
        assert listed(cli) == runs[1:]
        cli("record", write("r.json", {"a": 103}), "--push")
    assert (len(stored(origin)), removed in stored(origin)) == (3, False)


def test_a_shallow_clone_can_restore_it_later(cli, origin, runs, removed):
    cli("record", write("r.json", {"a": 103}), "--push")
    with clone(origin, "job", "--depth=1"):
        assert cli("history", "restore", removed, "--push").code == 0
    cli("record", write("r.json", {"a": 104}), "--push")
    assert stored(origin)[:3] == listed(cli)[:3] == runs


def test_reverting_the_removal_with_git_restores_it(cli, origin, runs, removed):
    removal = git("rev-parse", BRANCH, cwd=origin)
    cli("record", write("r.json", {"a": 103}), "--push")
    with clone(origin, "reverting", "--branch", BRANCH):
        git("revert", "--no-edit", removal)
        git("push", "--quiet")
    assert listed(cli)[:3] == runs
    cli("record", write("r.json", {"a": 104}), "--push")
    assert stored(origin)[:3] == runs


def test_without_push_a_removal_is_local_until_the_next_push(cli, origin, runs):
    tip = git("rev-parse", BRANCH, cwd=origin)
    assert "add --push" in cli("history", "remove", runs[2]).err
    cli("history", "remove", runs[1], "--push", "--dry-run")
    assert (listed(cli), git("rev-parse", BRANCH, cwd=origin)) == (runs[:2], tip)
    cli("history", "remove", runs[2], "--push")
    assert stored(origin) == runs[:2]


def test_an_older_clones_removal_does_not_undo_a_restore(cli, origin, runs):
    cli("history", "remove", runs[0])
    cli("history", "remove", runs[0], "--push")
    with clone(origin, "other"):
        cli("history", "restore", runs[0], "--push")
    cli("record", write("r.json", {"a": 103}), "--push")
    assert stored(origin)[:3] == runs


def test_runs_that_a_rewritten_branch_dropped_do_not_come_back(cli, origin, runs):
    git("fetch", "--quiet", "origin")
    git("branch", "--force", BRANCH, f"origin/{BRANCH}")
    with clone(origin, "rewriting", "--branch", BRANCH):
        git("checkout", "--quiet", "--orphan", "shorter")
        git("rm", "--quiet", "--force", next(Path("runs").rglob(f"*{runs[0]}*")))
        git("commit", "--quiet", "--message", "shorter")
        git("push", "--quiet", "--force", "origin", f"shorter:{BRANCH}")
    git("fetch", "--quiet", "origin")
    cli("record", write("r.json", {"a": 103}), "--push")
    assert (len(stored(origin)), runs[0] in stored(origin)) == (3, False)


def test_jobs_that_record_and_remove_at_once_lose_nothing(cli, origin, runs):
    commands = [("history", "remove", id_) for id_ in runs[:2]] + [("record", "r.json")] * 3
    jobs = []
    for number, command in enumerate(commands):
        with clone(origin, f"job{number}", "--depth=1"):
            write("r.json", {"a": 200 + number})
            jobs.append(spawn(*command, "--push"))
    assert [job.wait() for job in jobs if job.communicate()] == [0] * 5
    assert (len(stored(origin)), set(runs) & set(stored(origin))) == (4, {runs[2]})

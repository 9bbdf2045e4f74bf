"""Refs, remotes and differences."""

import os
from pathlib import Path

import pytest

from gate.git import Lineage, Repository
from gate.git.diff import changed_files, changed_lines
from gate.git.refs import resolve_base
from gate.git.urls import web_url, without_credentials
from gate.model import GateError
from tests.support import commit, git
from tests.trees.support import posix, put, save

pytestmark = pytest.mark.usefixtures("origin")


def here():
    return Repository.find(Path.cwd())


@pytest.fixture
def forked():
    """`change` is checked out. It and `release` left main at `fork`, and all three have moved on."""
    fork = save({"kept": "1", "edited": "1"})
    git("switch", "--quiet", "--create", "release")
    release = commit("release")
    git("switch", "--quiet", "main")
    tip = [commit(f"merged {number}") for number in range(3)][-1]
    git("tag", "v1")
    git("switch", "--quiet", "--create", "change", fork)
    save({"edited": "2"})
    commit("more")
    git("push", "--quiet", "--all", "origin")
    git("push", "--quiet", "--tags", "origin")
    return {"fork": fork, "release": release, "tip": tip}


@pytest.fixture
def shallow(forked, origin, tmp_path, monkeypatch):
    """As a job checks out: one commit, and no word of the default branch."""
    git("init", "--quiet", tmp_path / "job")
    monkeypatch.chdir(tmp_path / "job")
    git("remote", "add", "origin", origin.as_uri())
    git("fetch", "--quiet", "--depth=1", "origin", "change")
    git("switch", "--quiet", "--detach", "FETCH_HEAD")


@pytest.mark.parametrize("clone", ["forked", "shallow"])
def test_the_default_branch_and_a_pull_requests_base_mean_the_fork_point(request, forked, monkeypatch, clone):
    request.getfixturevalue(clone)
    meant = {"main": "fork", "origin/main": "fork", "refs/heads/main": "fork", "release": "release", "v1": "tip"}
    meant[forked["tip"]] = "tip"
    assert {ref: resolve_base(here(), ref) for ref in meant} == {ref: forked[name] for ref, name in meant.items()}
    assert resolve_base(here(), "release", base_branch="release") == forked["fork"]
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    assert resolve_base(here(), "origin/release") == forked["fork"]


def test_a_stale_local_branch_does_not_blame_the_change_for_what_merged(forked):
    git("branch", "--force", "main", f"{forked['fork']}^")
    assert resolve_base(here(), "main") == forked["fork"]


def test_a_branch_with_no_shared_commit_is_refused():
    git("switch", "--quiet", "--orphan", "other")
    commit("alone")
    with pytest.raises(GateError, match="no commit that HEAD shares with 'main'"):
        resolve_base(here(), "main")


@pytest.mark.parametrize("clone", ["forked", "shallow"])
def test_the_files_that_a_pull_request_changed(request, forked, clone):
    request.getfixturevalue(clone)
    put({"untracked": ""})
    assert Lineage(here(), git("rev-parse", "HEAD"), forked["tip"]).changed_files() == ["edited"]


def test_changed_files_and_lines():
    old = save({"a [1].txt": "1\n2\n3\n4\n5\n6\n", "a 1.txt": "1\n"})
    new = save({"a [1].txt": "1\nx\ny\n3\n4\n6\n", "ü/b": ""})
    put({"a 1.txt": "@@ -1 +9 @@\n"})
    assert changed_files(here(), old, new) == ["a [1].txt", "ü/b"]
    assert changed_lines(here(), "a [1].txt", old) == [range(2, 4), range(5, 6)]
    assert changed_lines(here(), "a 1.txt", new) == [range(1, 2)]


def test_of_two_urls_the_first_is_used():
    git("remote", "set-url", "origin", "https://first.invalid/a/b.git")
    git("remote", "set-url", "--add", "origin", "https://second.invalid/a/b.git")
    assert here().web_url == "https://first.invalid/a/b"
    assert dict(here().network)["remote.origin.url"] == "https://first.invalid/a/b.git"


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("https://user:p@ss@forge.invalid:8443/a/b.git/", "https://forge.invalid:8443/a/b"),
        ("git@forge.invalid:a/b.git", "https://forge.invalid/a/b"),
        ("ssh://git@forge.invalid:22/a/b", "https://forge.invalid/a/b"),
        ("https://user:with/slash@forge.invalid/a", None),
        ("https://[broken/a", None),
        ("file:///a/b", None),
        ("../a@b:c", None),
    ],
)
def test_a_remotes_page(remote, page):
    assert web_url(remote) == page


def test_credentials_leave_a_message():
    said = "cannot read 'https://x:se@cret@a.invalid/b@c' or http://b.invalid for me@b.invalid"
    assert without_credentials(said) == said.replace("x:se@cret@", "")


@posix
def test_an_old_git_is_refused_by_name(tmp_path, monkeypatch):
    put({"old/git": '#!/bin/sh\n[ "$1" != --version ] || echo git version 2.25.1\n'}, tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'old'}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(GateError, match=r"git version 2\.25\.1 is too old; install git 2\.34"):
        here()


def test_a_repository_without_git_is_not_taken_for_a_plain_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GateError, match="install git"):
        here()

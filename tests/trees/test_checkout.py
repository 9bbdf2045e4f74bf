"""The base is whole, and lies on equal terms with the head."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from gate import trees
from gate.git import Repository
from gate.model import GateError
from tests.support import commit, git
from tests.trees.support import change, output, posix, printed, put, save, sides

pytestmark = [posix, pytest.mark.usefixtures("origin")]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A submodule whose file says `old` at HEAD^, and `new` at HEAD."""
    for name, value in ("COUNT", "1"), ("KEY_0", "protocol.file.allow"), ("VALUE_0", "always"):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    for name in "corpus", "inner":
        git("init", "--quiet", "--initial-branch=main", tmp_path / name)
    source = tmp_path / "corpus"
    save({"deep": " deep"}, tmp_path / "inner")
    git("submodule", "add", (tmp_path / "inner").as_uri(), cwd=source)
    save({"file": "old"}, source)
    git("submodule", "add", source.as_uri())
    commit()
    save({"file": "new"}, source)
    git("submodule", "update", "--remote")
    git("add", "corpus")
    commit()
    git("submodule", "update", "--init", "--recursive")
    return source


def test_the_base_is_beside_the_checkout_on_its_file_system_and_unseen(monkeypatch):
    change({"file": "SIDE"})
    if Path("/dev/shm").is_dir():
        monkeypatch.setattr(tempfile, "tempdir", "/dev/shm")
    with sides() as (_, head, base):
        assert base.root.stat().st_dev == head.root.stat().st_dev
        assert (base.root.name, len(str(base.root))) == (head.root.name, len(str(head.root)))
        assert not base.root.is_relative_to(head.root)
        assert git("status", "--porcelain", "--ignored") == ""
    assert (base.root.parent.exists(), len(git("worktree", "list").splitlines())) == (False, 1)
    assert not list(Path(".git").glob("speed-gate/*"))


def test_commands_start_in_the_same_folder_of_each_tree(monkeypatch):
    change({"app/file": "SIDE"})
    monkeypatch.chdir("app")
    assert printed("cat file") == ["head", "base"]


def test_the_users_hooks_do_not_run():
    change({"file": "SIDE"})
    put({f".git/hooks/{name}": "#!/bin/sh\nexit 1\n" for name in ("post-checkout", "reference-transaction")})
    assert printed("cat file") == ["head", "base"]


def test_submodules_are_at_the_bases_commits_without_the_network(corpus):
    shutil.rmtree(corpus)
    assert printed("cat corpus/file corpus/inner/deep") == ["new deep", "old deep"]


def test_a_setup_that_updates_submodules_leaves_the_users_own_alone(corpus):
    before = Path(".git/modules/corpus/config").read_text()
    assert printed("cat corpus/file", setup="git submodule update --init --recursive") == ["new", "old"]
    assert (Path(".git/modules/corpus/config").read_text(), git("status", "--porcelain")) == (before, "")


def test_a_shallow_clone_fetches_the_base_and_its_submodules_commit(corpus, origin, tmp_path, monkeypatch):
    git("push", "--quiet", "origin", "main")
    git("clone", "--depth=1", "--recurse-submodules", "--shallow-submodules", origin.as_uri(), tmp_path / "job")
    monkeypatch.chdir(tmp_path / "job")
    assert printed("cat corpus/file corpus/inner/deep") == ["new deep", "old deep"]


def test_a_submodule_that_the_change_removed_is_fetched(corpus):
    git("submodule", "deinit", "--force", "corpus")
    git("rm", "--quiet", "corpus")
    commit()
    before = Path(".git/config").read_text()
    with sides() as (_, _, base):
        assert output("cat corpus/file corpus/inner/deep", base) == "new deep"
    assert Path(".git/config").read_text() == before


def test_a_submodule_that_the_checkout_left_empty_stays_empty(corpus):
    git("submodule", "deinit", "--force", "corpus")
    assert printed("ls corpus") == ["", ""]


@pytest.mark.harness
@pytest.mark.parametrize("pulled", [True, False])
def test_large_files_are_fetched_where_the_checkout_has_them(origin, tmp_path, monkeypatch, pulled):
    git("lfs", "install", "--local")
    change({"data.bin": "SIDE"}, {".gitattributes": "*.bin filter=lfs -text\n"})
    git("push", "--quiet", "origin", "main")
    git("clone", "--depth=1", origin.as_uri(), tmp_path / "job")
    monkeypatch.chdir(tmp_path / "job")
    if pulled:
        git("lfs", "install", "--local")
        git("lfs", "pull")
    assert printed("head -c 7 data.bin") == (["head", "base"] if pulled else ["version", "version"])


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_a_workspace_that_belongs_to_another_user_is_trusted(corpus, tmp_path, monkeypatch):
    for path in [Path.cwd(), *Path.cwd().rglob("*")]:
        os.lchown(path, 4321, 4321)
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    assert printed("cat corpus/file") == ["new", "old"]


def test_replaced_files_are_there_before_setup(tmp_path):
    Path("link").symlink_to(tmp_path / "elsewhere")
    git("add", "link")
    base = change({"bench": "SIDE", "old": ""})
    put({"new": "new", "elsewhere": "the user's"}, tmp_path)
    replaced = {"bench": Path("bench"), "old": None, "more/new": tmp_path / "new", "link": tmp_path / "new"}
    job = trees.Job("true", setup="cat bench more/new link > seen; test ! -e old")
    with trees.checked_out(Repository.find(Path.cwd()), base, job, replaced) as tree:
        assert (tree.root / "seen").read_text() == "headnewnew"
    assert (tmp_path / "elsewhere").read_text() == "the user's"


@pytest.mark.parametrize("name", ["../file", "link/file", ".git"])
def test_a_replaced_file_cannot_lie_outside_the_tree(tmp_path, name):
    Path("link").symlink_to(tmp_path)
    git("add", "link")
    base = change({"bench": "SIDE"})
    tree = trees.checked_out(Repository.find(Path.cwd()), base, trees.Job("true"), {name: Path("bench")})
    with pytest.raises(GateError, match="leads out of its files"), tree:
        pass
    assert not (tmp_path / "file").exists()

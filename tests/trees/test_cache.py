"""A commit is built once, and a saved build is used only while it holds."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from gate import trees
from gate.git import Repository
from gate.model import GateError
from gate.trees import cache
from gate.trees import tree as tree_module
from tests.support import git
from tests.trees.support import change, output, posix, printed, put, save, venv

pytestmark = posix
BUILDS = Path(".git/speed-gate/builds")
DOCS = Path(__file__).parents[2] / "docs/base.md"


@pytest.fixture
def base(origin, tmp_path):
    """Prepares a commit. Its `setup` adds a line to a log."""
    change({"code": "SIDE"}, {".gitignore": "data\n"})

    def prepare(setup="cp code built", commit="HEAD^", replaced=None, **options):
        job = trees.Job("true", setup=f"{setup}\necho >> {tmp_path}/log", **options)
        return trees.checked_out(Repository.find(Path.cwd()), commit, job, replaced or {})

    return prepare


@pytest.fixture
def is_built(base, tmp_path):
    """Prepares a commit, and tells whether `setup` ran."""

    def call(*args, **options):
        (tmp_path / "log").write_text("")
        with base(*args, **options):
            return bool((tmp_path / "log").read_text())

    return call


def test_a_saved_build_is_as_setup_left_it(base, tmp_path):
    seen = []
    for _ in range(2):
        with base("cp code built; pwd > where; ln -s built link") as tree:
            assert output("cat where link; ls; git status --short -uno", tree).split() == [
                *(str(tree.root), "basebuilt", "code", "link", "where")
            ]
            seen.append([(tree.root / name).stat().st_mtime_ns for name in ("code", "built")])
            output("echo harm >> built; echo harm >> code; touch warm-cache", tree)
    assert (seen[0], (tmp_path / "log").read_text()) == (seen[1], "\n")
    assert len(git("worktree", "list").splitlines()) == 1


def test_another_commit_setup_or_replaced_file_is_another_build(is_built):
    variants = [{}, {"commit": "HEAD"}, {"setup": "true"}, {"replaced": {"code": Path("code")}}]
    assert [is_built(**each) for each in variants * 2] == [True] * 4 + [False] * 4
    put({"code": "edited"})
    assert is_built(**variants[3])


def test_variables_count_unless_they_only_tell_jobs_apart(is_built, monkeypatch):
    assert is_built()
    monkeypatch.setenv("GITHUB_RUN_ID", "2")
    assert not is_built()
    assert is_built(env={**os.environ, "CFLAGS": "-O1"})
    assert is_built("echo $GITHUB_RUN_ID")
    monkeypatch.setenv("GITHUB_RUN_ID", "3")
    assert is_built("echo $GITHUB_RUN_ID")


def test_a_new_compiler_behind_the_same_launcher_builds_again(is_built, tmp_path, monkeypatch):
    save({"main.go": ""})
    put({"bin/go": f"#!/bin/sh\ncat {tmp_path}/version", "version": "1"}, tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert [is_built(commit="HEAD") for _ in range(2)] == [True, False]
    put({"version": "2"}, tmp_path)
    assert is_built(commit="HEAD")


@pytest.mark.parametrize("file", ["data/input", "../outside/input", "../library/input"])
def test_a_changed_input_builds_again(is_built, tmp_path, file):
    save({"build.cfg": "include ../library"})
    put({file: "1", "../library/.git/HEAD": "", "../outside/other": ""})
    setup = f"ls {tmp_path}/outside"
    assert [is_built(setup, "HEAD") for _ in range(2)] == [True, False]
    put({file: "2"})
    assert is_built(setup, "HEAD")


def test_a_lost_output_outside_the_tree_builds_again(is_built, tmp_path):
    assert is_built(f"cp code {tmp_path}/made")
    (tmp_path / "made").unlink()
    assert is_built(f"cp code {tmp_path}/made")


@pytest.mark.parametrize(
    "options",
    [
        {"setup": "set -m; sleep 120 &> /dev/null &"},
        {"setup": ": docker compose up -d"},
        {"reuse_builds": False},
    ],
    ids=["daemon", "container", "switched off"],
)
def test_some_builds_are_not_saved(is_built, options):
    assert is_built(**options)
    assert not list(BUILDS.glob("*"))


def test_a_failed_build_is_not_saved(is_built):
    with pytest.raises(GateError):
        is_built("false")
    assert not list(BUILDS.glob("*"))


@pytest.mark.parametrize("lost", ["record.json", "0/built"])
def test_an_incomplete_copy_is_not_used(is_built, lost):
    assert is_built()
    next(BUILDS.glob(f"*/{lost}")).unlink()
    assert [is_built(), is_built()] == [True, False]


def test_an_old_build_is_not_used(is_built, monkeypatch):
    assert is_built()
    monkeypatch.setattr(cache, "_LONGEST_SECONDS", -1)
    assert is_built()


def test_two_trees_of_one_build_do_not_share_a_folder(base, is_built):
    assert is_built("pwd > where")
    with base("pwd > where") as first, base("pwd > where") as second:
        assert first.root != second.root
        assert [output("cat where", tree) for tree in (first, second)] == [str(first.root), str(second.root)]


def test_the_builds_used_longest_ago_make_room(is_built, monkeypatch):
    monkeypatch.setenv("SPEED_GATE_CACHE_MB", "1")
    first, second, third = (f"head -c {400_000 + number} /dev/zero > built" for number in range(3))
    assert [is_built(each) for each in (first, second, first, third, first)] == [True, True, False, True, False]
    assert is_built("head -c 2000000 /dev/zero > built")
    assert len(list(BUILDS.glob("*"))) == 2
    monkeypatch.setenv("SPEED_GATE_CACHE_MB", "much")
    with pytest.raises(GateError, match="SPEED_GATE_CACHE_MB is not a whole number"):
        is_built()


def test_what_setup_installed_for_python_is_saved_too(origin, tmp_path, monkeypatch, capfd):
    change({"src/kit.py": "print('SIDE')"})
    venv(tmp_path / "env", monkeypatch)
    setup = "cp src/kit.py $VIRTUAL_ENV/lib/*/site-packages"
    assert [printed("python -c 'import kit'", setup=setup) for _ in range(2)] == [["head", "base"]] * 2
    assert capfd.readouterr().err.count("using the saved build") == 1


def test_the_recipe_in_the_docs_carries_a_build_to_another_job(is_built, tmp_path, origin, monkeypatch):
    step = yaml.safe_load(DOCS.read_text("utf-8").split("```yaml")[1].split("```")[0])[1]
    # Only this event's caches are closed to the default branch.
    assert step["if"] == "github.event_name == 'pull_request'"
    git("push", "--quiet", "origin", "main")
    assert is_built()
    subprocess.run(["tar", "--posix", "-cf", tmp_path / "cache.tar", step["with"]["path"]], check=True)
    checkout = Path.cwd()
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(checkout)
    git("clone", "--quiet", "--depth=1", origin.as_uri(), checkout)
    monkeypatch.chdir(checkout)
    subprocess.run(["tar", "-xf", tmp_path / "cache.tar"], check=True)
    assert not is_built()


def test_a_silent_build_shows_its_progress(is_built, tmp_path, monkeypatch):
    def note(text):
        if text.startswith("still building the commit"):
            (tmp_path / "noted").touch()

    monkeypatch.setattr(tree_module, "_PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(tree_module, "note", note)
    assert is_built(f"until test -e {tmp_path}/noted; do sleep 0.01; done", timeout=60)

"""Recording and reading back, in a folder and on a git branch."""

import shutil
from pathlib import Path

import pytest

from gate.git import Git
from tests.support import ROOT, commit, git, write

BRANCH = "speed-history"


def runs_on(origin):
    return [
        path for path in git("ls-tree", "-r", "--name-only", BRANCH, cwd=origin).split() if path != "speed-gate.json"
    ]


def fill(cli, *flags, count=8, value=100):
    for index in range(count):
        assert cli("record", write("r.json", {"a": value + index / 100}), *flags).code == 0


def baseline_runs(cli, *flags):
    return cli("check", write("r.json", {"a": 99.5}), "--json", *flags).json["parts"][0]["baseline"]["runs"]


@pytest.mark.parametrize("flags", [("--history", "kept"), ()], ids=["folder", "branch"])
def test_what_was_recorded_is_the_baseline_and_twice_adds_one_run(cli, origin, flags):
    fill(cli, *flags)
    assert "Nothing new" in cli("record", "r.json", *flags).out
    assert baseline_runs(cli, *flags) == 8
    assert cli("check", write("r.json", {"a": 150}), *flags).code == 1


def test_the_working_tree_the_index_and_head_stay_as_they_were(cli, origin):
    Path("staged").write_text("x")
    git("add", "staged")
    Path("staged").write_text("y")
    write("r.json", {"a": 1})

    def state():
        return git("status", "--porcelain"), git("ls-files", "--stage"), git("rev-parse", "HEAD"), git("config", "-l")

    before = state()
    assert [
        cli(*words).code for words in (("record", "r.json"), ("record", "r.json", "--push"), ("check", "r.json"))
    ] == [0] * 3
    assert state() == before
    assert not Path(".git/shallow").exists()


def test_only_push_reaches_the_remote_and_it_carries_earlier_local_runs(cli, origin):
    fill(cli, count=2)
    assert BRANCH not in git("branch", cwd=origin)
    fill(cli, "--push", count=1, value=101)
    assert len(runs_on(origin)) == 3


def test_a_shallow_clone_has_no_baseline_then_creates_the_branch_and_reads_it(cli, origin, monkeypatch):
    for number in range(3):
        commit(f"change {number}")
        git("push", "--quiet", "origin", "main")
        git("clone", "--quiet", "--depth=1", origin.as_uri(), origin.parent / f"job{number}")
        with monkeypatch.context() as job:
            job.chdir(origin.parent / f"job{number}")
            done = cli("check", write("r.json", {"a": 100}))
            assert ("There is no baseline yet" if number == 0 else f"Baseline: {number} run") in done.out
            assert cli("record", "r.json", "--push").code == 0
    assert len(runs_on(origin)) == 3


def test_a_check_opens_only_the_runs_that_it_needs(cli, origin, monkeypatch):
    Path("old").mkdir()
    for index in range(130):
        write(f"old/{index}.json", {"a": 100}, time=f"2026-01-01T{index // 60:02}:{index % 60:02}:00Z")
    assert cli("import", "old", "--push").code == 0
    opened, objects = [], Git.objects
    monkeypatch.setattr(Git, "objects", lambda self, ids: opened.extend(ids) or objects(self, ids))
    assert baseline_runs(cli) == 100
    assert len(opened) == 102, "the marker, the window, and one more in case the newest is the run itself"


def test_outside_a_repository_the_default_history_is_empty_and_cannot_be_written(cli):
    assert baseline_runs(cli) == 0
    done = cli("record", "r.json")
    assert (done.code, "--history" in done.err) == (2, True)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data.replace(b"100.0", b"900.0"), lambda _: b""]
)
def test_a_damaged_run_is_named_left_out_and_never_overwritten(cli, damage):
    fill(cli, "--history", "kept", count=3)
    victim = min(Path("kept").rglob("*.jsonl"))
    victim.write_bytes(damaged := damage(victim.read_bytes()))
    verdict = cli("check", write("r.json", {"a": 99}), "--history", "kept", "--json").json
    assert verdict["parts"][0]["baseline"]["runs"] == 2
    assert f"{victim.name} is damaged" in verdict["warnings"][0]
    fill(cli, "--history", "kept", count=3)
    assert victim.read_bytes() == damaged


@pytest.mark.parametrize("command", ["check", "record", "backtest"])
def test_a_store_of_a_newer_format_is_refused_by_name(cli, command):
    fill(cli, "--history", "kept", count=1)
    Path("kept/speed-gate.json").write_text('{"format": 2}')
    done = cli(command, *([write("r.json", {"a": 5})] if command != "backtest" else []), "--history", "kept")
    assert (done.code, "history format 2" in done.err) == (2, True)
    assert len(list(Path("kept").rglob("*.jsonl"))) == 1


def test_a_store_written_in_format_1_opens_whole(cli):
    shutil.copytree(ROOT / "examples/oneflow/history", "kept")
    done = cli("backtest", "--history", "kept", "--json")
    assert (done.json["runs"], len(done.json["cases"]), done.err) == (len(list(Path("kept").rglob("*.jsonl"))), 13, "")


def test_a_refused_push_fails_loudly(cli, origin, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    hook = origin / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho protected branch\nexit 1\n")
    hook.chmod(0o755)
    done = cli("record", write("r.json", {"a": 1}), "--push")
    assert done.code == 2
    assert all(words in done.err for words in ("NOT recorded", "protected branch", "contents: write"))


def test_an_unreachable_remote_is_an_error_or_with_a_local_copy_a_warning(cli, origin):
    git("remote", "set-url", "origin", origin.with_name("gone.git").as_uri())
    assert "cannot fetch the history" in cli("check", write("r.json", {"a": 1})).err
    fill(cli, count=1)
    assert "may be out of date" in cli("check", "r.json").out


@pytest.mark.parametrize(
    ("where", "message"),
    [("git:code", "holds other files"), ("git:main", "checked out"), ("git:a..b", "not a valid"), ("r.json", "folder")],
)
def test_a_place_that_is_no_history_is_refused(cli, origin, where, message):
    git("add", write("r.json", {"a": 1}))
    git("branch", "code", commit())
    done = cli("record", "r.json", "--history", where)
    assert (done.code, message in done.err) == (2, True)


def test_hostile_names_stay_inside_the_store(cli, origin):
    flags = "--suite=../../x", "--machine=--upload-pack=x\n", "--commit=--output=x"
    for where in "kept", f"git:{BRANCH}":
        assert cli("record", write("r.json", {"a": 1}), *flags, "--history", where).code == 0
        assert baseline_runs(cli, *flags[:2], "--history", where) == 1
    assert {path.name for path in Path().iterdir()} == {".git", "kept", "r.json"}


def test_failed_cases_are_left_out_and_said_to_be(cli):
    done = cli("record", write("r.json", {"a": 1, "b": {"error": "crashed"}}), "--history", "kept")
    assert (done.code, "1 case failed and went unrecorded" in done.err) == (0, True)
    assert cli("record", write("r.json", {"b": {"error": "crashed"}}), "--history", "kept").code == 2

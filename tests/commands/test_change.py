"""What the verdict says about the change itself, in a real repository."""

from pathlib import Path

import pytest

from gate.commands.check import check
from gate.commands.project import Options, Project
from tests.support import commit, git, run, write


def commit_file(name, text):
    Path(name).write_text(text, encoding="utf-8")
    git("add", name)
    return commit()


@pytest.fixture
def recorded(cli, origin):
    """A default branch with a benchmark, whose last commit has a run."""
    commit_file("bench.py", "old")
    assert cli("record", write("r.json", {"a": 100})).code == 0


def test_only_commits_of_the_default_branch_count_as_having_no_run(cli, recorded):
    commit()
    commit()
    git("switch", "--quiet", "--create", "change")
    commit()
    commit()
    commit()
    assert "2 commits of the base have no run" in cli("check", write("r.json", {"a": 101}), "--markdown").out


def test_an_edit_to_the_benchmark_is_pointed_out(cli, recorded):
    git("switch", "--quiet", "--create", "change")
    commit_file("library.py", "new")
    assert cli("check", write("r.json", {"a": 101}), "--json").json["warnings"] == []
    commit_file("bench.py", "new")
    assert "edits the benchmarks themselves (`bench.py`)" in cli("check", "r.json", "--markdown").out


@pytest.mark.parametrize("name", ["thresholds.yaml", "thresholds.yml"])
def test_deleting_the_thresholds_is_a_loosening(origin, name):
    base = commit_file(name, "strict: true\ncases:\n  a: {max: 1ms}\n")
    git("rm", "--quiet", name)
    commit()
    with Project(Options()) as project:
        loosened = check(project, [run({"a": 2})], base=base).loosened
    assert loosened == (f"{name} was deleted", "strict was switched off", "max of 1 ms was removed for 'a'")


def test_renaming_the_thresholds_loosens_nothing(origin):
    base = commit_file("thresholds.yml", "min_change: 10%\n")
    git("mv", "thresholds.yml", "thresholds.yaml")
    commit()
    with Project(Options()) as project:
        assert check(project, [run({"a": 2})], base=base).loosened == ()


def test_a_case_that_only_the_base_file_has_is_missing_unless_it_was_renamed(cli):
    arguments = (
        "check",
        write("head.json", {"new": 1, "b": 1}),
        "--base",
        write("base.json", {"old": 1, "b": 1}),
        "--json",
    )
    assert [case["name"] for case in cli(*arguments).json["cases"] if case["status"] == "missing"] == ["old"]
    Path("thresholds.yaml").write_text("cases:\n  new: {renamed_from: old}\n", encoding="utf-8")
    assert [case["name"] for case in cli(*arguments).json["cases"]] == ["new", "b"]

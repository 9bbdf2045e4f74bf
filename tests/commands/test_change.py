"""What the verdict says about the change itself, in a real repository."""

from pathlib import Path

import pytest

from gate.commands.check import check
from gate.commands.project import Options, Project
from gate.judge import Context
from tests.support import commit, git, run, write


def commit_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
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


@pytest.mark.parametrize(("after", "narrowed"), [("[src, lib]", False), ("[lib]", True), ("[src, '!src/a']", True)])
def test_narrower_paths_are_listed_as_a_loosening(origin, after, narrowed):
    base = commit_file("thresholds.yaml", "paths: [src]")
    commit_file("thresholds.yaml", f"paths: {after}")
    with Project(Options()) as project:
        assert check(project, [run({"a": 2})], base=base).loosened == ("paths was narrowed",) * narrowed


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


def paired(**heads):
    """Results whose base measured 100 ms for each case."""

    def around(level):
        return [level + step / 10 for step in range(10)]

    return [run({name: {"samples": around(head), "base": {"samples": around(100)}} for name, head in heads.items()})]


@pytest.mark.parametrize(
    ("before", "after", "heads", "needs_person"),
    [
        ("{}", "cases: {a: {ignore: true}}", {"a": 250, "b": 100}, True),
        ("{}", "advisory: true", {"a": 250}, True),
        ("{}", "min_change: 900%", {"a": 250}, True),
        ("{}", "cases: {a: {better: higher}}", {"a": 250}, True),
        ("{}", "statistic: min", {"a": 100}, True),
        ("cases: {a: {max: 90ms}}", "cases: {a: {max: 110ms}}", {"a": 100}, True),
        ("cases: {a: {max: 200ms}}", "{}", {"b": 100}, True),
        ("{}", "min_change: 900%", {"a": 100}, False),
        ("advisory: true", "{advisory: true, min_change: 900%}", {"a": 250}, False),
        ("cases: {a: {max: 200ms}}", "cases: {b: {renamed_from: a, max: 300ms}}", {"b": 100}, False),
    ],
)
def test_a_person_is_needed_only_where_the_old_thresholds_would_not_pass(origin, before, after, heads, needs_person):
    base = commit_file("thresholds.yaml", before)
    commit_file("thresholds.yaml", after)
    with Project(Options()) as project:
        verdict = check(project, paired(**heads), base=base)
    assert (verdict.stops_merge, bool(verdict.needs_person)) == (False, needs_person)


SCRIPT = "".join(f"line {number} of the harness\n" for number in range(20))
WORKFLOW = {".github/workflows/speed.yml": "uses: org/speed-gate@v1"}
GO = "func BenchmarkPut(b *testing.B) {}"


@pytest.mark.parametrize(
    ("base", "head", "command", "code"),
    [
        ({}, {"perf.py": SCRIPT}, "python perf.py", 0),
        ({"benchmarks/other.py": "x"}, {"perf/all.js": "x"} | WORKFLOW, "npm run perf", 0),
        ({"kit_test.go": "func TestPut() {}"}, {"kit_test.go": GO}, "go test -bench .", 0),
        ({"kit_test.go": GO}, {"more_bench_test.go": "x"}, "go test -bench .", 2),
        ({"perf.py": SCRIPT}, {"perf.py": "other", "bench.py": "x"} | WORKFLOW, "python perf.py", 2),
        ({"perf.py": SCRIPT}, {"perf.py": None, "tools/perf.py": SCRIPT}, "python tools/perf.py", 2),
        ({"perf.py": SCRIPT}, {"tools/perf.py": SCRIPT}, "python tools/perf.py", 2),
        ({"bench.py": SCRIPT}, {"bench.py": None, "perf.py": "rewritten"}, "python perf.py", 2),
        (WORKFLOW, {"perf.py": SCRIPT}, "python perf.py", 2),
        ({}, {"library.py": "x"}, "make perf", 2),
    ],
)
def test_a_failed_base_passes_only_for_the_change_that_adds_the_first_benchmarks(origin, base, head, command, code):
    for name, text in base.items():
        commit_file(name, text)
    context = Context(command=f"speed-gate run -- {command}", base_commit=commit(), base_failure="it failed")
    for name, text in head.items():
        commit_file(name, text) if text else git("rm", "--quiet", name)
    with Project(Options()) as project:
        assert check(project, [run({"kit.BenchmarkPut": 1})], context=context).exit_code == code


def test_a_case_that_was_removed_while_another_machine_recorded_stops_no_later_change(cli, origin):
    def record(machine, cases):
        commit()
        assert cli("record", write("r.json", cases, machine=machine)).code == 0

    record("one", {"a": 100, "removed": 1, "only here": 1})
    record("two", {"a": 100, "removed": 1})
    record("two", {"a": 100})
    git("switch", "--quiet", "--create", "change")
    commit()
    cases = cli("check", write("r.json", {"a": 101}, machine="one"), "--json").json["cases"]
    assert [case["name"] for case in cases if case["blocks"]] == ["only here"]

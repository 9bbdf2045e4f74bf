"""What can mislead a verdict is refused or pointed out."""

import re
from dataclasses import replace

import pytest

import gate
from gate import GateError
from gate.judge import Context
from gate.judge.edits import edited_benchmarks
from gate.model.scope import ScopeRuns
from gate.output.markdown import comment
from tests.core.comparisons import measured, rounds
from tests.support import check, run, statuses, steady


@pytest.mark.parametrize(
    ("key", "first", "second"),
    [("shard", "py311", "py312"), ("commit", "1" * 40, "2" * 40), ("toolchain", "go1", "go2")],
)
def test_one_case_from_two_origins_is_not_two_attempts(key, first, second):
    runs = [run({"a": 100}), run({"a": 100}, **{key: first}), run({"a": 200}, **{key: second})]
    with pytest.raises(GateError, match=f"'a' is in the results of two .*'{first}' and '{second}'"):
        check(runs, steady({"a": 100}))


def test_shards_with_cases_of_their_own_are_one_run_and_a_short_hash_is_the_same_commit():
    runs = [run({name: 1}, shard=name, commit=commit) for name, commit in (("a", "abc"), ("a", "abcdef"), ("b", "abc"))]
    verdict = check(runs)
    assert ([len(case.attempts) for case in verdict.cases], verdict.warnings) == ([2, 1], ())


def test_shards_of_different_commits_are_pointed_out():
    assert "different commits" in check([run({"a": 1}, commit="1"), run({"b": 1}, commit="2")]).warnings[0]


def test_a_merged_run_keeps_its_toolchain():
    (scope,) = ScopeRuns.all([run({"a": 1}, toolchain="go1"), run({"b": 1})])
    assert scope.merged().toolchain == "go1"


@pytest.mark.parametrize(("old", "new"), [("old.py::test_fire", "new.py::test_fire"), ('it\'s "old"', "it's \\ new")])
def test_the_entry_for_a_likely_rename_works_as_it_is_printed(old, new):
    now, history = run({new: 300, "other": 1}), steady({old: 100, "other": 1})
    entry = re.search("by adding `(.*?)` under", comment(check(now, history)))[1]
    verdict = gate.check(now, history, gate.Thresholds.from_yaml(f"cases:\n  {entry}\n"))
    assert statuses(verdict) == {new: "slower", "other": "ok"}


def test_among_several_only_names_that_are_alike_are_taken_for_a_rename():
    (warning,) = check(run({"io/read_file": 1, "zip": 1}), steady({"disk/read_file": 1, "matmul": 1})).warnings
    assert warning.startswith("'io/read_file' is new and 'disk/read_file' is missing")


def test_another_toolchain_still_blocks_and_both_are_named():
    history = steady({"a": 100}, toolchain="CPython 3.12.1")
    verdict = check(run({"a": 150}, toolchain="CPython 3.13.0"), history)
    assert verdict.outcome == "regression"
    assert re.search("from `CPython 3.12.1`.* to `CPython 3.13.0`", comment(verdict))
    assert not check(run({"a": 150}, toolchain="CPython 3.12.1"), history).warnings


def test_another_version_of_a_benchmark_is_not_comparable():
    history = [run({"a": {"value": 100, "version": "1"}})] * 20
    verdict = check(run({"a": {"value": 300, "version": "2"}}), history)
    assert (verdict.outcome, verdict.doubts[0]) == ("pass", "not-comparable")
    assert "the benchmark's code" in comment(verdict)


def test_a_flipped_direction_is_suspect_until_the_thresholds_settle_it():
    now, history = run({"a": {"value": 200, "better": "higher"}}), steady({"a": 100})
    assert statuses(check(now, history)) == {"a": "suspect"}
    assert statuses(check(now, history, cases={"a": {"better": "lower"}})) == {"a": "slower"}


@pytest.mark.parametrize(("value", "said"), [(600, "6 times"), (20, "1/5 of"), (150, None)])
def test_a_base_far_from_its_own_history_is_pointed_out(value, said):
    verdict = gate.check(run({"a": value}), [run({"a": 100})] * 10, context=measured(a=rounds(value, base=value) * 9))
    remarks = [text.partition(" its own history")[0] for text in verdict.warnings]
    assert remarks == ([f"The base measures {said}"] if said else [])


def test_commits_of_the_base_without_a_run_are_counted_and_change_the_advice():
    history = [replace(past, commit=str(number)) for number, past in enumerate(steady({"a": 100}))]
    verdict = gate.check(run({"a": 150}), history, context=Context(base_commits=("21", "20", "19", "18")))
    assert verdict.unrecorded == 2
    assert "2 commits of the base have no run" in comment(verdict)
    assert "Make it faster" not in comment(verdict)
    assert gate.check(run({"a": 150}), history, context=Context(base_commits=("19", "18"))).unrecorded == 0


@pytest.mark.parametrize(
    ("path", "edited"),
    [
        ("benches/sort.rs", True),
        ("src/io.bench.ts", True),
        ("src/SortBenchmark.java", True),
        ("tests/test_speed.py", True),
        ("perf.py", True),
        ("store/put_test.go", True),
        ("store/put.go", False),
        ("app.sh", False),
        ("src/workbench.py", False),
        ("benchmarks/README.md", False),
    ],
)
def test_which_files_are_benchmarks(path, edited):
    runs = [run({"tests/test_speed.py::test_a": 1, "store.BenchmarkPut/big": 1, "./app.sh": 1})]
    sources = {"store/put_test.go": "func BenchmarkPut(b *testing.B) {"}
    found = edited_benchmarks([path], runs, "speed-gate run -- ./perf.py ./app.sh", lambda name: sources.get(name, ""))
    assert found == (path,) * edited

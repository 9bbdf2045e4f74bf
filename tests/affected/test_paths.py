"""`paths` in thresholds.yaml."""

import sys
from pathlib import Path

import pytest

from gate.commands.project import Options, Project
from gate.commands.run import run
from gate.measure.plan import Plan
from tests.affected.support import COMMAND, HARNESS, PROJECT, change, found, measure, put, starts
from tests.sides import PYTEST, QUICK_PYTEST, RESULTS
from tests.support import git, write

pytestmark = pytest.mark.usefixtures("clone")
WATCHED = PROJECT | {"thresholds.yaml": "paths: ['costs/**', '!**.md']\n"}
ENTRIES = "cases:\n  a: {paths: costs/a}\n  b: {paths: costs/b}\n"
DOCS = {"docs/guide.txt": "words", "docs/benchmarks.md": "words"}


def test_a_change_outside_passes_before_any_setup(cli):
    change(WATCHED, DOCS)
    done = measure(cli, "--setup", "exit 1")
    assert (done.code, done.json["outside_paths"], done.json["warnings"], starts()) == (0, True, [], [])


def test_compare_and_a_run_without_a_base_skip_too(cli):
    change(WATCHED, DOCS)
    assert cli("compare", "main", "change", "--", *COMMAND).code == 0
    assert cli("run", "--json", "--", *COMMAND).json["outside_paths"]
    assert starts() == []
    git("checkout", "--quiet", "main")
    assert found(cli("run", "--json", "--", *COMMAND)) == {"a": "new", "b": "new"}


@pytest.mark.parametrize(
    "edit",
    [
        {"costs/a": "101"},
        {"costs/new": "1"},
        {"costs/b": None, "docs/b": "100"},
        {"thresholds.yaml": "paths: ['nothing/**']\n"},
        {"bench.py": HARNESS + "# a comment\n"},
        {"tools/compile.sh": "true # now quicker\n"},
        {"tools/compile.sh": None},
        {"benchmarks/input.json": "[]"},
        {"tests/test_load.py": "def test_load(tmp_path, benchmark): ...\n"},
        {"lib/load_test.go": None},
        {".github/workflows/speed.yml": "uses: org/speed-gate@v2\n"},
    ],
    ids=lambda edit: " ".join(edit),
)
def test_what_counts_also_if_it_is_not_committed(cli, edit):
    others = {"build.sh": "sh tools/compile.sh\n", "tools/compile.sh": "true\n", "lib/load_test.go": "func BenchmarkA("}
    change(WATCHED | others, DOCS)
    put(edit)
    done = measure(cli, "--setup", "exit 1; sh build.sh")
    assert (done.code, "setup command failed" in done.err) == (2, True)


def test_a_list_that_matches_no_file_is_pointed_out(cli):
    change(PROJECT | {"thresholds.yaml": "paths: 'cots/**'"}, DOCS)
    assert "matches no file" in measure(cli).json["warnings"][0]


def test_where_all_affected_cases_are_named_no_other_runs(cli):
    change(PROJECT | {"thresholds.yaml": f"paths: build.sh\n{ENTRIES}", "build.sh": ""}, {"costs/a": "200"})
    done = measure(cli)
    assert (done.code, found(done), set(starts())) == (1, {"a": "slower", "b": "paths"}, {"a"})


def test_a_case_that_was_left_out_is_not_missing_from_the_history_or_its_limit(cli):
    entries = ENTRIES.replace("costs/b", "costs/b, max: 150ms")
    change(PROJECT | {"thresholds.yaml": f"paths: costs/c\n{entries}", "costs/c": "1"}, {"costs/a": "100.0"})
    cli("record", write("../old.json", {"a": 100, "b": 100, "c": 1}), "--history", "../kept", "--commit", "main")
    done = cli("run", "--json", "--history", "../kept", "--", *COMMAND)
    assert (done.code, found(done), starts()) == (0, {"a": "new", "b": "paths", "c": "paths"}, ["a"])


def test_otherwise_the_first_runs_show_the_cases_and_only_affected_ones_get_rounds(cli):
    base = PROJECT | {"thresholds.yaml": ENTRIES.replace("costs/b", "build.sh"), "build.sh": ""}
    change(base, {"costs/a": "200", "costs/b": "900"})
    done = measure(cli)
    assert (found(done), set(starts()[2:])) == ({"a": "slower", "b": "paths"}, {"a"})


@pytest.mark.parametrize("top", ["", "paths: bench.py\n"])
def test_an_affected_case_that_is_gone_still_stops_the_merge(cli, top):
    change(PROJECT | {"thresholds.yaml": top + ENTRIES}, {"costs/a": None})
    done = measure(cli)
    assert (done.code, found(done)) == (2, {"a": "missing", "b": "paths"})


def test_a_timed_command_depends_on_the_files_that_it_names(cli):
    one, two = (f"{sys.executable} -S {name}.py" for name in ("one", "two"))
    settings = "min_change: 900%\npaths: two.py\ncases:\n  '*one.py': {paths: one.py}\n"
    change({"one.py": "", "two.py": "", "thresholds.yaml": settings}, {"one.py": "pass"})
    done = cli("run", "--json", "--time", one, "--time", two)
    assert found(done) == {one: "new", two: "paths"}


@pytest.mark.parametrize(
    ("recording", "edit", "ran"),
    [("always", DOCS, ["a b"]), ("if measured", DOCS, []), ("if measured", {"costs/a": "99"}, ["a b"])],
)
def test_a_run_that_is_recorded_is_whole(recording, edit, ran):
    change(PROJECT | {"thresholds.yaml": f"paths: bench.py\n{ENTRIES}"}, edit)
    with Project(Options()) as project:
        _, verdict = run(project, Plan(COMMAND, recording=recording))
    assert (starts(), [case.unaffected for case in verdict.cases if case.unaffected]) == (ran, [])


def test_the_results_file_of_a_commit_of_main_is_whole(cli):
    change(WATCHED, DOCS)
    git("checkout", "--quiet", "-B", "main")
    line = " ".join(COMMAND) + " > r.csv"
    assert found(cli("run", "--json", "--against", "HEAD^", "--results", "r.csv", "--", line)) == dict.fromkeys(
        "ab", "ok"
    )
    assert Path("r.csv").exists()


@pytest.mark.parametrize(
    ("paths", "is_loosened"), [("[costs/a, '!**.md']", True), ("['costs/**', x, '!**.md']", False)]
)
def test_narrower_paths_are_listed_as_loosened(cli, paths, is_loosened):
    change(WATCHED, {"thresholds.yaml": f"paths: {paths}"})
    assert bool(measure(cli).json["loosened"]) is is_loosened


@pytest.mark.harness
@pytest.mark.parametrize("entry", ["'test_b.py::*': {paths: b.py}", "'*': {paths: b.py}, '*a.py::*': {paths: a.py}"])
def test_pytest_does_not_run_the_benchmarks_that_a_pattern_rules_out(cli, entry):
    test = "import os\ndef test_it(benchmark):\n print('{}', file=open(os.environ['STARTS'], 'a'))\n benchmark(int)"
    files = {f"test_{name}.py": test.format(name) for name in "ab"} | {"a.py": "", "b.py": ""}
    change(QUICK_PYTEST | files | {"thresholds.yaml": f"min_change: 900%\ncases: {{{entry}}}"}, {"a.py": "pass"})
    line = f"{PYTEST} --benchmark-json r.json"
    done = cli("run", "--json", "--against", "main", "--retries", 0, *RESULTS, "--", line)
    assert (found(done)["test_b.py::test_it"], starts()) == ("paths", ["a", "a"])

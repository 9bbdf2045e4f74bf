"""The two files that `speed-gate init` writes."""

import re
from pathlib import Path

import pytest

from gate.inputs import load_thresholds
from tests.init.support import WORKFLOW, inputs, steps
from tests.support import git, write
from tests.trees.support import put

GO = "goos: linux\npkg: m\nBenchmarkPut-2 \t 100\t 1200 ns/op\nPASS\nok  \tm\t1.0s\n"
HYPERFINE = '{"results": [{"command": "./app --fast", "mean": 1, "median": 1, "times": [1], "exit_codes": [0]}]}'
AGAINST = {"against": "base", "profile": True}


def test_the_workflow_fits_the_results_and_the_default_branch(cli, origin):
    git("remote", "remove", "origin")
    git("branch", "--move", "trunk")
    put({"out": HYPERFINE})
    done = cli("init", "out", "--no-try")
    assert inputs() == {"run": "hyperfine --warmup 3 --export-json out './app --fast'", "results": "out"} | AGAINST
    assert steps()[-1]["uses"] == "org/speed-gate@v1"
    assert 'branches: ["trunk"]' in WORKFLOW.read_text("utf-8")
    assert "--against trunk" in done.out
    assert cli("check", "out").code == 0


def test_the_commented_limits_work_once_uncommented(cli):
    name = 'f("x"): [1] # ü\n'
    cli("init", write("r.json", {name: 12345}))
    text = Path("thresholds.yaml").read_text("utf-8")
    put({"thresholds.yaml": re.sub(r"(?m)^  # ", "  ", text)})
    assert [cli("check", write("r.json", {name: value})).code for value in (12345, 40000)] == [0, 1]


def test_paths_are_suggested_and_not_set(cli):
    put({"docs/index.rst": ""})
    cli("init", "--no-try")
    assert load_thresholds(None).paths is None
    put({"thresholds.yaml": Path("thresholds.yaml").read_text("utf-8").replace("# paths:", "paths:")})
    assert load_thresholds(None).paths == ("**", "!**.md", "!**.rst", "!docs/**")


def test_flags_reach_the_files(cli):
    sample = write("r.json", {"depth": 3}, "items")
    cli("init", sample, "--better", "lower", "--run", "make bench", "--setup", "make", "--suite", "s", "--no-try")
    assert inputs() == {"setup": "make", "run": "make bench", "results": "r.json", "suite": "s"} | AGAINST
    assert cli("check", "r.json").code == 0


def test_output_that_was_redirected_is_not_looked_for_in_a_file(cli):
    put({"out": GO})
    cli("init", "out", "--run", "make bench", "--no-try")
    assert "results" not in inputs()


def test_results_that_name_no_harness_get_a_placeholder(cli):
    done = cli("init", write("r.json", {"a": 1}))
    assert (done.code, inputs()["run"]) == (0, "./your-benchmarks")
    assert "Replace the placeholder" in done.out
    assert "not tried" in done.out


def test_nothing_is_overwritten_unasked(cli):
    limits = Path("thresholds.yaml")
    limits.write_text("min_change: 9%\n")
    assert "Kept thresholds.yaml" in cli("init", "--no-try").out
    assert (cli("init", "--no-try").code, limits.read_text("utf-8")) == (2, "min_change: 9%\n")
    assert cli("init", "--no-try", "--force").code == 0
    assert "false_alarms" in limits.read_text("utf-8")


@pytest.mark.parametrize("arguments", [["out"], ["--time", "echo ${{ secrets.X }}"], ["--suite", "${{ secrets.X }}"]])
def test_nothing_can_put_an_expression_into_the_workflow(cli, arguments):
    put({"out": HYPERFINE.replace("--fast", "${{ secrets.X }}")})
    done = cli("init", *arguments, "--no-try")
    assert (done.code, "GitHub would evaluate" in done.err, WORKFLOW.exists()) == (2, True, False)


@pytest.mark.parametrize("arguments", [["--time", "a", "--run", "b"], ["--time", "a\nb"], ["--time", " "]])
def test_a_wrong_use_of_time_is_refused(cli, arguments):
    done = cli("init", *arguments)
    assert (done.code, "--time" in done.err, WORKFLOW.exists()) == (2, True, False)


def test_each_folder_of_a_monorepo_gets_its_own_workflow_limits_and_suite(cli, origin, monkeypatch):
    root = Path.cwd()
    put({"services/api/go.mod": "", "services/api/store/out": GO, "tools/Cargo.toml": "", ".gitmodules": ""})
    monkeypatch.chdir("services/api/store")
    assert "cd .. && speed-gate run --against main --suite services/api " in cli("init", "out", "--no-try").out
    monkeypatch.chdir(root / "tools")
    assert [cli("init", "--no-try").code, cli("init", "--no-try").code] == [0, 2]
    monkeypatch.chdir(root)
    checkout, go, gate = steps()
    assert (checkout["with"]["submodules"], go["with"]["go-version-file"]) == ("recursive", "services/api/go.mod")
    assert gate["with"]["working-directory"] == gate["with"]["suite"] == "services/api"
    assert "working-directory: tools" in WORKFLOW.with_name("speed-tools.yml").read_text("utf-8")
    assert sorted(path.as_posix() for path in Path().rglob("thresholds.yaml")) == [
        "services/api/thresholds.yaml",
        "tools/thresholds.yaml",
    ]


def test_a_file_that_cannot_be_written_is_named(cli):
    Path(".github").touch()
    done = cli("init", "--no-try")
    assert done.code == 2
    assert f"cannot write {WORKFLOW}" in done.err

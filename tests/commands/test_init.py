"""`gate init`."""

import re
from pathlib import Path

import pytest
import yaml

from tests.support import git, write

WORKFLOW = Path(".github/workflows/speed.yml")
GO = "goos: linux\npkg: m\nBenchmarkPut-2 \t 100\t 1200 ns/op\nPASS\nok  \tm\t1.0s\n"
HYPERFINE = '{"results": [{"command": "./app --fast", "mean": 1, "median": 1, "times": [1], "exit_codes": [0]}]}'


def step():
    return yaml.safe_load(WORKFLOW.read_text("utf-8"))["jobs"]["speed"]["steps"][-1]


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        (GO, {"run": "go test -run '^$' -bench . -benchmem -count 5 ./..."}),
        (HYPERFINE, {"run": "hyperfine --warmup 3 --export-json out './app --fast'", "results": "out"}),
    ],
    ids=["go", "hyperfine"],
)
def test_the_workflow_fits_the_harness_and_the_default_branch(cli, origin, text, inputs):
    git("remote", "remove", "origin")
    git("branch", "--move", "trunk")
    Path("out").write_text(text)
    assert cli("init", "out").code == 0
    assert step() == {"uses": "org/speed-gate@v1", "with": inputs}
    assert 'branches: ["trunk"]' in WORKFLOW.read_text("utf-8")
    assert cli("check", "out").code == 0


def test_the_commented_limits_work_once_uncommented(cli):
    name = 'f("x"): [1] # ü\n'
    cli("init", write("r.json", {name: 12345}))
    text = Path("thresholds.yaml").read_text("utf-8")
    Path("thresholds.yaml").write_text(re.sub(r"(?m)^  # ", "  ", text), encoding="utf-8")
    assert [cli("check", write("r.json", {name: value})).code for value in (12345, 40000)] == [0, 1]


def test_flags_reach_the_files(cli):
    cli("init", write("r.json", {"depth": 3}, "items"), "--better", "lower", "--run", "make bench", "--suite", "s")
    assert step()["with"] == {"run": "make bench", "results": "r.json", "suite": "s"}
    assert cli("check", "r.json").code == 0


def test_with_no_results_the_repository_tells_the_harness(cli):
    Path("Cargo.toml").touch()
    cli("init")
    assert step()["with"] == {"run": "cargo bench 2>&1"}


def test_nothing_is_overwritten_unasked(cli):
    limits = Path("thresholds.yaml")
    limits.write_text("min_change: 9%\n")
    assert "Kept thresholds.yaml" in cli("init").out
    assert (cli("init").code, limits.read_text("utf-8")) == (2, "min_change: 9%\n")
    assert cli("init", "--force").code == 0
    assert "false_alarms" in limits.read_text("utf-8")


def test_a_name_cannot_put_an_expression_into_the_workflow(cli):
    Path("out").write_text(HYPERFINE.replace("--fast", "${{ secrets.X }}"))
    assert (cli("init", "out").code, WORKFLOW.exists()) == (2, False)

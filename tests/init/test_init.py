"""`speed-gate init`."""

import re
from pathlib import Path

import pytest
import yaml

from tests.support import git, write
from tests.trees.support import put

WORKFLOW = Path(".github/workflows/speed.yml")
GO = "goos: linux\npkg: m\nBenchmarkPut-2 \t 100\t 1200 ns/op\nPASS\nok  \tm\t1.0s\n"
HYPERFINE = '{"results": [{"command": "./app --fast", "mean": 1, "median": 1, "times": [1], "exit_codes": [0]}]}'
AGAINST = {"against": "base", "profile": True}


def step():
    return yaml.safe_load(WORKFLOW.read_text("utf-8"))["jobs"]["speed"]["steps"][-1]


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        (GO, {"setup": "go test -run '^$' ./...", "run": "go test -run '^$' -bench . -benchmem -count 5 ./..."}),
        (HYPERFINE, {"run": "hyperfine --warmup 3 --export-json out './app --fast'", "results": "out"}),
    ],
    ids=["go", "hyperfine"],
)
def test_the_workflow_fits_the_harness_and_the_default_branch(cli, origin, text, inputs):
    git("remote", "remove", "origin")
    git("branch", "--move", "trunk")
    Path("out").write_text(text)
    assert cli("init", "out").code == 0
    assert (step()["uses"], step()["with"]) == ("org/speed-gate@v1", inputs | AGAINST)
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
    assert step()["with"] == {"run": "make bench", "results": "r.json", "suite": "s"} | AGAINST
    assert cli("check", "r.json").code == 0


def test_with_no_results_the_repository_tells_the_harness(cli):
    Path("Cargo.toml").touch()
    cli("init")
    assert step()["with"] == {"setup": "cargo bench --no-run", "run": "cargo bench 2>&1"} | AGAINST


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


@pytest.mark.parametrize(
    ("files", "setup", "run"),
    [
        (
            {"pyproject.toml": "[project.optional-dependencies]\ntest = []"},
            "python -m pip install pytest-benchmark -e '.[test]'",
            "python -m pytest --benchmark-only --benchmark-json results.json",
        ),
        (
            {"pyproject.toml": "[tool.ruff]", "requirements.txt": ""},
            "python -m pip install pytest-benchmark -r requirements.txt",
            "python -m pytest --benchmark-only --benchmark-json results.json",
        ),
        (
            {"package.json": '{"scripts": {"bench": "node b.js", "build": "tsc"}}', "package-lock.json": "{}"},
            "npm ci --prefer-offline && npm run build",
            "npm run --silent bench",
        ),
        ({"package.json": "{broken"}, "npm install --prefer-offline", "./your-benchmarks"),
    ],
)
def test_setup_follows_the_projects_files(cli, files, setup, run):
    put(files)
    assert setup in cli("init").out
    assert (step()["with"]["setup"], step()["with"]["run"]) == (setup, run)


def test_each_folder_of_a_monorepo_gets_its_own_workflow_limits_and_suite(cli, origin, monkeypatch):
    root = Path.cwd()
    put({"services/api/go.mod": "", "services/api/store/out": GO, "tools/Cargo.toml": "", ".gitmodules": ""})
    monkeypatch.chdir("services/api/store")
    assert cli("init", "out").code == 0
    monkeypatch.chdir(root / "tools")
    assert [cli("init").code, cli("init").code] == [0, 2]
    monkeypatch.chdir(root)
    checkout, go, gate = yaml.safe_load(WORKFLOW.read_text("utf-8"))["jobs"]["speed"]["steps"]
    assert (checkout["with"]["submodules"], go["with"]["go-version-file"]) == ("recursive", "services/api/go.mod")
    assert gate["with"]["working-directory"] == gate["with"]["suite"] == "services/api"
    assert "working-directory: tools" in WORKFLOW.with_name("speed-tools.yml").read_text("utf-8")
    assert sorted(path.as_posix() for path in Path().rglob("thresholds.yaml")) == [
        "services/api/thresholds.yaml",
        "tools/thresholds.yaml",
    ]


@pytest.mark.parametrize(
    ("harness", "files", "setup"),
    [
        ("llama-bench", ["CMakeLists.txt"], "--target llama-bench"),
        ("nvbench", [], "cmake --build build"),
        ("size-limit", ["package.json", "package-lock.json"], "npm ci --prefer-offline && npm run build"),
        ("size-limit", ["package.json", "pnpm-lock.yaml"], "pnpm install --frozen-lockfile && pnpm run build"),
        ("tinybench", ["package.json", "pyproject.toml"], "npm install --prefer-offline && npm run build"),
    ],
)
def test_a_harness_gets_the_setup_that_it_needs(cli, harness, files, setup):
    contents = {"package.json": '{"scripts": {"build": "tsc"}}', "CMakeLists.txt": "project(app)"}
    for name in files:
        Path(name).write_text(contents.get(name, ""))
    assert cli("init", "--format", harness).code == 0
    assert step()["with"]["setup"].endswith(setup)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"scripts": null, "dependencies": null}'),
        ("package.json", '{"scripts": ["bench"], "devDependencies": {"vitest": "3"}}'),
        pytest.param("package.json", "[" * 100_000, id="deep"),
        ("pyproject.toml", "project = 3"),
        ("pyproject.toml", "dependency-groups = 3\n[project]\noptional-dependencies = 3"),
    ],
)
def test_an_odd_project_file_still_gets_a_workflow(cli, name, text):
    Path(name).write_text(text)
    assert cli("init").code == 0
    assert "install" in step()["with"]["setup"]


def test_a_file_that_cannot_be_written_is_named(cli):
    Path(".github").touch()
    done = cli("init")
    assert done.code == 2
    assert f"cannot write {WORKFLOW}" in done.err


@pytest.mark.parametrize(("version", "flag"), [("^3.0.5", "--outputJson"), ("^5.0.0", "--outputFile")])
def test_vitest_gets_the_flags_of_the_projects_version(cli, version, flag):
    Path("package.json").write_text(f'{{"devDependencies": {{"vitest": "{version}"}}}}')
    assert cli("init").code == 0
    assert flag in step()["with"]["run"]

"""The commands that `init` finds in a project's files. test_real_tools.py runs such commands."""

import json
import shutil
import sys

import pytest

from tests.init.support import inputs, steps
from tests.trees.support import put

TEST = "def test_load(benchmark): ..."
PYTEST = "--benchmark-only --benchmark-max-time 0.5 --benchmark-json speed-results.json"
JMH = "import org.openjdk.jmh.annotations.*;\nclass Speed { @Benchmark public void load() {} }"
BENCH = '[[bench]]\nname = "load"\nharness = false\n'
GROUPS = """
[project]
name = "kit"
optional-dependencies = {fast = ["orjson>=3"], yaml = ["PyYAML"]}
[dependency-groups]
bench = ["pyperf"]
test = ["pytest_benchmark>=5", {include-group = "bench"}]
"""
POETRY = '[build-system]\n[tool.poetry.group.perf.dependencies]\npytest-benchmark = "^5"\nfaker = "*"\n'


@pytest.fixture
def found(cli, tmp_path, monkeypatch):
    """The `setup` and `run` for these files, on a machine that has only git and the `installed` programs."""
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))

    def call(files, *flags, installed=()):
        for name in installed:
            (programs / name).write_text("#!/bin/sh\necho 'tool 12.7.1'\n")
            (programs / name).chmod(0o755)
        put(files)
        assert cli("init", "--no-try", *flags).code == 0
        return inputs().get("setup"), inputs().get("run")

    return call


pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins for programs are shell scripts")


def test_uv_installs_the_group_with_the_harness_and_the_extras_that_are_imported(found):
    files = {"pyproject.toml": GROUPS, "uv.lock": "", "bench/test_a.py": f"from kit.orjson import dump\n{TEST}"}
    assert found(files, installed=["uv", "python"]) == (
        "uv sync --frozen --inexact --group test --extra fast",
        f"uv run --no-sync python -m pytest bench {PYTEST}",
    )
    assert [steps()[1]["with"], steps()[2]] == [{"python-version": "12.7"}, {"run": "pipx install uv"}]


def test_pip_stands_in_for_a_manager_that_is_not_installed(found):
    setup, run = found({"pyproject.toml": GROUPS, "uv.lock": "", "bench/test_a.py": TEST})
    assert setup == "python -m pip install 'pip>=25.1' && python -m pip install -e . --group test"
    assert run == f"python -m pytest bench {PYTEST}"


def test_a_command_outside_the_managers_environment_gets_pip(found):
    setup, _ = found({"pyproject.toml": GROUPS, "uv.lock": ""}, "--time", "python -c 'import kit'", installed=["uv"])
    assert setup == "python -m pip install -e ."


@pytest.mark.parametrize(
    ("installed", "setup", "prefix"),
    [
        (["poetry"], "poetry install --with perf", "poetry run "),
        ([], "python -m pip install faker pytest-benchmark -e .", ""),
    ],
)
def test_poetry(found, installed, setup, prefix):
    files = {"pyproject.toml": POETRY, "poetry.lock": "", "tests/test_a.py": TEST}
    assert found(files, installed=installed) == (setup, f"{prefix}python -m pytest tests {PYTEST}")


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"pytest.ini": "[pytest]\naddopts =\n  --numprocesses=auto\n\n  # why\n  --cov\nx = 1"}, " -n 0 --no-cov"),
        ({"setup.cfg": "[tool:pytest]\naddopts = -nauto\n# addopts = --cov"}, " -n 0"),
        ({"pyproject.toml": '[tool.pytest]\naddopts = ["--benchmark-disable"]'}, " --benchmark-enable"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-m 'not benchmark'\""}, " -m ''"),
        ({"tox.ini": "[pytest]\naddopts = --benchmark-disable-gc --no-header\n[testenv]\ncommands = pytest --cov"}, ""),
    ],
)
def test_options_that_spoil_benchmarks_are_undone(found, files, flags):
    assert found({"test_a.py": TEST, **files})[1] == f"python -m pytest . {PYTEST}{flags}"


def test_codspeed_with_its_requirements_file(found):
    files = {
        "setup.py": "",
        "requirements/test.txt": "pytest",
        "requirements/codspeed.txt": "-r test.txt\npytest-codspeed==5",
        "tests/test_url_benchmarks.py": TEST,
    }
    assert found(files) == (
        "python -m pip install -e . -r requirements/codspeed.txt",
        "python -m pytest tests/test_*bench*.py --codspeed --codspeed-max-time 0.5 --codspeed-warmup-time 0.25",
    )


def test_a_large_suite_gives_each_case_less_time(found):
    assert "--benchmark-max-time 0.1 " in found({"test_a.py": f"{TEST}\n" * 60})[1]


def test_asv_installs_its_matrix(found):
    configuration = (
        '{\n\t// "matrix": {"no": []},\n"url": "https://x", "matrix": {"req": {"pip+numpy": [], "six": null,},},}'
    )
    setup, run = found({"setup.py": "", "speed/asv.conf.json": configuration})
    assert setup.startswith("python -m pip install asv numpy -e . && ")
    assert '"benchmark_dir": "../../speed/benchmarks"' in setup
    assert "--python=same" in run


def test_each_pyperf_script_has_its_own_results(found):
    _, run = found({"a.py": "pyperf.Runner()", "b.py": "pyperf.Runner()"})
    assert inputs()["results"].split() == ["a-speed-results.json", "b-speed-results.json"]
    assert run.startswith("python a.py --processes 3 --output a-speed-results.json && python b.py ")


def package(**fields):
    return {"package.json": json.dumps(fields)}


@pytest.mark.parametrize(
    ("files", "installed", "setup", "run"),
    [
        (
            package(scripts={"bench": "node b.js", "build": "tsc"}) | {"package-lock.json": "{}"},
            [],
            "npm ci --prefer-offline && npm run build",
            "npm run --silent bench",
        ),
        (
            package(scripts={"bench": "vitest bench -c b.ts"}) | {"pnpm-lock.yaml": "packages:\n  vitest@4.1.0:\n"},
            ["pnpm"],
            "pnpm install --frozen-lockfile && pnpm --recursive --if-present run build",
            "npx vitest bench -c b.ts --run --outputJson speed-results.json",
        ),
        (
            package(devDependencies={"vitest": "^5.0.0"}) | {"yarn.lock": "", "a.bench.ts": ""},
            [],
            "corepack yarn install",
            "corepack yarn vitest bench --run --reporter json --outputFile speed-results.json",
        ),
        (package(devDependencies={"vitest": "^3"}), [], "npm install --prefer-offline", "./your-benchmarks"),
    ],
)
def test_node(found, files, installed, setup, run):
    assert found(files, installed=installed) == (setup, run)


def test_go(found):
    assert found({"go.mod": "", "a_test.go": "func BenchmarkA(b *testing.B) {}"}) == (
        "go test -trimpath -vet=off -run '^$' ./...",
        "go test -trimpath -vet=off -run '^$' -bench . -benchmem -benchtime 0.5s ./...",
    )


def test_the_language_with_benchmarks_is_chosen(found):
    assert "pytest" in found({"Cargo.toml": "", "pyproject.toml": "[project]", "tests/test_a.py": TEST})[1]


@pytest.mark.parametrize(
    ("files", "choice", "flags"),
    [
        (
            {"Cargo.toml": BENCH, "benches/load.rs": "use codspeed_criterion_compat::*;"},
            "--bench load",
            " -- --warm-up-time",
        ),
        (
            {"Cargo.toml": BENCH, "benches/load/main.rs": "fn main() { divan::main() }"},
            "--bench load",
            " -- --max-time",
        ),
        ({"Cargo.toml": BENCH, "benches/load.rs": "fn main() {}"}, "--bench load", " 2>&1"),
        (
            {
                "Cargo.toml": "[workspace]",
                "kit/Cargo.toml": f'[package]\nname = "kit"\n{BENCH}path = "x.rs"\nrequired-features = ["std"]',
                "kit/x.rs": "criterion_main!(all);",
            },
            "--package kit --bench load --features kit/std",
            " -- --warm-up-time",
        ),
    ],
)
def test_cargo_names_its_targets(found, files, choice, flags):
    setup, run = found(files)
    assert setup == f"cargo bench {choice} --no-run"
    assert run.startswith(f"cargo bench {choice}{flags}")


def test_cmake_builds_only_the_benchmarks(found):
    files = {
        "CMakeLists.txt": 'project(kit)\noption(KIT_BUILD_BENCHMARKS "" OFF)',
        "speed/CMakeLists.txt": "target_link_libraries(timings PRIVATE kit benchmark::benchmark)",
        "third_party/CMakeLists.txt": "target_link_libraries(theirs benchmark)",
    }
    setup, run = found(files)
    assert setup.endswith("-DKIT_BUILD_BENCHMARKS=ON && cmake --build build/speed --parallel 4 --target timings")
    assert run == "build/speed/speed/timings --benchmark_min_time=0.5 --benchmark_out=speed-results.json"


@pytest.mark.parametrize(
    ("files", "setup", "java"),
    [
        (
            {"pom.xml": "<profile>\n<id>benchmark</id>", "src/test/java/Speed.java": JMH},
            "mvn --batch-mode --quiet -P benchmark test-compile dependency:copy-dependencies",
            "java -cp 'target/test-classes:target/classes:target/dependency/*' org.openjdk.jmh.Main",
        ),
        (
            {"pom.xml": "", "mvnw": "", "jmh/pom.xml": "", "jmh/src/main/java/Speed.java": JMH},
            "./mvnw --batch-mode --quiet -pl jmh -am -DskipTests package dependency:copy-dependencies",
            "java -cp 'jmh/target/test-classes:jmh/target/classes:jmh/target/dependency/*' org.openjdk.jmh.Main",
        ),
        (
            {"settings.gradle": "", "gradlew": "", "lib/build.gradle.kts": "", "lib/src/jmh/java/Speed.java": JMH},
            "./gradlew --no-daemon --quiet lib:jmhJar && cp lib/build/libs/*-jmh.jar lib/build/jmh.jar",
            "java -jar lib/build/jmh.jar",
        ),
    ],
)
def test_jmh_is_started_without_the_build_tool(found, files, setup, java):
    written, run = found(files, installed=["java"])
    assert written.endswith(setup)
    assert run == f"{java} -f 1 -wi 3 -w 500ms -i 3 -r 500ms -foe true -rf json -rff speed-results.json"
    assert steps()[1]["with"]["java-version"] == "12"


@pytest.mark.parametrize(
    ("harness", "files", "setup"),
    [
        ("llama-bench", {"CMakeLists.txt": "project(app)"}, "--target llama-bench"),
        ("nvbench", {}, "cmake --build build"),
        ("size-limit", package(scripts={"build": "tsc"}), "npm install --prefer-offline && npm run build"),
        ("tinybench", package() | {"pyproject.toml": ""}, "npm install --prefer-offline"),
    ],
)
def test_a_harness_that_is_named_gets_the_setup_that_it_needs(found, harness, files, setup):
    assert found(files, "--format", harness)[0].endswith(setup)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", "{broken"),
        ("package.json", '{"scripts": null, "dependencies": null}'),
        ("package.json", '{"scripts": ["bench"], "devDependencies": {"vitest": "3"}}'),
        pytest.param("package.json", "[" * 100_000, id="deep"),
        ("pyproject.toml", "project = 3"),
        ("pyproject.toml", "dependency-groups = 3\ntool = 1\n[project]\noptional-dependencies = {a = 3}"),
        ("Cargo.toml", "bench = [1, {harness = false}]"),
        ("asv.conf.json", '{"matrix": {1: 2}}'),
        ("asv.conf.json", "{[}"),
    ],
)
def test_an_odd_project_file_still_gets_a_setup(found, name, text):
    assert found({name: text})[0]

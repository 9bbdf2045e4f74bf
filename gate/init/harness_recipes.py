"""How a workflow installs and runs each harness."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Step = Mapping[str, object]


class Project(NamedTuple):
    """What `init` knows of the repository."""

    root: Path
    results: str
    """Where the results go, relative to the root."""
    names: Sequence[str] = ()
    """The benchmarks of the results that the user showed."""


class Recipe(NamedTuple):
    """How a workflow installs and runs a harness. It is a guess, which the user is told to check."""

    command: str | None = None
    steps: Sequence[Step] = ()
    """Workflow steps that install the harness itself, where the project's own dependencies do not."""
    setup: str | None = None
    """The command that prepares each tree, where this harness needs more than the project's usual one."""
    prints: bool = False
    """The results are the command's output, not a file."""


def _deno(project: Project) -> Recipe:
    return Recipe(f"deno bench --json > {project.results}", [{"uses": "denoland/setup-deno@v2"}])


def _go(_: Project) -> Recipe:
    return Recipe("go test -run '^$' -bench . -benchmem -count 5 ./...", prints=True)


def _gungraun(_: Project) -> Recipe:
    # The runner must be of the library's version.
    runner = "cargo install gungraun-runner --version \"$(cargo pkgid gungraun | sed 's/.*[@#]//')\""
    steps = [{"run": "sudo apt-get update && sudo apt-get install -y valgrind"}, {"run": f"cargo fetch && {runner}"}]
    return Recipe("cargo bench 2>&1", steps, prints=True)


def _hyperfine(project: Project) -> Recipe:
    command = shlex.join(["hyperfine", "--warmup", "3", "--export-json", project.results, *project.names])
    return Recipe(command, [{"run": "sudo apt-get update && sudo apt-get install --yes hyperfine"}])


def _k6(project: Project) -> Recipe:
    return Recipe(f"k6 run --summary-export {project.results} script.js", [{"uses": "grafana/setup-k6-action@v1"}])


def _libtest(_: Project) -> Recipe:
    steps = [{"run": "rustup toolchain install nightly --profile minimal"}]
    return Recipe("cargo +nightly bench 2>&1", steps, prints=True)


def _llama_bench(project: Project) -> Recipe:
    command = f"build/bin/llama-bench --model model.gguf --output json > {project.results}"
    return Recipe(command, setup="cmake -B build && cmake --build build --config Release --target llama-bench")


def _locust(project: Project) -> Recipe:
    command = f"locust --headless --users 10 --run-time 1m --json > {project.results}"
    return Recipe(command, [{"run": "pip install locust"}])


def _nvbench(project: Project) -> Recipe:
    setup = "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"
    return Recipe(f"build/bench --json {project.results}", setup=setup)


def _pytest_benchmark(project: Project) -> Recipe:
    root = project.root
    files = dict.fromkeys(name.partition("::")[0] for name in project.names if "::" in name)
    tests = [file for file in files if (root / file).is_file()]
    command = shlex.join(["python", "-m", "pytest", *tests, "--benchmark-only", "--benchmark-json", project.results])
    return Recipe(command)


def _size_limit(project: Project) -> Recipe:
    return Recipe(f"npx size-limit --json > {project.results}")


def _vitest(project: Project) -> Recipe:
    shown, package = project.root / project.results, project.root / "package.json"
    if shown.is_file():
        before_version_5 = b'"groups"' in shown.read_bytes()
    else:
        before_version_5 = package.is_file() and bool(re.search(rb'"vitest":\s*"[\^~]?[1-4]\.', package.read_bytes()))
    flags = "--outputJson" if before_version_5 else "--reporter json --outputFile"
    return Recipe(f"npx vitest bench --run {flags} {shlex.quote(project.results)}")


def _vllm(project: Project) -> Recipe:
    return Recipe(f"vllm bench latency --output-json {project.results}", [{"run": "pip install vllm"}])


RECIPES: Mapping[str, Callable[[Project], Recipe]] = {
    "benchmarkjs": lambda _: Recipe(prints=True),
    "criterion": lambda _: Recipe("cargo bench 2>&1", prints=True),
    "deno": _deno,
    "divan": lambda _: Recipe("cargo bench 2>&1", prints=True),
    "go": _go,
    "gungraun": _gungraun,
    "hyperfine": _hyperfine,
    "k6": _k6,
    "libtest": _libtest,
    "llama-bench": _llama_bench,
    "locust": _locust,
    "mitata": lambda _: Recipe("node --expose-gc bench.js", prints=True),
    "nvbench": _nvbench,
    "oneflow": lambda _: Recipe(prints=True),
    "pattern": lambda _: Recipe(prints=True),
    "pytest-benchmark": _pytest_benchmark,
    "size-limit": _size_limit,
    "tinybench": lambda _: Recipe("node bench.js", prints=True),
    "vitest": _vitest,
    "vllm": _vllm,
}

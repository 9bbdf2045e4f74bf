"""How a workflow installs and runs each harness. These are guesses, which the user is told to check."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from gate import harnesses
from gate.model import GateError, Run

_COMMANDS = {
    "pytest-benchmark": "python -m pytest {tests}--benchmark-only --benchmark-json {results}",
    "go": "go test -run '^$' -bench . -benchmem -count 5 ./...",
    "libtest": "cargo +nightly bench 2>&1",
    "criterion": "cargo bench 2>&1",
    "hyperfine": "hyperfine --warmup 3 --export-json {results} {names}",
    "vitest": "npx vitest bench --run --reporter json --outputFile {results}",
}
_VITEST_4 = "npx vitest bench --run --outputJson {results}"
# Whatever the harness, these print their results.
_PRINTING = ("go", "libtest", "criterion", "benchmarkjs", "oneflow", "pattern")


@dataclass(frozen=True)
class Recipe:
    """`steps` are workflow steps before the gate's; without `results` the command's output is read."""

    steps: tuple[dict[str, object], ...]
    command: str | None
    results: str | None


def format_of(path: str) -> str | None:
    """The name of the harness that wrote a readable file."""
    if not Path(path).is_file():
        return None
    try:
        return harnesses.read(path).harness
    except GateError:
        return None


def fit(kind: str | None, run: Run | None, root: Path, results: str | None, command: str | None) -> Recipe:
    """The recipe for a harness or, where no results name one, for what the repository is written in."""
    if kind is None and run is None and command is None:
        signs = {"go.mod": "go", "Cargo.toml": "criterion", "pyproject.toml": "pytest-benchmark"}
        kind = next((name for sign, name in signs.items() if (root / sign).exists()), None)
        results = "results.json" if kind else None
    names = [case.name for case in run.cases if not case.metric] if run else []
    if command is None and kind in _COMMANDS:
        files = dict.fromkeys(name.partition("::")[0] for name in names if "::" in name)
        tests = "".join(f"{shlex.quote(file)} " for file in files if (root / file).is_file())
        results = results or "results.json"
        template = _VITEST_4 if kind == "vitest" and _is_vitest_4(root / results) else _COMMANDS[kind]
        command = template.format(results=shlex.quote(results), tests=tests, names=shlex.join(names))
    # A command that does not name the file was most likely redirected into it.
    printing = kind in _PRINTING and (results or "") not in (command or "")
    return Recipe(tuple(_steps(kind, root)), command, None if printing else results)


def _is_vitest_4(results: Path) -> bool:
    return results.is_file() and b'"groups"' in results.read_bytes()


def _steps(kind: str | None, root: Path) -> list[dict[str, object]]:
    if kind == "pytest-benchmark":
        needs = ["-e ."] if any((root / name).exists() for name in ("pyproject.toml", "setup.py")) else []
        needs += ["-r requirements.txt"] if (root / "requirements.txt").exists() else []
        return [
            {"uses": "actions/setup-python@v7", "with": {"python-version": "3.13"}},
            {"run": " ".join(["python -m pip install pytest-benchmark", *needs])},
        ]
    if kind == "go":
        return [{"uses": "actions/setup-go@v6", "with": {"go-version-file": "go.mod"}}]
    installs = {
        "hyperfine": "sudo apt-get update && sudo apt-get install --yes hyperfine",
        "libtest": "rustup toolchain install nightly --profile minimal",
        "vitest": "npm ci",
        "benchmarkjs": "npm ci",
    }
    return [{"run": installs[kind]}] if kind in installs else []

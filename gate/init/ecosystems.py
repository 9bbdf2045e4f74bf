"""How a workflow builds each kind of project: once for each side, with a cache that serves both."""

import json
import os
import shlex
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gate.init.harness_recipes import Step

# Names under which projects list what their benchmarks need, likeliest first.
_PYTHON_EXTRAS = ("bench", "benchmark", "benchmarks", "test", "tests", "testing")


class Layout(NamedTuple):
    """A project in `folder`, within the repository at `root`."""

    root: Path
    folder: Path
    harness: str | None

    def nearest(self, name: str) -> Path | None:
        """The file of that name in the folder or above it."""
        folders = (up for up in (self.folder, *self.folder.parents) if up.is_relative_to(self.root))
        return next((up / name for up in folders if (up / name).exists()), None)

    def from_root(self, path: Path) -> str:
        """As an input of a step that `uses` an action must spell it."""
        return path.relative_to(self.root).as_posix()


class Build(NamedTuple):
    """`steps` install the toolchain, `setup` builds one side, and `env` is for the gate's step."""

    steps: Sequence[Step] = ()
    setup: str | None = None
    env: Mapping[str, str] = {}


class Ecosystem(NamedTuple):
    """A project belongs to it if it has one of the `files`, or uses one of the `harnesses`."""

    files: tuple[str, ...]
    harnesses: tuple[str, ...]
    build: Callable[[Layout], Build]


def _python(layout: Layout) -> Build:
    pyproject = read_table(layout.folder / "pyproject.toml")
    wanted = [layout.harness] if layout.harness in PYTHON.harnesses else []
    extra = _first_extra(section(section(pyproject, "project"), "optional-dependencies"))
    group = None if extra else _first_extra(section(pyproject, "dependency-groups"))
    if {"project", "build-system"} & pyproject.keys() or (layout.folder / "setup.py").exists():
        wanted += ["-e", f".[{extra}]" if extra else "."]
    if (layout.folder / "requirements.txt").exists():
        wanted += ["-r", "requirements.txt"]
    install = shlex.join(["python", "-m", "pip", "install", *wanted]) if wanted else None
    if install and group:
        install = f"python -m pip install 'pip>=25.1' && {install} --group {group}"
    pinned = layout.nearest(".python-version")
    version = {"python-version-file": layout.from_root(pinned)} if pinned else {"python-version": "3.13"}
    return Build([{"uses": "actions/setup-python@v7", "with": version}], install)


def _first_extra(listed: Mapping[str, object]) -> str | None:
    return next((name for name in _PYTHON_EXTRAS if name in listed), None)


def _node(layout: Layout) -> Build:
    installs = {
        "package-lock.json": "npm ci --prefer-offline",
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "yarn.lock": "yarn install",
    }
    locks = filter(None, map(layout.nearest, installs))
    lock = max(locks, key=lambda path: len(path.parts), default=None)
    top = lock.parent if lock else layout.folder
    package = read_table(top / "package.json")
    if top != layout.folder and "workspaces" not in package and not (top / "pnpm-workspace.yaml").exists():
        lock, top, package = None, layout.folder, read_table(layout.folder / "package.json")
    commands = [installs[lock.name] if lock else "npm install --prefer-offline"]
    tool = commands[0].split()[0]
    if "build" in section(package, "scripts"):
        commands.append(f"{tool} run build")
    elif tool == "pnpm":
        commands.append("pnpm --recursive --if-present run build")
    elif "workspaces" in package:
        commands.append("npm run build --workspaces --if-present")
    if top != layout.folder:
        commands.insert(0, f"cd {Path(os.path.relpath(top, layout.folder)).as_posix()}")
    steps: list[Step] = []
    if pinned := layout.nearest(".nvmrc") or layout.nearest(".node-version"):
        steps.append({"uses": "actions/setup-node@v6", "with": {"node-version-file": layout.from_root(pinned)}})
    if tool != "npm":
        steps.append({"run": "npm install --global --force corepack && corepack enable"})
    return Build(steps, " && ".join(commands))


def _go(layout: Layout) -> Build:
    module = layout.nearest("go.mod") or layout.folder / "go.mod"
    inputs = {"go-version-file": layout.from_root(module)}
    if module.parent != layout.root:
        inputs["cache-dependency-path"] = layout.from_root(module)
    setup = "go test -run '^$' ./..." if layout.harness == "go" else "go build ./..."
    # Otherwise a package's folder is part of its key in the build cache.
    return Build([{"uses": "actions/setup-go@v6", "with": inputs}], setup, {"GOFLAGS": "-trimpath"})


def _cargo(layout: Layout) -> Build:
    if layout.harness == "libtest":
        return Build(setup="cargo +nightly bench --no-run")
    return Build(setup="cargo build --release" if layout.harness == "hyperfine" else "cargo bench --no-run")


def _cmake(_: Layout) -> Build:
    env = {
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        # The base's processes see their own tree here, so an unchanged file has one key on both sides.
        "CCACHE_BASEDIR": "${{ github.workspace }}",
        "CCACHE_NOHASHDIR": "1",
    }
    install = {"run": "sudo apt-get update && sudo apt-get install --yes ccache"}
    return Build([install], "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4", env)


PYTHON = Ecosystem(("pyproject.toml", "setup.py", "requirements.txt"), ("pytest-benchmark", "pyperf", "asv"), _python)
NODE = Ecosystem(("package.json",), ("vitest", "benchmarkjs", "tinybench", "mitata", "size-limit"), _node)
GO = Ecosystem(("go.mod",), ("go",), _go)
CARGO = Ecosystem(("Cargo.toml",), ("criterion", "libtest", "divan", "gungraun"), _cargo)
CMAKE = Ecosystem(("CMakeLists.txt",), ("google-benchmark", "catch2"), _cmake)
# Projects of any language keep a package.json or a requirements.txt for their tools, so those come last.
ECOSYSTEMS = (GO, CARGO, CMAKE, PYTHON, NODE)


def ecosystem_of(folder: Path, harness: str | None = None) -> Ecosystem | None:
    """That of the harness, or else that of the files in the folder."""
    by_harness = (each for each in ECOSYSTEMS if harness in each.harnesses and each is not CMAKE)
    by_files = (each for each in ECOSYSTEMS if any(_marks_project(folder / name) for name in each.files))
    return next(by_harness, None) or next(by_files, None)


def _marks_project(file: Path) -> bool:
    if not file.is_file():
        return False
    if file.name == "CMakeLists.txt":
        return b"project(" in file.read_bytes().lower().replace(b" ", b"")
    return file.name != "requirements.txt" or not file.with_name("package.json").exists()


def read_table(file: Path) -> dict[str, Any]:
    """A TOML or JSON file; empty if it is missing or broken, since a recipe is only a guess."""
    with suppress(OSError, ValueError, RecursionError):
        text = file.read_text("utf-8-sig")
        table = tomllib.loads(text) if file.suffix == ".toml" else json.loads(text)
        return table if isinstance(table, dict) else {}
    return {}


def section(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    """The table under a key; empty if something else stands there."""
    found = table.get(key)
    return found if isinstance(found, dict) else {}

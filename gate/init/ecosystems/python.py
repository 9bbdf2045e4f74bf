"""Python: pytest-benchmark, pytest-codspeed, asv and pyperf."""

import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from gate.init.ecosystems import python_packages as packages
from gate.init.files import Files, section, strings
from gate.init.recipe import Ecosystem, Given, Recipe, seconds_per_case

ASV_MACHINE_FILE = "~/.asv-machine.json"
"""asv refuses to run without it."""
_ASV_FOLDER = ".asv/speed-gate"
_ASV_SECTIONS = ("req", "env", "env_nobuild")
_PYTEST_BENCHMARK = r"def test\w*\([^)]*\b(?:codspeed_)?benchmark\b|\bmark\.(?:codspeed_)?benchmark\b"
# What `addopts` may hold that spoils benchmarks: its sign, the options that undo it, and the plug-in that it needs.
_UNDONE = (
    (r"(?<!\S)(?:-n|--numprocesses|--dist\b)", ["-n", "0"], "pytest-xdist"),
    (r"--cov\b", ["--no-cov"], "pytest-cov"),
    (r"--benchmark-disable(?!-)", ["--benchmark-enable"], "pytest-benchmark"),
    (r"(?<!\S)-m\b[^\n]*\bnot\b[^\n]*(?:bench|perf)", ["-m", ""], "pytest"),
)


class _Found(NamedTuple):
    """A project's benchmarks."""

    harness: str
    commands: Sequence[str]
    results: Sequence[str]
    sources: Sequence[PurePosixPath]
    """The files whose imports must be installed."""
    other_packages: Sequence[str] = ()
    setup: str | None = None


def _recipe(files: Files, given: Given) -> Recipe:
    manager = packages.manager_of(files, given)
    found = _pytest(files, given) or _asv(files, given, manager) or _pyperf(files, given)
    named = [name for name in files.named("*.py") if str(name) in given.commands.split()]
    sources = map(files.text, [*named, *(found.sources if found else ())])
    harness = found.harness if found else given.harness if given.harness in ECOSYSTEM.harnesses else None
    needed = [*filter(None, [harness]), *(found.other_packages if found else ())]
    recipe = packages.installation(files, manager, list(dict.fromkeys(needed)), sources)
    if found is None:
        return recipe
    return replace(
        recipe,
        harness=harness,
        command=" && ".join(packages.in_environment(manager, command) for command in found.commands),
        results=found.results,
        setup=" && ".join(filter(None, [recipe.setup, found.setup])),
    )


def _pytest(files: Files, given: Given) -> _Found | None:
    if not (given.allows("pytest-benchmark") or given.allows("pytest-codspeed")):
        return None
    tests = files.matches(_PYTEST_BENCHMARK, "*.py")
    shown = {name.partition("::")[0] for name in given.case_names}
    tests = {name: count for name, count in tests.items() if str(name) in shown} or tests
    if not tests and not given.harness:
        return None
    listed = {name for each in packages.package_lists(files) for name in each.packages}
    is_codspeed = "pytest-codspeed" in listed and "pytest-benchmark" not in listed
    is_codspeed |= any(re.search(r"pytest_codspeed|codspeed_benchmark", files.text(name)) for name in tests)
    # The command may not show which plug-in it needs, but results do.
    is_certain = given.harness == "pytest-codspeed" or (given.harness and not given.command)
    harness = str(given.harness) if is_certain else "pytest-codspeed" if is_codspeed else "pytest-benchmark"
    seconds = seconds_per_case(sum(tests.values()))
    if harness == "pytest-codspeed":
        flags = ["--codspeed", "--codspeed-max-time", f"{seconds:g}", "--codspeed-warmup-time", f"{seconds / 2:g}"]
        results = []
    else:
        results = [given.results_file]
        flags = ["--benchmark-only", "--benchmark-max-time", f"{seconds:g}", "--benchmark-json", *results]
    addopts = _addopts(files)
    undone = [(words, plugin) for sign, words, plugin in _UNDONE if re.search(sign, addopts)]
    flags += [word for words, _ in undone for word in words]
    command = " ".join(["python -m pytest", *dict.fromkeys(map(_test_path, tests)), shlex.join(flags)])
    folders = {up for name in tests for up in name.parents}
    # pytest imports every test in a folder that it is given.
    whole = {name.parent for name in tests if _test_path(name) == shlex.quote(str(name.parent))}
    others = [name for name in files.named("conftest.py") if name.parent in folders]
    others += [name for name in files.named("*.py") if not whole.isdisjoint(name.parents)]
    return _Found(
        harness, [command], results, [*tests, *others], [plugin for _, plugin in undone if plugin != "pytest"]
    )


def _test_path(name: PurePosixPath) -> str:
    """A shell word that gives pytest this file, and also the benchmark files that are later added beside it."""
    folder = shlex.quote(str(name.parent))
    if name.name.startswith("bench_"):
        return f"{folder}/bench_*.py"
    if name.name.startswith("test_") and "bench" in name.name and "bench" not in folder:
        return f"{folder}/test_*bench*.py"
    return folder if name.name.startswith("test_") or name.stem.endswith("_test") else shlex.quote(str(name))


def _addopts(files: Files) -> str:
    """The options that pytest's configuration adds to every command."""
    tool = section(files.table("pyproject.toml"), "tool", "pytest")
    tables = (tool, section(tool, "ini_options"), section(files.table("pytest.toml"), "pytest"))
    values = [table.get("addopts") for table in tables]
    texts = [value if isinstance(value, str) else " ".join(strings(value)) for value in values]
    for name in ("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"):
        without_comments = re.sub(r"(?m)^\s*[#;].*", "", files.text(name))
        texts += re.findall(r"(?m)^addopts\s*[=:](.*(?:\n+[ \t].*)*)", without_comments)
    return "\n".join(texts)


def _asv(files: Files, given: Given, manager: packages.Manager) -> _Found | None:
    """asv would build and measure a commit. With `--python=same` it measures the files that `setup` installed.

    It gets a configuration of its own. The project's names branches that a pull request's checkout does not have,
    and a folder of results that these must not be mixed into.
    """
    file = next(iter(files.named("asv.conf.json", "asv.conf.jsonc")), None)
    if file is None or not given.allows("asv"):
        return None
    theirs = _asv_configuration(files.text(file))
    folder = PurePosixPath(posixpath.normpath(file.parent / str(theirs.get("benchmark_dir", "benchmarks"))))
    repository = posixpath.normpath(f"../../{files.from_folder(files.root)}")
    ours = {"version": 1, "repo": repository, "branches": ["HEAD"], "benchmark_dir": f"../../{folder}"}
    ours |= {"environment_type": "existing", "pythons": ["same"]}
    ours_file = f"{_ASV_FOLDER}/asv.conf.json"
    machine = packages.in_environment(manager, f"asv machine --yes --config {ours_file}")
    setup = (
        f"rm -rf {_ASV_FOLDER} && mkdir -p {_ASV_FOLDER} && echo {shlex.quote(json.dumps(ours))} > {ours_file}"
        f" && (test -f {ASV_MACHINE_FILE} || {machine})"
    )
    command = (
        f"asv run --config {ours_file} --python=same --set-commit-hash HEAD --record-samples --show-stderr"
        " -a rounds=1 -a repeat=5,10,0.5 -a warmup_time=0.05"
    )
    matrix = section(theirs, "matrix", "req") or section(theirs, "matrix")
    names = (str(name) for name, versions in matrix.items() if versions not in (None, [None]))
    needed = [packages.package_name(name.removeprefix("pip+")) for name in names if name not in _ASV_SECTIONS]
    sources = [name for name in files.named("*.py") if folder in name.parents]
    return _Found("asv", [command], [], sources, needed, setup)


def _asv_configuration(text: str) -> dict[str, Any]:
    """It is JSON with comments and trailing commas. YAML takes the commas."""
    plain = re.sub(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', r"\1", text, flags=re.DOTALL)
    with suppress(yaml.YAMLError, RecursionError):
        return section({"top": yaml.safe_load(plain.expandtabs())}, "top")
    return {}


def _pyperf(files: Files, given: Given) -> _Found | None:
    scripts = list(files.matches(r"\bpyperf\.Runner\(", "*.py")) if given.allows("pyperf") else []
    if not scripts:
        return None
    # pyperf refuses to write to a file that exists, so each script has its own.
    results = [given.results_file] if len(scripts) == 1 else [f"{name.stem}-{given.results_file}" for name in scripts]
    commands = [
        shlex.join(["python", str(name), "--processes", "3", "--output", file])
        for name, file in zip(scripts, results, strict=True)
    ]
    return _Found("pyperf", commands, results, scripts)


def _is_project(files: Files) -> bool:
    # Beside a package.json, a requirements.txt is for the project's tools.
    return (
        files.has("pyproject.toml")
        or files.has("setup.py")
        or (files.has("requirements.txt") and not files.has("package.json"))
    )


ECOSYSTEM = Ecosystem(("pytest-benchmark", "pytest-codspeed", "pyperf", "asv"), _is_project, _recipe)

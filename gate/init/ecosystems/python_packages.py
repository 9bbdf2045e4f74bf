"""Which packages a Python project's benchmarks need, and the command that installs them with pip, uv or Poetry."""

import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from gate.init.files import Files, section, strings
from gate.init.recipe import Given, Recipe, Step, installed_version

Manager = Literal["pip", "uv", "poetry"]
_LOCK_FILES: dict[str, Manager] = {"uv.lock": "uv", "poetry.lock": "poetry"}
# Words in the name of a list of packages that the benchmarks may need, the likeliest first.
_LIKELY_NAMES = ("bench", "codspeed", "perf", "test", "dev")


class PackageList(NamedTuple):
    """Packages that the project lists under one name."""

    kind: Literal["extra", "group", "poetry group", "file"]
    name: str
    packages: frozenset[str]

    @property
    def rank(self) -> tuple[int, int]:
        """Lower for a list that is likelier to be the benchmarks', and then for a shorter one."""
        likely = (index for index, word in enumerate(_LIKELY_NAMES) if word in self.name.lower())
        return next(likely, len(_LIKELY_NAMES)), len(self.packages)


def package_name(requirement: str) -> str:
    """The name that a requirement begins with, in its one standard spelling."""
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0].lower())


def package_lists(files: Files) -> Iterator[PackageList]:
    """All the lists of optional packages."""
    pyproject = files.table("pyproject.toml")
    for name, listed in section(pyproject, "project", "optional-dependencies").items():
        yield PackageList("extra", name, _names(strings(listed)))
    for name, listed in section(pyproject, "dependency-groups").items():
        yield PackageList("group", name, _names(strings(listed)))
    if old_style := strings(section(pyproject, "tool", "uv").get("dev-dependencies")):
        yield PackageList("group", "dev", _names(old_style))
    poetry = section(pyproject, "tool", "poetry")
    for name in section(poetry, "group"):
        yield PackageList("poetry group", name, _names(section(poetry, "group", name, "dependencies")))
    if "dev-dependencies" in poetry:
        yield PackageList("poetry group", "dev", _names(section(poetry, "dev-dependencies")))
    for file in files.named("*.txt"):
        if "requirements" in str(file) and len(file.parts) <= 2:
            yield PackageList("file", str(file), _names(files.text(file).splitlines()))


def manager_of(files: Files, given: Given) -> Manager:
    """The project's own, if it is installed here and a command of the user's would run in its environment."""
    lock = files.nearest(*_LOCK_FILES)
    manager = _LOCK_FILES[lock.name] if lock else "pip"
    is_used = re.search(rf"\b{manager} run\b", given.commands) if given.commands else shutil.which(manager)
    return manager if is_used else "pip"


def in_environment(manager: Manager, command: str) -> str:
    """The command as it runs with the installed packages."""
    return {"pip": "", "uv": "uv run --no-sync ", "poetry": "poetry run "}[manager] + command


def installation(files: Files, manager: Manager, needed: Sequence[str], sources: Iterable[str]) -> Recipe:
    """Install the project, the `needed` packages, the harness first, and what the Python `sources` import."""
    lists = _chosen_lists(files, needed, sources)
    missing = [name for name in needed if not any(name in each.packages for each in lists)]
    pinned = files.nearest(".python-version")
    if pinned:
        inputs = {"python-version-file": files.from_root(pinned)}
    else:
        inputs = {"python-version": installed_version("python", files.folder, parts=2) or "3.13"}
    steps: list[Step] = [{"uses": "actions/setup-python@v7", "with": inputs}]
    if manager == "pip":
        return Recipe(setup=_with_pip(files, lists, missing), steps=steps)
    steps.append({"run": f"pipx install {manager}"})
    others = [*missing, *_options("-r", lists, "file")]
    if manager == "uv":
        # These two options leave the lock file and the user's other packages as they are in a local run.
        sync = ["uv", "sync", "--frozen", "--inexact", *_options("--group", lists, "group")]
        environment = files.from_folder((files.nearest("uv.lock") or files.folder).with_name(".venv"))
        pip, env = ["uv", "pip", "install", "--python", environment], {}
    else:
        sync = ["poetry", "install", *_options("--with", lists, "group", "poetry group")]
        pip, env = ["poetry", "run", "pip", "install"], {"POETRY_VIRTUALENVS_IN_PROJECT": "true"}
    sync += _options("--extra" if manager == "uv" else "--extras", lists, "extra")
    return Recipe(
        setup=" && ".join(map(shlex.join, [sync, [*pip, *others]] if others else [sync])), steps=steps, env=env
    )


def _names(requirements: Iterable[str]) -> frozenset[str]:
    return frozenset(name for name in map(package_name, requirements) if name[:1].isalnum())


def _chosen_lists(files: Files, needed: Sequence[str], sources: Iterable[str]) -> list[PackageList]:
    """requirements.txt, the likeliest list with the harness, and a list for each other package that is used."""
    lists = sorted(package_lists(files), key=lambda each: each.rank)
    chosen = [each for each in lists if each.name == "requirements.txt"]
    if needed:
        with_harness = [each for each in lists if needed[0] in each.packages]
        for_tests = [each for each in lists if each.rank[0] <= _LIKELY_NAMES.index("test")]
        chosen += [each for each in (with_harness or for_tests)[:1] if each not in chosen]
    project = section(files.table("pyproject.toml"), "project")
    present = _names([str(project.get("name")), *strings(project.get("dependencies")), *needed])
    # Every word counts, since a module such as `kit.formats.orjson` often needs the package of that name.
    lines = (line for source in sources for line in re.findall(r"(?m)^\s*(?:from|import) [\w. ,]+", source))
    for name in sorted(_names(word for line in lines for word in re.findall(r"\w+", line)) - present):
        if not any(name in each.packages for each in chosen):
            chosen += sorted((each for each in lists if name in each.packages), key=lambda each: len(each.packages))[:1]
    return chosen


def _options(option: str, lists: Sequence[PackageList], *kinds: str) -> list[str]:
    return [word for each in lists if each.kind in kinds for word in (option, each.name)]


def _with_pip(files: Files, lists: Sequence[PackageList], missing: Sequence[str]) -> str | None:
    pyproject = files.table("pyproject.toml")
    groups = [each for each in lists if each.kind == "group" and each.name in section(pyproject, "dependency-groups")]
    # pip cannot read the lists that only Poetry or uv knows.
    unread = [each for each in lists if each.kind in ("group", "poetry group") and each not in groups]
    words = [*missing, *sorted({name for each in unread for name in each.packages})]
    if {"project", "build-system"} & pyproject.keys() or files.has("setup.py"):
        extras = ",".join(each.name for each in lists if each.kind == "extra")
        words += ["-e", f".[{extras}]" if extras else "."]
    words += [*_options("-r", lists, "file"), *_options("--group", groups, "group")]
    if not words:
        return None
    install = shlex.join(["python", "-m", "pip", "install", *words])
    return f"python -m pip install 'pip>=25.1' && {install}" if groups else install

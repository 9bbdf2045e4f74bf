"""One tree as a side of a comparison: its paths, its variables, and the checks on what it runs."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gate.git import Git, Repository
from gate.trees import borrow, programs
from gate.trees.errors import WrongCodeError
from gate.trees.job import Job
from gate.trees.paths import PathMap, spellings
from gate.trees.python.interpreters import interpreters
from gate.trees.python.sources import Sources
from gate.trees.python.tree import PythonIsolation

# Tools and their caches serve both sides, even from inside the checkout.
_SHARED_VARIABLE = re.compile(r"(?:\w*CACHE(?:_?DIR|_HOME)?|(?:CARGO_|RUSTUP_|JAVA_)?HOME|GOPATH|GOROOT|TMPDIR)")
_CARGO_TARGET_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")
_SYMLINK_MODE = "120000"

_open: list["Isolation"] = []
"""The sides that exist now. Each must be kept from all the others."""


class Isolation:
    """The tree at `root`, which is the checkout itself or a commit beside it."""

    def __init__(self, repository: Repository, git: Git, folder: Path, scratch: Path, job: Job) -> None:
        self.root, self.checkout, self.folder = git.folder, repository.root, folder
        self.paths = self.paths_back = PathMap({})
        self.env: dict[str, str] = {}
        self.python: PythonIsolation | None = None
        self._repository, self._git, self._scratch, self._job = repository, git, scratch, job
        self._programs: dict[Path, bytes] | None = None

    def prepare(self, env: Mapping[str, str]) -> None:
        """Complete the tree, and derive its paths and variables from the checkout's `env`."""
        untracked = self._repository.git.text("ls-files", "--others", "--directory", "-z").split("\0")[:-1]
        moved = self._moved(env) if self.root != self.checkout else {}
        self.python = self._python(env, untracked)
        if self.python:
            moved |= self.python.create(self._job.setup)
        self.paths = PathMap(moved)
        # Of several spellings, the one that the command uses is the one that comes back in a case's name.
        written = [old for old in moved if old in str(self._job.command) and Path(old).is_absolute()]
        self.paths_back = PathMap({moved[old]: old for old in [*reversed(moved), *written]})
        self.env = {
            key: value if _SHARED_VARIABLE.fullmatch(key) else self.paths.text(value) for key, value in env.items()
        }
        if "GITHUB_WORKSPACE" in env:
            self.env["GITHUB_WORKSPACE"] = self._workspace(env["GITHUB_WORKSPACE"])
        if self.python:
            self.env |= self.python.environment(self.env)
        if self.root != self.checkout:
            borrow.node_modules(self.checkout, self.root, untracked, self.paths)
            self._repoint_links()
            self._repoint_files()
            programs.keep_to_tree(self._named_files(), self.root, self.checkout, self.paths)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Make it known to the other sides."""
        _open.append(self)
        try:
            yield
        finally:
            _open.remove(self)

    def before_setup(self) -> None:
        """Take over the results' folders, and the dependencies that another side has compiled by now."""
        if self.root == self.checkout:
            return
        for folder in ((self.folder / self.paths.text(name)).parent for name in self._job.results):
            if self.root in folder.parents and (self.checkout / folder.relative_to(self.root)).is_dir():
                folder.mkdir(parents=True, exist_ok=True)
        inside = self.folder.relative_to(self.root)
        for other in self._others():
            for workspace in (up for up in (inside, *inside.parents) if (other.root / up / "Cargo.lock").exists()):
                locks = [each.root / workspace / "Cargo.lock" for each in (other, self)]
                borrow.cargo_builds(other._cargo_target(workspace), self._cargo_target(workspace), locks)

    def after_setup(self) -> None:
        """Refuse a `setup` that has overwritten a program which another side built outside its tree."""
        self._programs = self._programs_outside()
        for other in self._others():
            for file, digest in (other._programs or {}).items():
                if self._programs.get(file, digest) != digest:
                    raise WrongCodeError(
                        f"`setup` builds {file} for both sides, so both would run the one that was built last; "
                        "build it inside the tree, and name it by a relative path"
                    )

    def verify(self) -> None:
        """Raise WrongCodeError if its processes have loaded another tree's code."""
        if self.python:
            others = {self.checkout, *(other.root for other in self._others())} - {self.root}
            self.python.verify(sorted(others), has_setup=bool(self._job.setup))

    def _others(self) -> list["Isolation"]:
        return [other for other in _open if other is not self and other.checkout == self.checkout]

    def _moved(self, env: Mapping[str, str]) -> dict[str, str]:
        moved = dict.fromkeys(spellings(self.checkout), str(self.root))
        # In one target folder, cargo would take the head's build for the base's.
        for target in (env[name] for name in _CARGO_TARGET_VARIABLES if Path(env.get(name, "")).is_absolute()):
            if not Path(target).resolve().is_relative_to(self.checkout):
                moved[target] = str(self.root / "target")
        return moved

    def _workspace(self, given: str) -> str:
        """With `path:`, the checkout is a folder of the workspace, and this tree lies as deep in its holder."""
        workspace = Path(given).resolve()
        if workspace not in self.checkout.parents:
            return self.paths.text(given)
        return str(self.root.parents[self.checkout.parents.index(workspace)])

    def _cargo_target(self, workspace: Path) -> Path:
        named = next((self.env[name] for name in _CARGO_TARGET_VARIABLES if name in self.env), None)
        return self.folder / named if named else self.root / workspace / "target"

    def _python(self, env: Mapping[str, str], untracked: list[str]) -> PythonIsolation | None:
        files = self._git.text("ls-files", "--recurse-submodules", "-z", "--", "*.py", "*.pyx").split("\0")[:-1]
        if not files:
            return None
        here = self.checkout / self.folder.relative_to(self.root)
        named = programs.named_files([self._job.command, self._job.setup], here, env)
        venvs = [self.checkout / name for name in untracked if (self.checkout / name / "pyvenv.cfg").exists()]
        return PythonIsolation(
            Sources(self.root, files), self.checkout, self._scratch, interpreters(named, venvs, env), untracked
        )

    def _repoint_links(self) -> None:
        """Turn committed links that name the checkout by its absolute path."""
        for entry in self._git.text("ls-files", "--stage", "-z").split("\0"):
            link = self.root / entry.partition("\t")[2]
            if entry.startswith(_SYMLINK_MODE) and link.is_symlink():
                target = str(link.readlink())
                if self.paths.text(target) != target:
                    link.unlink()
                    link.symlink_to(self.paths.text(target))

    def _repoint_files(self) -> None:
        """Turn the checkout's path in committed files, such as a script that another script calls."""
        # A path as short as /app may well be a route or an example.
        if len(self.checkout.parts) > 2:
            found = self._git.maybe("grep", "-I", "-l", "-z", "--fixed-strings", "-e", str(self.checkout)) or ""
            for name in found.split("\0")[:-1]:
                self.paths.rewrite(self.root / name)

    def _named_files(self, *, setup: bool = True) -> list[Path]:
        commands = [self._job.command, self._job.setup if setup else None]
        return programs.named_files([self.paths.command(each) for each in commands if each], self.folder, self.env)

    def _programs_outside(self) -> dict[Path, bytes]:
        if not self._job.setup:
            return {}
        return programs.programs_outside(self._named_files(setup=False), [self.root, self._scratch])

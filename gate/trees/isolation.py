"""One tree as a side of a comparison: its paths, its variables, and the checks on what it runs."""

import glob
import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from string import Template

from gate.git import Git, Repository
from gate.git.diff import changed_files, new_files
from gate.trees import cargo, place, programs
from gate.trees.errors import WrongCodeError
from gate.trees.ignored import Change, Ignored, is_code
from gate.trees.job import Job
from gate.trees.node import NodeModules
from gate.trees.outside import Outside
from gate.trees.paths import PathMap, spellings
from gate.trees.python.interpreters import environment_manager, interpreters, managed_environment
from gate.trees.python.sources import Sources
from gate.trees.python.tree import PythonIsolation, trim_hooks
from gate.trees.servers import EarlierServers, SetupServers
from gate.trees.watch import OpenedFiles

# Tools and their caches serve both sides, even from inside the checkout.
_SHARED_VARIABLE = re.compile(r"(?:\w*CACHE(?:_?DIR|_HOME)?|(?:CARGO_|RUSTUP_|JAVA_)?HOME|GOPATH|GOROOT|TMPDIR)")
_SYMLINK_MODE = "120000"
_INTERPRETED = re.compile(r"\.(?:py|[cm]?[jt]sx?|rb|php|pl|lua|jl|R|sh)$")
_MOST_WATCHED = 500
# The project may be speed-gate itself, and the running gate opens its own files.
_GATE = Path(__file__).resolve().parents[1]

_open: list["Isolation"] = []
"""The sides that exist now. Each must be kept from the code of all the others."""


class Isolation:
    """The tree in which `git` works, which is the checkout itself or a commit beside it."""

    def __init__(self, repository: Repository, git: Git, commit: str | None, scratch: Path, job: Job) -> None:
        self.root, self.checkout, self.scratch, self.job = git.folder, repository.root, scratch, job
        self.folder = self.root / Path.cwd().resolve().relative_to(self.checkout)
        self.tracked = git.text("ls-files", "--recurse-submodules", "-z").split("\0")[:-1]
        self.untracked = repository.git.text("ls-files", "--others", "--directory", "-z").split("\0")[:-1]
        """The checkout's files and whole folders that git does not track, ignored or not."""
        self.paths = self.paths_back = PathMap({})
        self.env: dict[str, str] = {}
        self.python: PythonIsolation | None = None
        self.servers: SetupServers | None = None
        self._repository, self._git, self._commit = repository, git, commit
        self._built_outside: dict[str, str | None] = {}
        self._cargo_folders: dict[str, Path] = {}
        self._node_modules: NodeModules | None = None
        self._earlier_servers: EarlierServers | None = None
        self._ignored: Ignored | None = None
        self._setup_began = 0
        self._starts = self._running = 0
        self._foreign_files: list[str] | None = None
        """The checkout's changed files that it opened in place of its own; None until it has run alone."""
        self._resources = ExitStack()

    @contextmanager
    def opened(self, env: Mapping[str, str]) -> Iterator[None]:
        """Derive its paths and variables from the checkout's `env`, and make it known to the other sides."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self._others():
            self._earlier_servers = EarlierServers(self.checkout)
        self._derive(env)
        _open.append(self)
        try:
            with self._resources:
                yield
        finally:
            _open.remove(self)

    @property
    def head(self) -> "Isolation | None":
        """The working tree, if that is another side."""
        return next((other for other in self._others() if other.root == self.checkout), None)

    @property
    def holder(self) -> Path:
        """The folder that stands for the one around the checkout."""
        return self.root.parents[self.checkout.parents.index(place.anchor(self.checkout))]

    @property
    def ignored(self) -> Ignored:
        """The same for all the trees of a run, so that they get the same inputs."""
        first = [*self._others(), self][0]
        if first._ignored is None:
            here = self.checkout / self.folder.relative_to(self.root)
            began = self.head._setup_began if self.head and self.job.setup else None
            results = [here / name for name in self.job.results]
            first._ignored = Ignored(self._repository.git, self._change() if self.head else None, began, results)
            first._resources.callback(first._ignored.opened.close)
        return first._ignored

    @property
    def any_side_has_daemons(self) -> bool:
        """Whether a `setup` has left a process running. This side's may have found that one, and relied on it."""
        return any(side.servers and side.servers.daemons for side in (self, *self._others()))

    def complete(self) -> None:
        """Give a temporary tree the checkout's inputs, and make its files name its own paths."""
        self.ignored.copy_inputs(self.root, self.paths)
        for folder in ((self.folder / self.paths.text(name)).parent for name in self.job.results):
            if self.root in folder.parents and (self.checkout / folder.relative_to(self.root)).is_dir():
                folder.mkdir(parents=True, exist_ok=True)
        self._repoint_links()
        self._repoint_files()
        commands = [self.paths.command(each) for each in (self.job.command, self.job.setup) if each]
        named = programs.named_files(commands, self.folder, self.env)
        scripts = programs.with_scripts(commands, self.folder, self.env)
        own_scripts = [file for file in scripts if file.resolve().is_relative_to(self.root)]
        programs.keep_to_tree([*named, *own_scripts], self.root, self.checkout, self.paths)

    def before_setup(self) -> None:
        """Copy the dependencies that the checkout has installed, or that another side has compiled by now."""
        if self.root == self.checkout:
            # By the file system's own clock, which lags behind the system's.
            with tempfile.TemporaryFile(dir=self.scratch) as file:
                self._setup_began = os.fstat(file.fileno()).st_mtime_ns
            return
        if any(Path(name).name == "node_modules" for name in self.untracked):
            tracked = self._repository.git.text("ls-files", "-z", "--", "*package.json").split("\0")
            self._node_modules = NodeModules(self.checkout, self.root, tracked, self._changed)
            self._node_modules.copy(self.untracked, self.paths, self.job.setup, self.folder)
        if self._cargo_folders:
            for other in (other for other in self._others() if other._cargo_folders):
                locks = [lock for side in (other, self) for lock in side._cargo_locks()]
                built, target = (list(side._cargo_folders.values())[-1] for side in (other, self))
                cargo.copy_dependencies(built, target, locks)

    def after_setup(self, mark: str) -> None:
        """Note what `setup` left outside the tree. Refuse it if that overwrote a program of another side."""
        if self._node_modules:
            self._node_modules.add_own_files()
        if not self.job.setup:
            return
        self.servers = SetupServers(mark, self.root)
        self._built_outside = self.outside().builds()
        for other in self._others():
            for file, digest in other._built_outside.items():
                if self._built_outside.get(file, digest) != digest:
                    raise WrongCodeError(
                        f"`setup` builds {file} for both sides, so both would run the one that was built last; "
                        "build it inside the tree and name it by a relative path, or build it in the benchmark command"
                    )

    @contextmanager
    def running(self) -> Iterator[None]:
        """Enter this around each run of the harness.

        The first time that a temporary tree runs while the working tree does not, this watches which version of each
        changed file is opened. That is evidence for any language, however the process was started.
        """
        if self.python and not self._starts:
            self.python.before_first_run()
        head = self.head
        is_watched = self.root != self.checkout and self._foreign_files is None and not (head and head._running)
        scripts = filter(_INTERPRETED.search, self._changed if is_watched else ())
        names = [name for name in scripts if not (self.checkout / name).is_relative_to(_GATE)][:_MOST_WATCHED]
        theirs, ours = (
            {file: name for name in names for file in _forms(root / name)} for root in (self.checkout, self.root)
        )
        heads_starts = head._starts if head else 0
        self._starts, self._running = self._starts + 1, self._running + 1
        try:
            with closing(OpenedFiles([*theirs, *ours])) as watch:
                yield
                opened = watch.so_far()
        finally:
            self._running -= 1
        if is_watched and heads_starts == (head._starts if head else 0):
            used = [{files[file] for file in opened.intersection(files)} for files in (theirs, ours)]
            self._foreign_files = sorted(used[0] - used[1])

    def verify(self, *, has_failed: bool = False) -> None:
        """Raise WrongCodeError if its processes have used another side's code, or have lacked what the head used."""
        self.verify_modules()
        if self._foreign_files:
            raise WrongCodeError(
                f"the commit {(self._commit or '')[:7]} ran the checkout's {self._foreign_files[0]} in place of its "
                "own; something that the command starts leads to the checkout, so install or link it in `setup`"
            )
        others = self._others()
        for other in others:
            if self.servers and other.servers:
                self.servers.check_against(other.servers)
        if self._earlier_servers and others:
            self._earlier_servers.check_unused()
        if self.head and not has_failed:
            named = programs.named_files([self.head.job.command], self.head.folder, self.head.env)
            loaded = self.head.python.own_modules if self.head.python else ()
            sources = [file for file in (*named, *loaded) if is_code(file.name) and file.is_relative_to(self.checkout)]
            self.ignored.check_unused(self.root, sources)
        if self.python:
            self.python.is_verified = True
            trim_hooks([side.python for side in (self, *others) if side.python])

    def verify_modules(self) -> None:
        """Raise WrongCodeError if its Python processes have loaded another tree's code."""
        if self.python:
            others = {self.checkout, *(other.root for other in self._others())} - {self.root}
            self.python.verify(sorted(others), has_setup=bool(self.job.setup))

    def outside(self) -> Outside:
        """What its commands name outside the tree."""
        command, setup = (self.paths.command(each) for each in (self.job.command, self.job.setup or ""))
        return Outside(command, setup, self.folder, self.env, [self.root, self.scratch])

    def neighbours_in_use(self) -> list[Path]:
        """The repositories beside the checkout that the tree's files name, as in `../library`."""
        links = {f"../{path.name}": path for path in self.holder.iterdir() if (path / ".git").exists()}
        links.pop(f"../{self.root.name}", None)
        patterns = [word for name in links for word in ("-e", name)]
        found = links and self._git.maybe("grep", "-I", "-h", "-o", "-w", "--fixed-strings", *patterns)
        return [links[name].resolve() for name in sorted(links.keys() & (found or "").splitlines())]

    @cached_property
    def _changed(self) -> list[str]:
        """The files that differ between its commit and the checkout, with new code that is not committed yet."""
        assert self._commit
        return [*changed_files(self._repository, self._commit), *filter(is_code, new_files(self._repository))]

    def _change(self) -> Change:
        seconds = self._repository.git.maybe("log", "--format=%at", f"{self._commit}..HEAD", "--") or ""
        # git's times are whole seconds.
        return Change(self._changed, min(((int(each) + 1) * 10**9 for each in seconds.split()), default=time.time_ns()))

    def _others(self) -> list["Isolation"]:
        return [other for other in _open if other is not self and other.checkout == self.checkout]

    def _derive(self, env: Mapping[str, str]) -> None:
        here = self.checkout / self.folder.relative_to(self.root)
        commands, is_temporary = [self.job.command, self.job.setup], self.root != self.checkout
        moved = dict.fromkeys(spellings(self.checkout), str(self.root)) if is_temporary else {}
        text = programs.text_of(commands, here, env)
        manager = environment_manager(text)
        if sources := [name for name in self.tracked if name.endswith((".py", ".pyx"))]:
            env = {**env, **managed_environment(manager, here, env)} if manager else env
            venvs = [self.checkout / name for name in self.untracked if (self.checkout / name / "pyvenv.cfg").exists()]
            pythons = interpreters(programs.with_scripts(commands, here, env), venvs, env)
            own = Sources(self.root, sources)
            self.python = PythonIsolation(own, self.checkout, self.scratch, pythons, self.untracked)
            moved |= self.python.create(self.job.setup, env)
        cargo_variables = self._separate_cargo_folders(moved, text, env)
        self.paths = PathMap(moved)
        # Of several spellings, the one that the command uses is the one that comes back in a case's name.
        written = [old for old in moved if old in str(self.job.command) and Path(old).is_absolute()]
        self.paths_back = PathMap({moved[old]: old for old in [*reversed(moved), *written]})
        self.env = {
            key: value if _SHARED_VARIABLE.fullmatch(key) else self.paths.text(value) for key, value in env.items()
        } | cargo_variables
        if "GITHUB_WORKSPACE" in env:
            self.env["GITHUB_WORKSPACE"] = self._workspace(env["GITHUB_WORKSPACE"])
        if self.python:
            self.python.attach(self.env, is_managed=bool(manager))
        if is_temporary:
            place.link_neighbours(self.holder, self.checkout, self.paths)

    def _separate_cargo_folders(self, moved: dict[str, str], text: str, env: Mapping[str, str]) -> dict[str, str]:
        """Add cargo's folders outside a temporary tree to `moved`. Returns the variables that replace them."""
        manifests = [self.root / name for name in self.tracked if name.rpartition("/")[2] == "Cargo.toml"]
        if manifests:
            nearest = min(manifests, key=lambda path: (not self.folder.is_relative_to(path.parent), len(path.parts)))
            self._cargo_folders = cargo.build_folders(nearest.parent, env)
        if self.root == self.checkout:
            return {}
        target = str(self.root / "target")
        shared = {name: path for name, path in self._cargo_folders.items() if not path.is_relative_to(self.holder)}
        for folder in (*cargo.folders_named(text, env), *map(str, shared.values())):
            if not Path(Template(folder).safe_substitute(env)).expanduser().resolve().is_relative_to(self.checkout):
                moved[folder] = target
        variables = {
            name: moved.get(str(path)) or PathMap(moved).text(str(path.resolve())) for name, path in shared.items()
        }
        self._cargo_folders |= {name: Path(folder) for name, folder in variables.items()}
        return variables

    def _cargo_locks(self) -> list[Path]:
        return [up / "Cargo.lock" for up in (self.folder, *self.folder.parents) if up.is_relative_to(self.root)]

    def _workspace(self, given: str) -> str:
        """With `path:`, the checkout is a folder of the workspace, and this tree lies as deep in its holder."""
        workspace = Path(given).resolve()
        if workspace not in self.checkout.parents:
            return self.paths.text(given)
        return str(self.root.parents[self.checkout.parents.index(workspace)])

    def _repoint_links(self) -> None:
        """Change committed links that name the checkout by its absolute path."""
        for entry in self._git.text("ls-files", "--stage", "-z").split("\0"):
            if entry.startswith(_SYMLINK_MODE) and (link := self.root / entry.partition("\t")[2]).is_symlink():
                target = str(link.readlink())
                if self.paths.text(target) != target:
                    link.unlink()
                    link.symlink_to(self.paths.text(target))

    def _repoint_files(self) -> None:
        """Replace the checkout's path in committed files, such as a script that another script calls."""
        # A path as short as /app may well be a route or an example.
        if len(self.checkout.parts) > 2:
            found = self._git.maybe("grep", "-I", "-l", "-z", "--fixed-strings", "-e", str(self.checkout)) or ""
            for name in found.split("\0")[:-1]:
                self.paths.rewrite(self.root / name)


def _forms(source: Path) -> list[Path]:
    """A source file, and the bytecode that Python opens in its place."""
    return [source, *source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc")]

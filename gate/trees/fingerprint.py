"""Everything beside the commit and `setup` that can change a build. A saved build is used only while it is the same."""

import os
import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gate.model import GateError
from gate.process import Program, output_of
from gate.trees import node
from gate.trees.isolation import Isolation
from gate.trees.outside import MOST_FILES, digest, files_in, identity
from gate.trees.python.installed import local_distributions
from gate.trees.state import short_digest

# These differ between two jobs or two terminals. One that `setup` names counts all the same.
_VARIABLE_OF_THE_SESSION = re.compile(
    r"(?:GITHUB|GITEA|FORGEJO|RUNNER|ACTIONS?|CI|BUILDKITE|CIRCLE|SPEED_GATE|SSH|XDG_SESSION|TERM|TMUX|ITERM|VSCODE|SYSTEMD"
    r"|MEMORY_PRESSURE|PYTEST)_.*|_|(?:OLD)?PWD|SHLVL|TERM|TMUX|COLUMNS|LINES|WINDOWID|HOSTNAME|INVOCATION_ID"
    r"|JOURNAL_STREAM"
)
# What these change lies outside the tree, where a copy of the tree does not bring it back.
_CHANGES_THE_MACHINE = re.compile(
    r"\b(?:docker|podman|kubectl|systemctl|psql|mysql|mongosh|redis-cli|createdb|publishToMavenLocal)\b"
    r"|\b(?:mvnw?|conda|mamba|micromamba|gem)\b.*\binstall\b|\b(?:npm|pnpm|yarn)\b.*\s(?:link|-g|--global)\b"
    r"|--(?:user|system)\b(?!-)"
)
# A version manager's launcher stays the same when the compiler behind it changes, so each is asked.
_COMPILERS = {
    (".rs",): ["rustc -vV"],
    (".go",): ["go env GOVERSION GOFLAGS GOAMD64 GOEXPERIMENT CGO_ENABLED"],
    (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs"): ["cc --version", "c++ --version"],
    (".js", ".mjs", ".ts", ".tsx"): ["node --version"],
    (".java", ".kt", ".scala"): ["java --version"],
    (".cs", ".fs"): ["dotnet --version"],
}
_BUILD_PROGRAMS = ("gcc", "g++", "clang", "clang++", "ld", "cmake", "make", "ninja")
_VERSION_SECONDS = 60


class Fingerprint:
    """For a tree that is prepared, and whose `setup` has not run yet."""

    def __init__(self, tree: Isolation) -> None:
        self._tree = tree
        self._outside = tree.outside()
        self._setup = self._outside.setup
        self._fixed = [*self._machine(), *self._variables(), *self._installed_packages(), *self._inputs()]

    def now(self) -> str | None:
        """None if the build cannot be used again. Files outside the tree count as they are at this moment."""
        if _CHANGES_THE_MACHINE.search(self._setup):
            return None
        named = [*self._outside.named_by_setup(), *self._tree.neighbours_in_use()]
        groups = [files_in(path) for path in named]
        if any(len(files) >= MOST_FILES for files in groups):
            return None
        return short_digest([self._fixed, self._outside.builds(), [list(map(identity, files)) for files in groups]])

    def _machine(self) -> Iterator[object]:
        tree = self._tree
        yield platform.machine(), platform.libc_ver()
        with suppress(OSError):
            # For builds with -march=native.
            yield re.findall(r"^(?:flags|Features)\s*:.*", Path("/proc/cpuinfo").read_text("utf-8"), re.MULTILINE)[:1]
        suffixes = {name[name.rfind(".") :] for name in tree.tracked}
        for line in (line for kinds, lines in _COMPILERS.items() if suffixes.intersection(kinds) for line in lines):
            with suppress(GateError):
                if shutil.which(line.split()[0], path=tree.env.get("PATH")):
                    yield output_of(Program(line.split(), tree.folder, tree.env), _VERSION_SECONDS)
        for name in (*_BUILD_PROGRAMS, tree.env.get("CC"), tree.env.get("CXX"), tree.env.get("RUSTC_WRAPPER")):
            if found := name and shutil.which(name, path=tree.env.get("PATH")):
                yield identity(Path(found).resolve())
        cargo_home = Path(tree.env.get("CARGO_HOME") or Path.home() / ".cargo")
        yield digest(cargo_home / "config.toml")

    def _variables(self) -> Iterator[object]:
        for name, value in sorted(self._tree.env.items()):
            if not _VARIABLE_OF_THE_SESSION.fullmatch(name) or re.search(rf"\$[{{(]?{re.escape(name)}\b", self._setup):
                yield name, value

    def _installed_packages(self) -> Iterator[object]:
        """Those that the tree sees, and those that the head's `setup` got: a version that is not pinned may be new."""
        tree = self._tree
        sites = [Path(site) for python in (tree.python.pythons if tree.python else ()) for site in python.path]
        if tree.python:
            yield [(python.base_executable, python.version) for python in tree.python.pythons]
            # The saved overlays hold this source, which also says where each of them lies.
            yield tree.python.hook_source(reporting=True)
        if tree.head and tree.head.python:
            sites += [overlay.site for overlay in tree.head.python.overlays]
        for site in sites:
            # The project's own version number may change with every commit.
            own = {each.record for each in local_distributions(site) if each.source.is_relative_to(tree.checkout)}
            if names := sorted(path.name for path in set(site.glob("*.dist-info")) - own):
                yield names
        for folder in (tree.checkout / name for name in tree.untracked if Path(name).name == "node_modules"):
            for parent, folders, files in os.walk(folder):
                folders[:] = sorted(set(folders) - set(node.CACHES))
                yield [(name, Path(parent, name).lstat().st_size) for name in sorted(files) if name[0] != "."]
        yield [digest(tree.checkout / name) for name in tree.untracked if name.endswith(".lock")]

    def _inputs(self) -> Iterator[object]:
        yield [(name, digest(self._tree.checkout / name)) for name in sorted(self._tree.ignored.input_files)]

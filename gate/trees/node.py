"""Gives a tree its own node_modules: the checkout's installed packages, with its own code for the project's."""

import filecmp
import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.trees.errors import WrongCodeError
from gate.trees.paths import PathMap

# They hold what was built from the head's sources.
CACHES = (".cache", ".vite", ".vite-temp", ".vitest")
_LOCAL_VERSION = ("file:", "link:", "portal:", "workspace:", "./", "../")
_CLEAN_INSTALL = re.compile(r"\s*npm (?:ci|clean-install)\b(?!.*(?:--prefix|--workspace|\s-w\b))")


class NodeModules:
    """The copies for the tree at `root`. `changed` are the files that differ between it and the checkout."""

    def __init__(self, checkout: Path, root: Path, tracked: Sequence[str], changed: Sequence[str]) -> None:
        self._checkout, self._root, self._changed = checkout, root, changed
        self._sources: dict[str, Path] = {}
        """The folder of each of the project's own packages, from the root, by the name that it is installed as."""
        self._installed_by_path: set[str] = set()
        self._own_copies: dict[Path, Path] = {}
        for manifest in (Path(name) for name in tracked if name.rpartition("/")[2] == "package.json"):
            self._read_manifest(manifest)

    def copy(self, untracked: Sequence[str], paths: PathMap, setup: str | None, folder: Path) -> None:
        """Make real copies. Through links, hard or soft, the tree's commands could change the user's files."""
        for name in untracked:
            source, target = self._checkout / name, self._root / name
            is_deleted_by_setup = target.parent == folder and _CLEAN_INSTALL.match(setup or "")
            is_wanted = source.name == "node_modules" and target.parent.is_dir() and not is_deleted_by_setup
            if is_wanted and source.is_dir() and not target.exists():
                self._copy_folder(source, target, paths, has_setup=bool(setup))
        self.add_own_files()

    def add_own_files(self) -> None:
        """Fill the copies of the project's own packages from this tree. After `setup`, that adds what it built."""
        for copy, source in self._own_copies.items():
            for name in _files(source):
                if not os.path.lexists(copy / name):
                    (copy / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(source / name, copy / name)

    def _read_manifest(self, manifest: Path) -> None:
        content = _manifest(self._checkout / manifest)
        if isinstance(name := content.get("name"), str):
            self._sources.setdefault(name, manifest.parent)
        for section in (value for key, value in content.items() if key.lower().endswith("dependencies")):
            for package, version in section.items() if isinstance(section, dict) else ():
                if str(version).startswith(_LOCAL_VERSION):
                    self._installed_by_path.add(package)
                    folder = Path(os.path.normpath(manifest.parent / version.rpartition(":")[2]))
                    if not folder.is_absolute() and ".." not in folder.parts and (self._checkout / folder).is_dir():
                        self._sources[package] = folder

    def _copy_folder(self, source: Path, target: Path, paths: PathMap, *, has_setup: bool) -> None:
        target.mkdir()
        package = re.search(r"/node_modules/((?:@[^/]+/)?[^/.@][^/]*)$", source.as_posix())
        is_own = bool(package and self._holds_the_heads_code(package[1], source, has_setup=has_setup))
        if package and is_own and package[1] in self._sources:
            self._own_copies[target] = self._root / self._sources[package[1]]
        for entry in os.scandir(source):
            copy = target / entry.name
            if is_own and entry.name != "node_modules":
                continue
            if entry.is_symlink() or _is_junction(entry):
                _link(copy, paths.text(str(Path(entry).readlink()).removeprefix("\\\\?\\")), entry)
            elif entry.is_dir():
                if entry.name not in CACHES:
                    self._copy_folder(Path(entry), copy, paths, has_setup=has_setup)
            else:
                shutil.copy2(entry, copy)
                # The package managers' records and pnpm's launchers hold absolute paths.
                if entry.name.startswith(".") or source.name == ".bin":
                    paths.rewrite(copy)

    def _holds_the_heads_code(self, package: str, installed: Path, *, has_setup: bool) -> bool:
        """Whether an installed package is a copy of the checkout's files, and not one from a registry."""
        if package not in self._sources:
            # Without a manifest, a script has put it there.
            if (installed / "package.json").exists():
                return False
            changed = [self._checkout / name for name in self._changed if (self._checkout / name).is_file()]
            return any(_same(installed / name, file) for name in _files(installed) for file in changed)
        source = self._checkout / self._sources[package]
        shared = [name for name in _files(installed) if (source / name).is_file() and name != "package.json"]
        differing = [name for name in shared if not _same(installed / name, source / name)]
        if package not in self._installed_by_path:
            return not differing and (bool(shared) or _same(installed / "package.json", source / "package.json"))
        stale = [name for name in differing if (self._sources[package] / name).as_posix() in self._changed]
        if stale and not has_setup:
            raise WrongCodeError(
                f"the head would run an old copy of {(self._sources[package] / stale[0]).as_posix()} from "
                "node_modules; install the packages again, or do that in `setup`"
            )
        return True


def _manifest(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(content := json.loads(file.read_bytes()), dict):
            return content
    return {}


def _files(package: Path) -> list[str]:
    """A package's files from its folder, without those of its dependencies."""
    found = []
    for parent, folders, files in os.walk(package):
        folders[:] = [name for name in folders if name not in ("node_modules", ".git")]
        found += [Path(parent, name) for name in files if name != ".git"]
    return [file.relative_to(package).as_posix() for file in found if file.is_file()]


def _same(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)


def _is_junction(entry: "os.DirEntry[str]") -> bool:
    """On Windows, pnpm and npm link packages by junctions, which Python does not count as symbolic links."""
    if sys.platform != "win32":
        return False
    else:  # noqa: RET505  (mypy needs the branch)
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


def _link(link: Path, target: str, like: "os.DirEntry[str]") -> None:
    if sys.platform == "win32" and not like.is_symlink():
        import _winapi  # A symbolic link needs a privilege there, and a junction does not.

        # A junction's target must exist, and a workspace package that the change adds is absent from the base.
        Path(target).mkdir(parents=True, exist_ok=True)
        _winapi.CreateJunction(target, str(link))
    else:
        link.symlink_to(target, target_is_directory=like.is_dir())

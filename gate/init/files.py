"""The project's files, committed or not, from which `init` guesses how to build and run it."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from gate.git import Git

# Other people's code, whose benchmarks are not the project's.
_FOREIGN_FOLDERS = {"_deps", "extern", "external", "node_modules", "site-packages", "third_party", "vendor"}


@dataclass(frozen=True)
class Files:
    """A project in `folder`, within the repository at `root`. Names count from `folder`."""

    root: Path
    folder: Path
    in_git: bool = True

    @cached_property
    def _names(self) -> list[PurePosixPath]:
        if self.in_git:
            listed = Git(self.folder).text("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        else:
            listed = [path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*")]
        names = (PurePosixPath(name) for name in set(listed) if name)
        own = (name for name in names if _FOREIGN_FOLDERS.isdisjoint(name.parts))
        return sorted(own, key=lambda name: (len(name.parts), name))

    def named(self, *patterns: str) -> list[PurePosixPath]:
        """The files whose last part matches one of the globs, those nearest to the top first."""
        return [name for name in self._names if any(fnmatch(name.name, pattern) for pattern in patterns)]

    def matches(self, regex: str, *patterns: str) -> dict[PurePosixPath, int]:
        """How often the regex is found in each of those files that has it."""
        counts = {name: len(re.findall(regex, self.text(name))) for name in self.named(*patterns)}
        return {name: count for name, count in counts.items() if count}

    def has(self, name: str | os.PathLike[str]) -> bool:
        """Whether that file exists."""
        return (self.folder / name).is_file()

    def text(self, name: str | os.PathLike[str]) -> str:
        """A file's text; empty if it cannot be read."""
        with suppress(OSError):
            return (self.folder / name).read_text("utf-8-sig", errors="replace")
        return ""

    def table(self, name: str | os.PathLike[str]) -> dict[str, Any]:
        """A TOML or JSON file. It counts as empty if it is broken: the project's own tools explain that better."""
        with suppress(ValueError, RecursionError):
            table = (tomllib.loads if Path(name).suffix == ".toml" else json.loads)(self.text(name))
            return table if isinstance(table, dict) else {}
        return {}

    def nearest(self, *names: str) -> Path | None:
        """The first file with one of these names, in the folder or above it."""
        return next((up / name for up in self.upwards() for name in names if (up / name).is_file()), None)

    def upwards(self) -> Iterator[Path]:
        """The folder and its parents, up to the root."""
        return (up for up in (self.folder, *self.folder.parents) if up.is_relative_to(self.root))

    def from_root(self, path: Path) -> str:
        """A path as the input of a `uses` step must spell it."""
        return path.relative_to(self.root).as_posix()

    def from_folder(self, path: Path) -> str:
        """A path as a command must spell it."""
        return Path(os.path.relpath(path, self.folder)).as_posix()


def section(table: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """The table under these keys; empty if something else is there."""
    for key in keys:
        found = table.get(key)
        table = found if isinstance(found, dict) else {}
    return dict(table)


def strings(value: object) -> list[str]:
    """The strings in what should be a list of them."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []

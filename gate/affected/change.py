"""The files that a change touches, and what kind of file each is."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath

from gate.git import Repository
from gate.git.diff import changed_files

_COMPILED = re.compile(r"\.(?:c|cc|cpp|cxx|cu|h|hh|hpp|hxx|cuh|inl|ipp|rs|go|[sS])$")
_DOCUMENT = re.compile(r"(?:^|/)(?:README|CHANGE|LICEN[SC]E|NEWS|AUTHORS)[A-Z]*(?:\.txt)?$|\.(?:md|rst|adoc)$")
_MOST_SOURCE_BYTES = 2**20


def is_compiled(name: str) -> bool:
    """Whether it is source code that a compiler turns into a program."""
    return bool(_COMPILED.search(name))


def is_document(name: str) -> bool:
    """Whether it is written for people."""
    return bool(_DOCUMENT.search(name))


def source_text(file: Path) -> str:
    """The start of a plain file; nothing for a link, which could lead to a device or a pipe."""
    if file.is_symlink() or not file.is_file():
        return ""
    with file.open("rb") as opened:
        return opened.read(_MOST_SOURCE_BYTES).decode(errors="replace")


class Change:
    """From the commit `base` to the commit `head`, or else to the working tree. Its paths start at the root.

    `results` are what the harness writes, as seen from the current folder. Reading it can raise GitError.
    """

    def __init__(self, repository: Repository, base: str, head: str | None = None, results: Sequence[str] = ()) -> None:
        self.repository, self.base, self.head = repository, base, head
        self.folder = PurePosixPath(Path.cwd().resolve().relative_to(repository.root).as_posix())
        """The project's folder."""
        self._results = [Path(name).resolve() for name in results]

    @cached_property
    def files(self) -> list[str]:
        """Added, edited and deleted. A renamed file is there under both names."""
        names = changed_files(self.repository, self.base, self.head)
        if self.head is None:
            untracked = self.repository.git.text("ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
            names += [name.rstrip("/") for name in untracked if not self._is_left_over(name)]
        return sorted(set(names))

    def is_result(self, name: str) -> bool:
        """Whether the harness writes this file."""
        file = self.repository.root / name
        return any(file == each or fnmatch(str(file), str(each)) for each in self._results)

    def is_folder(self, name: str) -> bool:
        """Whether it stands for many files: a submodule, another repository, or a link to a folder."""
        return (self.repository.root / name).is_dir()

    def in_project(self) -> dict[str, str]:
        """The files below the project's folder, by their paths from there."""
        paths = map(PurePosixPath, self.files)
        return {str(path.relative_to(self.folder)): str(path) for path in paths if path.is_relative_to(self.folder)}

    def text(self, name: str) -> str:
        """A file's text before the change, followed by its text after it."""
        # git reads one name from each line.
        commits = [] if "\n" in name else [f"{commit}:{name}" for commit in (self.base, self.head) if commit]
        stored = [(data or b"").decode(errors="replace") for data in self.repository.online.objects(commits)]
        return "\n".join([*stored, "" if self.head else source_text(self.repository.root / name)])

    def _is_left_over(self, name: str) -> bool:
        return self.is_result(name) or "__pycache__" in name.split("/")

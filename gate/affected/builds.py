"""What two prepared trees have in common, and the files in which they differ."""

import filecmp
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from gate.affected.change import Change
from gate.model import Run
from gate.process import Command
from gate.trees import Tree

# No compiled program reads these, and they are large.
_IRRELEVANT = ("node_modules", "site-packages", "__pycache__", "CMakeFiles", "incremental", ".fingerprint")
_MOST_BYTES_READ = 2**28
_LINK_MODE = "120000"


class Builds:
    """The benchmark programs that are the same on both sides, and read nothing that differs. Here: none."""

    not_run: Sequence[str] = ()
    """The benchmarks that `first_command` leaves out."""
    first_command: Callable[[Tree], Command] | None = None
    """The command for the head's first run, if that need not be the user's whole command."""
    compared_command: Callable[[Tree], Command] | None = None
    """The same for the runs that compare the two sides."""
    leaves_nothing_to_run = False
    base_has_no_other_cases = False
    """If all the head's cases are identical, a run of the base could not show a case that the head has lost."""

    def identical(self, runs: Sequence[Run]) -> list[tuple[Run, str]]:
        """Those benchmarks of the head's first run."""
        return []

    def close(self) -> None:
        """Release what it holds."""


class Differences:
    """Of two trees after `setup`, so what that has generated or built counts too. Paths start at the roots."""

    def __init__(self, change: Change, head: Tree, base: Tree) -> None:
        self.change, self.head, self.base = change, head, base

    @cached_property
    def candidates(self) -> list[str]:
        """The files that may differ: the change's own, and all that either tree has besides its commit's."""
        names = set(self.change.files)
        for tree in self.head, self.base:
            git = self.change.repository.online_in(tree.root)
            listed = git.text("ls-files", "-z", "--others", "--modified", *(f"--exclude={x}" for x in _IRRELEVANT))
            names.update(name.rstrip("/") for name in listed.split("\0")[:-1])
        return sorted(name for name in names if not self.change.is_result(name))

    @cached_property
    def links(self) -> list[Path]:
        """The head's symbolic links, by which a file can be read under another path."""
        staged = self.change.repository.online_in(self.head.root).text("ls-files", "--stage", "-z").split("\0")
        tracked = (entry.partition("\t")[2] for entry in staged if entry.startswith(_LINK_MODE))
        return [file for name in (*tracked, *self.candidates) if (file := self.head.root / name).is_symlink()]

    def differs(self, name: str) -> bool:
        """Whether a file differs in more than the path of its own tree. A folder is not looked into."""
        head, base = self.head.root / name, self.base.root / name
        if not (os.path.lexists(head) and os.path.lexists(base)):
            return os.path.lexists(head) or os.path.lexists(base)
        if head.is_dir() and base.is_dir():
            return name in self.change.files
        if not (head.is_file() and base.is_file()) or head.stat().st_mode & 0o100 != base.stat().st_mode & 0o100:
            return True
        if filecmp.cmp(head, base, shallow=False):
            return False
        is_large = max(head.stat().st_size, base.stat().st_size) > _MOST_BYTES_READ
        return is_large or not self.are_alike(head.read_bytes(), base.read_bytes())

    def are_alike(self, head: bytes, base: bytes) -> bool:
        """Whether two files' contents are the same once both name the same tree."""
        return head == base.replace(bytes(self.base.root), bytes(self.head.root))

    def name_of(self, file: Path) -> str | None:
        """The path of one of the head's files from its root."""
        return file.relative_to(self.head.root).as_posix() if file.is_relative_to(self.head.root) else None

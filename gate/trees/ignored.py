"""The checkout's files that git ignores. Inputs are copied to the other trees, and builds of the head are not.

Neither mistake is safe. Without an input, the base does less work than the head. With the head's build, it runs the
head's code. So what is not clearly an input is held back, and the run is refused if only the head then uses it.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gate.git import Git
from gate.trees.errors import WrongCodeError
from gate.trees.paths import PathMap
from gate.trees.python.sources import VERSION_FILES
from gate.trees.watch import OpenedFiles

_INPUT_WORD = re.compile(
    r"(?:test|bench)?(?:data(?:set)?|corpus|corpora|fixture|input|sample|download|workload|weight|vendor|party)s?"
)
_BUILD_WORD = re.compile(r"builds?|built|dist|out|output|target|gen|generated|compiled|bin|obj|results?")
_CODE = re.compile(
    r"\.(?:[ao]|so(?:\.\d+)*|dylib|dll|exe|lib|obj|rlib|pyd|node|wasm|class|jar|whl|beam|cmake|ninja"
    r"|py[cx]?|[cm]?[jt]sx?|[ch](?:c|h|pp|xx)?|go|rs|java|kt|cs|rb|php|lua|sh)$"
)
_PROSE = re.compile(r"(?:^|/)(?:README|CHANGE|LICEN[SC]E|NEWS)[A-Z]*(?:\.txt)?$|\.(?:md|rst|adoc)$")
# Other modules see to these, or each tree makes its own.
_HANDLED_ELSEWHERE = re.compile(r"node_modules|__pycache__|.*\.egg-info|.*\.pyc")
_SIGNS_OF_A_TOOL = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_MOST_BYTES = 2 * 2**30
_MOST_FILES = 100_000
_MOST_WATCHED = 4000


def is_code(name: str) -> bool:
    """Whether a file's name is that of source code or of compiled code."""
    return bool(_CODE.search(name))


class _Entry(NamedTuple):
    """An ignored file, or a folder that is ignored as a whole."""

    name: str
    files: dict[str, os.stat_result]

    @property
    def is_hidden(self) -> bool:
        return Path(self.name).name.startswith(".")

    @property
    def size(self) -> int:
        return sum(each.st_size for each in self.files.values())

    @property
    def touched(self) -> int:
        """When its newest file appeared or changed. Unpacking an archive cannot set this clock back."""
        return max(max(each.st_ctime_ns, each.st_mtime_ns) for each in self.files.values())

    @property
    def has_code(self) -> bool:
        programs = (name for name, each in self.files.items() if stat.S_ISREG(each.st_mode) and each.st_mode & 0o100)
        return any(map(_CODE.search, self.files)) or any(not Path(name).suffix for name in programs)


class Change(NamedTuple):
    """What the head has changed."""

    files: Sequence[str]
    first_commit_ns: int
    """No commit of the change is older. A file's own time says less, since switching branches renews it."""


class Ignored:
    """Sorts the ignored files once for all the trees of a run. `change` is None if the checkout is not a side.

    Left out are the `results`, and what the head's `setup` has written since `setup_began`: each tree makes its own.
    """

    def __init__(self, git: Git, change: Change | None, setup_began: int | None, results: Sequence[Path]) -> None:
        self._checkout, self._change = git.folder, change
        self._inputs: list[_Entry] = []
        self._held_back: list[_Entry] = []
        room = _MOST_BYTES
        for entry in sorted(self._entries(git, setup_began, results), key=lambda entry: entry.size):
            if self._is_input(entry) and entry.size <= room and len(entry.files) < _MOST_FILES:
                self._inputs.append(entry)
                room -= entry.size
            elif not entry.is_hidden:
                self._held_back.append(entry)
        watched = (name for entry in self._held_back for name in islice(entry.files, _MOST_WATCHED // 4))
        self.opened = OpenedFiles(self._checkout / name for name in islice(watched, _MOST_WATCHED) if change)

    @property
    def input_files(self) -> list[str]:
        """From the root."""
        return [name for entry in self._inputs for name in entry.files]

    def unchanged_inputs(self, root: Path) -> list[Path]:
        """The copies in a tree that its `setup` has left as they were. A saved build need not hold them."""
        copies = {root / name: before for entry in self._inputs for name, before in entry.files.items()}
        return [file for file, old in copies.items() if file.exists() and file.lstat().st_mtime_ns == old.st_mtime_ns]

    def check_unused(self, root: Path, sources: Sequence[Path]) -> None:
        """Refuse a tree that ran without a file which the head opened, or which the head's loaded `sources` name."""
        absent = [entry for entry in self._held_back if not os.path.lexists(root / entry.name)]
        if not absent or not self._change:
            return
        text = b"\n".join(file.read_bytes() for file in sources if file.is_file())
        quoted = {os.fsdecode(name) for name in re.findall(rb"""([\w.-]+\.\w+)["']""", text)}
        opened = self.opened.so_far().union(sources)
        for name, before in (item for entry in absent for item in entry.files.items()):
            file = self._checkout / name
            is_used = (file.name in quoted and not _CODE.search(name)) or file in opened
            # A file that the head has written since is one of its outputs.
            if is_used and file.exists() and file.lstat().st_mtime_ns == before.st_mtime_ns:
                raise WrongCodeError(
                    f"the head uses {name}, which git ignores and which may be built from the head's code, but the "
                    "base ran without it; make it in `setup`, or move it to a folder named data if it is an input"
                )

    def _is_input(self, entry: _Entry) -> bool:
        words, is_folder = re.split(r"[^a-z]+", entry.name.lower()), entry.name.endswith("/")
        is_named_build = any(map(_BUILD_WORD.fullmatch, words))
        # A hidden file holds settings, as .env does. A hidden folder holds the state of some tool.
        if not is_named_build and (any(map(_INPUT_WORD.fullmatch, words)) or (entry.is_hidden and not is_folder)):
            return is_folder or not entry.has_code
        if entry.has_code or entry.is_hidden or not self._change:
            return False
        if self._code_edited is None:
            return True
        return not is_named_build and entry.touched < self._code_edited

    @cached_property
    def _code_edited(self) -> int | None:
        """A moment before the change could go into any build. None if it edits only documents."""
        assert self._change
        code = [self._checkout / name for name in self._change.files if not _PROSE.search(name)]
        edited = min((file.stat().st_mtime_ns for file in code if file.exists()), default=0)
        return min(edited, self._change.first_commit_ns) if code else None

    def _entries(self, git: Git, setup_began: int | None, results: Sequence[Path]) -> Iterator[_Entry]:
        listed = git.text("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
        folder = "\0"
        for name in sorted(listed.split("\0")[:-1]):
            if name.startswith(folder) or Path(name).name in VERSION_FILES:
                continue
            folder = name if name.endswith("/") else folder
            files = {}
            for file in islice(_walk(self._checkout / name), _MOST_FILES):
                with suppress(OSError):
                    found = file.lstat()
                    is_result = any(file == each or fnmatch(str(file), str(each)) for each in results)
                    if not is_result and not (setup_began and found.st_ctime_ns >= setup_began):
                        files[file.relative_to(self._checkout).as_posix()] = found
            if files:
                yield _Entry(name, files)

    def copy_inputs(self, root: Path, paths: PathMap) -> None:
        """Copy those that the tree lacks. Real copies, so that its commands cannot change the user's files."""
        for name in self.input_files:
            source, copy = self._checkout / name, root / name
            if os.path.lexists(copy) or not copy.resolve().is_relative_to(root):
                continue
            with suppress(FileNotFoundError, PermissionError, FileExistsError, NotADirectoryError):
                copy.parent.mkdir(parents=True, exist_ok=True)
                if source.is_symlink():
                    # A relative link that leaves the checkout would lead nowhere from the tree.
                    copy.symlink_to(paths.text(str(source.resolve())))
                elif source.is_file():
                    shutil.copy2(source, copy)
                    if copy.name.startswith("."):
                        paths.rewrite(copy)


def _walk(path: Path) -> Iterator[Path]:
    if _HANDLED_ELSEWHERE.fullmatch(path.name) or path.name == ".git":
        return
    with suppress(OSError):
        if any((path / sign).exists() for sign in _SIGNS_OF_A_TOOL):
            return
        if path.is_symlink() or not path.is_dir():
            yield path
        else:
            for inner in path.iterdir():
                yield from _walk(inner)

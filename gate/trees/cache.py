"""Keeps a copy of each tree as `setup` left it, so that a commit is built once.

Builds hold absolute paths, so a copy is restored to the folders that it was taken from. No harness ever runs in the
copy itself.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from gate.model import GateError
from gate.trees.leftovers import delete_folder
from gate.trees.state import locked, short_digest

SIZE_VARIABLE = "SPEED_GATE_CACHE_MB"
_DEFAULT_MB = 4096
_MOST_BUILDS = 16
_LONGEST_SECONDS = 7 * 24 * 3600
"""A build may depend on something that the gate cannot see, such as a download, so none is used for longer."""


class Record(NamedTuple):
    """What is known of one saved build. It is written last, so a copy without one is incomplete."""

    holder: str
    scratch: str
    fingerprint: str
    size: int
    built: float


class CachedBuild:
    """The place in the cache for the build that `key` describes."""

    def __init__(self, state: Path, key: object) -> None:
        self._state, self._folder = state, state / "builds" / short_digest(key)
        given = os.environ.get(SIZE_VARIABLE) or str(_DEFAULT_MB)
        if not given.isdecimal():
            raise GateError(f"{SIZE_VARIABLE} is not a whole number; give the megabytes that saved builds may take")
        self._limit = int(given) * 2**20
        self.record = _record(self._folder) if self._limit else None

    def was_made_in(self, holder: Path, scratch: Path) -> bool:
        """Whether there is a saved build, and it belongs in these folders."""
        return self.record is not None and (self.record.holder, self.record.scratch) == (str(holder), str(scratch))

    def restore(self, fingerprint: str, folders: Sequence[Path]) -> bool:
        """Replace the contents of the folders by the saved ones, if those were built under the same conditions."""
        with self._locked():
            record = _record(self._folder)
            if not record or record != self.record or record.fingerprint != fingerprint:
                return False
            copies = [self._folder / str(number) for number in range(len(folders))]
            if sum(_size(copy, ()) for copy in copies) != record.size:
                return False
            for copy, folder in zip(copies, folders, strict=True):
                for path in folder.iterdir():
                    if path.is_dir() and not path.is_symlink():
                        delete_folder(path)
                    elif path.name != ".git":
                        path.unlink()
                try:
                    shutil.copytree(copy, folder, symlinks=True, dirs_exist_ok=True)
                except OSError:
                    _delete(self._folder)
                    raise
            os.utime(self._folder / "record.json")
            return True

    def save(
        self, holder: Path, scratch: Path, fingerprint: str, folders: Sequence[Path], left_out: Collection[Path]
    ) -> None:
        """Copy the folders, if they fit. If that fails, the next run only has to build again."""
        left_out = {*left_out, *(folder / ".git" for folder in folders)}
        with suppress(OSError), self._locked():
            size = sum(_size(folder, left_out) for folder in folders)
            _delete(self._folder)
            # The job needs room on the disk too.
            if size > min(self._limit, shutil.disk_usage(self._state).free // 2):
                return
            self._make_room(size)
            try:
                for number, folder in enumerate(folders):
                    shutil.copytree(folder, self._folder / str(number), symlinks=True, ignore=_ignoring(left_out))
            except OSError:
                _delete(self._folder)
                raise
            record = Record(str(holder), str(scratch), fingerprint, size, time.time())
            (self._folder / "record.json").write_text(json.dumps(record._asdict()), encoding="utf-8")

    def _make_room(self, needed: int) -> None:
        """Delete incomplete and expired builds, and then those that were used longest ago."""
        records = {folder: _record(folder) for folder in self._folder.parent.glob("*")}
        count, size = 1, needed
        for folder in sorted(records, key=_last_used, reverse=True):
            if record := records[folder]:
                count, size = count + 1, size + record.size
            if not record or count > _MOST_BUILDS or size > self._limit:
                _delete(folder)

    def _locked(self) -> AbstractContextManager[None]:
        return locked(self._state / "builds.lock", "another gate, which is copying a build")


def _record(folder: Path) -> Record | None:
    with suppress(OSError, ValueError, TypeError):
        record = Record(**json.loads((folder / "record.json").read_bytes()))
        return record if time.time() - record.built < _LONGEST_SECONDS else None
    return None


def _last_used(folder: Path) -> int:
    record = folder / "record.json"
    return record.stat().st_mtime_ns if record.exists() else 0


def _delete(folder: Path) -> None:
    (folder / "record.json").unlink(missing_ok=True)
    delete_folder(folder)


def _ignoring(left_out: Collection[Path]) -> Callable[[str, list[str]], list[str]]:
    return lambda parent, names: [name for name in names if Path(parent, name) in left_out]


def _size(folder: Path, left_out: Collection[Path]) -> int:
    """Bytes, and one more for each file, so that a copy which has lost an empty file differs too."""
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(file.lstat().st_size + 1 for file in files if file not in left_out)

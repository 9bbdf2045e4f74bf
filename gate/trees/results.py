"""The files that a run of the harness writes. Nothing that was in them before is judged, and none of it is lost.

An older file stays in place, with a backup, since it may be a log that the harness appends to. It is moved aside only
if this gate's own earlier run wrote it, or if the harness has shown that it cannot work with the file there.
"""

import glob
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple, TypeVar

from gate.model import GateError
from gate.model.fields import MAX_BYTES
from gate.status import note
from gate.trees import asv
from gate.trees.errors import WrongCodeError
from gate.trees.leftovers import Claim
from gate.trees.tree import Tree

_Result = TypeVar("_Result")
_SAMPLE_BYTES = 4096
"""How much of each end of an old file is compared, to tell whether it was appended to."""
_NUMBER_FIELD = re.compile(rb"""(?:^|[,;\t])\s*"?[-+.]?\d[\d.eE+-]*"?\s*(?:$|[,;\t])""")

_guarded: set[Path] = set()
"""The files that a running side will put back. The other side may name the same ones, outside its tree."""


class _Stamp(NamedTuple):
    modified: int
    size: int


def repeated_without_old_results(tree: Tree, first_run: Callable[[], _Result]) -> _Result:
    """Call `first_run`. If an older results file may be why it fails, call it again with that file moved aside."""
    try:
        return first_run()
    except WrongCodeError:
        raise
    except GateError:
        runs = tree.runs
        if not (suspects := runs.suspects - runs.in_the_way):
            raise
        runs.in_the_way |= suspects
        note(f"an older {min(suspects).name} may be in the harness's way; running it again without that file")
        return first_run()


@contextmanager
def result_files(
    tree: Tree, names: Sequence[str], *, first: bool, others: Sequence[str] = ()
) -> Iterator["ResultFiles"]:
    """Enter this before the harness starts, and leave it when its results have been read.

    The results of the `first` run in a tree stay for the user. A later run, or one that fails, leaves the files as it
    found them. That includes the `others` that the command is seen to write.
    """
    files = ResultFiles(tree, tree.own(names), tree.own(others), first=first)
    tree.runs.last_failed = True
    try:
        files.prepare()
        with tree.isolation.running() if tree.isolation else nullcontext():
            yield files
        tree.runs.last_failed = False
    finally:
        files.finish()


class ResultFiles:
    """The files of one run."""

    def __init__(self, tree: Tree, names: Sequence[str], others: Sequence[str], *, first: bool) -> None:
        self._tree, self._names, self._others, self._first = tree, names, others, first
        self._before: dict[Path, _Stamp] = {}
        self._not_ours: set[Path] = set()
        self._moved_aside: set[Path] = set()
        self._merged: set[Path] = set()
        self._is_prepared = False

    def prepare(self) -> None:
        """Back up the files that are there, and move aside those that the harness must not find."""
        tree, runs = self._tree, self._tree.runs
        if any(map(self._is_the_users, (tree.folder / name for name in self._names))):
            runs.lock_checkout()
        self._not_ours = set(_guarded)
        try:
            self._before = {path: _stamp(path) for path in self._matches([*self._names, *self._others])}
            for path, stamp in self._before.items():
                if not self._backup(path).exists() or _stamp(self._backup(path)) != stamp:
                    shutil.copy2(path, self._backup(path))
            self._note_at_risk(list(self._before))
            _guarded.update(self._before)
            self._is_prepared = True
            for path in self._matches(self._names):
                if path in runs.rewritten or path in runs.in_the_way or asv.merges_into(path, tree.measured_commit):
                    self._moved_aside.add(path)
                    path.unlink()
        except OSError as error:
            raise GateError(f"cannot back up {error.filename}: {error.strerror}; check the disk") from None

    def written(self) -> dict[str, bytes]:
        """What is new in each file. Raises GateError if the harness wrote nothing for one of the names."""
        written = [path for path in self._matches(self._names) if self._is_written(path)]
        for name in self._names:
            if set(self._matches([name])).isdisjoint(written):
                raise GateError(f"{name}: the command did not write it; name the file that the harness writes")
        return {self._shown(path): self._new_part(path) for path in written}

    def finish(self) -> None:
        """Keep what a good first run wrote, and put everything else back."""
        if not self._is_prepared:
            return
        runs = self._tree.runs
        results = self._matches(self._names)
        written = {path for path in self._matches([*self._names, *self._others]) if self._is_written(path)}
        kept = set(filter(self._may_stay, written)) if self._first and not runs.last_failed else set()
        untouched = {self._tree.folder / name for name in self._names}.intersection(results) - written
        runs.suspects = (untouched | self._merged) if self._first and runs.last_failed else set()
        runs.merged |= self._merged
        for path in kept & self._moved_aside - runs.rewritten:
            self._claim.keep_backup(path)
        runs.rewritten |= {path for path in kept.intersection(results) if not self._was_appended_to(path)}
        for path in written.intersection(results) - kept - set(self._before):
            path.unlink(missing_ok=True)
        for path, stamp in self._before.items():
            if path not in kept and (not path.exists() or _stamp(path) != stamp):
                self._put_back(path)
        _guarded.difference_update(self._before)
        self._note_at_risk([])

    @property
    def _claim(self) -> Claim:
        return self._tree.runs.claim

    def _backup(self, path: Path) -> Path:
        return self._claim.backup_of(path)

    def _note_at_risk(self, paths: Sequence[Path]) -> None:
        if self._before:
            self._claim.files_at_risk = [str(path) for path in paths if self._is_the_users(path)]
            self._claim.save()

    def _is_the_users(self, path: Path) -> bool:
        return not (self._tree.is_temporary and path.resolve().is_relative_to(self._tree.root))

    def _may_stay(self, path: Path) -> bool:
        """Whether a file of the first run stays as the harness wrote it."""
        tree = self._tree
        if tree.is_temporary:
            return not self._is_the_users(path)
        if asv.merges_into(path, tree.measured_commit):
            return path not in self._moved_aside and tree.measured_commit == tree.commit
        if path in self._moved_aside and path not in tree.runs.rewritten:
            # The older file may be a log after all, if the first try failed for another reason.
            return path not in tree.runs.merged and isinstance(_json(self._backup(path).read_bytes()), dict)
        return True

    def _put_back(self, path: Path) -> None:
        if self._was_appended_to(path):
            with path.open("r+b") as file:
                file.truncate(self._before[path].size)
            shutil.copystat(self._backup(path), path)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._backup(path), path)

    def _shown(self, path: Path) -> str:
        folder = self._tree.folder
        return str(path.relative_to(folder) if folder in path.parents else path)

    def _matches(self, names: Sequence[str]) -> list[Path]:
        folder, found = self._tree.folder, []
        for name in names:
            # A name with brackets may be a file's own.
            is_file = (folder / name).exists()
            found += [name] if is_file else sorted(glob.glob(name, root_dir=folder, recursive=True))  # noqa: PTH207
        paths = dict.fromkeys(folder / name for name in found)
        return [path for path in paths if path.is_file() and path not in self._not_ours]

    def _is_written(self, path: Path) -> bool:
        return path in self._moved_aside or self._before.get(path) != _stamp(path)

    def _was_appended_to(self, path: Path) -> bool:
        old = self._before.get(path)
        if old is None or path in self._moved_aside or not path.exists() or not 0 < old.size < path.stat().st_size:
            return False
        return _ends(path, old.size) == _ends(self._backup(path), old.size)

    def _new_part(self, path: Path) -> bytes:
        start = self._before[path].size if self._was_appended_to(path) else 0
        try:
            with path.open("rb") as file:
                first_line = file.readline(_SAMPLE_BYTES)
                file.seek(start)
                # The reader refuses what is longer than its limit.
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise GateError(f"{self._shown(path)}: cannot be read: {error.strerror}") from None
        if start:
            return first_line + data if _is_header(first_line) and not data.startswith(first_line) else data
        was_there = self._first and path in self._before and path not in self._moved_aside
        if was_there and _has_grown(_json(self._backup(path).read_bytes()), _json(data)):
            self._merged.add(path)
            raise GateError(f"{self._shown(path)}: the harness adds to the older results in it; write a new file")
        if self._tree.isolation:
            asv.check_commit(data, self._tree.measured_commit)
        return data


def _is_header(line: bytes) -> bool:
    """Whether it names a table's columns, which the new rows need."""
    is_row = bool(re.search(rb"[,;\t]", line)) and not line.lstrip().startswith((b"{", b"[", b"Benchmark"))
    return is_row and not _NUMBER_FIELD.search(line.strip())


def _json(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def _has_grown(old: object, new: object) -> bool:
    """Whether a list in the old document has become longer in the new one, as with pyperf's --append."""
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_has_grown(value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list) and old:
        return (len(old) < len(new) and new[: len(old)] == old) or any(map(_has_grown, old, new))
    return False


def _stamp(path: Path) -> _Stamp:
    stat = path.stat()
    return _Stamp(stat.st_mtime_ns, stat.st_size)


def _ends(path: Path, size: int) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        first = file.read(min(size, _SAMPLE_BYTES))
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return first, file.read(min(size, _SAMPLE_BYTES))

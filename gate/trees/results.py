"""The files that one run of the harness writes. Nothing that was in them before is judged."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gate.inputs import matching
from gate.model import GateError
from gate.reading.parsing.text import load
from gate.trees.tree import Tree

_SAMPLE = 4096
"""How many bytes at each end of an old file tell whether it was appended to."""
_NUMBER_FIELD = re.compile(rb"""(?:^|[,;\t])\s*"?[-+.]?\d[\d.eE+-]*"?\s*(?:$|[,;\t])""")


class _Before(NamedTuple):
    stamp: tuple[int, int, int]
    size: int
    ends: tuple[bytes, bytes]


@contextmanager
def result_files(
    tree: Tree, names: Sequence[str], *, first: bool, others: Sequence[str] = ()
) -> Iterator["ResultFiles"]:
    """Enter this before the harness starts, and leave it when its results have been read.

    The results of the `first` run in a tree stay for the user. Any later run leaves the files as it found them, and
    also the `others` that its command is seen to write.
    """
    paths = [path for name in tree.own([*names, *others]) for path in matching(name, tree.folder)]
    saved = {} if first else {path: path.read_bytes() for path in paths}
    files = ResultFiles(tree.own(names), tree.folder)
    try:
        yield files
    except BaseException:
        files.discard()
        raise
    finally:
        for path, content in saved.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


class ResultFiles:
    """Made before the harness starts in `folder`."""

    def __init__(self, names: Sequence[str], folder: Path) -> None:
        self._names, self._folder = names, folder
        for name in names:
            if (folder / name).is_file():
                (folder / name).unlink()
        # A glob may also match the user's older results, which are neither deleted nor judged.
        self._before = {path: _before(path) for path in self._matches()}

    def written(self) -> dict[str, bytes]:
        """What is new in each file. Raises GateError if a name has got nothing."""
        written = self._changed()
        for name in self._names:
            if not set(matching(name, self._folder)) & set(written):
                raise GateError(f"{name}: the command did not write it; name the file that the harness writes")
        return {self._shown(path): self._new_part(path) for path in written}

    def discard(self) -> None:
        """Take back what a failed run wrote."""
        for path in self._changed():
            if self._was_appended_to(path):
                with path.open("r+b") as file:
                    file.truncate(self._before[path].size)
            else:
                path.unlink(missing_ok=True)

    def _shown(self, path: Path) -> str:
        return str(path.relative_to(self._folder) if self._folder in path.parents else path)

    def _matches(self) -> list[Path]:
        return list(dict.fromkeys(path for name in self._names for path in matching(name, self._folder)))

    def _changed(self) -> list[Path]:
        return [
            path for path in self._matches() if path not in self._before or self._before[path].stamp != _stamp(path)
        ]

    def _was_appended_to(self, path: Path) -> bool:
        old = self._before.get(path)
        return old is not None and 0 < old.size < path.stat().st_size and _ends(path, old.size) == old.ends

    def _new_part(self, path: Path) -> bytes:
        data = load(path, self._shown(path))
        if not self._was_appended_to(path):
            return data
        old = self._before[path]
        first_line, added = b"".join(old.ends[0].partition(b"\n")[:2]), data[old.size :]
        return first_line + added if _is_header(first_line) and not added.startswith(first_line) else added


def _is_header(line: bytes) -> bool:
    """Whether it names a table's columns, which the new rows need."""
    is_row = bool(re.search(rb"[,;\t]", line)) and not line.lstrip().startswith((b"{", b"[", b"Benchmark"))
    return is_row and not _NUMBER_FIELD.search(line.strip())


def _before(path: Path) -> _Before:
    size = path.stat().st_size
    return _Before(_stamp(path), size, _ends(path, size))


def _stamp(path: Path) -> tuple[int, int, int]:
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_size, stat.st_ino


def _ends(path: Path, size: int) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        first = file.read(min(size, _SAMPLE))
        file.seek(max(size - _SAMPLE, 0))
        return first, file.read(min(size, _SAMPLE))

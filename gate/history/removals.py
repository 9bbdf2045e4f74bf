"""Works out from the paths alone which runs are removed.

Removing PATH adds `removed/N/PATH`, and restoring it adds `restored/N/PATH`. The newest of these marks decides. Since
both steps add a file, any two copies of a history merge by taking the files of both, in either order.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from gate.history import layout
from gate.history.layout import StoredFile

_MARK = re.compile(r"(removed|restored)/([0-9]{1,9})/(.+)")


class Mark(NamedTuple):
    """A file that marks a run as removed or restored. The marks of one run sort from oldest to newest."""

    number: int
    restored: bool
    file: StoredFile

    @property
    def path(self) -> str:
        """Where it is stored."""
        return f"{'restored' if self.restored else 'removed'}/{self.number}/{self.file.path}"


def parse(path: str) -> Mark | None:
    """The mark at a path; None for any other file."""
    found = _MARK.fullmatch(path)
    file = layout.parse(found[3]) if found else None
    return Mark(int(found[2]), found[1] == "restored", file) if found and file else None


class Removals:
    """What the marks among some paths say."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._newest = {mark.file.identity: mark for mark in sorted(filter(None, map(parse, paths)))}

    def __bool__(self) -> bool:
        return bool(self._newest)

    @property
    def removed(self) -> list[Mark]:
        """The mark of each file that is removed now."""
        return [mark for mark in self._newest.values() if not mark.restored]

    def newest(self, file: StoredFile) -> Mark | None:
        """The mark that decides about a file, if it has any."""
        return self._newest.get(file.identity)

    def is_removed(self, file: StoredFile) -> bool:
        """Whether the newest mark removes the file. The file itself may still exist."""
        mark = self.newest(file)
        return mark is not None and not mark.restored

    def next_mark(self, file: StoredFile) -> Mark:
        """The mark that restores a removed file, or removes any other."""
        mark = self.newest(file)
        if mark is None:
            return Mark(1, False, file)
        return Mark(mark.number + 1, False, file) if mark.restored else Mark(mark.number, True, file)


def obsolete(paths: Collection[str]) -> set[str]:
    """The paths that can go: removed files, and marks that a newer one overrules."""
    removals = Removals(paths)

    def can_go(path: str) -> bool:
        if mark := parse(path):
            return mark != removals.newest(mark.file)
        file = layout.parse(path)
        return file is not None and removals.is_removed(file)

    return set(filter(can_go, paths)) if removals else set()


def marks_for_hand_edits(paths: Collection[str], edits: Mapping[str, bool]) -> set[str]:
    """The marks that record edits made directly with git.

    `edits` maps a path to True if it was added, and to False if it was deleted.
    """
    # A deleted mark is written again. Otherwise an older clone could push the removed run back.
    deleted_marks = {path for path, added in edits.items() if not added and parse(path)}
    removals = Removals([*paths, *deleted_marks])
    edited = {file: added for path, added in edits.items() if (file := layout.parse(path))}
    # A file that was moved is deleted in one place and added in another.
    added_files = {file.identity for file, added in edited.items() if added}
    changed = [file for file in edited if (file.identity in added_files) == removals.is_removed(file)]
    return deleted_marks | {removals.next_mark(file).path for file in changed}

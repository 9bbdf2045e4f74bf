"""Taking runs and restarts out of a history, and putting them back."""

from collections.abc import Iterable, Sequence

from gate.history.archive import Archive
from gate.history.layout import StoredFile
from gate.model import GateError
from gate.model.errors import quote

_SHORTEST_ID = 4


def find(archive: Archive, ids: Iterable[str]) -> list[StoredFile]:
    """The run or restart, removed or not, that has each id or start of one."""
    files = [file for file in archive.ever_listed if not file.waiting]
    found = []
    for id_ in ids:
        matches = [file for file in files if file.id.startswith(id_.lower())]
        if not matches:
            raise GateError(f"{archive.name} has no run with the id {quote(id_)}; `speed-gate history list` shows them")
        if len(matches) > 1 or len(id_) < _SHORTEST_ID:
            raise GateError(f"{quote(id_)} is too short to name one run; give more of the id, as in {matches[0].id}")
        found += matches
    return list(dict.fromkeys(found))


def remove(archive: Archive, files: Sequence[StoredFile], *, push: bool) -> None:
    """Each file's bytes move into its mark, so that it can be restored."""
    contents = zip(files, archive.contents(files), strict=True)
    archive.write({archive.removals.next_mark(file).path: data or b"" for file, data in contents}, push=push)


def restore(archive: Archive, files: Sequence[StoredFile], *, push: bool) -> None:
    """Undo the removal of all of these files, or of none."""
    written: dict[str, bytes] = {}
    for file, data in zip(files, archive.contents(files), strict=True):
        if not data:
            raise GateError(f"{archive.name} no longer holds the contents of {file.id}, so nothing was restored")
        written |= {file.path: data, archive.removals.next_mark(file).path: b""}
    archive.write(written, push=push)

"""A history's files, listed once and opened when they are asked for."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from gate.history import encoding, layout
from gate.history.files import Files
from gate.history.layout import MARKER, StoredFile
from gate.history.removals import Removals
from gate.model import GateError, Record, Restart

_BATCH = 250


class Archive:
    """`files` is None outside a repository, where the default history is simply empty."""

    def __init__(self, name: str, files: Files | None) -> None:
        self.name = name
        self.warnings: list[str] = []
        self.damaged: set[StoredFile] = set()
        """Those of the files opened so far that could not be read."""
        self._files = files
        self._opened: dict[str, Record | Restart] = {}
        self._format_checked = False

    @cached_property
    def _paths(self) -> list[str]:
        paths = self._files.paths() if self._files else []
        self.warnings += self._files.warnings if self._files else []
        if paths and MARKER not in paths and not any(map(layout.parse, paths)):
            self.warnings.append(
                f"{self.name} holds other files and no history; `speed-gate import` brings results in."
            )
        return paths

    @cached_property
    def removals(self) -> Removals:
        """What has been removed and restored."""
        return Removals(self._paths)

    @cached_property
    def listed(self) -> list[StoredFile]:
        """Each run and restart once, without those that are removed."""
        files: dict[tuple[int | None, str], StoredFile] = {}
        for path in self._paths:
            if file := layout.parse(path):
                files.setdefault(file.identity, file)
            elif path.startswith("runs/"):
                self.warnings.append(f"{self.name}: {path} is not named like a run, and was left out.")
        return [file for file in files.values() if not self.removals.is_removed(file)]

    @property
    def ever_listed(self) -> list[StoredFile]:
        """The same, with those that are removed."""
        return [*self.listed, *(mark.file for mark in self.removals.removed)]

    def open(self, files: Sequence[StoredFile]) -> dict[StoredFile, Record | Restart]:
        """What the files hold, in their order. A damaged one is warned of and left out."""
        unopened = [file for file in files if file.path not in self._opened and file not in self.damaged]
        for file, data in zip(unopened, self.contents(unopened), strict=True):
            decode = encoding.decode_restart if file.is_restart else encoding.decode
            try:
                stored: Record | Restart = decode(data or b"", f"{self.name}: {file.path}")
                self._opened[file.path] = replace(stored, id=file.id, verified=file.verified)
            except encoding.Damaged as damage:
                self.damaged.add(file)
                self.warnings.append(f"{self.name}: {file.path} is damaged ({damage}) and was left out.")
        return {file: self._opened[file.path] for file in files if file.path in self._opened}

    def records(self, files: Sequence[StoredFile]) -> list[Record]:
        """The runs that the files hold."""
        return [stored for stored in self.open(files).values() if isinstance(stored, Record)]

    def contents(self, files: Sequence[StoredFile]) -> Iterator[bytes | None]:
        """The files' bytes.

        A removed file is read from its removal mark, or from git history if it was deleted by hand.
        """
        marks = {file: self.removals.newest(file) for file in files if self.removals.is_removed(file)}
        paths = [mark.path if (mark := marks.get(file)) else file.path for file in files]
        for file, data in zip(files, self._read(paths), strict=True):
            yield self._files.recover(file.path) if self._files and file in marks and not data else data

    def write(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Add files. With `push`, earlier local writes are pushed too, even if there is nothing new."""
        if self._files is None:
            raise no_repository(self.name)
        list(self._read([]))  # This checks the format, so that we never write to a later release's history.
        if files or (push and self._paths):
            self._files.add({MARKER: encoding.MARKER_TEXT, **files}, push=push)

    def remember(self, records: Mapping[str, Record]) -> None:
        """List these runs from now on, whether or not they were written."""
        self.listed.extend(file for path in records if path not in self._opened and (file := layout.parse(path)))
        self._opened.update(records)

    def _read(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        # The marker comes with the first batch, which saves a fetch.
        wanted = [MARKER, *paths] if not self._format_checked and MARKER in self._paths else paths
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            for path, data in zip(batch, self._files.read(batch) if self._files else (), strict=True):
                if path == MARKER:
                    self._check_format(data)
                else:
                    yield data

    def _check_format(self, data: bytes | None) -> None:
        try:
            encoding.require_format(json.loads(data or b"")["format"], f"{self.name}: {MARKER}")
        except GateError:
            raise
        except (encoding.Damaged, ValueError, TypeError, KeyError):
            expected = encoding.MARKER_TEXT.decode().strip()
            raise GateError(f"{self.name}: {MARKER} is damaged; restore it to {expected}") from None
        self._format_checked = True


def no_repository(where: str) -> GateError:
    """The error for a history on a branch, where there is no repository."""
    return GateError(f"{where}: this folder is not in a git repository; run it in one, or name a folder with --history")

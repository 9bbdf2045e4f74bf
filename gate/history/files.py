"""The interface to the place where a history is stored, and its implementation for a folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from gate.history import removals
from gate.history.layout import FOLDERS, MARKER
from gate.model import GateError


class Files(Protocol):
    """Files that never change once added. A file is deleted only when a newer one makes it obsolete."""

    warnings: list[str]

    def paths(self) -> list[str]:
        """Every path, with forward slashes."""

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """The contents; None for a file that is gone."""

    def recover(self, path: str) -> bytes | None:
        """What a deleted file last held, where that is still known."""

    def add(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Add files, each whole or not at all, and delete those that they make obsolete."""

    def close(self) -> None:
        """Release what is temporary."""


class Folder:
    """A folder on disk."""

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise GateError(
                f"{root}: the history must be a folder or git:BRANCH; `speed-gate import` reads a file into one"
            )
        if root.is_symlink() and not root.exists():
            raise GateError(f"{root}: the history is a broken link; fix it, or name another folder")
        self.root = root
        self.warnings: list[str] = []

    def paths(self) -> list[str]:
        """Only our own subfolders are walked: the folder may hold anything else."""
        found = [MARKER] if (self.root / MARKER).exists() else []
        for top in FOLDERS:
            for folder, _, names in os.walk(self.root / top, onerror=_refuse_unless_absent):
                prefix = Path(folder).relative_to(self.root).as_posix()
                found += [f"{prefix}/{name}" for name in names if not name.startswith(".")]
        if not found and next(self.root.glob("*.json"), None):
            self.warnings.append(f"{self.root} holds JSON files and no history; `speed-gate import` brings results in.")
        return found

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """See `Files`."""
        return [self.recover(path) for path in paths]

    def recover(self, path: str) -> bytes | None:
        """A folder knows only what is in it now."""
        try:
            return (self.root / path).read_bytes()
        except OSError as error:
            _refuse_unless_absent(error)
            return None

    def add(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Each file is written under a hidden name and then renamed, so that a killed job leaves no partial file."""
        try:
            for path, content in files.items():
                target = self.root / path
                target.parent.mkdir(parents=True, exist_ok=True)
                if not target.exists():
                    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
                    draft.write_bytes(content)
                    draft.replace(target)
            for path in removals.obsolete(self.paths()) if removals.Removals(files) else ():
                (self.root / path).unlink(missing_ok=True)
        except OSError as error:
            raise GateError(
                f"{self.root}: cannot write to the history ({error.strerror}); choose a writable folder"
            ) from None

    def close(self) -> None:
        """Nothing is temporary."""


def _refuse_unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise GateError(
            f"{error.filename}: cannot read the history ({error.strerror}); fix it, or name another with --history"
        )

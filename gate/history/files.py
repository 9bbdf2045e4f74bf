"""What a store needs of the place where it lives, and the simplest such place."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from gate.history.layout import MARKER
from gate.model import GateError


class Files(Protocol):
    """Files that are only ever added."""

    warnings: list[str]

    def paths(self) -> list[str]:
        """Every path, with forward slashes."""

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """The contents; None for a file that cannot be read."""

    def add(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Add files, each whole or not at all."""

    def close(self) -> None:
        """Release what is temporary."""


class Folder:
    """A folder on disk."""

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise GateError(f"{root}: the history must be a folder or git:BRANCH; `gate import` reads a file into one")
        self.root = root
        self.warnings: list[str] = []

    def paths(self) -> list[str]:
        """Only our own subfolders are walked: the folder may hold anything else."""
        found = [MARKER] if (self.root / MARKER).exists() else []
        for top in ("runs", "pulls"):
            for folder, _, names in os.walk(self.root / top):
                prefix = Path(folder).relative_to(self.root).as_posix()
                found += [f"{prefix}/{name}" for name in names if not name.startswith(".")]
        if not found and next(self.root.glob("*.json"), None):
            self.warnings.append(f"{self.root} holds JSON files and no history; `gate import` brings results in.")
        return found

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """See `Files`."""
        return [self._read(path) for path in paths]

    def _read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except OSError:
            return None

    def add(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Each file is written under a hidden name and then renamed, so that a killed job leaves no half of one."""
        for path, content in files.items():
            target = self.root / path
            draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                if not target.exists():
                    draft.write_bytes(content)
                    draft.replace(target)
            except OSError as error:
                raise GateError(
                    f"{target}: cannot record the run ({error.strerror}); choose a writable folder"
                ) from None

    def close(self) -> None:
        """Nothing is temporary."""

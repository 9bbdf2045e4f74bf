"""The folder in which the gate keeps files between runs, and the locks that keep two gates apart."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from gate.git import Repository
from gate.model import GateError
from gate.status import note

if TYPE_CHECKING:
    from filelock import BaseFileLock


def state_folder(repository: Repository | None) -> Path:
    """It lies in .git, since a self-hosted runner keeps the checkout between jobs but not the temporary folder."""
    if repository and os.access(repository.git_dir, os.W_OK):
        folder = repository.git_dir / "speed-gate"
        folder.mkdir(exist_ok=True)
        return folder
    user = os.geteuid() if hasattr(os, "geteuid") else 0
    folder = Path(tempfile.gettempdir(), f"speed-gate-state-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # Its files say what is deleted after a killed run, so another user must not control them.
    if folder.lstat().st_uid != user:
        raise GateError(f"{folder} belongs to another user; set TMPDIR to a folder of your own")
    return folder


def short_digest(value: object) -> str:
    """A file name that stands for a value."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]


@contextmanager
def locked(file: Path, waiting_for: str) -> Iterator[None]:
    """Wait until no other gate holds this lock. The system releases it if the gate is killed."""
    lock, holder = _lock(file), file.with_suffix(".holder")
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        # A gate that another gate's harness has started would wait for ever.
        if _is_ancestor(holder):
            yield
            return
        note(f"waiting for {waiting_for}")
        lock.acquire()
    try:
        holder.write_text(str(os.getpid()), encoding="utf-8")
        yield
    finally:
        lock.release()


@cache
def _lock(file: Path) -> "BaseFileLock":
    """One object for each file, so that one process can take a lock several times."""
    from filelock import FileLock  # It takes 0.1 s to import.

    return FileLock(file, thread_local=False)


def _is_ancestor(holder: Path) -> bool:
    with suppress(OSError, ValueError, psutil.Error):
        return int(holder.read_text("utf-8")) in (parent.pid for parent in psutil.Process().parents())
    return False

"""What a tree leaves on the machine. It is written down first, so that the next run can clean up after a killed one."""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from gate.git import Repository, checkout
from gate.process import kill, marked
from gate.trees.python.installed import repoint


@dataclass
class Claim:
    """One tree's belongings."""

    mark: str
    pid: int
    started: float
    """When the gate's process began: a pid alone may have been given out again."""
    folders: list[str] = field(default_factory=list)
    worktree: str | None = None
    python_sites: list[str] = field(default_factory=list)

    def save(self, repository: Repository | None) -> None:
        """Write it down."""
        draft = self._file(repository).with_suffix(".draft")
        draft.write_text(json.dumps(asdict(self)), encoding="utf-8")
        draft.replace(self._file(repository))

    def release(self, repository: Repository | None) -> None:
        """End its processes, and delete its files."""
        kill(marked(self.mark, psutil.pids()))
        if self.worktree and repository:
            for site in self.python_sites:
                repoint(Path(site), Path(self.worktree), repository.root)
            # A harness may have spoilt the worktree's link, and git forgets a missing folder without complaint.
            shutil.rmtree(self.worktree, ignore_errors=True)
            checkout.remove(repository, Path(self.worktree))
        for folder in self.folders:
            shutil.rmtree(folder, ignore_errors=True)
        self._file(repository).unlink(missing_ok=True)

    @property
    def abandoned(self) -> bool:
        """Whether the gate that made it is gone."""
        try:
            owner = psutil.Process(self.pid)
            return owner.status() == psutil.STATUS_ZOMBIE or abs(_start_time(owner) - self.started) > 2
        except psutil.NoSuchProcess:
            return True

    def _file(self, repository: Repository | None) -> Path:
        return _ledger(repository) / f"speed-gate-{self.mark}.json"


@contextmanager
def claimed(repository: Repository | None) -> Iterator[Claim]:
    """A new claim, after releasing those of gates that were killed."""
    for file in _ledger(repository).glob("speed-gate-*.json"):
        with suppress(OSError, ValueError, TypeError, psutil.Error):
            # In a shared temporary folder, another user's file must not decide what is deleted.
            if not hasattr(os, "geteuid") or file.stat().st_uid == os.geteuid():
                old = Claim(**json.loads(file.read_text(encoding="utf-8")))
                if old.abandoned:
                    old.release(repository)
    claim = Claim(secrets.token_hex(8), os.getpid(), _start_time(psutil.Process()))
    try:
        yield claim
    finally:
        claim.release(repository)


def _start_time(process: psutil.Process) -> float:
    """Seconds from boot to its start, which setting the clock does not change."""
    return process.create_time() - psutil.boot_time()


def _ledger(repository: Repository | None) -> Path:
    # A self-hosted runner keeps the checkout between jobs, but may not keep the temporary folder.
    if repository and os.access(repository.git_dir, os.W_OK):
        return repository.git_dir
    return Path(tempfile.gettempdir())

"""What a tree leaves on the machine. It is written down first, so that the next run can clean up after a killed one."""

import json
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from gate.git import Repository, checkout
from gate.process import kill, marked
from gate.status import note
from gate.trees.python.installed import repoint
from gate.trees.state import locked, short_digest, state_folder


@dataclass
class Claim:
    """The processes and files that belong to one tree."""

    state: str
    """The folder in which this is written down."""
    mark: str
    pid: int
    started: float
    """When the gate's process began. A pid alone may have been given to another process since."""
    folders: list[str] = field(default_factory=list)
    worktree: str | None = None
    python_sites: list[str] = field(default_factory=list)
    files_at_risk: list[str] = field(default_factory=list)
    """The user's files that a running harness may overwrite, or that were moved aside for it. Each has a backup."""

    def save(self) -> None:
        """Write it down."""
        draft = self._file.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(self)), encoding="utf-8")
        draft.replace(self._file)

    def backup_of(self, file: Path) -> Path:
        """Where the copy of one of the user's files is kept until the tree is released."""
        self._backups.mkdir(exist_ok=True)
        return self._backups / short_digest(str(file))

    def keep_backup(self, file: Path) -> None:
        """Keep a file's backup after the run too, in place of any older one."""
        kept = Path(self.state, "replaced", f"{short_digest(str(file))[:8]}-{file.name}")
        kept.parent.mkdir(exist_ok=True)
        shutil.copy2(self.backup_of(file), kept)
        note(f"{file} was replaced; its earlier contents are in {kept}")

    def release(self, repository: Repository | None, older_pids: Iterable[int] = ()) -> None:
        """End its processes, bring back the user's files, and delete its own."""
        kill(marked(self.mark, set(psutil.pids()).difference(older_pids)))
        for file in map(Path, self.files_at_risk):
            self._rescue(file)
        if self.worktree and repository:
            for site in self.python_sites:
                repoint(Path(site), Path(self.worktree), repository.root)
            # A harness may have damaged the worktree's link to git. git forgets a missing folder without an error.
            delete_folder(Path(self.worktree))
            checkout.remove(repository, Path(self.worktree))
        for folder in (*map(Path, self.folders), self._backups):
            delete_folder(folder)
        self._file.unlink(missing_ok=True)

    @property
    def abandoned(self) -> bool:
        """Whether the gate that made it is gone."""
        try:
            owner = psutil.Process(self.pid)
            return owner.status() == psutil.STATUS_ZOMBIE or abs(_start_time(owner) - self.started) > 2
        except psutil.NoSuchProcess:
            return True

    @property
    def _file(self) -> Path:
        return Path(self.state, f"claim-{self.mark}.json")

    @property
    def _backups(self) -> Path:
        return Path(self.state, f"backups-{self.mark}")

    def _rescue(self, file: Path) -> None:
        """The user may have edited the file since the gate was killed, so one that has contents is left as it is."""
        backup = self.backup_of(file)
        if not file.exists() or not file.stat().st_size:
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(backup, file)
        elif not file.read_bytes().startswith(backup.read_bytes()):
            self.keep_backup(file)


@contextmanager
def claimed(repository: Repository | None) -> Iterator[Claim]:
    """A new claim, after releasing those of gates that were killed."""
    release_abandoned(repository)
    claim = Claim(str(state_folder(repository)), secrets.token_hex(8), os.getpid(), _start_time(psutil.Process()))
    older = set(psutil.pids())
    try:
        yield claim
    finally:
        claim.release(repository, older)


def release_abandoned(repository: Repository | None) -> None:
    """Clean up after the gates that were killed."""
    state = state_folder(repository)
    for file in state.glob("claim-*.json"):
        with suppress(OSError, ValueError, TypeError, psutil.Error):
            # In a shared repository, another user's file must not decide what is deleted.
            is_ours = not hasattr(os, "geteuid") or file.stat().st_uid == os.geteuid()
            old = Claim(**json.loads(file.read_text(encoding="utf-8")))
            # In a copy of a repository, the claim names the files of the original.
            if is_ours and old.state == str(state) and old.abandoned:
                # Only one gate may do it: the first to finish may build in the same folders.
                with locked(state / "claims.lock", "another gate, which is cleaning up"):
                    if file.exists():
                        old.release(repository)


def delete_folder(folder: Path) -> None:
    """Delete all that can be deleted, read-only folders too, such as those of Go's module cache."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, names, _ in os.walk(folder):
        for inner in (Path(parent, name) for name in names):
            with suppress(OSError):
                if not inner.is_symlink():
                    inner.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _start_time(process: psutil.Process) -> float:
    """Seconds from boot to its start, which setting the clock does not change."""
    return process.create_time() - psutil.boot_time()

"""Where things are stored. A path holds all that choosing a baseline needs, so only chosen files are opened."""

import hashlib
import re
from datetime import UTC, datetime
from typing import NamedTuple

from gate.git.command import SHA
from gate.model import Record, Restart

MARKER = "speed-gate.json"
FOLDERS = ("runs", "pulls", "restarts", "removed", "restored")
EVERY = "all"
"""The folder of a restart that is for every suite, or every machine."""
_PATH = re.compile(
    r"(?:runs|restarts|pulls/(?P<waiting>\d+))/(?P<suite>[^/]+)/(?P<machine>[^/]+)/[\d-]+/"
    r"(?P<time>[\dT.]+Z)_(?P<unverified>u?)(?P<commit>[0-9a-f]*)_(?P<id>[0-9a-f]+)(?:_pr(?P<merged>\d+))?\.jsonl"
)


class StoredFile(NamedTuple):
    """What a path says of its run or restart. The fields are in the order in which files sort."""

    time: str
    id: str
    path: str
    suite: str
    machine: str
    commit: str
    verified: bool
    """The repository had the commit when the file was written, so the file can be ordered by ancestry alone."""
    waiting: int | None
    """The pull request that measured it, which must merge first."""
    merged: int | None
    """The pull request whose merge admitted it."""

    @property
    def is_restart(self) -> bool:
        """Whether the file holds a restart and not a run."""
        return self.path.startswith("restarts/")

    @property
    def identity(self) -> tuple[int | None, str]:
        """Equal for two files that hold the same results, though they were recorded at different times."""
        return self.waiting, self.id


def parse(path: str) -> StoredFile | None:
    """The run or restart at a path; None for any other file."""
    if not (found := _PATH.fullmatch(path)):
        return None
    waiting, suite, machine, time, unverified, commit, id_, merged = found.groups()
    pulls = int(waiting) if waiting else None, int(merged) if merged else None
    return StoredFile(time, id_, path, suite, machine, commit, not unverified, *pulls)


def run_path(record: Record, *, waiting: int | None = None, merged: int | None = None) -> str:
    """Where a record goes, once it has its id and time."""
    top = f"pulls/{waiting}" if waiting else "runs"
    suffix = f"_pr{merged}" if merged else ""
    return f"{top}/{slug(record.suite)}/{slug(record.machine)}/{_name(record)}{suffix}.jsonl"


def restart_path(restart: Restart) -> str:
    """Where a restart goes."""
    suite, machine = (EVERY if name is None else slug(name) for name in (restart.suite, restart.machine))
    return f"restarts/{suite}/{machine}/{_name(restart)}.jsonl"


def _name(stored: Record | Restart) -> str:
    """A folder for each month keeps every git tree small, however long the history."""
    time = stored.time or datetime.now(UTC)
    commit = stored.commit if SHA.fullmatch(stored.commit or "") else ""
    return f"{time.isoformat()[:7]}/{path_time(time)}_{'' if stored.verified else 'u'}{commit}_{stored.id}"


def path_time(time: datetime) -> str:
    """A time in UTC as paths spell it, which sorts as times do."""
    return re.sub("[-:]", "", time.isoformat(timespec="microseconds")[:26]) + "Z"


def slug(name: str | None) -> str:
    """A folder name that is safe on every system and differs for every name."""
    if name is None:
        return "_"
    words = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:20]
    return f"{words}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"

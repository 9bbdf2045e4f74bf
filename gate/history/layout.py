"""Where a run is stored. Its path holds all that choosing a baseline needs, so only chosen files are opened."""

import hashlib
import re
from datetime import UTC, datetime
from typing import NamedTuple

from gate.git.command import SHA
from gate.model import Record

MARKER = "speed-gate.json"
_PATH = re.compile(
    r"(?:runs|pulls/(?P<waiting>\d+))/(?P<suite>[^/]+)/(?P<machine>[^/]+)/[\d-]+/"
    r"(?P<time>[\dT.]+Z)_(?P<unverified>u?)(?P<commit>[0-9a-f]*)_(?P<id>[0-9a-f]+)(?:_pr(?P<merged>\d+))?\.jsonl"
)


class RunFile(NamedTuple):
    """What a path says of its run. The fields are in the order in which runs sort."""

    time: str
    id: str
    path: str
    suite: str
    machine: str
    commit: str
    verified: bool
    """The commit was in the repository when the run was recorded, so ancestry alone may decide its place."""
    waiting: int | None
    """The pull request that measured it, which must merge first."""
    merged: int | None
    """The pull request whose merge admitted it."""


def parse(path: str) -> RunFile | None:
    """The run at a path; None for any other file."""
    if not (found := _PATH.fullmatch(path)):
        return None
    waiting, suite, machine, time, unverified, commit, id_, merged = found.groups()
    pulls = int(waiting) if waiting else None, int(merged) if merged else None
    return RunFile(time, id_, path, suite, machine, commit, not unverified, *pulls)


def path_of(record: Record, id_: str, *, verified: bool, waiting: int | None = None, merged: int | None = None) -> str:
    """A folder for each month keeps every git tree small, however long the history."""
    time = (record.time or datetime.now(UTC)).isoformat(timespec="microseconds")
    commit = record.commit if SHA.fullmatch(record.commit or "") else ""
    name = f"{re.sub('[-:]', '', time[:26])}Z_{'' if verified else 'u'}{commit}_{id_}{f'_pr{merged}' if merged else ''}"
    top = f"pulls/{waiting}" if waiting else "runs"
    return f"{top}/{slug(record.suite)}/{slug(record.machine)}/{time[:7]}/{name}.jsonl"


def slug(name: str | None) -> str:
    """A folder name that is safe on every system and differs for every name."""
    if name is None:
        return "_"
    words = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:20]
    return f"{words}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def identity(path: str) -> str:
    """Equal for two files that hold the same results, though they were recorded at different times."""
    file = parse(path)
    return f"{file.waiting}/{file.id}" if file else path

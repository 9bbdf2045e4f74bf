"""Which stored runs are a fair baseline for a commit."""

import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gate.git import Lineage
from gate.history.layout import Entry, slug

# Runs that name no machine fill in until the machine has this many of its own.
_ENOUGH = 20
_DEPTHS = (500, 50_000)
_MAX_SHARDS = 16


class Choice(NamedTuple):
    """The runs, oldest first, and how many were passed over."""

    entries: list[Entry]
    unrelated: int
    """Runs at commits that are not ancestors."""
    guessed: bool
    """Ancestry was needed and could not be had, so time decided."""


def choose(entries: Sequence[Entry], machine: str | None, lineage: Lineage | None, most: int) -> Choice:
    """The last `most` runs of one suite that were on this machine, at ancestors of what was measured."""
    own = slug(machine)
    candidates = [entry for entry in entries if entry.machine in (own, slug(None))]
    commits = None
    if lineage and any(entry.commit for entry in candidates):
        stored = {entry.commit for entry in candidates if entry.commit}
        for depth in _DEPTHS:
            commits = lineage.commits(depth)
            if commits is None or 0 < len(commits) < depth / 2 or len(stored & {*commits}) >= min(most, len(stored)):
                break
    foreign: set[str] = set()
    if lineage and commits is not None:
        # A commit that is known here and is no ancestor is on another branch, however the run came in.
        unsure = sorted({e.commit for e in candidates if e.commit and not e.verified} - set(commits))
        foreign = lineage.repository.git.present(unsure)
    fair = in_order(candidates, commits, foreign)
    unrelated = len(candidates) - len(fair)
    if sum(entry.machine == own for entry in fair) >= _ENOUGH:
        fair = [entry for entry in fair if entry.machine == own]
    guessed = lineage is not None and commits is None and any(entry.verified for entry in candidates)
    return Choice(_last(fair, most), unrelated, guessed)


def in_order(entries: Sequence[Entry], commits: Sequence[str] | None, foreign: Collection[str] = ()) -> list[Entry]:
    """Oldest first, by ancestry where it is known and else by time, without the runs of other branches."""
    if commits is None:
        return sorted(entries)
    age = {commit: index for index, commit in enumerate(commits)}
    placed = sorted((entry for entry in entries if entry.commit in age), key=lambda e: (-age[e.commit], e.time))
    timed = sorted(e for e in entries if e.commit not in age and not e.verified and e.commit not in foreign)
    return list(heapq.merge(timed, placed, key=lambda entry: entry.time))


def _last(entries: list[Entry], most: int) -> list[Entry]:
    """Files of one commit may be shards of one run, so up to a point they count once."""
    runs, shards, start = 0, 0, len(entries)
    while start:
        entry = entries[start - 1]
        same = 0 < shards < _MAX_SHARDS and entry.commit and entry.commit == entries[start].commit
        runs, shards = (runs, shards + 1) if same else (runs + 1, 1)
        if runs > most:
            break
        start -= 1
    return entries[start:]

"""The first-parent line between two commits, also where the clone is too shallow to hold it."""

from contextlib import closing
from typing import NamedTuple

from gate.git.command import Git
from gate.git.repository import Repository
from gate.git.scratch import Scratch
from gate.model import GateError

_DEPTHS = (200, 20_000)


class Commit(NamedTuple):
    """A commit on the line."""

    sha: str
    subject: str


def first_parents(repository: Repository, good: str, bad: str) -> list[Commit]:
    """Oldest first: the newest commit on `bad`'s line that `good` contains, and all after it up to `bad`."""
    line = _line(repository.git, good, bad)
    if not line and repository.shallow_commits and repository.remote:
        with closing(Scratch(repository)) as scratch:
            for depth in _DEPTHS:
                scratch.fetch([good, bad], depth=depth, without="tree:0")
                if line := _line(scratch.git, good, bad):
                    break
    if len(line) < 2:
        raise GateError(f"no line of commits leads from {good[:7]} to {bad[:7]}; give the older, faster commit first")
    return line


def _line(git: Git, good: str, bad: str) -> list[Commit]:
    """The line of commits. It is empty if the local history is too short to connect the two."""
    listed = git.text("rev-list", "--first-parent", "--reverse", "--format=%P%x00%s", bad, f"^{good}", "--").split("\n")
    entries = [
        (header.split()[1], *body.split("\0", 1)) for header, body in zip(listed[::2], listed[1::2], strict=False)
    ]
    if not entries:
        return [Commit(good, "")]
    oldest_parents = entries[0][1].split()
    if not oldest_parents:
        return []
    return [Commit(oldest_parents[0], ""), *(Commit(sha, subject) for sha, _, subject in entries)]

"""A throwaway repository that fetches only what is asked of it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from gate.git.command import Git
from gate.git.repository import Repository, with_retries

_SETTINGS = (
    ("remote.origin.promisor", "true"),
    ("remote.origin.partialclonefilter", "blob:none"),
    ("fetch.negotiationAlgorithm", "noop"),
    ("fetch.unpackLimit", "1"),
    ("maintenance.auto", "false"),
    ("gc.auto", "0"),
    ("core.fsync", "none"),
    ("safe.bareRepository", "all"),
)
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin")


class Scratch:
    """A temporary repository for partial and shallow fetches.

    In the user's repository, such a fetch would change it permanently, and would leave lock files if it were killed.
    """

    def __init__(self, repository: Repository) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="speed-gate-", ignore_cleanup_errors=True)
        self.git = Git(Path(self._folder.name), [*repository.network, *_SETTINGS])
        hashing = repository.setting("extensions.objectformat") or "sha1"
        self.git.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashing}")

    def fetch(self, wanted: Sequence[str], *, depth: int | None = None, without: str = "blob:none") -> None:
        """Fetch refspecs or object ids, leaving out what the filter `without` names."""
        options = [f"--filter={without}", *([f"--depth={depth}"] if depth else [])]
        with_retries(lambda: self.git.run(*_FETCH, *options, "origin", stdin="\n".join([*wanted, ""]).encode()))

    def close(self) -> None:
        """Delete it."""
        self._folder.cleanup()

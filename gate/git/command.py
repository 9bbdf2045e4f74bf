"""Runs git commands."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from gate.git.urls import without_credentials
from gate.model import GateError

TIMEOUT = 300
OLDEST = (2, 34)
SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# A git hook that runs the gate has these set, and they would point a scratch repository at the user's own.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)


class GitError(GateError):
    """git failed; the message is what it said, without any password."""


class Git:
    """Runs git in one folder. Settings are passed in the environment, which keeps tokens out of files and `ps`."""

    def __init__(
        self, folder: Path, config: Sequence[tuple[str, str]] = (), env: Mapping[str, str] | None = None
    ) -> None:
        self.folder, self._config, self._added = folder, config, env
        self._env = {key: value for key, value in os.environ.items() if key not in _LOCATION_VARIABLES}
        self._env |= env or {}
        given = int(self._env.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(config, given):
            self._env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        self._env |= {"GIT_CONFIG_COUNT": str(given + len(config)), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}

    def configured(self, config: Sequence[tuple[str, str]]) -> "Git":
        """The same git with more settings."""
        return Git(self.folder, [*self._config, *config], self._added)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """The command's output."""
        try:
            done = subprocess.run(
                ["git", *args], cwd=self.folder, env=self._env, input=stdin, capture_output=True, timeout=TIMEOUT
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git {args[0]} did not answer within {TIMEOUT} seconds") from None
        if done.returncode:
            said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
            raise GitError(without_credentials(said)[:1000] or f"git {args[0]} failed")
        return done.stdout

    def text(self, *args: str) -> str:
        """The command's output as text, without the last newline."""
        return self.run(*args).decode(errors="surrogateescape").rstrip("\n")

    def maybe(self, *args: str) -> str | None:
        """The same, or None if it fails."""
        try:
            return self.text(*args)
        except GitError:
            return None

    def require_version(self) -> None:
        """Refuse a git that is too old: it would ignore our settings, and the failure would blame the token."""
        said = self.text("--version")
        if tuple(map(int, re.findall(r"\d+", said)[:2])) < OLDEST:
            raise GateError(f"{said} is too old; install git {OLDEST[0]}.{OLDEST[1]} or newer")

    def commit(self, name: str) -> str | None:
        """The full id of a commit, or None if the local repository does not have it."""
        if "\0" in name:
            return None
        return self.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def tree(self, commit: str) -> dict[str, str]:
        """Every path of a commit, with its object id."""
        lines = self.text("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]
        return {path: mode_and_id[12:] for mode_and_id, _, path in (line.partition("\t") for line in lines)}

    def objects(self, ids: Sequence[str]) -> list[bytes | None]:
        """The contents of many objects from one process; None for one that is absent."""
        output = self.run("cat-file", "--batch", "--buffer", stdin="".join(f"{each}\n" for each in ids).encode())
        found: list[bytes | None] = []
        at = 0
        for _ in ids:
            end = output.index(b"\n", at)
            size = output[at:end].rpartition(b" ")[2]
            found.append(output[end + 1 : end + 1 + int(size)] if size.isdigit() else None)
            at = end + 1 + (int(size) + 1 if size.isdigit() else 0)
        return found

    def present(self, ids: Sequence[str]) -> set[str]:
        """The full object ids that exist locally. Unlike cat-file, this never makes a partial clone fetch."""
        if not ids:
            return set()
        options = "--no-walk=unsorted", "--ignore-missing", "--missing=allow-any", "--stdin"
        return set(self.run("rev-list", *options, stdin="\n".join([*ids, ""]).encode()).decode().split())

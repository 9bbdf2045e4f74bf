"""asv builds a commit instead of the files in its folder, and merges older results into new ones."""

import re
from pathlib import Path

from gate.git import Repository
from gate.git.checkout import commit_of_edits
from gate.process import Command
from gate.trees.errors import WrongCodeError

_RUN_AT_HEAD = re.compile(r"""\basv\b[^;&|\n]*\srun\s[^;&|\n]*?(?<![^\s'"])HEAD\^!""")
_BUILT_COMMIT = re.compile(rb'"commit_hash":\s*"([0-9a-f]{40,64})",\s*"env_name":\s*"(?!existing)')


def commit_for_edits(repository: Repository, command: Command) -> str | None:
    """A commit that holds the uncommitted edits, if there are any and the command has asv build HEAD."""
    text = command if isinstance(command, str) else " ".join(command)
    return commit_of_edits(repository) if _RUN_AT_HEAD.search(text) else None


def building(commit: str, command: Command) -> Command:
    """The command with `commit` in place of HEAD."""
    if isinstance(command, str):
        return command.replace("HEAD^!", f"{commit}^!")
    return [word.replace("HEAD^!", f"{commit}^!") for word in command]


def merges_into(file: Path, commit: str | None) -> bool:
    """Whether it is asv's file for this commit."""
    return commit is not None and file.name.startswith(f"{commit[:8]}-") and file.suffix == ".json"


def check_commit(results: bytes, commit: str | None) -> None:
    """Refuse results for which asv built another commit than the side's own."""
    built = _BUILT_COMMIT.search(results, endpos=1000)
    if built and commit and built[1].decode() != commit:
        raise WrongCodeError(
            f"asv built the commit {built[1][:8].decode()} for the side at {commit[:8]}; "
            "write `asv run HEAD^!` in the command itself, so that each side builds its own code"
        )

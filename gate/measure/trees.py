"""The trees that are measured: the user's own, and commits checked out beside it."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gate.git import Repository
from gate.git.refs import resolve, resolve_base
from gate.measure.environment import harness_environment
from gate.measure.plan import Command, Plan
from gate.model import GateError

__all__ = ["Tree", "WrongCodeError", "checked_out", "resolve", "resolve_base", "working_tree"]


class WrongCodeError(GateError):
    """One side would run the other's code. Unlike a base that fails, that leaves no verdict."""


@dataclass(frozen=True)
class Tree:
    """Code to measure, and what a process needs to run that code and no other."""

    root: Path
    folder: Path
    """Where commands start."""
    commit: str | None
    env: Mapping[str, str] = field(repr=False)

    def own(self, command: Command) -> Command:
        """The command as this tree must run it."""
        return command

    def verify(self) -> None:
        """Raise WrongCodeError if its processes have loaded another tree's code."""


@contextmanager
def working_tree(repository: Repository | None, plan: Plan) -> Iterator[Tree]:
    """The user's own files, as they are."""
    root, commit = (repository.root, repository.git.commit("HEAD")) if repository else (Path.cwd(), None)
    with tempfile.TemporaryDirectory(prefix="speed-gate-") as scratch:
        yield Tree(root, Path.cwd(), commit, harness_environment(plan.env or os.environ, Path(scratch)))


@contextmanager
def checked_out(repository: Repository, commit: str, plan: Plan) -> Iterator[Tree]:
    """A temporary tree of a commit."""
    with tempfile.TemporaryDirectory(prefix="speed-gate-", ignore_cleanup_errors=True) as parent:
        # The same name as the checkout, for harnesses that put it into their case names.
        tree = Path(parent).resolve() / repository.root.name
        try:
            repository.online.run("worktree", "add", "--quiet", "--detach", str(tree), commit)
            folder = tree / Path.cwd().resolve().relative_to(repository.root)
            folder.mkdir(parents=True, exist_ok=True)
            yield Tree(tree, folder, commit, harness_environment(plan.env or os.environ, Path(parent)))
        finally:
            repository.git.maybe("worktree", "remove", "--force", "--force", str(tree))

"""The trees that are measured: the user's own, and commits checked out beside it."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gate.git import Git, Repository, checkout
from gate.git.refs import resolve, resolve_base
from gate.measure.environment import harness_environment
from gate.measure.isolation import borrow, dependencies, place
from gate.measure.isolation.errors import WrongCodeError
from gate.measure.isolation.leftovers import MARK, Claim, claimed
from gate.measure.isolation.tree import Isolation
from gate.measure.plan import Command, Plan
from gate.model import GateError

__all__ = ["Tree", "WrongCodeError", "checked_out", "resolve", "resolve_base", "shared_dependencies", "working_tree"]


@dataclass(frozen=True)
class Tree:
    """Code to measure, and what a process needs to run that code and no other."""

    root: Path
    folder: Path
    """Where commands start."""
    commit: str | None
    env: Mapping[str, str] = field(repr=False)
    isolation: Isolation | None = field(default=None, repr=False)
    """What keeps it from the other trees; None if it is measured alone."""

    def own(self, command: Command) -> Command:
        """The command as this tree must run it."""
        return self.isolation.paths.command(command) if self.isolation else command

    def as_in_checkout(self, output: bytes) -> bytes:
        """A harness's output with the checkout's paths for this tree's, so that case names match on both sides."""
        return self.isolation.paths_back.data(output) if self.isolation else output

    def verify(self) -> None:
        """Raise WrongCodeError if its processes have loaded another tree's code."""
        if self.isolation:
            self.isolation.verify()


@contextmanager
def working_tree(repository: Repository | None, plan: Plan) -> Iterator[Tree]:
    """The user's own files, as they are."""
    root, commit = (repository.root, repository.git.commit("HEAD")) if repository else (Path.cwd(), None)
    with claimed(repository) as claim:
        if repository and plan.against:
            with _isolated(repository, repository.git, commit, plan, claim) as tree:
                yield tree
        else:
            yield Tree(root, Path.cwd(), commit, _environment(plan, claim, _scratch(repository, claim)))


@contextmanager
def checked_out(repository: Repository, commit: str, plan: Plan) -> Iterator[Tree]:
    """A temporary tree of a commit."""
    commit = resolve(repository, commit)
    with claimed(repository) as claim:
        anchor, holder = place.anchor(repository.root), place.new_holder(repository)
        # The same name as the checkout, for harnesses that put it into their case names.
        root = holder / repository.root.relative_to(anchor)
        claim.folders.append(str(holder))
        claim.worktree = str(root)
        claim.save(repository)
        checkout.check_out(repository, commit, root, no_hooks=holder / ".hooks")
        borrow.neighbours(anchor, holder, repository.root)
        with _isolated(repository, repository.online_in(root), commit, plan, claim) as tree:
            yield tree


def shared_dependencies(head: Tree, base: Tree, plan: Plan) -> tuple[str, ...]:
    """The dependency files that differ while both sides use one installation. Ask after the base has run."""
    base.verify()
    python = bool(base.isolation and base.isolation.python and base.isolation.python.has_run)
    return dependencies.differing(plan, head.root, base.root, base.folder.relative_to(base.root), python=python)


@contextmanager
def _isolated(repository: Repository, git: Git, commit: str | None, plan: Plan, claim: Claim) -> Iterator[Tree]:
    folder = git.folder / Path.cwd().resolve().relative_to(repository.root)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = _scratch(repository, claim)
        isolation = Isolation(repository, git, folder, scratch, plan)
        isolation.prepare(_environment(plan, claim, scratch))
    except OSError as error:
        raise GateError(f"cannot prepare {error.filename or folder}: {error.strerror}; check the disk") from None
    if isolation.python:
        claim.python_sites = [site for python in isolation.python.pythons for site in python.sites]
        claim.save(repository)
    with isolation.opened():
        yield Tree(isolation.root, folder, commit, isolation.env, isolation)


def _scratch(repository: Repository | None, claim: Claim) -> Path:
    claim.folders.append(tempfile.mkdtemp(prefix="speed-gate-"))
    claim.save(repository)
    return Path(claim.folders[-1]).resolve()


def _environment(plan: Plan, claim: Claim, scratch: Path) -> dict[str, str]:
    return harness_environment(os.environ if plan.env is None else plan.env, scratch) | {MARK: claim.mark}

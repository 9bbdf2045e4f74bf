"""The trees that are measured: the user's own, and commits checked out beside it."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gate.git import Git, Repository, checkout
from gate.git.refs import resolve
from gate.model import GateError
from gate.process import MARK, Command, Program, started
from gate.trees import borrow, dependencies, place
from gate.trees.environment import harness_environment
from gate.trees.errors import WrongCodeError
from gate.trees.isolation import Isolation
from gate.trees.job import Job
from gate.trees.leftovers import Claim, claimed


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

    def program(self, command: Command, env: Mapping[str, str] | None = None) -> Program:
        """The command as it starts in this tree, with `env` added to the tree's variables."""
        return Program(self.own(command), self.folder, {**self.env, **(env or {})})

    def as_in_checkout(self, output: bytes) -> bytes:
        """A harness's output with the checkout's paths for this tree's, so that case names match on both sides."""
        return self.isolation.paths_back.data(output) if self.isolation else output

    def verify(self) -> None:
        """Raise WrongCodeError if its processes have loaded another tree's code."""
        if self.isolation:
            self.isolation.verify()


@contextmanager
def working_tree(repository: Repository | None, job: Job, *, alone: bool = False) -> Iterator[Tree]:
    """The user's own files, set up. With `alone`, no other tree is measured beside it."""
    root, commit = (repository.root, repository.git.commit("HEAD")) if repository else (Path.cwd(), None)
    with claimed(repository) as claim:
        if repository and not alone:
            with _isolated(repository, repository.git, commit, job, claim) as tree:
                yield _set_up(job, tree)
        else:
            yield _set_up(job, Tree(root, Path.cwd(), commit, _environment(job, claim, _scratch(repository, claim))))


@contextmanager
def checked_out(repository: Repository, commit: str, job: Job) -> Iterator[Tree]:
    """A temporary tree of a commit, set up."""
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
        with _isolated(repository, repository.online_in(root), commit, job, claim) as tree:
            yield _set_up(job, tree)


def shared_dependencies(head: Tree, base: Tree, job: Job) -> tuple[str, ...]:
    """The dependency files that differ while both sides use one installation. Ask after the base has run."""
    base.verify()
    python = bool(base.isolation and base.isolation.python and base.isolation.python.has_run)
    return dependencies.differing(job, head.root, base.root, base.folder.relative_to(base.root), python=python)


@contextmanager
def _isolated(repository: Repository, git: Git, commit: str | None, job: Job, claim: Claim) -> Iterator[Tree]:
    folder = git.folder / Path.cwd().resolve().relative_to(repository.root)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = _scratch(repository, claim)
        isolation = Isolation(repository, git, folder, scratch, job)
        isolation.prepare(_environment(job, claim, scratch))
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


def _environment(job: Job, claim: Claim, scratch: Path) -> dict[str, str]:
    return harness_environment(os.environ if job.env is None else job.env, scratch) | {MARK: claim.mark}


def _set_up(job: Job, tree: Tree) -> Tree:
    """Make a tree ready to be measured: run the job's `setup`, and build what it leaves to the head's installation."""
    isolation = tree.isolation
    if isolation:
        isolation.before_setup()
    if job.setup:
        # A database or a compiler's server that `setup` starts is there for the harness.
        with started(
            tree.program(job.setup)._replace(name="the setup command"), echo=job.log, spare_daemons=True
        ) as process:
            process.wait(job.timeout)
    if isolation is None:
        return tree
    isolation.after_setup()
    for command in isolation.python.installs(tree.folder) if isolation.python else ():
        try:
            with started(tree.program(command)._replace(name="installing the project")) as process:
                process.wait(job.timeout)
        except GateError as error:
            raise WrongCodeError(
                "the base would run the head's build of the project; build each side with `setup`, "
                f"as in --setup 'python -m pip install -e .'. Without it, {error}"
            ) from None
    return tree

"""The trees that are measured: the user's own, and commits checked out beside it."""

import os
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from gate.git import Git, Repository, checkout
from gate.git.refs import resolve
from gate.model import GateError
from gate.process import MARK, Command, Program, started
from gate.status import note
from gate.trees import asv, dependencies, place
from gate.trees.cache import CachedBuild
from gate.trees.environment import harness_environment
from gate.trees.errors import WrongCodeError
from gate.trees.fingerprint import Fingerprint
from gate.trees.isolation import Isolation
from gate.trees.job import Job
from gate.trees.leftovers import Claim, claimed, release_abandoned
from gate.trees.state import locked, short_digest

_PROGRESS_SECONDS = 30.0


@dataclass
class Runs:
    """What the harness's runs in one tree have shown so far. results.py keeps it up to date."""

    claim: Claim
    repository: Repository | None
    checkout: Path
    resources: ExitStack
    """Closed with the tree."""
    last_failed: bool = False
    rewritten: set[Path] = field(default_factory=set)
    """The results files that hold nothing but this gate's first run."""
    suspects: set[Path] = field(default_factory=set)
    """The older files that may be why the last run failed."""
    merged: set[Path] = field(default_factory=set)
    """The older files whose results the harness copies into its new ones."""
    in_the_way: set[Path] = field(default_factory=set)
    """The older files that are moved aside for each run."""
    _is_locked: bool = False

    def lock_checkout(self) -> None:
        """From now until the tree is closed, no other gate builds or writes results in the checkout."""
        if not self._is_locked:
            lock = Path(self.claim.state, f"checkout-{short_digest(str(self.checkout))}.lock")
            self.resources.enter_context(locked(lock, "another gate that is running in this checkout"))
            self._is_locked = True
            # The gate that held the lock may have been killed, and its harness may still be writing.
            release_abandoned(self.repository)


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
    edits: str | None = None
    """A commit with the uncommitted edits, for a harness that builds a commit instead of the files."""
    _runs: Runs | None = field(default=None, repr=False, compare=False)

    @property
    def runs(self) -> Runs:
        """Only a tree that `working_tree` or `checked_out` has made can be run."""
        assert self._runs
        return self._runs

    @property
    def is_temporary(self) -> bool:
        """Whether it is a commit that the gate has checked out."""
        return self.root != self.runs.checkout

    @property
    def measured_commit(self) -> str | None:
        """The commit that such a harness must build."""
        return self.edits or self.commit

    def own(self, command: Command) -> Command:
        """The command as this tree must run it."""
        command = asv.building(self.edits, command) if self.edits else command
        return self.isolation.paths.command(command) if self.isolation else command

    def program(self, command: Command, env: Mapping[str, str] | None = None) -> Program:
        """The command as it starts in this tree, with `env` added to the tree's variables."""
        return Program(self.own(command), self.folder, {**self.env, **(env or {})})

    def as_in_checkout(self, output: bytes) -> bytes:
        """A harness's output with the checkout's paths for this tree's, so that case names match on both sides."""
        if self.edits and self.commit:
            output = output.replace(self.edits.encode(), self.commit.encode())
        return self.isolation.paths_back.data(output) if self.isolation else output

    def verify(self) -> None:
        """Raise WrongCodeError if it has not run its own code, on equal terms. Call it after a run of the harness."""
        if self.isolation:
            self.isolation.verify(has_failed=self.runs.last_failed)


@contextmanager
def working_tree(repository: Repository | None, job: Job, *, alone: bool = False) -> Iterator[Tree]:
    """The user's own files, set up. With `alone`, no other tree is measured beside it."""
    root, commit = (repository.root, repository.git.commit("HEAD")) if repository else (Path.cwd(), None)
    with ExitStack() as stack:
        with _preparing(root):
            claim = stack.enter_context(claimed(repository))
            runs = Runs(claim, repository, root, stack)
            if job.setup or job.results:
                runs.lock_checkout()
            scratch = place.new_scratch(claim)
            if repository and not alone:
                isolation = _isolate(stack, repository, repository.git, commit, scratch, job, claim)
                isolation.before_setup()
            else:
                isolation = None
        env = isolation.env if isolation else _environment(job, claim, scratch)
        edits = asv.commit_for_edits(repository, job.command) if repository and commit else None
        tree = Tree(root, isolation.folder if isolation else Path.cwd(), commit, env, isolation, edits, runs)
        with _showing_progress("the working tree"):
            _run_setup(job, tree)
            _install(job, tree)
        yield tree


@contextmanager
def checked_out(
    repository: Repository, commit: str, job: Job, replaced: Mapping[str, Path | None] = MappingProxyType({})
) -> Iterator[Tree]:
    """A temporary tree of a commit, set up.

    `replaced` has paths from the root, each with the file to copy there before `setup`, or None to delete it.
    """
    commit = resolve(repository, commit)
    with ExitStack() as stack:
        with _preparing(repository.root):
            claim = stack.enter_context(claimed(repository))
            contents = sorted(
                (name, file and (file.read_bytes(), file.stat().st_mode)) for name, file in replaced.items()
            )
            saved = CachedBuild(Path(claim.state), (commit, job.setup, str(Path.cwd().resolve()), contents))
            record = saved.record if job.reuse_builds else None
            holder = place.new_holder(repository, claim, record and Path(record.holder))
            scratch = place.new_scratch(claim, record and Path(record.scratch))
            # The same name as the checkout, for harnesses that put it into their case names.
            root = holder / repository.root.relative_to(place.anchor(repository.root))
            claim.worktree = str(root)
            claim.save()
            checkout.check_out(repository, commit, root, no_hooks=holder / ".hooks")
            _replace_files(root, replaced)
            isolation = _isolate(stack, repository, repository.online_in(root), commit, scratch, job, claim)
            runs = Runs(claim, repository, repository.root, stack)
            tree = Tree(root, isolation.folder, commit, isolation.env, isolation, None, runs)
            _build(job, tree, isolation, saved)
        yield tree


def shared_dependencies(head: Tree, base: Tree, job: Job) -> tuple[str, ...]:
    """The dependency files that differ while both sides use one installation. Ask after the base has run."""
    base.verify()
    python = bool(base.isolation and base.isolation.python and base.isolation.python.has_run)
    return dependencies.differing(job, head.root, base.root, base.folder.relative_to(base.root), python=python)


@contextmanager
def _preparing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GateError(
            f"cannot prepare {error.filename or folder}: {error.strerror or error}; check the disk"
        ) from None


def _isolate(
    stack: ExitStack, repository: Repository, git: Git, commit: str | None, scratch: Path, job: Job, claim: Claim
) -> Isolation:
    isolation = Isolation(repository, git, commit, scratch, job)
    stack.enter_context(isolation.opened(_environment(job, claim, scratch)))
    if isolation.python:
        claim.python_sites = [site for python in isolation.python.pythons for site in python.sites]
        claim.save()
    return isolation


def _environment(job: Job, claim: Claim, scratch: Path) -> dict[str, str]:
    return harness_environment(os.environ if job.env is None else job.env, scratch) | {MARK: claim.mark}


def _replace_files(root: Path, replaced: Mapping[str, Path | None]) -> None:
    # Deletions come first, since a new file may take the place of a folder, or a folder that of a file.
    for name, source in sorted(replaced.items(), key=lambda item: item[1] is not None):
        target = root / name
        if not target.parent.resolve().is_relative_to(root) or {"..", ".git"}.intersection(Path(name).parts):
            raise GateError(f"cannot replace {name} in the base, since that path leads out of its files")
        if target.is_dir() and not target.is_symlink():
            shutil.rmtree(target)
        elif os.path.lexists(target):
            target.unlink()
        if source:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)


def _build(job: Job, tree: Tree, isolation: Isolation, saved: CachedBuild) -> None:
    """Set a temporary tree up, from an earlier build if there is one that still holds."""
    name, mark = f"the commit {(tree.commit or '')[:7]}", tree.env[MARK]
    isolation.complete()
    folders = [tree.root, *([isolation.python.environments] if isolation.python else [])]
    is_built = job.setup or (isolation.python and isolation.python.needs_a_build(tree.folder))
    fingerprint = Fingerprint(isolation) if job.reuse_builds and is_built else None
    # Another gate may be using the folders of the saved build.
    is_in_place = saved.was_made_in(isolation.holder, isolation.scratch)
    if fingerprint and is_in_place and (now := fingerprint.now()) and saved.restore(now, folders):
        note(f"using the saved build of {name}")
        isolation.complete()
        isolation.after_setup(mark)
        return
    isolation.before_setup()
    if is_built:
        note(f"building {name}")
    with _showing_progress(name):
        _run_setup(job, tree)
        _install(job, tree)
    if fingerprint and not isolation.any_side_has_daemons and (now := fingerprint.now()):
        # A build from the wrong code must be refused now, since the next run would have no evidence of it.
        isolation.verify_modules()
        inputs = isolation.ignored.unchanged_inputs(tree.root)
        saved.save(isolation.holder, isolation.scratch, now, folders, left_out=inputs)


def _run_setup(job: Job, tree: Tree) -> None:
    if job.setup:
        # A database or a compiler's server that `setup` starts is there for the harness.
        program = tree.program(job.setup)._replace(name="the setup command")
        with started(program, echo=job.log, spare_daemons=True) as process:
            process.wait(job.timeout)
    if tree.isolation:
        tree.isolation.after_setup(tree.env[MARK])


def _install(job: Job, tree: Tree) -> None:
    """Build the Python packages that the user installed from the checkout, and that `setup` has not installed."""
    for command in tree.isolation.python.installs(tree.folder) if tree.isolation and tree.isolation.python else ():
        try:
            with started(tree.program(command)._replace(name="installing the project")) as process:
                process.wait(job.timeout)
        except GateError as error:
            raise WrongCodeError(
                "the base would run the head's build of the project; build each side with `setup`, "
                f"as in --setup 'python -m pip install -e .'. Without it, {error}"
            ) from None


@contextmanager
def _showing_progress(name: str) -> Iterator[None]:
    """A build may print nothing for minutes."""
    start, done = time.monotonic(), threading.Event()

    def report() -> None:
        while not done.wait(_PROGRESS_SECONDS):
            note(f"still building {name}, for {time.monotonic() - start:.0f} s so far")

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        done.set()

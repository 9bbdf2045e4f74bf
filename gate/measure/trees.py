"""The trees that are measured: the user's own, and commits checked out beside it."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from gate.git import Repository
from gate.git.command import GitError
from gate.git.lineage import parents
from gate.measure.plan import Command, Plan
from gate.model import GateError
from gate.model.errors import quote

_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN")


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
    yield Tree(root, Path.cwd(), commit, _environment(plan))


def _environment(plan: Plan) -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in _TOKENS} if plan.env is None else dict(plan.env)


def resolve_base(repository: Repository, ref: str) -> str:
    """The commit that `--against REF` means."""
    return resolve(repository, ref)


def resolve(repository: Repository, ref: str) -> str:
    """The commit that `ref` names, fetched if this clone lacks it."""
    git = repository.git
    if commit := git.commit(ref) or git.commit(f"refs/remotes/{repository.remote}/{ref}"):
        return commit
    wanted = ref.removeprefix(f"{repository.remote}/")
    if (found := re.fullmatch(r"(.+)[~^]1?", ref)) and (child := git.commit(found[1])):
        wanted = next(iter(parents(repository, child)), ref)
    # With a colon it would be a refspec, which writes to a branch.
    if repository.remote and git.maybe("check-ref-format", f"refs/{wanted}") is not None:
        depth = ["--depth=1"] if repository.cut_off else []
        with suppress(GitError):
            repository.online.run("fetch", "--quiet", "--no-tags", *depth, "--", repository.remote, wanted)
            return git.text("rev-parse", "--verify", "FETCH_HEAD^{commit}")
    raise GateError(f"against: {quote(ref)} names no commit here or on the remote; give a branch, a tag or a full sha")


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
            yield Tree(tree, folder, commit, _environment(plan))
        finally:
            repository.git.maybe("worktree", "remove", "--force", "--force", str(tree))

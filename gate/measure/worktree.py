"""The base commit, checked out beside the user's own work."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gate.git import Repository
from gate.git.command import GitError
from gate.git.lineage import parents
from gate.model import GateError
from gate.model.errors import quote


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
def checked_out(repository: Repository, commit: str) -> Iterator[Path]:
    """A temporary worktree. It yields the folder in it that corresponds to the current one."""
    with tempfile.TemporaryDirectory(prefix="speed-gate-", ignore_cleanup_errors=True) as parent:
        # The same name as the checkout, for harnesses that put it into their case names.
        tree = Path(parent).resolve() / repository.root.name
        try:
            repository.online.run("worktree", "add", "--quiet", "--detach", str(tree), commit)
            folder = tree / Path.cwd().resolve().relative_to(repository.root)
            folder.mkdir(parents=True, exist_ok=True)
            yield folder
        finally:
            repository.git.maybe("worktree", "remove", "--force", "--force", str(tree))

"""Finds the commit that a branch, a tag or another name stands for, and fetches it if need be."""

import os
import re
from contextlib import suppress

from gate.git.command import SHA, GitError
from gate.git.lineage import Lineage, parents
from gate.git.repository import Repository, with_retries
from gate.model import GateError
from gate.model.errors import quote

_DEPTHS = (500, 50_000)
"""How many commits of each side a shallow clone asks for, until the two sides meet."""


def resolve(repository: Repository, ref: str) -> str:
    """The commit that `ref` names, fetched if this clone lacks it."""
    git = repository.git
    if commit := git.commit(ref) or git.commit(f"refs/remotes/{repository.remote}/{ref}"):
        return commit
    wanted = ref.removeprefix("refs/remotes/").removeprefix(f"{repository.remote}/")
    if (found := re.fullmatch(r"(.+)[~^]1?", ref)) and (child := git.commit(found[1])):
        wanted = next(iter(parents(repository, child)), ref)
        if git.commit(wanted):
            return wanted
    # With a colon it would be a refspec, which writes to a branch.
    if (remote := repository.remote) and git.maybe("check-ref-format", f"refs/{wanted}") is not None:
        options = [
            "--quiet",
            "--no-tags",
            "--recurse-submodules=no",
            *(["--depth=1"] if repository.shallow_commits else []),
        ]
        with suppress(GitError):
            with_retries(lambda: repository.online.run("fetch", *options, "--", remote, wanted))
            return git.text("rev-parse", "--verify", "FETCH_HEAD^{commit}")
    raise GateError(f"{quote(ref)} names no commit here or on the remote; give a branch, a tag or a full sha")


def resolve_base(repository: Repository, ref: str, base_branch: str | None = None) -> str:
    """The commit that `--against REF` means: for the default branch or a pull request's base, the fork point."""
    tip, head = resolve(repository, ref), repository.git.commit("HEAD")
    branch = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/").removeprefix(f"{repository.remote}/")
    if head is None or not _is_merged_into(repository, branch, base_branch):
        return tip
    # A local branch often lags behind the remote's, from which the change was started.
    upstream = repository.git.commit(f"refs/remotes/{repository.remote}/{branch}") if branch == ref else None
    if fork := _fork_point(repository, head, [tip, upstream or tip]):
        return resolve(repository, fork)
    raise GateError(f"found no commit that HEAD shares with {quote(ref)}; fetch their history, or give the base's sha")


def _is_merged_into(repository: Repository, branch: str, base_branch: str | None) -> bool:
    if branch in (base_branch, os.environ.get("GITHUB_BASE_REF")):
        return True
    if SHA.fullmatch(branch) or "^" in branch or "~" in branch:
        return False
    # A job's checkout does not know the default branch.
    if repository.remote and not repository.git.commit(f"refs/remotes/{repository.remote}/HEAD"):
        listed = repository.online.maybe("ls-remote", "--symref", "--", repository.remote, "HEAD") or ""
        if listed.startswith("ref: "):
            return listed.split()[1] == f"refs/heads/{branch}"
    return branch == repository.default_branch


def _fork_point(repository: Repository, head: str, tips: list[str]) -> str | None:
    if not repository.shallow_commits:
        return repository.git.maybe("merge-base", head, *tips)
    for depth in _DEPTHS:
        theirs = {commit for tip in set(tips) for commit in _ancestors(repository, tip, depth)}
        if fork := next((commit for commit in _ancestors(repository, head, depth) if commit in theirs), None):
            return fork
    return None


def _ancestors(repository: Repository, commit: str, most: int) -> list[str]:
    """Newest first; when the remote does not answer, those that are here."""
    return Lineage(repository, commit).commits(most) or repository.git.text("rev-list", commit, "--").split()

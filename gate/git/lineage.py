"""Which commits came before the one that was measured, also where the clone is too shallow to say."""

import re
from contextlib import closing, suppress

from gate.git.command import SHA, GitError
from gate.git.diff import changed_files
from gate.git.repository import Repository
from gate.git.scratch import Scratch

_TEST_MERGE = re.compile(r"\n\nMerge [0-9a-f]{40,64} into [0-9a-f]{40,64}\s*$")
_DEFAULT_DEPTH = 500


def parents(repository: Repository, commit: str) -> list[str]:
    """A commit's parents. Its own text names them even when a shallow clone hides them."""
    return _parents(repository.git.text("cat-file", "commit", commit))


def _parents(text: str) -> list[str]:
    return re.findall(r"^parent (\w+)$", text.partition("\n\n")[0], re.MULTILINE)


class Lineage:
    """The ancestors of `commit` that are also those of `base`, a pull request's base, if there is one."""

    def __init__(self, repository: Repository, commit: str, base: str | None = None) -> None:
        self.repository = repository
        self._tip, self._base = commit, base if base and SHA.fullmatch(base) else None
        self._walked: dict[int, list[str] | None] = {}
        if self._base:
            text = repository.git.text("cat-file", "commit", commit)
            if len(both := _parents(text)) == 2:
                # The event may name an older base than the one that GitHub's test merge was made on.
                self._tip, self._base = both[0] if both[0] == base or _TEST_MERGE.search(text) else commit, None
        self._forked_at = self._tip if self._tip != commit else base

    def commits(self, most: int = _DEFAULT_DEPTH) -> list[str] | None:
        """About `most` ancestors, newest first. None if they are needed from the remote and cannot be fetched."""
        if most not in self._walked:
            own = self._walk(self._tip, most)
            if own and self._base and (shared := set(self._walk(self._base, most) or ())):
                own = [commit for commit in own if commit in shared]
            self._walked[most] = own
        return self._walked[most]

    def file_at_base(self, path: str) -> bytes | None:
        """A file as it was before the pull request; None if there was none. Raises GitError if that is unknown."""
        commit = self._before_change()
        if self.repository.git.commit(commit):
            return self.repository.online.objects([f"{commit}:{path}"])[0]
        with closing(Scratch(self.repository)) as scratch:
            scratch.fetch([commit], depth=1)
            return scratch.git.objects([f"{commit}:{path}"])[0]

    def changed_files(self) -> list[str]:
        """The tracked paths that differ between that same commit and the working tree. Raises GitError likewise."""
        commit, git = self._before_change(), self.repository.git
        if git.commit(commit):
            return changed_files(self.repository, commit)
        with closing(Scratch(self.repository)) as scratch:
            scratch.fetch([commit], depth=1)
            committed = scratch.git.tree(commit).items() ^ git.tree("HEAD").items()
        return sorted({path for path, _ in committed} | set(changed_files(self.repository, "HEAD")))

    def _before_change(self) -> str:
        commit = next(iter(self.commits() or ()), self._base) if self._base else self._forked_at
        if commit is None:
            raise GitError("the base commit is unknown")
        return commit

    def _walk(self, tip: str, most: int) -> list[str] | None:
        listed = self.repository.git.maybe("rev-list", f"--max-count={most}", tip, "--")
        here = listed.split() if listed else []
        shallow_commits = self.repository.shallow_commits
        edge = [commit for commit in here if commit in shallow_commits]
        beyond = [parent for commit in edge for parent in parents(self.repository, commit)] if here else [tip]
        if not beyond or len(here) >= most:
            return here
        if self.repository.remote:
            with closing(Scratch(self.repository)) as scratch:
                # A merge made in the job may have a second parent that the remote never saw.
                for wanted in dict.fromkeys([tuple(beyond), tuple(beyond[:1])]):
                    with suppress(GitError):
                        scratch.fetch(wanted, depth=most, without="tree:0")
                        older = scratch.git.text("rev-list", f"--max-count={most}", *wanted, "--").split()
                        return list(dict.fromkeys(here + older))
        return None

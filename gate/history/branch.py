"""A store on a git branch: the remote's files, and those written here and not yet pushed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from gate.git import Repository, Scratch
from gate.git.command import GitError
from gate.git.repository import with_retries
from gate.history import layout
from gate.history.layout import MARKER
from gate.history.removals import Removals
from gate.history.snapshot import Snapshot, next_commit
from gate.model import GateError
from gate.model.errors import quote

RETRY_SECONDS = 300
"""For how long a job keeps trying while other jobs win the race to the branch."""
_MAX_REFUSALS = 4
_FETCHED, _DRAFT = "refs/fetched", "refs/draft"
_ALL_COMMITS = 2**31 - 1
"""The depth that git takes for unlimited."""


class Branch:
    """A history on a git branch. If `online` is false, the remote is never contacted."""

    def __init__(self, repository: Repository, name: str, *, online: bool = True) -> None:
        self.repository, self.name, self.ref = repository, name, f"refs/heads/{name}"
        if "\0" in name or repository.git.maybe("check-ref-format", self.ref) is None:
            raise GateError(f"git:{quote(name)} is not a valid branch name; write it like git:speed-history")
        self.online = online and repository.remote is not None
        self.warnings: list[str] = []
        self._tracking_ref = f"refs/remotes/{repository.remote}/{name}"
        self._snapshots: list[Snapshot] = []
        """The remote's and the local branch, as `paths` found them."""

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch(self.repository)

    def close(self) -> None:
        """See `Files`."""
        if "_scratch" in self.__dict__:
            self._scratch.close()

    def paths(self) -> list[str]:
        """See `Files`."""
        local = self._here(self.ref)
        try:
            remote = self._remote() if self.online else self._here(self._tracking_ref)
        except GitError as error:
            remote = self._here(self._tracking_ref)
            if not remote and not local:
                raise self._unreachable(error) from None
            self.warnings.append(f"The history may be out of date, because the remote did not answer: {error}")
        self._snapshots = [snapshot for snapshot in (remote, local) if snapshot]
        return [*([*remote.tree, *remote.unwritten_marks] if remote else []), *self._unpushed(local, remote)]

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """See `Files`."""
        contents: dict[str, bytes | None] = {}
        for snapshot in self._snapshots:
            ids = {path: snapshot.tree[path] for path in paths if path in snapshot.tree and path not in contents}
            contents.update(zip(ids, self._objects(snapshot, list(ids.values())), strict=True))
        return [contents.get(path) for path in paths]

    def recover(self, path: str) -> bytes | None:
        """See `Files`."""
        for snapshot in self._snapshots:
            if snapshot.git is not self.repository.git:
                with self._fetching():
                    self._fetch_all_commits()
            if id_ := snapshot.last_version(path):
                return self._objects(snapshot, [id_])[0]
        return None

    def add(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Commit the files to the local branch.

        With `push`, commit them to the remote's branch instead, together with the files that only the local branch has.
        """
        from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_random_exponential

        if push and not self.repository.remote:
            raise GateError(f"git:{self.name}: there is no remote to push to; add one, or leave out --push")
        failure = "the change was NOT made" if Removals(files) else "the run was NOT recorded"
        tips: list[str | None] = []

        def write() -> None:
            tips.append(self._tip(push, failure))
            (self._push if push else self._commit_here)(tips[-1], files)

        def is_refused() -> bool:
            # If the branch keeps moving, other jobs are pushing first and a retry can work. If it stays the same, the
            # server is refusing the write.
            return tips[-_MAX_REFUSALS:] == [tips[-1]] * _MAX_REFUSALS

        try:
            Retrying(
                retry=retry_if_exception_type(GitError),
                stop=lambda state: is_refused() or stop_after_delay(RETRY_SECONDS)(state),
                wait=wait_random_exponential(multiplier=0.1, max=8),
                reraise=True,
            )(write)
        except GitError as error:
            fix = "; give the job `contents: write` and exempt the branch from protection rules" if push else ""
            raise GateError(f"git:{self.name}: {failure}: {error}{fix}") from None

    def _tip(self, push: bool, failure: str) -> str | None:
        try:
            return self._remote_tip() if push else self.repository.git.commit(self.ref)
        except GitError as error:
            raise GateError(f"git:{self.name}: {failure}: {error}; check the remote") from None

    def _commit_here(self, tip: str | None, files: Mapping[str, bytes]) -> None:
        git = self.repository.git
        if f"\nbranch {self.ref}\n" in git.text("worktree", "list", "--porcelain") + "\n":
            raise GateError(f"git:{self.name} is checked out; keep the history on a branch of its own")
        parent = Snapshot(git, tip) if tip else self._here(self._tracking_ref)
        self._require_history(parent)
        if stream := next_commit(self.ref, parent, files):
            # fast-import moves the branch only forwards, which makes two local jobs safe.
            git.run("fast-import", "--quiet", "--done", stdin=stream)

    def _push(self, tip: str | None, files: Mapping[str, bytes]) -> None:
        parent = self._fetched(tip) if tip else None
        self._require_history(parent)
        carried: dict[str, bytes] = {}
        if (local := self._here(self.ref)) and MARKER in local.tree:
            carried = dict.fromkeys(self._unpushed(local, parent), b"")
            ids = {path: local.tree[path] for path in carried if path in local.tree}
            carried.update(zip(ids, (data or b"" for data in self._objects(local, list(ids.values()))), strict=True))
        if stream := next_commit(_DRAFT, parent, {**carried, **files}):
            git = self._scratch.git
            git.run("fast-import", "--quiet", "--done", "--force", stdin=stream)
            git.run("push", "--quiet", "--no-verify", "--no-thin", "--no-signed", "origin", f"{_DRAFT}:{self.ref}")

    def _require_history(self, snapshot: Snapshot | None) -> None:
        if snapshot and snapshot.tree and MARKER not in snapshot.tree:
            raise GateError(f"git:{self.name} holds other files and no {MARKER}; name a branch of its own")

    def _unpushed(self, local: Snapshot | None, remote: Snapshot | None) -> list[str]:
        """The paths that only the local branch has, less the runs that a rewrite of the remote's branch dropped."""
        if local is None or (remote and remote.commit == local.commit):
            return []
        paths = [path for path in (*local.tree, *local.unwritten_marks) if not remote or path not in remote.tree]
        if not remote or not paths:
            return paths
        last_shared = self.repository.git.maybe("merge-base", "--fork-point", self._tracking_ref, local.commit)
        once_pushed = self.repository.git.tree(last_shared) if last_shared else {}
        marks = Removals([*paths, *remote.tree])
        dropped = {file.path for file in map(layout.parse, once_pushed) if file and not marks.newest(file)}
        return [path for path in paths if path not in dropped]

    def _here(self, ref: str) -> Snapshot | None:
        commit = self.repository.git.commit(ref)
        return Snapshot(self.repository.git, commit) if commit else None

    def _remote(self) -> Snapshot | None:
        if (tip := self._remote_tip()) is None:
            return None
        partial = self.repository.setting(f"remote.{self.repository.remote}.promisor")
        whole_copy = None if partial else self._here(tip)
        return whole_copy if whole_copy and not self.repository.shallow_commits else self._fetched(tip)

    def _remote_tip(self) -> str | None:
        remote = self.repository.remote or "origin"
        lines = with_retries(lambda: self.repository.online.text("ls-remote", "--heads", "--", remote, self.ref))
        return next((line.split()[0] for line in lines.splitlines() if line.endswith(f"\t{self.ref}")), None)

    def _fetched(self, tip: str) -> Snapshot:
        """The remote's list of files, without their contents. Earlier commits come too if they may hold hand edits."""
        git = self._scratch.git
        if git.commit(_FETCHED) != tip:
            self._scratch.fetch([f"+{self.ref}:{_FETCHED}"], depth=1)
        snapshot = Snapshot(git, git.text("rev-parse", _FETCHED))
        if not snapshot.has_all_marks:
            self._fetch_all_commits()
        return snapshot

    def _fetch_all_commits(self) -> None:
        if self._scratch.git.text("rev-parse", "--is-shallow-repository") == "true":
            self._scratch.fetch([self.ref], depth=_ALL_COMMITS)

    def _objects(self, snapshot: Snapshot, ids: Sequence[str]) -> list[bytes | None]:
        if not ids:
            return []
        with self._fetching():
            if snapshot.git is not self.repository.git:
                self._scratch.fetch(ids)
            return snapshot.git.objects(ids)

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            raise self._unreachable(error) from None

    def _unreachable(self, error: GitError) -> GateError:
        return GateError(
            f"git:{self.name}: cannot fetch the history ({error}); check the network and the token's "
            "`contents: read`, or name a folder with --history"
        )

"""A store on a git branch: the remote's files, and those recorded here and not yet pushed."""

import random
import time
from collections.abc import Mapping, Sequence
from functools import cached_property

from gate.git import Git, Repository, Scratch
from gate.git.command import GitError
from gate.git.repository import with_retries
from gate.history.layout import MARKER, identity
from gate.model import GateError
from gate.model.errors import quote

PATIENCE = 300
"""Seconds for which a job keeps trying while other jobs win the race to the branch."""
_REFUSALS = 4
_FETCHED, _DRAFT = "refs/fetched", "refs/draft"


class Branch:
    """With `online` false the remote is never asked."""

    def __init__(self, repository: Repository, name: str, *, online: bool = True) -> None:
        self.repository, self.name, self.ref = repository, name, f"refs/heads/{name}"
        if "\0" in name or repository.git.maybe("check-ref-format", self.ref) is None:
            raise GateError(f"git:{quote(name)} is not a valid branch name; write it like git:speed-history")
        self.online = online and repository.remote is not None
        self.warnings: list[str] = []
        self._scratch: Scratch | None = None
        self._located: dict[str, tuple[Git, str]] = {}

    @property
    def scratch(self) -> Scratch:
        """Made on first use."""
        self._scratch = self._scratch or Scratch(self.repository)
        return self._scratch

    def close(self) -> None:
        """See `Files`."""
        if self._scratch:
            self._scratch.close()

    def paths(self) -> list[str]:
        """See `Files`."""
        here = self.repository.git
        tips = {tip: here for tip in [here.commit(self.ref)] if tip}
        try:
            tips |= self._remote_tips() if self.online else self._tracked
        except GitError as error:
            if not (tips := tips | self._tracked):
                raise self._unreachable(error) from None
            self.warnings.append(f"The history may be out of date, because the remote did not answer: {error}")
        self._located = {path: (git, id_) for tip, git in tips.items() for path, id_ in git.tree(tip).items()}
        return list(self._located)

    @cached_property
    def _tracked(self) -> dict[str, Git]:
        tip = self.repository.git.commit(f"refs/remotes/{self.repository.remote}/{self.name}")
        return {tip: self.repository.git} if tip else {}

    def _remote_tips(self) -> dict[str, Git]:
        if (tip := self._remote_tip()) is None:
            return {}
        partial = self.repository.setting(f"remote.{self.repository.remote}.promisor")
        if not partial and self.repository.git.commit(tip):
            return {tip: self.repository.git}
        return {self._fetch(): self.scratch.git}

    def _remote_tip(self) -> str | None:
        remote = self.repository.remote or "origin"
        lines = with_retries(lambda: self.repository.online.text("ls-remote", "--heads", "--", remote, self.ref))
        return next((line.split()[0] for line in lines.splitlines() if line.endswith(f"\t{self.ref}")), None)

    def _fetch(self) -> str:
        """The newest commit's list of files, without their contents."""
        self.scratch.fetch([f"+{self.ref}:{_FETCHED}"], depth=1)
        return self.scratch.git.text("rev-parse", _FETCHED)

    def _unreachable(self, error: GitError) -> GateError:
        return GateError(
            f"git:{self.name}: cannot fetch the history ({error}); check the network and the token's "
            "`contents: read`, or name a folder with --history"
        )

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """See `Files`."""
        contents: dict[str, bytes | None] = {}
        for git in {self._located[path][0] for path in paths}:
            ids = {path: self._located[path][1] for path in paths if self._located[path][0] is git}
            try:
                if git is not self.repository.git:
                    self.scratch.fetch(list(ids.values()))
                contents.update(zip(ids, git.objects(list(ids.values())), strict=True))
            except GitError as error:
                raise self._unreachable(error) from None
        return [contents[path] for path in paths]

    def add(self, files: Mapping[str, bytes], *, push: bool) -> None:
        """Commit to the local branch or, with `push`, to the remote's, along with what the local one has besides."""
        if push and not self.repository.remote:
            raise GateError(f"git:{self.name}: there is no remote to push to; add one, or leave out --push")
        deadline, refusals, lost = time.monotonic() + PATIENCE, 0, 0
        tip = self._tip(push)
        while True:
            try:
                return self._push(tip, files) if push else self._commit_here(tip, files)
            except GitError as error:
                time.sleep(random.uniform(0, min(0.1 * 2 ** (lost + refusals), 8)))
                before, tip = tip, self._tip(push)
                # A branch that moved means that another job was first. One that did not means a refusal.
                lost, refusals = (lost + 1, 0) if tip != before else (lost, refusals + 1)
                if refusals >= _REFUSALS or time.monotonic() > deadline:
                    fix = "give the job `contents: write` and exempt the branch from protection rules"
                    raise GateError(
                        f"git:{self.name}: the run was NOT recorded: {error}{f'; {fix}' if push else ''}"
                    ) from None

    def _tip(self, push: bool) -> str | None:
        try:
            return self._remote_tip() if push else self.repository.git.commit(self.ref)
        except GitError as error:
            raise GateError(f"git:{self.name}: the run was NOT recorded: {error}; check the remote") from None

    def _commit_here(self, tip: str | None, files: Mapping[str, bytes]) -> None:
        git = self.repository.git
        if f"\nbranch {self.ref}\n" in git.text("worktree", "list", "--porcelain") + "\n":
            raise GateError(f"git:{self.name} is checked out; keep the history on a branch of its own")
        parent = tip or next(iter(self._tracked), None)
        if new := self._lacking(git.tree(parent) if parent else {}, files):
            # fast-import moves the branch only forwards, which makes two local jobs safe.
            git.run("fast-import", "--quiet", "--done", stdin=_commit(self.ref, parent, new))

    def _push(self, tip: str | None, files: Mapping[str, bytes]) -> None:
        git, here = self.scratch.git, self.repository.git
        parent = tip and (tip if tip == git.commit(_FETCHED) else self._fetch())
        present = git.tree(parent) if parent else {}
        local = here.commit(self.ref)
        recorded_here = here.tree(local) if local and local != parent else {}
        unpushed = {path: id_ for path, id_ in recorded_here.items() if path not in present and MARKER in recorded_here}
        carried = zip(unpushed, here.objects(list(unpushed.values())) if unpushed else (), strict=True)
        if new := self._lacking(present, {**{path: data for path, data in carried if data}, **files}):
            git.run("fast-import", "--quiet", "--done", "--force", stdin=_commit(_DRAFT, parent, new))
            git.run("push", "--quiet", "--no-verify", "--no-thin", "--no-signed", "origin", f"{_DRAFT}:{self.ref}")

    def _lacking(self, present: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, bytes]:
        if present and MARKER not in present:
            raise GateError(f"git:{self.name} holds other files and no {MARKER}; name a branch of its own")
        lacking = {identity(path): path for path in files}
        ids = {key.rpartition("/")[2] for key in lacking}
        # Parsing every path would cost more than the rest of the write.
        for path in present if len(ids) > 20 else (p for p in present if any(id_ in p for id_ in ids)):
            lacking.pop(identity(path), None)
        return {path: files[path] for path in lacking.values() if path not in present}


def _commit(ref: str, parent: str | None, files: Mapping[str, bytes]) -> bytes:
    """A fast-import stream, which needs no index, identity or hook."""
    runs = sum(path != MARKER for path in files)
    message = f"Record {runs} benchmark run{'s' * (runs != 1)} [skip ci]\n"
    head = f"commit {ref}\ncommitter speed-gate <speed-gate@invalid> {int(time.time())} +0000\n"
    head += f"data {len(message)}\n{message}" + (f"from {parent}\n" if parent else "")
    changes = (b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data) for path, data in files.items())
    return b"".join([head.encode(), *changes, b"done\n"])

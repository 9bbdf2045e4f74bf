"""The user's checkout, and the settings that it uses to reach its remote."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from gate.git.command import Git, GitError
from gate.git.ownership import trusting
from gate.git.urls import web_url
from gate.model import GateError

T = TypeVar("T")
_REMOTE_SETTINGS = r"^(http\.|credential\.|url\.|remote\.|ssh\.|core\.sshcommand$|extensions\.objectformat$)"
_PERMANENT_ERRORS = ("does not appear to be a git repository", "not our ref", "couldn't find remote ref")


class Repository:
    """The user's checkout.

    `git` runs commands in it, and `network` holds the settings that another repository needs to reach the same remote.
    """

    def __init__(self, root: Path, fallback: Mapping[str, str]) -> None:
        self.root = root
        self._trust = trusting(root)
        self.git = Git(root, env=self._trust)
        self._fallback = fallback

    @classmethod
    def find(cls, folder: Path, fallback: Mapping[str, str] | None = None) -> Self | None:
        """The repository around a folder. `fallback` holds credentials for a checkout that stores none."""
        git = Git(folder, env=trusting(folder))
        try:
            up = git.text("rev-parse", "--show-cdup")
        except FileNotFoundError:
            if any((up / ".git").exists() for up in (folder.resolve(), *folder.resolve().parents)):
                raise GateError(f"{folder} is in a git repository, but git is not on the PATH; install git") from None
            return None
        except GitError as error:
            if "not a git repository" in str(error):
                return None
            raise GateError(f"{folder}: git cannot open this repository: {error}") from None
        git.require_version()
        return cls((folder / up).resolve(), fallback or {})

    def submodule(self, path: str) -> "Repository | None":
        """The repository that is checked out at `path`, if one is."""
        return Repository(self.root / path, self._fallback) if (self.root / path / ".git").exists() else None

    @cached_property
    def git_dir(self) -> Path:
        """The .git folder, which all worktrees share."""
        return (self.root / self.git.text("rev-parse", "--git-common-dir")).resolve()

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        listed = self.git.maybe("config", "--local", "--includes", "-z", "--get-regexp", _REMOTE_SETTINGS) or ""
        return [(key, value) for key, _, value in (item.partition("\n") for item in listed.split("\0") if item)]

    def setting(self, key: str) -> str | None:
        """One of the repository's own settings about its remotes."""
        values = [value for name, value in self._settings if name == key]
        # With several URLs, git fetches from the first. For any other setting, the last value counts.
        return values[0 if key.endswith("url") else -1] if values else None

    @cached_property
    def remote(self) -> str | None:
        """`origin`, or else the first remote."""
        names = [key[7:-4] for key, _ in self._settings if key.startswith("remote.") and key.endswith(".url")]
        return "origin" if "origin" in names else next(iter(names), None)

    @cached_property
    def default_branch(self) -> str | None:
        """The remote's default branch if the clone knows it. Otherwise main or master, or else the current branch."""
        if named := self.git.maybe("symbolic-ref", "--short", f"refs/remotes/{self.remote}/HEAD"):
            return named.partition("/")[2]
        usual = (name for name in ("main", "master") if self.git.commit(name) or self.git.commit(f"origin/{name}"))
        return next(usual, None) or self.git.maybe("symbolic-ref", "--short", "HEAD")

    @property
    def web_url(self) -> str | None:
        """The repository's page on its forge, without any credentials."""
        return web_url(self.setting(f"remote.{self.remote}.url") or "")

    @cached_property
    def _credentials(self) -> list[tuple[str, str]]:
        # Two Authorization headers make the server refuse the request.
        stored = self._fallback and self.git.maybe("config", "--get-regexp", r"^http\..*extraheader$")
        return [] if stored and "authorization" in stored.lower() else list(self._fallback.items())

    @cached_property
    def online(self) -> Git:
        """git in the checkout, able to reach the remote."""
        return self.online_in(self.root)

    def online_in(self, worktree: Path, config: Sequence[tuple[str, str]] = ()) -> Git:
        """The same in another of its worktrees."""
        return Git(worktree, [*self._credentials, *config], self._trust)

    @cached_property
    def network(self) -> list[tuple[str, str]]:
        """Settings under which `origin`, in any repository, is this checkout's remote."""
        config = [item for item in self._settings if not item[0].startswith(("remote.", "extensions."))]
        for key in ("url", "pushurl"):
            if url := self.setting(f"remote.{self.remote}.{key}"):
                path = self.root / url
                on_disk = "://" not in url and os.path.exists(path)  # noqa: PTH110  (Path.exists can raise)
                config.append((f"remote.origin.{key}", path.resolve().as_uri() if on_disk else url))
        if dict(config).get("remote.origin.url", "").startswith("file://"):
            # Forges allow partial fetches; a plain repository on disk has to be told to.
            allow = "-c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true"
            config.append(("remote.origin.uploadpack", f"git {allow} upload-pack"))
        return [*config, *self._credentials]

    @property
    def shallow_commits(self) -> frozenset[str]:
        """In a shallow clone, the commits whose parents are absent. A fetch changes them."""
        listing = self.git_dir / "shallow"
        return frozenset(listing.read_text().split()) if listing.exists() else frozenset()


def with_retries(call: Callable[[], T]) -> T:
    """Try a call to the remote up to three times, since a dropped connection should not fail a pull request."""
    from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

    def is_temporary(error: BaseException) -> bool:
        return isinstance(error, GitError) and not any(final in str(error) for final in _PERMANENT_ERRORS)

    waits = wait_exponential(multiplier=0.5, exp_base=4)
    return Retrying(retry=retry_if_exception(is_temporary), stop=stop_after_attempt(3), wait=waits, reraise=True)(call)

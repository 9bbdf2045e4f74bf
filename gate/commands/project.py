"""What every command starts from: the flags, the thresholds, the checkout and the history."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gate.history import DEFAULT
from gate.inputs import Inputs, load_thresholds
from gate.model import Direction

# git and the history load on first use, since `read` needs neither.
if TYPE_CHECKING:
    from gate.git import Lineage, Repository
    from gate.history.store import Store


@dataclass(frozen=True)
class Options:
    """The flags that every command shares."""

    thresholds: str | None = None
    history: str = DEFAULT
    format: str | None = None
    suite: str | None = None
    machine: str | None = None
    better: Direction | None = None
    partial: bool = False
    git_config: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Credentials for our own fetches and pushes, used where the checkout stores none."""
    base_branch: str | None = None
    """What to call the baseline's branch; left out, the repository's default branch."""
    offline: bool = False
    """Never ask the remote for its history."""


class Project:
    """The current directory's project. Leaving the `with` block removes what is temporary."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.thresholds = load_thresholds(options.thresholds)
        self.inputs = Inputs(self.thresholds, options.format, options.suite, options.machine, options.better)
        self._lineages: dict[tuple[str | None, str | None], Lineage | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "store" in self.__dict__:
            self.store.close()

    @cached_property
    def repository(self) -> "Repository | None":
        """The checkout around the current directory, if any."""
        from gate.git import Repository

        return Repository.find(Path.cwd(), self.options.git_config)

    @cached_property
    def store(self) -> "Store":
        """The history."""
        from gate.history.store import Store

        return Store.open(self.options.history, self.repository, online=not self.options.offline)

    @cached_property
    def head(self) -> str | None:
        """The commit that is checked out."""
        return self.repository.git.commit("HEAD") if self.repository else None

    def lineage(self, commit: str | None = None, base: str | None = None) -> "Lineage | None":
        """The ancestors of `commit`, or else of the head, that are also those of a pull request's `base`."""
        from gate.git import Lineage

        if self.repository is None:
            return None
        if (commit, base) not in self._lineages:
            tip = (commit and self.repository.git.commit(commit)) or self.head
            self._lineages[commit, base] = Lineage(self.repository, tip, base) if tip else None
        return self._lineages[commit, base]

"""Which stored files lie before a commit, and in which order. It opens none of them."""

import heapq
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Self

from gate.git import Lineage
from gate.history.layout import StoredFile

# Most histories lie within the first depth, which a shallow clone can fetch quickly.
_DEPTHS = (500, 50_000)
_ALL_COMMITS = 1_000_000


@dataclass(frozen=True)
class Ancestry:
    """The order of a commit's ancestors. If `ages` is None, files are ordered by time."""

    ages: dict[str, int] | None = None
    """Each ancestor's place, from 0 for the newest."""
    foreign: Collection[str] = field(default_factory=set)
    """Commits that the repository has and that are no ancestors."""

    @classmethod
    def near(cls, lineage: Lineage | None, files: Sequence[StoredFile], wanted: int) -> Self:
        """The ancestry, far enough back to include the commits of `wanted` of these files."""
        stored = {file.commit for file in files if file.commit}
        if lineage is None or not stored:
            return cls()
        for depth in _DEPTHS:
            commits = lineage.commits(depth)
            if commits is None:
                return cls()
            reached_the_root = 0 < len(commits) < depth / 2
            if reached_the_root or len(stored.intersection(commits)) >= min(wanted, len(stored)):
                break
        return cls._of(lineage, commits or [], files)

    @classmethod
    def whole(cls, lineage: Lineage | None, files: Sequence[StoredFile]) -> Self:
        """The ancestry back to the first commit."""
        commits = lineage.commits(_ALL_COMMITS) if lineage and any(file.commit for file in files) else None
        return cls() if lineage is None or commits is None else cls._of(lineage, commits, files)

    @classmethod
    def _of(cls, lineage: Lineage, commits: Sequence[str], files: Sequence[StoredFile]) -> Self:
        ages = {commit: age for age, commit in enumerate(commits)}
        # A commit that exists locally and is not an ancestor is on another branch, even if its run was imported.
        unsure = {file.commit for file in files if file.commit and not file.verified and file.commit not in ages}
        return cls(ages, lineage.repository.git.present(sorted(unsure)))

    def includes(self, file: StoredFile) -> bool:
        """False for a file of another branch."""
        if self.ages is None or file.commit in self.ages:
            return True
        return not file.verified and file.commit not in self.foreign

    def in_order(self, files: Sequence[StoredFile]) -> list[StoredFile]:
        """Oldest first, by ancestry where it is known and else by time, without the files of other branches."""
        ages = self.ages or {}
        by_ancestry = sorted((file for file in files if file.commit in ages), key=lambda f: (-ages[f.commit], f.time))
        by_time = sorted(file for file in files if file.commit not in ages and self.includes(file))
        return list(heapq.merge(by_time, by_ancestry, key=lambda file: file.time))

    def is_before(self, first: StoredFile, second: StoredFile) -> bool:
        """By ancestry where both commits are placed, and else by time."""
        ages = self.ages or {}
        if first.commit != second.commit and first.commit in ages and second.commit in ages:
            return ages[first.commit] > ages[second.commit]
        return first.time < second.time

"""Questions about the repository as a whole."""

from dataclasses import dataclass
from typing import Any

import jmespath

from gate.ci.forge.api import Api, ApiError, expect
from gate.ci.forge.event import Trigger


@dataclass(frozen=True)
class Merged:
    """A pull request that has merged."""

    number: int
    title: str
    commit: str
    """The last commit that it added to its base branch."""
    labels: frozenset[str]
    """In lower case."""


def default_branch(api: Api) -> str:
    """The default branch, for an event whose payload does not name it."""
    return api.call(lambda: expect(api.repository.default_branch, str))


def merge_base(api: Api, base: str, head: str) -> str:
    """Where `head` forked from `base`, which a shallow clone cannot tell. `base` itself if the forge cannot either."""
    try:
        return api.call(lambda: getattr(api.repository.compare(base, head).merge_base_commit, "sha", base))
    except ApiError:
        return base


def merged_lately(api: Api) -> list[Merged]:
    """The merged pull requests among the 100 most recently updated closed ones. It takes one request."""
    closed = api.listing("pulls", _merged, pages=1, state="closed", sort="updated", direction="desc")
    return [pull for pull in closed if pull]


def merged_with(api: Api, commit: str) -> Merged | None:
    """The pull request that brought a commit in, also as one of several rebased ones. Gitea cannot say."""
    try:
        return next(filter(None, api.listing(f"commits/{commit}/pulls", _merged, pages=1)), None)
    except ApiError as error:
        if error.status == 404:
            return None
        raise


def _merged(item: Any) -> Merged | None:
    # A closed pull request that never merged has a merge_commit_sha too: that of its test merge.
    if not (item["merged_at"] and item.get("merge_commit_sha")):
        return None
    labels = frozenset(label["name"].casefold() for label in item.get("labels") or ())
    return Merged(expect(item["number"], int), item.get("title") or "", item["merge_commit_sha"], labels)


def pulls_of(api: Api, trigger: Trigger) -> list[int]:
    """The open pull requests whose head is what `trigger` ran on. The event's own list is empty for forks."""

    def number_if_matching(item: Any) -> int | None:
        matches = jmespath.search("head.[sha, repo.full_name]", item) == [trigger.head, trigger.repository]
        return expect(item["number"], int) if matches else None

    owner = trigger.repository.partition("/")[0]
    # Gitea ignores `head`, so every answer is checked.
    numbers = api.listing("pulls", number_if_matching, state="open", head=f"{owner}:{trigger.branch}")
    return sorted({number for number in numbers if number})

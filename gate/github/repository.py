"""Questions about the repository as a whole."""

from collections.abc import Collection
from functools import partial

from gate.github.api import Api, ApiError
from gate.github.event import Trigger

_MAX_PAGES = 50


def default_branch(api: Api) -> str:
    """For an event whose payload does not say."""
    return api.call(lambda: api.repository.default_branch)


def merge_base(api: Api, base: str, head: str) -> str:
    """Where `head` forked from `base`, which a shallow clone cannot tell. `base` itself if the forge cannot either."""
    try:
        return api.call(lambda: getattr(api.repository.compare(base, head).merge_base_commit, "sha", base))
    except ApiError:
        return base


def merged(api: Api, numbers: Collection[int]) -> dict[int, str]:
    """Those of `numbers` that merged lately, each with its merge commit. One request, however many are waiting."""

    def request() -> dict[int, str]:
        closed = api.repository.get_pulls(state="closed", sort="updated", direction="desc").get_page(0)
        return {
            pull.number: pull.merge_commit_sha
            # A closed pull request that never merged has a merge_commit_sha too: that of its test merge.
            for pull in closed
            if pull.number in numbers and pull.merged_at and pull.merge_commit_sha
        }

    return api.call(request)


def pulls_of(api: Api, trigger: Trigger) -> list[int]:
    """The open pull requests whose head is what `trigger` ran on. The event's own list is empty for forks."""
    head = f"{trigger.repository.partition('/')[0]}:{trigger.branch}"

    def page(index: int) -> dict[int, bool]:
        return {
            pull.number: pull.head.sha == trigger.head
            and pull.head.repo is not None
            and pull.head.repo.full_name == trigger.repository
            for pull in api.repository.get_pulls(state="open", head=head).get_page(index)
        }

    # Gitea ignores `head` and the page size, and PyGithub cannot read its Link header: page until nothing is new.
    matches: dict[int, bool] = {}
    for index in range(_MAX_PAGES):
        found = api.call(partial(page, index))
        if found.keys() <= matches.keys():
            break
        matches |= found
    return [number for number, match in matches.items() if match]

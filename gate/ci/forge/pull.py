"""One pull request: its state, its labels and auto-merge."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

import jmespath
from github import GithubException

from gate.ci.forge.api import ApiError, expect
from gate.ci.forge.thread import Thread

_DISABLE_AUTO_MERGE = """
mutation($input: DisablePullRequestAutoMergeInput!) { disablePullRequestAutoMerge(input: $input) { clientMutationId } }
"""


@dataclass(frozen=True)
class Label:
    """A label in the server's own spelling."""

    name: str
    id: int | None = None


class Labelling(NamedTuple):
    """An event that put a label on."""

    id: int = 0
    by_bot: bool = False


@dataclass(frozen=True)
class State:
    """The pull request now, which on a re-run is not what the event says."""

    head: str
    labels: Mapping[str, Label]
    auto_merge: bool
    node_id: str | None
    base: str
    base_branch: str
    source: str | None
    """The repository that holds the head; None for a deleted fork."""
    auto_merge_by_bot: bool = False

    def label(self, name: str) -> Label | None:
        """The label called `name`, in any case, if it is on."""
        return self.labels.get(name.casefold())


class Pull(Thread):
    """Every method raises ApiError. Calls go through the issue endpoints, which Gitea serves as GitHub does."""

    def state(self) -> State:
        """Fetch the commits, the labels and auto-merge."""

        def request() -> State:
            pull = self._api.repository.get_pull(self.number)
            return State(
                head=expect(pull.head.sha, str),
                labels={label.name.casefold(): Label(label.name, label.id) for label in pull.labels or ()},
                auto_merge=bool(pull.auto_merge),
                node_id=pull.node_id,
                base=pull.base.sha,
                base_branch=pull.base.ref,
                source=pull.head.repo.full_name if pull.head.repo else None,
                auto_merge_by_bot=jmespath.search("enabled_by.type", pull.raw_data.get("auto_merge")) == "Bot",
            )

        return self._api.call(request)

    def remove_label(self, label: Label) -> bool:
        """Remove a label. Returns False if it was already gone, so that only one of two racing jobs posts a notice."""
        may_have_worked = False

        def request() -> bool:
            nonlocal may_have_worked
            try:
                self._delete_label(label)
            except GithubException as error:
                if error.status != 404:
                    may_have_worked |= error.status >= 500
                    raise
                # A token that may not see the pull request gets a 404 too.
                if self.state().label(label.name):
                    raise
                return may_have_worked
            except Exception:
                may_have_worked = True
                raise
            return True

        return self._api.call(request)

    def labelled(self, name: str) -> Labelling:
        """The event that last put the label on. Its id is 0 where the forge keeps no such list."""

        def labelling(event: Any) -> Labelling:
            if event["event"] != "labeled" or event["label"]["name"].casefold() != name.casefold():
                return Labelling()
            return Labelling(expect(event["id"], int), (event.get("actor") or {}).get("type") == "Bot")

        try:
            return max(self._api.listing(f"issues/{self.number}/events", labelling), default=Labelling())
        except ApiError as error:
            if error.status == 404:
                return Labelling()
            raise

    def disable_auto_merge(self, node_id: str) -> None:
        """Switch GitHub's own auto-merge off."""

        def request() -> None:
            _, answer = self._api.client.requester.graphql_query(
                _DISABLE_AUTO_MERGE, {"input": {"pullRequestId": node_id}}
            )
            expect(answer["data"]["disablePullRequestAutoMerge"], dict)

        try:
            self._api.call(request)
        except ApiError:
            # Another job, or an earlier try whose answer was lost, may have done it.
            if self.state().auto_merge:
                raise

    def _delete_label(self, label: Label) -> None:
        labels = f"issues/{self.number}/labels"
        try:
            # GitHub answers with the labels that are left.
            expect(self._api.send("DELETE", f"{labels}/{quote(label.name, safe='')}"), list)
        except GithubException as error:
            if error.status != 422 or label.id is None:
                raise
            self._api.send("DELETE", f"{labels}/{label.id}")  # Gitea takes only the id, and GitHub only the name.

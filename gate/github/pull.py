"""One pull request: its state, its labels, auto-merge and our comments on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from github import GithubException
from github.Issue import Issue

from gate.github.api import Api, ApiError

DEFAULT_AUTHOR = "github-actions[bot]"


@dataclass(frozen=True)
class Label:
    """A label in the server's own spelling."""

    name: str
    id: int | None = None


@dataclass(frozen=True)
class State:
    """The pull request now, which on a re-run is not what the event says."""

    head: str
    labels: Mapping[str, Label]
    auto_merge: bool
    node_id: str

    def label(self, name: str) -> Label | None:
        """The label called `name`, in any case, if it is on."""
        return self.labels.get(name.casefold())


@dataclass(frozen=True)
class Comment:
    """A comment on the pull request's conversation."""

    id: int
    author: str
    body: str


class Pull:
    """Every method raises ApiError. Calls go through the issue endpoints, which Gitea serves as GitHub does."""

    def __init__(self, api: Api, number: int) -> None:
        self._api = api
        self.number = number

    @property
    def _issue(self) -> Issue:
        return self._api.repository.get_issue(self.number)

    def state(self) -> State:
        """Fetch the head, the labels and auto-merge."""

        def request() -> State:
            pull = self._api.repository.get_pull(self.number)
            head = pull.head.sha
            labels = {label.name.casefold(): Label(label.name, label.id) for label in pull.labels or ()}
            return State(head, labels, bool(pull.auto_merge), pull.node_id)

        return self._api.call(request)

    def remove_label(self, label: Label) -> bool:
        """Take a label off. False if it was already gone, so that of two jobs that race only one says so."""
        unsure = False

        def request() -> bool:
            nonlocal unsure
            try:
                self._issue.remove_from_labels(label.name)
            except GithubException as error:
                if error.status == 404:
                    return unsure
                if error.status != 422 or label.id is None:
                    unsure |= error.status >= 500
                    raise
                self._issue.remove_from_labels(str(label.id))  # Gitea takes only the id, and GitHub only the name.
            except OSError:
                unsure = True
                raise
            return True

        return self._api.call(request)

    def labelled(self, name: str) -> int:
        """The id of the event that last put the label on, or 0 where the forge keeps no such list."""

        def request() -> int:
            events = (event for event in self._issue.get_events() if event.event == "labeled")
            return max((e.id for e in events if e.label and e.label.name.casefold() == name.casefold()), default=0)

        try:
            return self._api.call(request)
        except ApiError as error:
            if error.status == 404:
                return 0
            raise

    def disable_auto_merge(self, state: State) -> None:
        """Switch GitHub's own auto-merge off."""
        mutate = self._api.client.requester.graphql_named_mutation
        arguments = {"pullRequestId": state.node_id}
        try:
            self._api.call(lambda: mutate("disablePullRequestAutoMerge", arguments, "clientMutationId"))
        except ApiError:
            # Another job, or an earlier try whose answer was lost, may have done it.
            if self.state().auto_merge:
                raise

    @cached_property
    def comments(self) -> list[Comment]:
        """Everybody's comments, oldest first, as they were when first asked for."""
        return self._api.call(self._list)

    def is_ours(self, comment: Comment) -> bool:
        """Whether this token wrote `comment`. Anyone can paste a marker, so a marker alone proves nothing."""
        if self._user is not None:
            return comment.author == self._user
        return comment.author == DEFAULT_AUTHOR or (comment.author.endswith("[bot]") and comment.author == self._app)

    def post(self, body: str) -> None:
        """Add a comment, once: a request that failed may have been carried out, so look before sending it again."""
        known = {comment.id for comment in self.comments}
        sent = False

        def request() -> None:
            nonlocal sent
            if sent and any(c.id not in known and c.body.strip() == body.strip() for c in self._list()):
                return
            sent = True
            self._issue.create_comment(body)

        self._api.call(request)

    def edit(self, comment: Comment, body: str) -> None:
        """Replace a comment's text, or post it anew if somebody has just deleted the comment."""
        try:
            self._api.call(lambda: self._issue.get_comment(comment.id).edit(body))
        except ApiError as error:
            if error.status != 404:
                raise
            self.post(body)

    def _list(self) -> list[Comment]:
        return [Comment(c.id, c.user.login if c.user else "", c.body or "") for c in self._issue.get_comments()]

    @cached_property
    def _user(self) -> str | None:
        """Only a person's token may ask who it is."""
        try:
            return self._api.call(lambda: self._api.client.get_user().login)
        except ApiError:
            return None

    @cached_property
    def _app(self) -> str | None:
        query = self._api.client.requester.graphql_query
        try:
            _, answer = self._api.call(lambda: query("query { viewer { login } }", {}))
            return f"{answer['data']['viewer']['login'].removesuffix('[bot]')}[bot]"
        except (ApiError, KeyError, TypeError):
            return None

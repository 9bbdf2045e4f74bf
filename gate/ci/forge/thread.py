"""The comments of one pull request or issue."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gate.ci.forge.api import Api, ApiError, expect

BODY_BYTES = 65_000
"""GitHub refuses a comment or an issue of more than 65,536 characters."""


@dataclass(frozen=True)
class Comment:
    """A comment on the conversation."""

    id: int
    author: str
    body: str


def author_of(item: Any) -> str:
    """Who wrote a comment or an issue. A deleted account is null."""
    return expect((item.get("user") or {}).get("login", ""), str)


class Thread:
    """Every method raises ApiError."""

    def __init__(self, api: Api, number: int) -> None:
        self._api = api
        self.number = number

    @cached_property
    def comments(self) -> list[Comment]:
        """Everybody's comments, oldest first, as they were when first asked for."""
        return self._list()

    def is_ours(self, comment: Comment) -> bool:
        """Whether this token wrote `comment`."""
        return self._api.is_own(comment.author)

    def post(self, body: str) -> None:
        """Add a comment, once: a request that failed may have been carried out, so look before sending it again."""
        known = {comment.id for comment in self.comments}
        sent = False

        def request() -> None:
            nonlocal sent
            if sent and any(new.id not in known and new.body.strip() == body.strip() for new in self._list()):
                return
            sent = True
            _comment(self._api.send("POST", f"issues/{self.number}/comments", {"body": body}))

        self._api.call(request)

    def edit(self, comment: Comment, body: str) -> None:
        """Replace a comment's text, or post it again if somebody has just deleted the comment."""
        try:
            self._api.call(lambda: _comment(self._api.send("PATCH", f"issues/comments/{comment.id}", {"body": body})))
        except ApiError as error:
            if error.status != 404:
                raise
            self.post(body)

    def _list(self) -> list[Comment]:
        return self._api.listing(f"issues/{self.number}/comments", _comment)


def _comment(item: Any) -> Comment:
    return Comment(expect(item["id"], int), author_of(item), expect(item.get("body") or "", str))

"""The issues that this token has opened."""

from dataclasses import dataclass
from typing import Any

from gate.ci.forge.api import Api, expect
from gate.ci.forge.thread import author_of


@dataclass(frozen=True)
class Issue:
    """An issue that is no pull request."""

    number: int
    author: str
    body: str
    is_open: bool


def own(api: Api) -> list[Issue]:
    """Every open one, and then the hundred closed ones with the latest activity."""
    found = api.listing("issues", _issue, state="open", creator=api.login)
    found += api.listing("issues", _issue, pages=1, state="closed", creator=api.login, sort="updated")
    # Gitea ignores `creator`.
    return [issue for issue in found if issue and api.is_own(issue.author)]


def create(api: Api, title: str, body: str) -> int:
    """Open an issue, once: a request that failed may have been carried out, so look before sending it again."""
    sent = False

    def request() -> int:
        nonlocal sent
        for issue in own(api) if sent else ():
            if issue.is_open and issue.body.strip() == body.strip():
                return issue.number
        sent = True
        return expect(api.send("POST", "issues", {"title": title, "body": body})["number"], int)

    return api.call(request)


def update(api: Api, number: int, **fields: str) -> None:
    """Change an issue's `title`, `body` or `state`."""
    api.call(lambda: expect(api.send("PATCH", f"issues/{number}", fields)["number"], int))


def _issue(item: Any) -> Issue | None:
    if item.get("pull_request"):
        return None
    return Issue(expect(item["number"], int), author_of(item), item.get("body") or "", item["state"] == "open")

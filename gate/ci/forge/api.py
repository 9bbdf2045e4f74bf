"""One repository's API through PyGithub, with retries that end."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from time import monotonic, sleep, time
from typing import Any, TypeVar

from github import Auth, Github, GithubException, RateLimitExceededException
from github.Repository import Repository
from tenacity import Retrying, retry_if_exception

T = TypeVar("T")

API_VERSION = "2022-11-28"
"""Later versions drop `merge_commit_sha`, and older Enterprise Servers know no other."""
DEFAULT_AUTHOR = "github-actions[bot]"
TRIES = 5
RETRY_SECONDS = 120.0
"""The seconds that one step may lose to failed requests and waiting. After that, each request is sent once."""
TIMEOUT = 15
_MAX_PAGES = 50


class ApiError(Exception):
    """A request failed and will not be retried. `status` is None if no usable answer came."""

    def __init__(self, message: str, status: int | None = None, *, denied: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.denied = denied
        """The token lacks a permission, which no retry fixes."""


class Api:
    """PyGithub's own retries are off: they repeat a POST blindly, and may sleep for an hour."""

    def __init__(self, url: str, repository: str, token: str) -> None:
        self._token = token
        self._seconds_left = RETRY_SECONDS
        self.client = Github(
            auth=Auth.Token(token) if token else None,
            base_url=url,
            api_version=API_VERSION,
            timeout=TIMEOUT,
            # requests reads its own variable only, and runners behind a private CA set OpenSSL's.
            verify=os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE") or True,
            retry=None,
            lazy=True,
            user_agent="speed-gate",
            # A step writes a few times at most, and the label must not wait.
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self.name = repository

    @property
    def repository(self) -> Repository:
        """A fresh handle, which fetches nothing until it is used."""
        return self.client.get_repo(self.name)

    def call(self, request: Callable[[], T]) -> T:
        """The result of `request`, which is repeated after a 5xx, a rate limit, a lost connection or an odd answer."""

        def attempt() -> T:
            started = monotonic()
            try:
                return request()
            except Exception:
                self._seconds_left -= monotonic() - started
                raise

        def pause(seconds: float) -> None:
            self._seconds_left -= seconds
            sleep(seconds)

        retrying = Retrying(
            # A proxy may answer 200 with a web page or with nothing, and reading that can raise almost anything.
            retry=retry_if_exception(lambda error: _wait(error, 0) is not None),
            wait=lambda state: _wait(state.outcome and state.outcome.exception(), state.attempt_number - 1) or 0,
            stop=lambda state: state.attempt_number == TRIES or state.upcoming_sleep > self._seconds_left,
            sleep=pause,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except ApiError:
            raise
        except Exception as error:
            raise self._explain(error, final=_wait(error, 0) is None) from None

    def send(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """One request below the repository's address, for use inside `call`."""
        return self.client.requester.requestJsonAndCheck(method, f"/repos/{self.name}/{path}", input=body)[1]

    def listing(self, path: str, read: Callable[[Any], T], *, pages: int = _MAX_PAGES, **query: str) -> list[T]:
        """A list below the repository's address, with `read` applied to each item.

        PyGithub's own lists take an empty answer for an empty list, and stop after Gitea's first page.
        """

        def page(number: int) -> tuple[list[T], bool]:
            parameters = {**query, "per_page": 100, "page": number}
            headers, items = self.client.requester.requestJsonAndCheck("GET", f"/repos/{self.name}/{path}", parameters)
            return [read(item) for item in expect(items, list)], 'rel="next"' in headers.get("link", "")

        found: list[T] = []
        for number in range(1, pages + 1):
            items, more = self.call(partial(page, number))
            found += items
            if not more:
                break
        return found

    def is_own(self, author: str) -> bool:
        """Whether this token writes as `author`. Anyone can paste a marker, so a marker alone proves nothing."""
        if self._user is not None:
            return author == self._user
        return author == DEFAULT_AUTHOR or (author.endswith("[bot]") and author == self._app)

    @property
    def login(self) -> str:
        """The name under which this token writes."""
        return self._user or self._app or DEFAULT_AUTHOR

    @cached_property
    def _user(self) -> str | None:
        """The login of the token's user. Only a personal token may ask for it, so this is None for an app's token."""
        try:
            return self.call(lambda: expect(self.client.get_user().login, str))
        except ApiError:
            return None

    @cached_property
    def _app(self) -> str | None:
        def request() -> str:
            _, answer = self.client.requester.graphql_query("query { viewer { login } }", {})
            return f"{answer['data']['viewer']['login'].removesuffix('[bot]')}[bot]"

        try:
            return self.call(request)
        except ApiError:
            return None

    def _explain(self, error: Exception, *, final: bool) -> ApiError:
        if type(error).__name__ == "SSLError":
            return ApiError("the server's certificate is not trusted; name its authority's file in SSL_CERT_FILE")
        if not isinstance(error, GithubException):
            # Only the kind: the text of such an error may quote the request's headers.
            return ApiError(f"no usable answer ({type(error).__name__})")
        data = error.data if isinstance(error.data, dict) else {}
        said = str(data.get("message") or next((item.get("message", "") for item in _graphql_errors(error)), ""))
        said = " ".join((said.replace(self._token, "***") if self._token else said).split())[:200]
        denied = final and (error.status in (401, 403) or _has_graphql_error(error, "FORBIDDEN"))
        return ApiError(f"HTTP {error.status} {said}".strip(), error.status, denied=denied)


def expect(value: object, kind: type[T]) -> T:
    """`value`, if it is what the API promises. Inside `Api.call`, anything else makes the request be sent again."""
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value


def _graphql_errors(error: GithubException) -> list[dict[str, Any]]:
    errors = error.data.get("errors") if isinstance(error.data, dict) else None
    return [item for item in errors if isinstance(item, dict)] if isinstance(errors, list) else []


def _has_graphql_error(error: GithubException, kind: str) -> bool:
    return any(item.get("type") == kind for item in _graphql_errors(error))


def _wait(error: object, attempt: int) -> float | None:
    """The seconds until the next try, or None where another try would end the same way."""
    if isinstance(error, ApiError) or not isinstance(error, Exception):
        return None
    if not isinstance(error, GithubException):
        return 2.0**attempt
    # GraphQL reports its rate limit in a 200, which PyGithub turns into a 400.
    limited = (
        error.status == 429
        or isinstance(error, RateLimitExceededException)
        or _has_graphql_error(error, "RATE_LIMITED")
    )
    if not limited and error.status != 403 and error.status < 500:
        return None
    headers = {key.lower(): str(value) for key, value in (error.headers or {}).items()}
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if error.status >= 500:
        return 2.0**attempt
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(float(headers["x-ratelimit-reset"]) - time(), 0) + 1
    return 60.0 * 2**attempt if limited else None

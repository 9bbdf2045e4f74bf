"""One repository's API through PyGithub, with retries that end."""

from collections.abc import Callable
from time import monotonic, sleep, time
from typing import TypeVar

from github import Auth, Github, GithubException, RateLimitExceededException
from github.Repository import Repository

T = TypeVar("T")

TRIES = 5
PATIENCE = 120.0
"""The seconds that one step may lose to failed requests and waiting. After that, each request is sent once."""
TIMEOUT = 15


class ApiError(Exception):
    """A request failed for good. `status` is None where no answer came."""

    def __init__(self, message: str, status: int | None = None, *, denied: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.denied = denied
        """The token lacks a permission, which no retry mends."""


class Api:
    """PyGithub's own retries are off: they repeat a POST blindly, and may sleep for an hour."""

    def __init__(self, url: str, repository: str, token: str) -> None:
        self._token = token
        self._patience = PATIENCE
        self.client = Github(
            auth=Auth.Token(token) if token else None,
            base_url=url,
            timeout=TIMEOUT,
            per_page=100,
            retry=None,
            lazy=True,
            user_agent="speed-gate",
            # A step writes four times at most, and the label must not wait.
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self.name = repository

    @property
    def repository(self) -> Repository:
        """A fresh handle, which fetches nothing until it is used."""
        return self.client.get_repo(self.name)

    def call(self, request: Callable[[], T]) -> T:
        """The result of `request`, which is repeated after a 5xx, a rate limit or a lost connection."""
        attempt = 0
        while True:
            started = monotonic()
            try:
                return request()
            # requests raises OSError. PyGithub raises the last two for an address that it will not follow.
            except (GithubException, OSError, ValueError, AssertionError, RuntimeError) as error:
                self._patience -= monotonic() - started
                wait = _wait(error, attempt)
                attempt += 1
                if wait is None or attempt == TRIES or wait > self._patience:
                    raise self._explain(error, final=wait is None) from None
            self._patience -= wait
            sleep(wait)

    def _explain(self, error: Exception, *, final: bool) -> ApiError:
        if not isinstance(error, GithubException):
            # Only the kind: the text of such an error may quote the request's headers.
            return ApiError(f"no usable answer ({type(error).__name__})")
        data = error.data if isinstance(error.data, dict) else {}
        errors = [item for item in data.get("errors") or () if isinstance(item, dict)]
        said = str(data.get("message") or (errors[0].get("message", "") if errors else ""))
        said = " ".join((said.replace(self._token, "***") if self._token else said).split())[:200]
        denied = final and (error.status in (401, 403) or any(item.get("type") == "FORBIDDEN" for item in errors))
        return ApiError(f"HTTP {error.status} {said}".strip(), error.status, denied=denied)


def _wait(error: Exception, attempt: int) -> float | None:
    """The seconds until the next try, or None where another try would end the same way."""
    if not isinstance(error, GithubException):
        return 2.0**attempt if isinstance(error, OSError) else None
    headers = {key.lower(): str(value) for key, value in (error.headers or {}).items()}
    if error.status not in (403, 429) and error.status < 500:
        return None
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if error.status >= 500:
        return 2.0**attempt
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(float(headers["x-ratelimit-reset"]) - time(), 0) + 1
    limited = error.status == 429 or isinstance(error, RateLimitExceededException)
    return 60.0 * 2**attempt if limited else None

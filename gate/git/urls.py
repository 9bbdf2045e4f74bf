"""A remote's address, and the one place where credentials are taken out of one."""

from urllib.parse import urlsplit


def without_credentials(text: str) -> str:
    """A URL, or a message with URLs in it, without each `user:password@`."""
    first, *rests = text.split("://")
    return "://".join([first, *map(_from_host_on, rests)])


def _from_host_on(rest: str) -> str:
    # Not urlsplit: it refuses some broken URLs, and those are the ones that git's errors quote.
    authority = rest.partition(" ")[0].partition("/")[0]
    return rest[authority.rfind("@") + 1 :]


def web_url(remote: str) -> str | None:
    """The page on its forge of the repository that git reaches as `remote`."""
    if "://" not in remote:
        login, colon, path = remote.partition(":")
        if not colon or "@" not in login or "/" in login:
            return None
        remote = f"ssh://{login}/{path.lstrip('/')}"
    try:
        parts = urlsplit(without_credentials(remote))
    except ValueError:
        return None
    path = parts.path.removesuffix("/").removesuffix(".git")
    if not parts.hostname or "@" in path:
        return None
    if parts.scheme in ("http", "https"):
        return f"{parts.scheme}://{parts.netloc}{path}"
    return f"https://{parts.hostname}{path}" if parts.scheme == "ssh" else None

"""Where a commit is checked out: on the checkout's file system, out of its sight, and with a path as long."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from gate.git import Repository
from gate.model import GateError

HOLDER_PREFIX = "_sg_"
"""Begins the name of each folder that holds a tree."""
_SHORTEST_NAME = len(HOLDER_PREFIX) + 4


def anchor(checkout: Path) -> Path:
    """The folder that a holder stands for: the checkout's parent, or the workspace if the checkout lies within it."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or checkout).resolve()
    return workspace if workspace in checkout.parents else checkout.parent


def new_holder(repository: Repository) -> Path:
    """Make an empty folder to stand for the checkout's anchor."""
    root = repository.root
    length = len(str(anchor(root)))
    outside = [Path(tempfile.gettempdir()), Path(os.environ.get("RUNNER_TEMP") or root), *root.parents[:2]]
    places = [place for place in map(Path.resolve, outside) if not place.is_relative_to(root) and place.name]
    places.sort(key=lambda place: length - len(str(place)) - 1 < _SHORTEST_NAME)
    # .git comes last: from there, tools that search upwards would find the checkout's files.
    for place in [*places, repository.git_dir]:
        if os.access(place, os.W_OK) and place.stat().st_dev == root.stat().st_dev:
            size = min(max(length - len(str(place)) - 1, _SHORTEST_NAME), 200)
            return _new_folder(place, size)
    raise GateError(f"no folder on the file system of {root} can hold another commit; point TMPDIR at one")


def _new_folder(place: Path, name_length: int) -> Path:
    while True:
        name = HOLDER_PREFIX + secrets.token_hex(name_length)
        folder = place / name[:name_length]
        with suppress(FileExistsError):
            folder.mkdir()
            return folder

"""Where a commit is checked out: on the checkout's file system, outside it, and with a path of the same length."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from gate.git import Repository
from gate.model import GateError
from gate.trees.leftovers import Claim
from gate.trees.paths import PathMap

HOLDER_PREFIX = "_sg_"
"""Begins the name of each folder that holds a tree."""
_SHORTEST_NAME = len(HOLDER_PREFIX) + 4
_SCRATCH_PREFIX = "speed-gate-"


def anchor(checkout: Path) -> Path:
    """The folder that a holder stands for: the checkout's parent, or the workspace if the checkout lies within it."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or checkout).resolve()
    return workspace if workspace in checkout.parents else checkout.parent


def new_holder(repository: Repository, claim: Claim, preferred: Path | None = None) -> Path:
    """Make an empty folder to stand for the checkout's anchor; the `preferred` one, if that is free."""
    root = repository.root
    length = len(str(anchor(root)))
    outside = [Path(tempfile.gettempdir()), Path(os.environ.get("RUNNER_TEMP") or root), *root.parents[:2]]
    places = [place for place in map(Path.resolve, outside) if not place.is_relative_to(root) and place.name]
    places.sort(key=lambda place: length - len(str(place)) - 1 < _SHORTEST_NAME)
    # .git comes last: from there, tools that search upwards would find the checkout's files.
    for place in [*places, repository.git_dir]:
        if os.access(place, os.W_OK) and place.stat().st_dev == root.stat().st_dev:
            size = min(max(length - len(str(place)) - 1, _SHORTEST_NAME), 200)
            return _new_folder(claim, place, HOLDER_PREFIX, size, preferred, mode=0o777)
    raise GateError(f"no folder on the file system of {root} can hold another commit; point TMPDIR at one")


def new_scratch(claim: Claim, preferred: Path | None = None) -> Path:
    """Make an empty folder for the gate's own files; the `preferred` one, if that is free."""
    place = Path(tempfile.gettempdir()).resolve()
    return _new_folder(claim, place, _SCRATCH_PREFIX, len(_SCRATCH_PREFIX) + 8, preferred, mode=0o700)


def link_neighbours(holder: Path, checkout: Path, paths: PathMap) -> None:
    """Link the repositories and virtualenvs beside the checkout, so that `../library` is still found."""
    with suppress(OSError):
        for entry in anchor(checkout).iterdir():
            is_input = any(os.path.exists(entry / sign) for sign in (".git", "pyvenv.cfg"))  # noqa: PTH110  (Path.exists can raise)
            if is_input and not checkout.is_relative_to(entry):
                # A virtualenv that has an overlay is replaced by that.
                (holder / entry.name).symlink_to(paths.text(str(entry)), target_is_directory=True)


def _new_folder(claim: Claim, place: Path, prefix: str, name_length: int, preferred: Path | None, mode: int) -> Path:
    names = [preferred.name] if preferred and preferred.name.startswith(prefix) else []
    while True:
        folder = place / (names.pop() if names else (prefix + secrets.token_hex(name_length))[:name_length])
        # Only one gate can make the folder, so two never share a tree.
        with suppress(FileExistsError):
            folder.mkdir(mode)
            claim.folders.append(str(folder))
            claim.save()
            return folder

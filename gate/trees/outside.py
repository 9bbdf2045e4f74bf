"""What `setup` and the command name outside their tree. All the sides share it, so it must hold no side's code."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gate.model import GateError
from gate.process import Command, Program, output_of
from gate.trees import programs
from gate.trees.ignored import is_code

MOST_FILES = 5000
"""In one folder outside the tree. More would take too long to look through on every run."""
_LARGEST_HASHED = 2**20
_LOG_FILE = re.compile(r"(?:>>|\btee -a)\s*\S+")
_IMAGE_BUILD = re.compile(r"\b(docker|podman) (?:buildx |image )?build\b.*?\s(?:-t|--tag)[ =]([\w./:-]+)")
_INSPECT_SECONDS = 60


class Outside:
    """For commands that start in `folder`. The `own` folders belong to the tree."""

    def __init__(
        self, command: Command, setup: Command | None, folder: Path, env: Mapping[str, str], own: Sequence[Path]
    ) -> None:
        self._folder, self._env, self._own = folder, env, own
        self._command, self.setup = (programs.text_of([each], folder, env) for each in (command, setup))

    def named_by_setup(self) -> list[Path]:
        """Files and folders, apart from logs that it appends to."""
        return self._named(_LOG_FILE.sub("", self.setup))

    def builds(self) -> dict[str, str | None]:
        """A digest of each file and container image outside the tree that `setup` may have built for the command."""
        run = [path for path in self._named(self._command) if path.is_file()]
        made = [file for path in self.named_by_setup() for file in files_in(path)]
        code = [file for file in (*run, *made) if is_code(file.name) or os.access(file, os.X_OK)]
        data = set(run).intersection(made)
        digests = {str(file): digest(file) for file in dict.fromkeys([*code, *data])}
        for tool, image in _IMAGE_BUILD.findall(self.setup):
            inspect = Program([tool, "image", "inspect", "--format={{.Id}}", image], self._folder, self._env)
            with suppress(GateError):
                digests[f"the image {image}"] = output_of(inspect, _INSPECT_SECONDS)
        return digests

    def _named(self, text: str) -> list[Path]:
        paths = {path.resolve() for path in programs.named_paths([text], self._folder, self._env)}
        general = {Path.home(), *(up for folder in self._own for up in folder.parents)}
        outside = (path for path in paths - general if not any(map(path.is_relative_to, self._own)))
        return sorted(path for path in outside if path.parts[1] not in ("dev", "proc", "sys"))


def files_in(path: Path) -> list[Path]:
    """The file itself, or up to MOST_FILES of a folder's."""
    return [path] if path.is_file() else sorted(islice(_walk(path), MOST_FILES))


def identity(file: Path) -> object:
    """A value that changes with the file. A small one goes by its contents, since a new job gives it a new time."""
    with suppress(OSError):
        stat = file.stat()
        return str(file), stat.st_size, stat.st_mtime_ns if stat.st_size > _LARGEST_HASHED else digest(file)
    return None


def digest(file: Path) -> str | None:
    """Of its contents; None if it cannot be read."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return hashlib.file_digest(opened, "sha256").hexdigest()
    return None


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        yield from (Path(parent, name) for name in files)

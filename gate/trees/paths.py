"""Absolute paths in commands, variables and output, changed from one tree's to another's."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from gate.process import Command

# A path starts after a separator, or is joined to a short flag (-I/src), a shell default (:-/src) or a URL's scheme.
_START = r"""(?:(?<![\w./~})-])|(?<=(?<![^\s'"])-[A-Za-z])|(?<=:-)|(?<=file://))"""
_END = r"(?![\w.-])"


class PathMap:
    """Replaces whole paths, and the folders that begin longer ones. Of two that match, the longer wins."""

    def __init__(self, moved: Mapping[str, str]) -> None:
        self.moved = dict(moved)
        choices = "|".join(map(re.escape, sorted(self.moved, key=len, reverse=True)))
        self._pattern = re.compile(f"{_START}(?:{choices}){_END}")

    def text(self, text: str) -> str:
        """The text with each path replaced."""
        if not any(old in text for old in self.moved):
            return text
        return self._pattern.sub(lambda found: self.moved[found[0]], text)

    def command(self, command: Command) -> Command:
        """The same for a command."""
        return self.text(command) if isinstance(command, str) else [self.text(word) for word in command]

    def data(self, data: bytes) -> bytes:
        """The same for a file's contents."""
        if not any(os.fsencode(old) in data for old in self.moved):
            return data
        return os.fsencode(self.text(os.fsdecode(data)))

    def rewrite(self, file: Path) -> None:
        """The same in a file, which is written only if it changes."""
        before = file.read_bytes()
        if (after := self.data(before)) != before:
            file.write_bytes(after)


def spellings(folder: Path) -> list[str]:
    """The ways in which a command may write a folder: its real path, through a symbolic link, or from the home."""
    found = [str(folder)]
    for name in "PWD", "GITHUB_WORKSPACE":
        if given := os.environ.get(name):
            found += [str(up) for up in (Path(given), *Path(given).parents) if up.resolve() == folder]
    home = Path.home().resolve()
    if home in folder.parents:
        found += [f"{word}/{folder.relative_to(home).as_posix()}" for word in ("~", "$HOME", "${HOME}")]
    return list(dict.fromkeys([*found, folder.as_posix()]))

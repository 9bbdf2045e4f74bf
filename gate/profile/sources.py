"""Tells the project's own source files from those of its libraries, and finds lines in them."""

import filecmp
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from gate.git import Git
from gate.trees import Tree

_LIBRARY_FOLDERS = frozenset({"site-packages", "dist-packages", "node_modules", "vendor", ".yarn", "_deps"})
_LONGEST_FUNCTION = 300
"""How many lines above a statement its function's name is looked for."""


class Sources:
    """One tree's own files. Every path that it returns starts at the repository's root."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._found: dict[str, str | None] = {}

    def find(self, path: str) -> str | None:
        """The project's file that a profiler calls `path`; None for a library's."""
        if path not in self._found:
            file = (self.tree.folder / path).resolve()
            self._found[path] = (self.inside(file) or self._original_of(file)) if file.is_file() else None
        return self._found[path]

    def inside(self, file: Path) -> str | None:
        """The path of a file in the tree, unless it is in a folder of libraries."""
        if not file.is_relative_to(self.tree.root):
            return None
        relative = file.relative_to(self.tree.root)
        return relative.as_posix() if _LIBRARY_FOLDERS.isdisjoint(relative.parts) else None

    def ending_with(self, ending: str) -> list[str]:
        """The files that git does not ignore and whose paths end with these folders and this name."""
        files = self._by_name.get(PurePosixPath(ending).name, [])
        return [file for file in files if f"/{file}".endswith(f"/{ending}")]

    def text(self, file: str) -> str:
        """What a file holds; nothing if it is gone."""
        path = self.tree.root / file
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""

    def definition(self, file: str, function: str, line: int) -> int:
        """The line that defines the function, given a line of its body. That line itself, if the name is not found."""
        lines, name = self.text(file).split("\n"), re.compile(rf"\b{_short_name(function)}\s*[(<\[]")
        above = range(min(line, len(lines)), max(line - _LONGEST_FUNCTION, 0), -1)
        return next((number for number in above if name.search(lines[number - 1])), line)

    def end(self, file: str, first_line: int) -> int:
        """The last line of the function that starts here, going by indentation."""
        lines = self.text(file).split("\n")[first_line - 1 :]
        last = first_line
        for number, line in enumerate(lines[1:], first_line + 1):
            # A long signature may end, and a body may open, at the indentation of the first line.
            if _indentation(line) <= _indentation(lines[0]) and line.strip()[:1] not in "){#":
                break
            last = number if line.strip() else last
        return last

    def call(self, file: str, lines: range, callee: str) -> int | None:
        """The first of these lines that names the callee, for a profiler that does not know the line of a call."""
        text, name = self.text(file).split("\n"), re.compile(rf"\b{_short_name(callee)}\b")
        return next((number for number in lines[1:] if number <= len(text) and name.search(text[number - 1])), None)

    def _original_of(self, file: Path) -> str | None:
        """The project may be installed as a copy, as asv and tox do."""
        _, found, ending = file.as_posix().rpartition("/site-packages/")
        candidates = self.ending_with(ending) if found else []
        return next((name for name in candidates if filecmp.cmp(self.tree.root / name, file, shallow=False)), None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        listed = Git(self.tree.root).maybe("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
        files = defaultdict(list)
        for file in listed.split("\0")[:-1]:
            if _LIBRARY_FOLDERS.isdisjoint(file.split("/")) and (self.tree.root / file).is_file():
                files[file.rpartition("/")[2]].append(file)
        return files


def _short_name(function: str) -> str:
    """The last word of a qualified name, without what compilers add for generics and closures."""
    while (shorter := re.sub(r"(?<=.)<[^<>]*>|\{[^{}]*\}|\[[^\[\]]*\]|\.func\d+", "", function)) != function:
        function = shorter
    words: list[str] = re.findall(r"[^\W\d]\w*", function)
    return words[-1] if words else "(?!)"


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())

"""A tree's Python files: where a module lies in it, and what the checkout has built beside them."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gate.trees.python.installed import EXTENSIONS

VERSION_FILES = ("_version.py", "version.py", "__version__.py")
"""Build tools write these from git's tags. They do not affect speed, so the base may use the head's."""


class Sources:
    """The .py files under `root`."""

    def __init__(self, root: Path, files: Iterable[str]) -> None:
        self.root = root
        self._by_name: dict[str, list[str]] = {}
        for file in sorted(files, key=len):
            self._by_name.setdefault(file.rpartition("/")[2], []).append(file)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def import_roots(self, installed: str) -> list[Path]:
        """The folders from which a file that is installed as `kit/core.py` would be imported by that name."""
        files = self._by_name.get(installed.rpartition("/")[2], ())
        roots = [self.root / file.removesuffix(installed) for file in files if f"/{file}".endswith(f"/{installed}")]
        return [root for root in roots if not (root / "__init__.py").exists()]


def built_files(checkout: Path, untracked: Sequence[str]) -> list[str]:
    """The compiled extensions and version files that lie among the checkout's sources."""
    return [
        name
        for name in untracked
        if name.endswith(EXTENSIONS)
        or (PurePosixPath(name).name in VERSION_FILES and (checkout / name).with_name("__init__.py").exists())
    ]


def borrow_bytecode(checkout: Path, root: Path, untracked: Sequence[str]) -> None:
    """Give unchanged files the checkout's bytecode, or only one side would pay for compiling them."""
    for cache in (name for name in untracked if name.endswith("__pycache__/")):
        for compiled in (checkout / cache).glob("*.pyc"):
            source = Path(cache).parent / f"{compiled.name.partition('.')[0]}.py"
            with suppress(OSError):
                # pytest's own bytecode keeps the path that it was made from.
                if "pytest" not in compiled.name and (checkout / source).read_bytes() == (root / source).read_bytes():
                    shutil.copystat(checkout / source, root / source)
                    (root / cache).mkdir(exist_ok=True)
                    shutil.copy2(compiled, root / cache)

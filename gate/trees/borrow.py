"""What a fresh tree takes over from the checkout: installed packages and caches, never the project's own build."""

import os
import shutil
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.trees.paths import PathMap

# They hold what was built from the head's sources.
_NODE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest")
_CARGO_PARTS = (".fingerprint", "build", "deps")


def neighbours(anchor: Path, holder: Path, checkout: Path) -> None:
    """Link the repositories and virtualenvs beside the checkout, so that `../library` is still found."""
    with suppress(OSError):
        for entry in anchor.iterdir():
            is_input = any(os.path.exists(entry / sign) for sign in (".git", "pyvenv.cfg"))  # noqa: PTH110  (Path.exists can raise)
            if is_input and not checkout.is_relative_to(entry):
                (holder / entry.name).symlink_to(entry, target_is_directory=True)


def node_modules(checkout: Path, root: Path, untracked: Sequence[str], paths: PathMap) -> None:
    """Copy each node_modules by hard links. A link to it would lead a workspace's packages to the head's code."""
    for name in untracked:
        source, target = checkout / name, root / name
        if source.name == "node_modules" and source.is_dir() and target.parent.is_dir() and not target.exists():
            _link_tree(source, target, paths)


def _link_tree(source: Path, target: Path, paths: PathMap) -> None:
    target.mkdir()
    for entry in os.scandir(source):
        copy = target / entry.name
        if entry.is_symlink():
            copy.symlink_to(paths.text(str(Path(entry).readlink())), target_is_directory=entry.is_dir())
        elif entry.is_dir():
            if entry.name not in _NODE_CACHES:
                _link_tree(Path(entry), copy, paths)
        elif entry.name.startswith(".") or source.name == ".bin":
            # Package managers write their records in place, and pnpm's launchers hold absolute paths.
            shutil.copy2(entry, copy)
            paths.rewrite(copy)
        else:
            try:
                copy.hardlink_to(entry)
            except OSError:  # It is a volume of its own, or another user's.
                shutil.copy2(entry, copy)


def cargo_builds(built: Path, target: Path, locks: Sequence[Path]) -> None:
    """Copy the compiled dependencies from one target folder into a new one.

    The project's own crates stay behind: cargo judges them by the age of their files, and would take them as fresh.
    """
    if target.exists() or not built.is_dir():
        return
    try:
        texts = [lock.read_text("utf-8") for lock in locks if lock.exists()]
        packages = [package for text in texts for package in tomllib.loads(text)["package"]]
    except (OSError, ValueError, KeyError):
        return
    own = {package["name"] for package in packages if "source" not in package}
    fetched = {package["name"] for package in packages} - own
    for profile in {path.parent for pattern in ("*/.fingerprint", "*/*/.fingerprint") for path in built.glob(pattern)}:
        # Everything that cargo built for a unit carries the hash that ends the name of its fingerprint.
        units = [path.name.rpartition("-") for path in (profile / ".fingerprint").iterdir()]
        hashes = {unit for package, _, unit in units if package in fetched}
        for path in (path for part in _CARGO_PARTS for path in profile.glob(f"{part}/*")):
            if path.name.rpartition("-")[2].partition(".")[0] in hashes:
                copy = target / path.relative_to(built)
                copy.parent.mkdir(parents=True, exist_ok=True)
                if path.is_dir():
                    shutil.copytree(path, copy, symlinks=True)
                else:
                    shutil.copy2(path, copy)

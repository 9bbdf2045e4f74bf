"""Checks what a tree's Python processes have reported about their modules."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from gate.trees.errors import WrongCodeError
from gate.trees.python.installed import EXTENSIONS, local_distributions
from gate.trees.python.sources import Sources


def check_module(name: str, file: Path, own: Sources, others: Sequence[Path], kept: Sequence[Path]) -> None:
    """Refuse a module that is another tree's: the file itself, a copy of it, or an extension built from it."""
    real = file.resolve()
    holders = [root for root in (own.root, *others) if real.is_relative_to(root)]
    holder = max(holders, key=lambda root: len(root.parts), default=None)
    is_installed = "site-packages" in real.parts or any(map(real.is_relative_to, kept))
    if holder and not is_installed:
        if holder != own.root and _content(real) != _content(own.root / real.relative_to(holder)):
            _refuse(name, file, "the other side's file")
    elif real.suffix in EXTENSIONS:
        _check_extension(name, file, own.root, others)
    elif name != "__main__":
        depth = name.count(".") + 1 + (file.stem == "__init__")
        installed = "/".join(file.parts[-depth:])
        for source in (root / installed for root in own.import_roots(installed)):
            theirs = [_content(other / source.relative_to(own.root)) for other in others]
            if (content := _content(real)) and content != _content(source) and content in theirs:
                _refuse(name, file, "a copy of the other side's file")


def _check_extension(name: str, file: Path, root: Path, others: Sequence[Path]) -> None:
    site = next((folder for folder in file.parents if folder.name.endswith("-packages")), None)
    for distribution in local_distributions(site) if site else ():
        is_foreign = any(map(distribution.source.is_relative_to, others))
        is_own = distribution.source.is_relative_to(root) and not any(root in other.parents for other in others)
        holds_it = any(distribution.record.parent / each == file for each in distribution.files)
        if is_foreign and not is_own and holds_it and distribution.source.is_dir():
            _refuse(name, file, "built from the other side's sources")


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _refuse(name: str, file: Path, what: str) -> NoReturn:
    raise WrongCodeError(
        f"both sides would run the same code: Python loaded {name} from {file}, which is {what}; "
        "install each side with `setup`, as in --setup 'python -m pip install -e .'"
    )

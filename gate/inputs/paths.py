"""The files that a path or glob names."""

import glob
from collections.abc import Sequence
from pathlib import Path

from gate.model import GateError

STANDARD_INPUT = Path("-")


def matching(pattern: str, folder: Path = Path()) -> list[Path]:
    """The file with exactly this name, even if it contains brackets. Otherwise the files that match it as a glob."""
    names = [pattern] if (folder / pattern).exists() else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in sorted(names) if not (folder / name).is_dir()]


def results_files(patterns: Sequence[str]) -> list[Path]:
    """Each pattern must match. A file that two of them match is listed once: it is not a second attempt."""
    if not patterns:
        raise GateError("no results were given; name the file that the harness wrote")
    paths: dict[Path, Path] = {}
    for pattern in patterns:
        found = [STANDARD_INPUT] if pattern == "-" else matching(pattern)
        if not found:
            hint = f"name its files, as in '{pattern}/*.json'" if Path(pattern).is_dir() else "did the harness run?"
            raise GateError(f"{pattern}: no file matches; {hint}")
        paths |= {path.absolute(): path for path in found}
    return list(paths.values())

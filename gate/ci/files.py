"""Finding and reading the JSON files that another job saved, which may be a fork's."""

import glob
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gate.model import GateError, fields

MAX_BYTES = 100_000_000


def find(patterns: Sequence[str], name: str) -> list[Path]:
    """The files that `patterns` match, and those called `name` anywhere in a folder that they match."""
    found: set[Path] = set()
    for pattern in patterns:
        # Path.glob refuses an absolute pattern.
        matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
        for path in map(Path, matches):
            found.update(path.rglob(name) if path.is_dir() else [path])
    return sorted(found)


def load(path: Path) -> Any:
    """The object in a file."""
    if path.is_symlink() or not path.is_file():
        raise GateError("it is not a plain file; upload the file that the action saved")
    if path.stat().st_size > MAX_BYTES:
        raise GateError(f"it is larger than {MAX_BYTES // 1_000_000} MB; split the benchmarks into suites")
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise GateError("it is not JSON; upload the file that the action saved") from None
    return fields.mapping(data, "its content")

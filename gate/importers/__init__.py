"""Another tool's history as runs, oldest first, with the names and units that the readers give."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gate.importers import action_benchmark, comments, export
from gate.model import GateError, Run
from gate.model.reading import Reading
from gate.reading import NoResultsError, file
from gate.reading.parsing import text

__all__ = ["load", "parse"]


def parse(data: bytes, source: str, *, format: str | None = None, reading: Reading | None = None) -> Iterable[Run]:
    """The runs in github-action-benchmark's data.js, in saved `Speed stats:` comments, or in one results file."""
    content = text.decode(data, source)
    if export.fits(content):
        return export.runs(content, source)
    if action_benchmark.fits(content):
        return action_benchmark.runs(text.clean(content), source)
    if comments.fits(content):
        return comments.runs(text.clean(content), source, reading or Reading())
    return [file.parse(data, source, format=format, reading=reading)]


def load(
    path: Path,
    *,
    format: str | None = None,
    reading: Reading | None = None,
    note: Callable[[str], None],
) -> Iterator[Run]:
    """The runs in a file, or in every file below a folder. `note` is told of each file that holds no results."""
    if not path.is_dir():
        yield from parse(text.load(path, str(path)), str(path), format=format, reading=reading)
        return
    found = False
    for each in _files(path):
        data = text.load(each, str(each))
        try:
            runs = list(parse(data, str(each), format=format, reading=reading))
        except GateError as error:
            if not (_holds_nothing(data, reading) if format else isinstance(error, NoResultsError)):
                raise
            note(f"{each} holds no results, and is passed over")
        else:
            found = True
            yield from runs
    if not found:
        raise GateError(f"{path}: no file in this folder holds results; check the path")


def _holds_nothing(data: bytes, reading: Reading | None) -> bool:
    """With a given format, any other file looks damaged. So detection decides which files hold no results."""
    try:
        list(parse(data, "", reading=reading))
    except GateError as error:
        return isinstance(error, NoResultsError)
    return False


def _files(folder: Path) -> list[Path]:
    """In the order that a person would number them: run2 before run10."""
    files = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts]
    return sorted(files, key=lambda path: (re.sub(r"[0-9]+", lambda n: n[0].zfill(20), path.as_posix()), path))

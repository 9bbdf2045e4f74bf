"""From bytes, as shells and CI systems save them, to the text that the harness printed."""

import io
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gate.model import GateError
from gate.model.fields import MAX_BYTES

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "cp1252", "latin_1", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_STRAY_NULS = 4
"""UTF-16 that is decoded byte by byte has a NUL for every other character."""
# Buildkite wraps its timestamps in an escape of the second kind.
_ESCAPES = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\([A-Z0-9])|\x0f"
_DATE = r"\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d "
_CLOCK = rf"(?:{_DATE})?\d\d:\d\d:\d\d(?:[.,]\d{{1,9}})?(?:Z|[+-]\d\d:?\d\d)?"
# Both begin with the newline, which `re` finds many times faster than the start of a line.
_JOB_AND_STEP = r"\n[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t(?=\d{4}-\d\d-\d\dT[^\t\n ]++(?: |\n|\Z))"
"""What `gh run view --log` puts before the time."""
_STAMP = rf"\n(?=[\d\[A-Z])(?:{_CLOCK}(?: \d\d[OE])?|\[{_CLOCK}\])"
"""GitLab puts the stream's number after the time."""
_LEVEL = r"(?:INFO|DEBUG|TRACE|WARN(?:ING)?|ERROR|NOTE)"
_LOGGED = rf"\s*+(?:##\[|::\w|\++ |\[ *+(?i:{_LEVEL})\b|(?i:{_LEVEL}): |{_LEVEL} )"


def load(path: Path | None, source: str) -> bytes:
    """The bytes of a file, or of standard input for None."""
    try:
        if path is None:
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with path.open("rb") as file:
            _check_size(path.stat().st_size, source)
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise GateError(f"{source}: there is no such file; check the path, and that the harness ran") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder; name the files in it" if path and path.is_dir() else getattr(error, "strerror", error)
        raise GateError(f"{source}: cannot be read: {cause}") from None


def decode(data: bytes, source: str) -> str:
    """Text with plain newlines, from any documented encoding, gzipped or not."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, source)
    _check_size(len(data), source)
    # Imported here, since the commands that read no file should not pay for it.
    from charset_normalizer import from_bytes

    # Escape codes and box lines look like garbage to the library, so no amount of them may rule an encoding out.
    matches = from_bytes(data, threshold=100.0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = min(matches, key=_rank, default=None)
    if text is None or _rank(text)[0]:
        raise GateError(f"{source}: its text is cut off or damaged; save it again, as UTF-8")
    # Windows adds a carriage return to a line that has one already.
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    return newlines.decode(str(text).replace("\r\r\n", "\n"), final=True).replace("\ufeff", "")


def clean(text: str) -> str:
    """Take out what terminals and CI systems add. Every line keeps its number."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    if re.search(r":\d\d:\d\d", text):
        text = _without_stamps(f"\n{text}")[1:]
    return text


def is_logging(line: str) -> bool:
    """Whether a logger, a shell's trace or the CI system plainly wrote this line."""
    return bool(re.match(_LOGGED, line))


def _rank(match: "CharsetMatch") -> tuple[bool, int]:
    """The library prefers what reads like prose, and would take `μs` for `Î¼s`. Our order decides, except in UTF-16."""
    return str(match)[:100].count("\0") > _STRAY_NULS, min(_ENCODINGS.index(match.encoding), _ENCODINGS.index("utf_16"))


def _without_stamps(text: str) -> str:
    gap = r"[ \t]"
    if "\t" in text:
        text = re.sub(_JOB_AND_STEP, "\n", text)
        gap = " " if _times_are_a_column(text) else gap
    return re.sub(rf"{_STAMP}(?:{gap}|(?=\n)|\Z)", "\n", text)


def _times_are_a_column(text: str) -> bool:
    """Whether the first line that begins with a time and a tab stands under a header with as many tabs."""
    if not (row := re.search(rf"{_STAMP}\t.*", text)):
        return False
    header = text[: row.start()].rstrip("\n").rpartition("\n")[2]
    return header.count("\t") == row[0].count("\t")


def _gunzip(data: bytes, source: str) -> bytes:
    import gzip
    import zlib

    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise GateError(f"{source}: the gzip data is cut off or damaged; compress it again") from None


def _check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise GateError(
            f"{source}: it holds more than the limit of {MAX_BYTES >> 20} MiB; split it, or drop the samples"
        )

"""From bytes, as shells and CI systems save them, to the text that the harness printed."""

import codecs
import re
import sys
from contextlib import suppress
from pathlib import Path

from gate.model import GateError

MAX_BYTES = 256 * 2**20

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Buildkite wraps its timestamps in an escape of the second kind.
_ESCAPES = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\([A-Z0-9])|\x0f"
_DATE = r"\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d "
_CLOCK = rf"(?:{_DATE})?\d\d:\d\d:\d\d(?:[.,]\d{{1,9}})?(?:Z|[+-]\d\d:?\d\d)?"
# Both begin with the newline, which `re` finds many times faster than the start of a line.
_JOB_AND_STEP = r"\n[^\t\n]{1,200}+\t[^\t\n]{1,200}+\t(?=\d{4}-\d\d-\d\dT)"
"""What `gh run view --log` puts before the time."""
_STAMP = rf"\n(?=[\d\[A-Z])(?:{_CLOCK}(?: \d\d[OE])?|\[{_CLOCK}\])(?:[ \t]|(?=\n)|\Z)"
"""GitLab puts the stream's number after the time."""
_LEVEL = r"(?:INFO|DEBUG|TRACE|WARN(?:ING)?|ERROR|NOTE)"
_LOGGED = rf"\s*+(?:##\[|::\w|\++ |\[ *+(?i:{_LEVEL})\b|(?i:{_LEVEL}): |{_LEVEL} )"


def load(path: Path | None, source: str) -> bytes:
    """The bytes of a file, or of standard input for None."""
    try:
        if path is None:
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with path.open("rb") as file:
            _within_limit(path.stat().st_size, source)
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise GateError(f"{source}: there is no such file; check the path, and that the harness ran") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder; name the files in it" if path and path.is_dir() else getattr(error, "strerror", error)
        raise GateError(f"{source}: cannot be read: {cause}") from None


def decode(data: bytes, source: str) -> str:
    """Text with plain newlines, from UTF-8, UTF-16 or UTF-32, gzipped or not."""
    _within_limit(len(data), source)
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, source)
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise GateError(f"{source}: its {encoding.upper()} text is cut off or damaged; save it again") from None
        # Byte by byte, so that one stray byte in a log does not change every name in it.
        windows = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
        text = data.decode("utf-8", "surrogateescape").translate(windows)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "")


def clean(text: str) -> str:
    """Take out what terminals and CI systems add. Every line keeps its number."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    if re.search(r":\d\d:\d\d", text):
        text = re.sub(_JOB_AND_STEP, "\n", f"\n{text}") if "\t" in text else f"\n{text}"
        text = re.sub(_STAMP, "\n", text)[1:]
    # PowerShell decodes a program's UTF-8 with the console's code page before it saves it.
    for page in () if text.isascii() else ("cp437", "cp850", "cp1252"):
        with suppress(UnicodeError):
            return text.encode(page).decode()
    return text


def is_logging(line: str) -> bool:
    """Whether a logger, a shell's trace or the CI system plainly wrote this line."""
    return bool(re.match(_LOGGED, line))


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = (data[start:200:2].count(0) for start in (0, 1))
    if abs(even - odd) > len(data[:200]) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _gunzip(data: bytes, source: str) -> bytes:
    import gzip
    import io
    import zlib

    try:
        # Measured before it is kept, so that a bomb costs no memory.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            size = 0
            while chunk := file.read(2**20):
                _within_limit(size := size + len(chunk), source)
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error):
        raise GateError(f"{source}: the gzip data is cut off or damaged; compress it again") from None


def _within_limit(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise GateError(
            f"{source}: it holds more than the limit of {MAX_BYTES >> 20} MiB; split it, or drop the samples"
        )

"""Finding and loading thresholds.yaml."""

from pathlib import Path

from gate.model import GateError
from gate.reading.parsing.text import decode
from gate.thresholds import Thresholds

DEFAULT_THRESHOLDS = "thresholds.yaml"
THRESHOLDS_FILES = (DEFAULT_THRESHOLDS, "thresholds.yml")
_MAX_BYTES = 2**26
"""Above the parser's own limit in any encoding, so that a huge file gets the parser's message."""


def load_thresholds(path: str | None) -> Thresholds:
    """The named file, which must exist, or else thresholds.yaml if there is one."""
    found = path or next((name for name in THRESHOLDS_FILES if Path(name).exists()), None)
    if found is None:
        return Thresholds()
    try:
        with Path(found).open("rb") as file:
            data = file.read(_MAX_BYTES)
    except OSError as error:
        raise GateError(f"{found}: {error.strerror}; check the path of the thresholds file") from None
    return Thresholds.from_yaml(decode(data, found), found)

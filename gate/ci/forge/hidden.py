"""JSON in an HTML comment: how a comment or an issue remembers something that its readers do not see."""

import base64
import hashlib
import json
import re
import zlib
from typing import Any

_MAX_UNPACKED = 5_000_000


def digest(*names: str | None) -> str:
    """A short stand-in for untrusted names."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:12]


def pack(tag: str, data: object) -> str:
    """One line of Markdown that shows nothing. It is base64, so no name in it can end the HTML comment."""
    packed = zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 9)
    return f"<!-- {tag} {base64.b64encode(packed).decode()} -->"


def unpack(tag: str, body: str) -> Any:
    """What the last such line holds, even if a person has written below it. None if there is no valid one."""
    lines = _pattern(tag).findall(body)
    try:
        return json.loads(zlib.decompressobj().decompress(base64.b64decode(lines[-1]), _MAX_UNPACKED))
    except (IndexError, ValueError, RecursionError, zlib.error):
        return None


def without(tag: str, body: str) -> str:
    """The body without its hidden lines of this tag."""
    return _pattern(tag).sub("", body)


def append(text: str, line: str = "") -> str:
    """`text` followed by a packed line. Whatever imitates such a line in `text`, as a harness's log may, is altered."""
    return f"{text.rstrip().replace('<!-- speed-gate', '<!--  speed-gate')}\n\n{line}".rstrip()


def _pattern(tag: str) -> re.Pattern[str]:
    # It must start a line, so that a copy inside a quoted reply does not match.
    return re.compile(rf"^<!-- {tag} ([A-Za-z0-9+/=]+) -->", re.MULTILINE)

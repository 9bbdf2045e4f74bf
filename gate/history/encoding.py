"""A stored run: three lines of JSON, for the header, the cases and the numbers."""

import hashlib
import json
import math
import zlib
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from gate.model import Column, GateError, Record, fields

FORMAT = 1
MARKER_TEXT = json.dumps({"format": FORMAT, "written_by": "speed-gate"}).encode() + b"\n"
_ROWS = ("values", "bases", "references")


class Damaged(Exception):
    """The file is not a run as we write it."""


def require_format(version: object, source: str) -> None:
    """Refuse what a later release wrote: reading it half right would be worse."""
    if not isinstance(version, int):
        raise Damaged("it names no format")
    if version > FORMAT:
        raise GateError(f"{source} is in history format {version} and this release reads {FORMAT}; upgrade speed-gate")


def encode(record: Record) -> bytes:
    """The file. The cases have a line to themselves, which git stores once and a reader parses once."""
    body = _body(record)
    header = {"format": FORMAT, **_origin(record), "crc32": zlib.crc32(body)}
    return _line(header) + b"\n" + body + b"\n"


def fingerprint(record: Record) -> str:
    """The same for the same results, so that recording them twice adds one run."""
    return hashlib.sha256(_line(_origin(record)) + _body(record)).hexdigest()[:16]


def decode(data: bytes, source: str) -> Record:
    """The inverse of `encode`."""
    try:
        first, *rest = data.splitlines()
        header = json.loads(first)
        version = header["format"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Damaged("its first line is not a header") from None
    require_format(version, source)
    if len(rest) < 2 or zlib.crc32(rest[1], zlib.crc32(b"\n", zlib.crc32(rest[0]))) != header.get("crc32"):
        raise Damaged("it was cut short or changed")
    try:
        columns, numbers = _columns(rest[0]), json.loads(rest[1])
        values, bases, references = (_row(numbers[key], len(columns)) if key in numbers else None for key in _ROWS)
        suite, machine, commit = (fields.optional_text(header.get(k), k) for k in ("suite", "machine", "commit"))
        time = fields.moment(header.get("time"), "time")
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise Damaged("its lines are not those of a run") from None
    if values is None:
        raise Damaged("it holds no values")
    return Record(columns, values, bases, references, suite, machine, commit, time)


def _origin(record: Record) -> dict[str, str | None]:
    return {
        "suite": record.suite,
        "machine": record.machine,
        "commit": record.commit,
        "time": fields.stamp(record.time),
    }


def _body(record: Record) -> bytes:
    rows = zip(_ROWS, (record.values, record.bases, record.references), strict=True)
    numbers = {key: [None if math.isnan(x) else x for x in row] for key, row in rows if row is not None}
    return _column_line(record.columns) + b"\n" + _line(numbers)


def _line(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


_column_line = lru_cache(maxsize=4)(_line)


@lru_cache(maxsize=16)
def _columns(line: bytes) -> tuple[Column, ...]:
    return tuple(
        Column(fields.text(name, "name"), fields.optional_text(metric, "metric"), fields.text(unit, "unit"), better)
        for name, metric, unit, better in json.loads(line)
    )


def _row(numbers: list[Any], width: int) -> Sequence[float]:
    try:
        row = array("d", numbers)
    except TypeError:
        row = array("d", [math.nan if number is None else number for number in numbers])
    if len(row) != width:
        raise ValueError("a row does not fit the cases")
    return row

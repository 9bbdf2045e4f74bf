"""A stored run: lines of JSON for the header, the cases, the numbers and, if there are any, the cases' details."""

import hashlib
import json
import math
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from gate.model import Column, GateError, Record, Restart, fields

FORMAT = 1
MARKER_TEXT = json.dumps({"format": FORMAT, "written_by": "speed-gate"}).encode() + b"\n"
_ROWS = ("values", "bases", "references")
_NOTES = ("toolchain", "former_machine", "repository")


class Damaged(Exception):
    """The file is not as we write it."""


def require_format(version: object, source: str) -> None:
    """Refuse what a later release wrote: reading it half right would be worse."""
    if not isinstance(version, int):
        raise Damaged("it names no format")
    if version > FORMAT:
        raise GateError(f"{source} is in history format {version} and this release reads {FORMAT}; upgrade speed-gate")


def encode(record: Record) -> bytes:
    """The file. The cases have a line to themselves, which git stores once and a reader parses once."""
    body = _body(record)
    notes = fields.filled(**{key: getattr(record, key) for key in _NOTES})
    header = {"format": FORMAT, **_origin(record), **notes, "crc32": zlib.crc32(body)}
    details = fields.filled(
        versions=dict(record.versions), full_names=dict(record.full_names), former_names=dict(record.former_names)
    )
    if not details:
        return b"\n".join([_line(header), body, b""])
    details_line = _line(details)
    return b"\n".join([_line({**header, "details_crc32": zlib.crc32(details_line)}), body, details_line, b""])


def run_id(record: Record) -> str:
    """The same for the same results, so that recording them twice adds one run.

    It covers only what the first release stored, so a run has the same id in every release.
    """
    body = _body(record)
    # An exported run may have been given its time after its id.
    if record.id and record.id == _hash(_line(_origin(replace(record, time=None))) + body):
        return record.id
    return _hash(_line(_origin(record)) + body)


def encode_restart(restart: Restart) -> bytes:
    """The file: one line."""
    return _line({"format": FORMAT, **_origin(restart), "cases": sorted(restart.cases)}) + b"\n"


def restart_id(restart: Restart) -> str:
    """The same for the same restart."""
    return _hash(encode_restart(restart))


def decode_restart(data: bytes, source: str) -> Restart:
    """The inverse of `encode_restart`."""
    header = _header(data, source)
    try:
        commit, suite, machine = (fields.optional_text(header[key], key) for key in ("commit", "suite", "machine"))
        cases = frozenset(fields.text(name, "a case") for name in fields.sequence(header["cases"], "cases"))
        time = fields.moment(header["time"], "time")
    except (GateError, KeyError):
        raise Damaged("it is not a restart") from None
    if time is None:
        raise Damaged("it has no time")
    return Restart(time, commit, suite, machine, cases)


def decode(data: bytes, source: str) -> Record:
    """The inverse of `encode`."""
    header_line, columns_line, numbers_line, details_line = [*data.splitlines(), b"", b"", b"", b""][:4]
    header = _header(header_line, source)
    body_is_whole = zlib.crc32(columns_line + b"\n" + numbers_line) == header.get("crc32")
    if not body_is_whole or zlib.crc32(details_line) != header.get("details_crc32", 0):
        raise Damaged("it was cut short or changed")
    try:
        columns, numbers = _columns(columns_line), json.loads(numbers_line)
        values, bases, references = (_row(numbers[key], len(columns)) if key in numbers else None for key in _ROWS)
        texts = {key: fields.optional_text(header.get(key), key) for key in ("suite", "machine", "commit", *_NOTES)}
        rest_of_record = {**texts, **_details(details_line), "time": fields.moment(header.get("time"), "time")}
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise Damaged("its lines are not those of a run") from None
    if values is None:
        raise Damaged("it holds no values")
    return Record(columns, values, bases, references, **rest_of_record)


def _header(line: bytes, source: str) -> dict[str, Any]:
    try:
        header: dict[str, Any] = json.loads(line)
        version = header["format"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Damaged("its first line is not a header") from None
    require_format(version, source)
    return header


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _origin(record: Record | Restart) -> dict[str, str | None]:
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


@lru_cache(maxsize=64)
def _columns(line: bytes) -> tuple[Column, ...]:
    return tuple(
        Column(fields.text(name, "name"), fields.optional_text(metric, "metric"), fields.text(unit, "unit"), better)
        for name, metric, unit, better in json.loads(line)
    )


@lru_cache(maxsize=64)
def _details(line: bytes) -> dict[str, Any]:
    details = fields.mapping(json.loads(line or b"{}"), "details")

    def by_name(key: str) -> list[tuple[str, Any]]:
        return list(fields.mapping(details.get(key, {}), key).items())

    return {
        "versions": tuple((name, str(version)) for name, version in by_name("versions")),
        "full_names": tuple((name, str(full_name)) for name, full_name in by_name("full_names")),
        "former_names": tuple((name, tuple(map(str, names))) for name, names in by_name("former_names")),
    }


def _row(numbers: list[Any], width: int) -> Sequence[float]:
    try:
        row = array("d", numbers)
    except TypeError:
        row = array("d", [math.nan if number is None else number for number in numbers])
    if len(row) != width:
        raise ValueError("a row does not fit the cases")
    return row

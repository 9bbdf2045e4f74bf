"""A stored run: lines of JSON for the header, the cases and the numbers.

The cases' details and their comparisons with the base follow if there are any. A release that does not know these
lines ignores them.
"""

import hashlib
import json
import math
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from gate.model import Column, GateError, Record, Restart, fields
from gate.model.comparison import METHODS, Comparisons, Result

FORMAT = 1
MARKER_TEXT = json.dumps({"format": FORMAT, "written_by": "speed-gate"}).encode() + b"\n"
_ROWS = ("values", "bases", "references")
_NOTES = ("toolchain", "former_machine", "repository")


class Damaged(Exception):
    """The file is not as we write it."""


def require_format(version: object, source: str) -> None:
    """Refuse a format from a later release, because this release could misread it."""
    if not isinstance(version, int):
        raise Damaged("it names no format")
    if version > FORMAT:
        raise GateError(f"{source} is in history format {version} and this release reads {FORMAT}; upgrade speed-gate")


def encode(record: Record) -> bytes:
    """The file's bytes. The cases are on a separate line, which git stores once and a reader parses once."""
    body = _body(record)
    notes = fields.filled(**{key: getattr(record, key) for key in _NOTES})
    header = {"format": FORMAT, **_origin(record), **notes, "crc32": zlib.crc32(body)}
    details = fields.filled(
        versions=dict(record.versions), full_names=dict(record.full_names), former_names=dict(record.former_names)
    )
    optional = {"details": details, "comparisons": _comparison_rows(record.comparisons)}
    lines = {name: _line(data) if data else b"" for name, data in optional.items()}
    header |= {f"{name}_crc32": zlib.crc32(line) for name, line in lines.items() if line}
    return b"\n".join([_line(header), body, *lines.values()]).rstrip(b"\n") + b"\n"


def run_id(record: Record) -> str:
    """A hash of the results, so that recording them twice adds only one run.

    It covers only what the first release stored, so a run has the same id in every release.
    """
    body = _body(record)
    # If the results had no time, the id was computed without one. An exported run keeps that id.
    if record.id and record.id == _hash(_line(_origin(replace(record, time=None))) + body):
        return record.id
    return _hash(_line(_origin(record)) + body)


def encode_restart(restart: Restart) -> bytes:
    """The file: one line."""
    return _line({"format": FORMAT, **_origin(restart), "cases": sorted(restart.cases)}) + b"\n"


def restart_id(restart: Restart) -> str:
    """A hash of the restart, so that adding it twice stores it once."""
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
    header_line, columns_line, numbers_line, details_line, comparisons_line = [*data.splitlines(), *[b""] * 5][:5]
    header = _header(header_line, source)
    checksums = [header.get("crc32"), header.get("details_crc32", 0), header.get("comparisons_crc32", 0)]
    if checksums != [
        zlib.crc32(part) for part in (columns_line + b"\n" + numbers_line, details_line, comparisons_line)
    ]:
        raise Damaged("it was cut short or changed")
    try:
        columns, numbers = _columns(columns_line), json.loads(numbers_line)
        values, bases, references = (_row(numbers[key], len(columns)) if key in numbers else None for key in _ROWS)
        texts = {key: fields.optional_text(header.get(key), key) for key in ("suite", "machine", "commit", *_NOTES)}
        rest_of_record = {**texts, **_details(details_line), "time": fields.moment(header.get("time"), "time")}
        comparisons = _comparisons(comparisons_line, len(columns)) if comparisons_line else None
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise Damaged("its lines are not those of a run") from None
    if values is None:
        raise Damaged("it holds no values")
    return Record(columns, values, bases, references, comparisons=comparisons, **rest_of_record)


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
    numbers = {key: _with_nulls(row) for key, row in rows if row is not None}
    return _column_line(record.columns) + b"\n" + _line(numbers)


def _with_nulls(row: Sequence[float]) -> list[float | None]:
    return [None if math.isnan(number) else number for number in row]


def _comparison_rows(stored: Comparisons | None) -> dict[str, object]:
    if stored is None:
        return {}
    return stored._asdict() | {
        "rounds": list(stored.rounds),
        "log_ratios": _with_nulls(stored.log_ratios),
        "errors": _with_nulls(stored.errors),
    }


def _comparisons(line: bytes, width: int) -> Comparisons:
    rows = json.loads(line)
    numbers = _row(rows["log_ratios"], width), _row(rows["errors"], width)
    stored = Comparisons(rows["methods"], array("I", rows["rounds"]), *numbers, rows["results"])
    names_are_known = set(stored.methods) <= {None, *METHODS} and set(stored.results) <= {None, *get_args(Result)}
    if not names_are_known or set(map(len, stored)) != {width}:
        raise ValueError("the comparisons do not fit the cases")
    return stored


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

"""Reading one file: finding every harness's results in it, and handing each part to its reader."""

import os
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gate.harnesses import detect, native, registry
from gate.harnesses.protocol import CsvForm, Harness, JsonForm, Table, TextForm
from gate.model import GateError, Run
from gate.model.errors import located
from gate.model.reading import LinePattern, Reading
from gate.parsing import documents, text
from gate.parsing.log import Log
from gate.parsing.node import Node
from gate.parsing.results import Results


class NoResultsError(GateError):
    """The file holds no benchmark, which is not the same as a damaged result."""


class _Part(NamedTuple):
    """One harness's results in a file, ready to be read."""

    harness: str
    read: Callable[[Results], None]
    is_json: bool = False


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    pattern: str | None = None,
    own: str | None = None,
    reading: Reading | None = None,
) -> Run:
    """Read a results file; "-" is standard input. `pattern` and `own` are those of thresholds.yaml.

    `reading` holds all of that file's settings for reading, as `Thresholds.reading` gives them.
    """
    name = os.fspath(path)
    file, source = (None, "standard input") if name == "-" else (Path(name), name)
    return parse(text.load(file, source), source, format=format, pattern=pattern, own=own, reading=reading)


def parse(
    data: bytes,
    source: str,
    *,
    format: str | None = None,
    pattern: str | None = None,
    own: str | None = None,
    reading: Reading | None = None,
) -> Run:
    """Read the bytes of a results file; `source` names it in errors."""
    if format is not None:
        registry.check_name(format)
    reading = reading or Reading()
    if pattern:
        reading = reading._replace(patterns=(LinePattern(pattern), *reading.patterns))
    if own:
        reading = reading._replace(own=own)
    log = Log(text.clean(text.decode(data, source)), reading)
    if not log.text or log.text.isspace():
        raise NoResultsError(f"{source}: it is empty; check that the harness ran, and that its output went here")
    out = Results()
    with located(source), log.locating():
        found = documents.find(log.text) if _may_be_json(format) else documents.Found()
        if ours := _native_documents(found, format):
            _check_json_is_whole(found, log, format, [], native_found=True)
            return replace(native.read(ours), harness="native")
        parts = _parts_as_told(log, found, registry.get(format)) if format else _detected_parts(log, found)
        _check_json_is_whole(found, log, format, parts)
        if run := _read_parts(parts, out):
            return run
    if parts:
        cause = "every benchmark was skipped" if out.skipped else "there is no benchmark in it"
        raise NoResultsError(f"{source}: {cause}; check that the harness ran and measured something")
    raise NoResultsError(f"{source}: {detect.advice(log.text, registry.every()) or _nothing_found(found, format, log)}")


def _read_parts(parts: Sequence[_Part], out: Results) -> Run | None:
    authors = set()
    for part in parts:
        before = out.count
        part.read(out)
        if out.count > before:
            authors.add(part.harness)
    if not authors:
        return None
    return replace(out.run(), harness=authors.pop() if len(authors) == 1 else None)


def _may_be_json(format: str | None) -> bool:
    return format in (None, "native") or any(isinstance(form, JsonForm) for form in registry.get(format).forms)


def _native_documents(found: documents.Found, format: str | None) -> list[Any]:
    if format not in (None, "native"):
        return []
    fitting = [document for document in found.documents if native.fits(document)]
    return fitting or (found.documents[-1:] if format and not found.fault else [])


def _parts_as_told(log: Log, found: documents.Found, harness: Harness) -> list[_Part]:
    if harness.name == "pattern":
        return [_pattern_part(log)]
    if harness.name == "csv":
        if tables := _table_parts(log, registry.every(), plain=True):
            return tables
        raise GateError("it has no known header; a plain table needs the columns name, value and unit")
    if parts := _json_parts(found, [harness], loose=False) or _json_parts(found, [harness], loose=True):
        return parts
    if parts := _text_parts(log, [harness]) or _table_parts(log, [harness], plain=False):
        return parts
    # Output of the wrong shape still goes to a reader, which can say what it lacks.
    for form in reversed(harness.forms) if not found.documents else harness.forms:
        if isinstance(form, JsonForm) and found.documents and not found.fault:
            return _parts_of_form(harness.name, form, found.documents[-1:])
        if isinstance(form, TextForm):
            return [_Part(harness.name, partial(form.read, log))]
    return []


def _detected_parts(log: Log, found: documents.Found) -> list[_Part]:
    harnesses = registry.every()
    if certain := _json_parts(found, harnesses, loose=False):
        return certain
    if log.reading.patterns:
        from gate.harnesses import pattern

        if pattern.fits(log):
            return [_pattern_part(log)]
    return (
        _text_parts(log, harnesses)
        or _table_parts(log, harnesses, plain=True)
        or _own_side_parts(log)
        or _json_parts(found, harnesses, loose=True)
    )


def _json_parts(found: documents.Found, harnesses: Sequence[Harness], *, loose: bool) -> list[_Part]:
    by_form: dict[tuple[str, JsonForm], list[Any]] = {}
    for document in found.documents:
        if owner := detect.json_form(document, harnesses, loose=loose):
            by_form.setdefault(owner, []).append(document)
    return [part for (name, form), fitting in by_form.items() for part in _parts_of_form(name, form, fitting)]


def _parts_of_form(harness: str, form: JsonForm, fitting: list[Any]) -> list[_Part]:
    inputs = [fitting] if form.together else fitting
    return [_Part(harness, partial(form.read, Node(document)), is_json=True) for document in inputs]


def _pattern_part(log: Log) -> _Part:
    from gate.harnesses import pattern

    return _Part("pattern", partial(pattern.read, log))


def _text_parts(log: Log, harnesses: Sequence[Harness]) -> list[_Part]:
    forms = [(harness, detect.text_form(log.text, harness)) for harness in harnesses]
    return [_Part(harness.name, partial(form.read, log)) for harness, form in forms if form]


def _own_side_parts(log: Log) -> list[_Part]:
    """Bare lines such as `OneFlow: 3ms` are too common to detect, unless `own` names the side."""
    from gate.harnesses import oneflow

    own = log.reading.own
    return [_Part("oneflow", partial(oneflow.read, log))] if own and f"{own}: " in log.text else []


def _table_parts(log: Log, harnesses: Sequence[Harness], *, plain: bool) -> list[_Part]:
    from gate.harnesses import csv
    from gate.parsing import tables

    forms = [(harness.name, form) for harness in harnesses for form in harness.forms if isinstance(form, CsvForm)]
    # The form that asks for the most columns is the surest.
    forms.sort(key=lambda entry: -len(entry[1].columns))

    def owner_of(columns: Set[str]) -> str | None:
        owner = next((name for name, form in forms if form.columns <= columns), None)
        return owner or ("csv" if plain and csv.fits(columns) else None)

    def read_table(table: Table, out: Results) -> None:
        if table.owner == "csv":
            csv.read(table, out)
            return
        next(form for _, form in forms if form.columns <= table.columns.keys()).read(table, out)
        out.note_open_end(log.text)

    return [_Part(table.owner, partial(read_table, table)) for table in tables.find(log, owner_of)]


def _check_json_is_whole(
    found: documents.Found, log: Log, format: str | None, parts: Sequence[_Part], *, native_found: bool = False
) -> None:
    """Broken JSON is the file's fault, unless it is only noise in a log."""
    if native_found or any(part.is_json for part in parts):
        matters = found.lost_results
    else:
        matters = not parts and (found.lost_results or bool(format) or log.text.lstrip().startswith(("{", "[")))
    if found.fault and matters:
        raise GateError(found.fault)


def _nothing_found(found: documents.Found, format: str | None, log: Log) -> str:
    if format:
        return f"there is no JSON in it, which the format {format!r} needs; leave the format out to have it detected"
    if any(isinstance(document, dict) and "entries" in document for document in found.documents):
        return "it looks like github-action-benchmark's history, not one run; bring it in with `speed-gate import`"
    if found.documents:
        return "its JSON is of no known format; results.json needs the key 'cases', which lists the benchmarks"
    if log.reading.patterns:
        return "no line matches `pattern`, and no known harness's results are in it; check that the harness ran"
    return (
        "there is no benchmark result in it; check that the harness ran, "
        "or describe a home-made harness's lines with `pattern` in thresholds.yaml"
    )

"""Harness output in, a Run out: one module for each format, chosen by the content.

A JSON format's module has `read_json(document, out)`, a text format's `read(text, out)`; `detect` lists them.
"""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType

from gate.model import GateError, Run
from gate.model.errors import located, nearest, quote
from gate.readers import detect, documents, native, text
from gate.readers.results import Results
from gate.readers.text import decode

__all__ = ["FORMATS", "NoResultsError", "decode", "parse", "read"]

_TEXT_FORMATS = (*detect.TEXT, "csv", "pattern")
FORMATS: tuple[str, ...] = ("native", *sorted({*detect.JSON, *_TEXT_FORMATS} - {"native"}))


class NoResultsError(GateError):
    """The file is of no known format, which is not the same as a damaged result."""


def read(
    path: str | os.PathLike[str], *, format: str | None = None, pattern: str | None = None, own: str | None = None
) -> Run:
    """Read a results file; "-" is standard input. `pattern` and `own` are those of thresholds.yaml."""
    name = os.fspath(path)
    file, source = (None, "standard input") if name == "-" else (Path(name), name)
    return parse(text.load(file, source), source, format=format, pattern=pattern, own=own)


def parse(
    data: bytes, source: str, *, format: str | None = None, pattern: str | None = None, own: str | None = None
) -> Run:
    """Read the bytes of a results file; `source` names it in errors."""
    if format is not None and format not in FORMATS:
        meant = nearest(format, FORMATS)
        raise GateError(f"unknown format {quote(format)}; did you mean {meant!r}? The formats: {', '.join(FORMATS)}")
    content = text.clean(decode(data, source))
    if not content or content.isspace():
        raise NoResultsError(f"{source}: it is empty; check that the harness ran, and that its output went here")
    out = Results(pattern=pattern, own=own)
    with located(source), out.locating():
        found = documents.find(content) if format is None or format in detect.JSON else documents.Found()
        if run := _read(content, found, format, out):
            return run
        if found.fault and (found.lost_results or format or content.lstrip().startswith(("{", "["))):
            raise GateError(found.fault)
    raise NoResultsError(f"{source}: {detect.advice(content) or _nothing_found(found, format, pattern)}")


def _read(content: str, found: documents.Found, format: str | None, out: Results) -> Run | None:
    shaped = [(detect.json_format(document), document) for document in found.documents]
    if format:
        chosen = [pair for pair in shaped if pair[0] == format]
        if not chosen and shaped and not found.fault and format not in detect.TEXT:
            chosen = [(format, shaped[-1][1])]
        logs = [format] if not chosen and format in _TEXT_FORMATS else []
    else:
        chosen = [pair for pair in shaped if pair[0] and pair[0] not in detect.LOOSE_JSON]
        logs = [] if chosen else _text_formats(content, out)
        chosen = chosen if chosen or logs else [pair for pair in shaped if pair[0]]
    if chosen and found.fault and found.lost_results:
        raise GateError(found.fault)
    if ours := [document for name, document in chosen if name == "native"]:
        return native.read(ours)
    for name, document in chosen:
        _reader(name or "").read_json(documents.Node(document), out)
    for name in logs:
        _reader(name).read(content, out)
    return out.run() if chosen or logs else None


def _text_formats(content: str, out: Results) -> list[str]:
    if out.pattern and _reader("pattern").fits(content, out.pattern):
        return ["pattern"]
    return detect.text_formats(content) or (["oneflow"] if out.own and f"{out.own}: " in content else [])


def _reader(name: str) -> ModuleType:
    return import_module(f"gate.readers.{name.replace('-', '_')}")


def _nothing_found(found: documents.Found, format: str | None, pattern: str | None) -> str:
    if format:
        return f"there is no JSON in it, which the format {format!r} needs; leave the format out to have it detected"
    if found.documents:
        return "its JSON is of no known format; results.json needs the key 'cases', which lists the benchmarks"
    if pattern:
        return "no line matches `pattern`, and no known harness's results are in it; check that the harness ran"
    return (
        "there is no benchmark result in it; check that the harness ran, "
        "or describe a home-made harness's lines with `pattern` in thresholds.yaml"
    )

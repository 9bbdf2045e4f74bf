"""Harness output in, a Run out: one module for each format, chosen by the content.

A JSON format's module has `read_json(document, out)`, a text format's `read(text, out)`; `detect` lists them.
"""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from gate.harnesses import detect, native
from gate.model import GateError, Run
from gate.model.errors import located, nearest, quote
from gate.parsing import documents, text
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.text import decode

__all__ = ["FORMATS", "NoResultsError", "decode", "parse", "read"]

_TEXT_FORMATS = (*detect.TEXT, "csv", "pattern")
FORMATS: tuple[str, ...] = ("native", *sorted({*detect.JSON, *_TEXT_FORMATS} - {"native"}))

_Choice = tuple[list[tuple[str, Any]], list[str]]
"""What to read: JSON documents, each with its format, or else the text in these formats."""


class NoResultsError(GateError):
    """The file holds no benchmark, which is not the same as a damaged result."""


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
        shaped, logs = _as_told(found, format) if format else _detected(found, content, out)
        if found.fault and (found.lost_results if shaped else not logs and _must_be_json(found, content, format)):
            raise GateError(found.fault)
        if ours := [document for name, document in shaped if name == "native"]:
            return native.read(ours)
        for name, document in shaped:
            _reader(name).read_json(Node(document), out)
        for name in logs:
            _reader(name).read(content, out)
        if out.has_cases:
            return out.run()
    if shaped or logs:
        cause = "every benchmark was skipped" if out.skipped else "there is no benchmark in it"
        raise NoResultsError(f"{source}: {cause}; check that the harness ran and measured something")
    raise NoResultsError(f"{source}: {detect.advice(content) or _nothing_found(found, format, pattern)}")


def _as_told(found: documents.Found, format: str) -> _Choice:
    if fitting := [(format, document) for document in found.documents if detect.json_format(document) == format]:
        return fitting, []
    if format in _TEXT_FORMATS:
        return [], [format]
    # JSON of the wrong shape still goes to the reader, which can name the key that it lacks.
    return [] if found.fault else [(format, document) for document in found.documents[-1:]], []


def _detected(found: documents.Found, content: str, out: Results) -> _Choice:
    shaped = [(name, document) for document in found.documents if (name := detect.json_format(document))]
    if certain := [(name, document) for name, document in shaped if name not in detect.LOOSE_JSON]:
        return certain, []
    if out.pattern and _reader("pattern").fits(content, out.pattern):
        return [], ["pattern"]
    logs = detect.text_formats(content) or (["oneflow"] if out.own and f"{out.own}: " in content else [])
    return [] if logs else shaped, logs


def _must_be_json(found: documents.Found, content: str, format: str | None) -> bool:
    """Whether broken JSON is the file's fault, and not just noise in a log without results."""
    return found.lost_results or bool(format) or content.lstrip().startswith(("{", "["))


def _reader(name: str) -> ModuleType:
    return import_module(f"gate.harnesses.{name.replace('-', '_')}")


def _nothing_found(found: documents.Found, format: str | None, pattern: str | None) -> str:
    if format:
        return f"there is no JSON in it, which the format {format!r} needs; leave the format out to have it detected"
    if any(isinstance(document, dict) and "entries" in document for document in found.documents):
        return "it looks like github-action-benchmark's history, not one run; bring it in with `gate import`"
    if found.documents:
        return "its JSON is of no known format; results.json needs the key 'cases', which lists the benchmarks"
    if pattern:
        return "no line matches `pattern`, and no known harness's results are in it; check that the harness ran"
    return (
        "there is no benchmark result in it; check that the harness ran, "
        "or describe a home-made harness's lines with `pattern` in thresholds.yaml"
    )

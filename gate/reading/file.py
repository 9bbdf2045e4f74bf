"""Reading one file."""

import os
import re
from dataclasses import replace
from pathlib import Path

from gate.model import GateError, Run
from gate.model.errors import located
from gate.model.reading import Reading
from gate.reading import registry
from gate.reading.advice import advice
from gate.reading.choice import Choice
from gate.reading.formats import native
from gate.reading.parsing import documents, text
from gate.reading.parsing.log import Log
from gate.reading.parsing.results import Results
from gate.reading.protocol import JsonForm


class NoResultsError(GateError):
    """The file holds no benchmark, which is not the same as a damaged result."""


def read(path: str | os.PathLike[str], *, format: str | None = None, reading: Reading | None = None) -> Run:
    """Read a results file; "-" is standard input. `reading` holds the settings of thresholds.yaml for reading."""
    name = os.fspath(path)
    file, source = (None, "standard input") if name == "-" else (Path(name), name)
    return parse(text.load(file, source), source, format=format, reading=reading)


def parse(data: bytes, source: str, *, format: str | None = None, reading: Reading | None = None) -> Run:
    """Read the bytes of a results file; `source` names it in errors."""
    if format is not None:
        registry.check_name(format)
    reading = reading or Reading()
    log = Log(text.clean(text.decode(data, source)), reading)
    if not log.text or log.text.isspace():
        raise NoResultsError(f"{source}: it is empty; check that the harness ran, and that its output went here")
    out = Results(reading.statistic)
    with located(source):
        found = documents.find(log.text) if _may_be_json(format) else documents.Found()
        choice = Choice(log, found, format)
        _check_json_is_whole(log, found, choice, format)
        if choice.native:
            run = native.read(choice.native, reading.statistic)
            return replace(run, warnings=(*run.warnings, *choice.warnings))
        for warning in choice.warnings:
            out.warn(warning)
        for part in choice.parts:
            out.format = part.format_name
            part.read(out)
            _note_failure(log, out)
        if out.has_cases:
            return out.run()
    raise NoResultsError(f"{source}: {_why_nothing(log, found, choice, format, skipped=bool(out.skipped))}")


def _note_failure(log: Log, out: Results) -> None:
    """A failure that belongs to no single benchmark breaks the run too, since some benchmarks never ran."""
    failure = registry.get(out.format).failure
    if failure and not out.failed and (line := re.search(failure, log.text, re.MULTILINE)):
        out.fail(out.format, line[0])


def _may_be_json(format: str | None) -> bool:
    if format is None or format in ("native", "query"):
        return True
    return any(isinstance(form, JsonForm) for form in registry.get(format).forms)


def _check_json_is_whole(log: Log, found: documents.Found, choice: Choice, format: str | None) -> None:
    """Broken JSON is the file's fault, unless it is only noise in a log."""
    if choice.has_json:
        matters = found.lost_results
    elif choice.parts:
        matters = False
    else:
        matters = found.lost_results or bool(format) or log.text.lstrip().startswith(("{", "["))
    if found.fault and matters:
        raise GateError(found.fault)


def _why_nothing(log: Log, found: documents.Found, choice: Choice, format: str | None, *, skipped: bool) -> str:
    if skipped:
        return "every benchmark was skipped; check the harness's filter and its conditions for skipping"
    if choice.parts and not format:
        return "there is no benchmark in it; check the harness's filter, and that its benchmarks are built"
    return choice.hint or advice(log, found, format)

"""Finds which formats a file holds, and in which forms."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from functools import partial
from typing import Any, NamedTuple

from gate.model import Case, GateError
from gate.reading.parsing.log import Log
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm


class Part(NamedTuple):
    """One format's results in a file, ready to be read."""

    format_name: str
    read: Callable[[Results], None]
    documents: Collection[int] = ()
    """The positions of its JSON documents."""


def json_parts(documents: Iterable[tuple[int, Any]], formats: Sequence[Format], *, loose: bool) -> list[Part]:
    """The parts among documents and their positions, in the loose forms or in the others."""
    forms = [
        (format.name, form)
        for format in formats
        for form in format.forms
        if isinstance(form, JsonForm) and form.loose == loose
    ]
    fitting: dict[tuple[str, JsonForm], dict[int, Any]] = {}
    for position, document in documents:
        if owner := next(((name, form) for name, form in forms if form.fits(document)), None):
            fitting.setdefault(owner, {})[position] = document
    return [json_part(name, form, own) for (name, form), own in fitting.items()]


def json_part(format_name: str, form: JsonForm, documents: dict[int, Any]) -> Part:
    """These documents, by position, in this form."""

    def read(out: Results) -> None:
        for document in [list(documents.values())] if form.together else documents.values():
            form.read(Node(document), out)

    return Part(format_name, read, documents.keys())


def text_parts(log: Log, formats: Iterable[Format]) -> list[Part]:
    """A part for each format whose lines stand in the log."""
    # Text that was copied from a browser has no-break spaces, with which a row would not be recognised.
    log = Log(log.text.replace("\u00a0", " "), log.reading)
    forms = {format.name: form for format in formats if (form := text_form(log.text, format))}
    if len(forms) == 1:
        return [text_part(name, form.read, log) for name, form in forms.items()]
    signs = {
        name: [sign.start() for sign in re.finditer(form.sign, log.text, re.MULTILINE)] for name, form in forms.items()
    }
    parts = []
    for name, form in forms.items():
        whole = text_part(name, form.read, log)
        later = [other[0] for other in signs.values() if other[0] > signs[name][-1]]
        # A table has no end mark, so its reader may take the next format's lines for damaged rows.
        if later and isinstance(trial(whole), GateError):
            parts.append(text_part(name, form.read, log.before_line_at(min(later))))
        else:
            parts.append(whole)
    return parts


def trial(part: Part) -> tuple[Case, ...] | GateError:
    """The cases of a part on its own, or why it cannot be read."""
    out = Results()
    try:
        part.read(out)
        return out.run().cases if out.has_cases else ()
    except GateError as error:
        return error


def text_part(format_name: str, read: Callable[[Log, Results], None], log: Log) -> Part:
    """A log for this reader, whose errors get their line."""

    def read_located(out: Results) -> None:
        with log.locating():
            read(log, out)

    return Part(format_name, read_located)


def text_form(text: str, format: Format) -> TextForm | None:
    """The best form in which this format's results stand in the text."""
    for form in format.forms:
        if not isinstance(form, TextForm) or not any(word in text for word in form.words):
            continue
        if re.search(form.sign, text, re.MULTILINE):
            return form
    return None


def table_parts(log: Log, formats: Iterable[Format]) -> list[Part]:
    """A part for each CSV table with a harness's header or a plain one."""
    forms = [(format.name, form) for format in formats for form in format.forms if isinstance(form, CsvForm)]
    # Most logs lack the words of any header, and need not be walked.
    lowered = log.text.lower()
    forms = [(name, form) for name, form in forms if all(column in lowered for column in form.columns)]
    if not forms and "value" not in lowered:
        return []

    from gate.reading.formats import csv
    from gate.reading.parsing import tables

    # The form that asks for the most columns is the most specific.
    forms.sort(key=lambda entry: -len(entry[1].columns))

    def owner_of(columns: Set[str]) -> str | None:
        plain = "csv" if csv.fits(columns) else None
        return next((name for name, form in forms if form.columns <= columns), plain)

    def read(table: Table, out: Results) -> None:
        with log.locating():
            if table.owner == "csv":
                csv.read(table, out)
            else:
                next(form for _, form in forms if form.columns <= table.columns.keys()).read(table, out)
                out.note_open_end(log.text)
        if table.rows and table.passed_over and table.passed_over[0] < table.rows[-1].line:
            out.warn(f"Line {table.passed_over[0]} is left out: it does not have a cell for each column of the table")

    with log.locating():
        return [Part(table.owner, partial(read, table)) for table in tables.find(log, owner_of)]

"""Which parts of a file are read. Any part that holds results and is not read gets a warning."""

from collections.abc import Collection, Sequence
from typing import Any

from gate.model import Case, GateError
from gate.reading import detect, registry
from gate.reading.detect import Part
from gate.reading.formats import native
from gate.reading.formats.query import Answers
from gate.reading.parsing.documents import Found
from gate.reading.parsing.log import Log
from gate.reading.protocol import CsvForm, Format, JsonForm, TextForm


class Choice:
    """The parts of one file."""

    def __init__(self, log: Log, found: Found, format_name: str | None) -> None:
        self.native: list[Any] = []
        """Documents in the gate's own format. Such a run is whole, so nothing is read beside it."""
        self.parts: list[Part] = []
        self.warnings: list[str] = []
        self.hint: str | None = None
        """Why the user's own settings found nothing."""
        self._log, self._found = log, found
        self._unclaimed = dict(enumerate(found.documents))
        if format_name:
            self._take_format(format_name)
        else:
            self._take_all()

    @property
    def has_json(self) -> bool:
        """Whether any results were found as JSON."""
        return len(self._unclaimed) < len(self._found.documents)

    def _take_format(self, name: str) -> None:
        if name == "native":
            self._take_native()
            self.native = self.native or list(self._last_document().values())
        elif name == "query":
            self._take_queries(required=True)
        elif name == "pattern":
            self._take_patterns(self._log)
        elif name == "csv":
            self._take(detect.table_parts(self._log, registry.every()))
            if not self.parts:
                raise GateError("it has no known header; a plain table needs the columns name, value and unit")
        else:
            self._take(self._parts_of(registry.get(name)))

    def _parts_of(self, format: Format) -> list[Part]:
        parts = (
            detect.json_parts(self._unclaimed.items(), [format], loose=False)
            or detect.json_parts(self._unclaimed.items(), [format], loose=True)
            or detect.text_parts(self._log, [format])
            or [part for part in self._readable_tables(self._log) if part.format_name == format.name]
        )
        # Output of the wrong shape still goes to a reader, which can say what it lacks.
        json_forms = [form for form in format.forms if isinstance(form, JsonForm)]
        text_forms = [form for form in format.forms if isinstance(form, TextForm)]
        if not parts and json_forms and (last := self._last_document()):
            return [detect.json_part(format.name, json_forms[0], last)]
        if not parts and text_forms and not (json_forms and self._found.fault):
            return [detect.text_part(format.name, text_forms[-1].read, self._log)]
        return parts

    def _take_all(self) -> None:
        self._take_native()
        if self._unclaimed and self._log.reading.queries:
            self._take_queries()
        if self._unclaimed:
            self._take(detect.json_parts(self._unclaimed.items(), registry.every(), loose=False))
        rest = self._log.without_spans(self._claimed_spans())
        if rest.text and not rest.text.isspace():
            self._take_lines(rest)
        if self._unclaimed:
            self._take_loose(detect.json_parts(self._unclaimed.items(), registry.every(), loose=True))
        if self.native:
            self._leave_out(self.parts)

    def _take_lines(self, log: Log) -> None:
        # A harness that wrote JSON may show the same results as a table.
        taken = {part.format_name for part in self.parts}
        others = [format for format in registry.every() if format.name not in taken]
        # The user's patterns may be for a known harness's lines, and then name its cases their own way.
        if log.reading.patterns and (matched := self._take_patterns(log)):
            rest = log.without_lines(matched)
            self._leave_out(detect.text_parts(rest, others), "; set `format: pattern` if that is meant")
            return
        texts = detect.text_parts(log, others)
        if not (texts or self.parts or self.native):
            self._take(detect.table_parts(log, others) or self._own_side_parts(log))
            return
        already_read = taken | {part.format_name for part in texts if not _prefers_csv(part.format_name)}
        tables = [
            part
            for part in self._readable_tables(log)
            if part.format_name not in already_read and self._is_readable(part)
        ]
        in_tables = {part.format_name for part in tables}
        self._take([*(part for part in texts if part.format_name not in in_tables), *tables])

    def _take_loose(self, parts: list[Part]) -> None:
        """Beside other results, JSON of a loose shape counts only if its units show that it is a measurement."""
        if not (self.parts or self.native):
            self._take(parts)
            return
        for part in parts:
            cases = _cases(part)
            if cases and all(case.direction for case in cases if not (case.metric or case.error)):
                self._take([part])
            else:
                self._leave_out([part])

    def _is_readable(self, table: Part) -> bool:
        outcome = detect.trial(table)
        if isinstance(outcome, GateError):
            self._warn_of_table(outcome)
        return not isinstance(outcome, GateError)

    def _warn_of_table(self, error: GateError) -> None:
        self.warnings.append(f"A CSV table is left out, since it cannot be read: {error}")

    def _readable_tables(self, log: Log) -> list[Part]:
        """Another harness's lines below a table may look like damaged rows. That must not refuse the file."""
        try:
            return detect.table_parts(log, registry.every())
        except GateError as error:
            self._warn_of_table(error)
            return []

    def _own_side_parts(self, log: Log) -> list[Part]:
        """Bare lines such as `OneFlow: 3ms` are too common to detect, unless `own` names the side."""
        own = log.reading.own
        if not own or f"{own}: " not in log.text:
            return []
        forms = registry.get("oneflow").forms
        return [detect.text_part("oneflow", form.read, log) for form in forms if isinstance(form, TextForm)]

    def _take_native(self) -> None:
        for position, document in list(self._unclaimed.items()):
            if native.fits(document):
                self.native.append(self._unclaimed.pop(position))

    def _take_queries(self, *, required: bool = False) -> None:
        if required and not self._log.reading.queries:
            raise GateError("the format 'query' needs `queries` in thresholds.yaml")
        answers = Answers(self._log.reading.queries, self._unclaimed)
        if answers.answered:
            self._take([Part("query", answers.add_to, answers.answered)])
        else:
            self.hint = f"{answers.unanswered[0]}; correct it in thresholds.yaml"

    def _take_patterns(self, log: Log) -> Collection[int]:
        from gate.reading.formats.pattern.reader import Matches

        with log.locating():
            matches = Matches(log)
        if matches:
            self._take([detect.text_part("pattern", lambda _, out: matches.add_to(out), log)])
        return matches.lines

    def _take(self, parts: Sequence[Part]) -> None:
        self.parts += parts
        for part in parts:
            for position in part.documents:
                del self._unclaimed[position]

    def _leave_out(self, parts: Sequence[Part], otherwise: str = "") -> None:
        for part in parts:
            if _cases(part):
                self.warnings.append(
                    f"The results in the format {part.format_name!r} are left out, since the file holds others too; "
                    f"save them in a file of their own{otherwise}"
                )

    def _claimed_spans(self) -> list[tuple[int, int]]:
        return [span for position, span in enumerate(self._found.spans) if position not in self._unclaimed]

    def _last_document(self) -> dict[int, Any]:
        return {} if self._found.fault else dict(list(self._unclaimed.items())[-1:])


def _prefers_csv(format_name: str) -> bool:
    forms = [form for form in registry.get(format_name).forms if not isinstance(form, JsonForm)]
    return isinstance(forms[0], CsvForm)


def _cases(part: Part) -> tuple[Case, ...]:
    cases = detect.trial(part)
    return () if isinstance(cases, GateError) else cases

"""Where a reader puts what it finds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from gate.model import Case, GateError, Key, LogLine, Run, Side, fields, label, units
from gate.model.case import median
from gate.model.errors import quote
from gate.model.run import MAX_CASES
from gate.parsing import text as plain

_MAX_WARNINGS = 20


class Waiting(NamedTuple):
    """A benchmark whose name has been printed, and whose numbers have not come yet."""

    name: str
    at: int | None
    line: str


class Results:
    """Collects one file's measurements. A name that comes again is a repetition, and adds samples."""

    def __init__(self, *, pattern: str | None = None, own: str | None = None) -> None:
        self.pattern, self.own = pattern, own
        self.machine: str | None = None
        self.commit: str | None = None
        self.time: datetime | None = None
        self.log: list[LogLine] = []
        self.line: int | None = None
        """The line being read, for errors."""
        self.skipped: dict[str, None] = {}
        self._cases: dict[Key, list[Case]] = {}
        self._failures: dict[str, Case] = {}
        self._warnings: dict[str, None] = {}

    def lines(
        self, text: str, is_result: Callable[[str], object] | None = None, *, strip: bool = True
    ) -> Iterator[str]:
        """Each line. An overlong one is refused if it may be a result, else passed over."""
        for self.line, line in enumerate(plain.lines(text), 1):
            if len(line) <= plain.MAX_LINE:
                yield line.rstrip() if strip else line
            elif is_result and is_result(line):
                raise GateError(f"it is longer than the limit of {plain.MAX_LINE:,} characters; shorten the name")
        self.line = None

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the line being read in front of an error."""
        try:
            yield
        except GateError as error:
            raise GateError(f"line {self.line}: {error}" if self.line else str(error)) from None

    def check_not_waiting(self, waiting: Waiting | None, harness: str) -> None:
        """Refuse a result whose numbers never came."""
        if waiting:
            self.line = waiting.at
            raise unreadable(waiting.line, harness)

    def ends_early(self, text: str, where: str) -> GateError:
        """The error for output that is cut off, placed at its last line."""
        self.line = text.rstrip().count("\n") + 1
        return GateError(f"the output ends {where}; check that the harness finished")

    def note_open_end(self, text: str) -> None:
        """For a format with no end mark. A harness ends its last line, but an editor may not: this only warns."""
        if not text.endswith("\n"):
            self.warn("The file does not end with a newline, so it may be cut off")

    def add(self, name: str, value: float | None, unit: str, samples: Sequence[float] = (), **more: Any) -> None:
        """A measurement; `more` holds further keys of a case in results.json."""
        case = Case.from_dict({"name": name, "value": value, "unit": unit, "samples": samples, **more})
        earlier = self._cases.setdefault(case.key, [])
        if earlier and units.factor(case.unit, earlier[0].unit) is None:
            both = f"{quote(earlier[0].unit)} and in {quote(case.unit)}"
            raise GateError(f"{quote(label(*case.key))} is given in {both}; give each measurement its own name")
        earlier.append(case)
        self._check_count()

    def secondary(self, name: str, metric: str, value: object, unit: str, **more: Any) -> None:
        """A further metric. Counters may be NaN or negative by design, so that is a warning, and the case is absent."""
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < fields.MAX_VALUE:
            self.add(name, value, unit, metric=metric, **more)
        elif value is not None:
            self.warn(f"{quote(label(name, metric))} is left out: {quote(value)} is not a measurement")

    def fail(self, name: str, error: str, params: Mapping[str, Any] | None = None) -> None:
        """A benchmark that failed. That outweighs any repetition of it that did not."""
        case = Case.from_dict({"name": name, "error": error.strip() or "failed", "params": params})
        self._failures.setdefault(case.name, case)
        self._check_count()

    def skip(self, name: str) -> None:
        """A benchmark that the harness left out on purpose."""
        self.skipped[name] = None

    def warn(self, message: str) -> None:
        """Something that the user should know."""
        if len(self._warnings) < _MAX_WARNINGS:
            self._warnings[message[: fields.MAX_NAME]] = None

    @property
    def failed(self) -> bool:
        """Whether any benchmark has failed so far."""
        return bool(self._failures)

    @property
    def has_cases(self) -> bool:
        """Whether any benchmark was measured or has failed."""
        return bool(self._cases or self._failures)

    def has(self, name: str) -> bool:
        """Whether this benchmark has a main measurement already."""
        return (name, None) in self._cases

    def on(self, model: str, count: str = "") -> None:
        """Name the machine by its processor, which outlasts a host name."""
        if model := " ".join(model.split())[:200]:
            self.machine = f"{model}, {count} CPU{'s' * (count != '1')}" if count.isdecimal() else model

    def at(self, time: object) -> None:
        """Note when the run was made: ISO 8601, or seconds or milliseconds since 1970. Other forms are left out."""
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(time, str):
                self.time = fields.moment(time.replace("/", "-"), "the time")
            elif isinstance(time, int | float):
                self.time = datetime.fromtimestamp(time / 1000 if time > 1e11 else time, UTC)

    def run(self) -> Run:
        """All of it, checked."""
        cases = {key: _merged(repeats) for key, repeats in self._cases.items() if key[0] not in self._failures}
        skipped = [name for name in self.skipped if not self.has(name) and name not in self._failures]
        head = {"machine": self.machine, "commit": self.commit, "time": self.time, "warnings": list(self._warnings)}
        run = Run.from_dict({"cases": [*cases.values(), *self._failures.values()], "skipped": skipped, **head})
        return replace(run, log=tuple(self.log))

    def _check_count(self) -> None:
        if len(self._cases) + len(self._failures) > MAX_CASES:
            raise GateError(f"there are more cases than the limit of {MAX_CASES:,}; split them into suites")


def unreadable(line: str, harness: str) -> GateError:
    """The error for a line that looks like a result and is not one."""
    return GateError(
        f"{quote(line.strip())} looks like a result of {harness} and cannot be read; "
        "check that the output is whole, and that nothing else printed into it"
    )


def _merged(repeats: list[Case]) -> Case:
    first = repeats[0]
    if len(repeats) == 1:
        return first
    samples: list[float] = []
    references: list[float] = []
    for case in repeats:
        scale = units.factor(case.unit, first.unit) or 1.0
        samples += [value * scale for value in case.samples or (case.value or 0.0,)]
        references += [case.reference.value * scale] if case.reference else []
    side = first.reference and Side(median(references), tuple(references), first.reference.name)
    return replace(first, value=median(samples), samples=tuple(samples), reference=side, printed=None)

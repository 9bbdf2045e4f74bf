"""Where a reader puts what it finds."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from gate.model import Case, GateError, Key, LogLine, Run, Side, fields, label, units
from gate.model.case import median
from gate.model.errors import quote
from gate.model.run import MAX_CASES

_MAX_WARNINGS = 20


class Results:
    """Collects one file's measurements. A name that comes again is a repetition, and adds samples."""

    def __init__(self) -> None:
        self.machine: str | None = None
        self.commit: str | None = None
        self.time: datetime | None = None
        self.log: list[LogLine] = []
        self.former_machine: str | None = None
        self.toolchain: str | None = None
        self.count = 0
        """How many measurements and failures have been added."""
        self.skipped: dict[str, None] = {}
        self._cases: dict[Key, list[Case]] = {}
        self._failures: dict[str, Case] = {}
        self._warnings: dict[str, None] = {}

    def note_open_end(self, text: str) -> None:
        """For a format with no end mark. A harness ends its last line, but an editor may not: this only warns."""
        if not text.endswith("\n"):
            self.warn("The file does not end with a newline, so it may be cut off")

    def add(
        self,
        name: str,
        value: float | None,
        unit: str,
        samples: Sequence[float] = (),
        *,
        median: float | None = None,
        mean: float | None = None,
        best: float | None = None,
        handle: str | None = None,
        **more: Any,
    ) -> None:
        """A measurement, with the statistics that the harness states. `more` holds keys of a case in results.json."""
        case = Case.from_dict({"name": name, "value": value, "unit": unit, "samples": samples, **more})
        if handle not in (None, name):
            case = replace(case, handle=handle)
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
        return replace(run, log=tuple(self.log), toolchain=self.toolchain, former_machine=self.former_machine)

    def _check_count(self) -> None:
        self.count += 1
        if len(self._cases) + len(self._failures) > MAX_CASES:
            raise GateError(f"there are more cases than the limit of {MAX_CASES:,}; split them into suites")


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

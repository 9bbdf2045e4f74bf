"""Where a reader puts what it finds."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from gate.model import Case, GateError, Key, LogLine, Run, Side, fields, label, units
from gate.model.case import median
from gate.model.errors import quote
from gate.model.reading import Statistic
from gate.model.run import MAX_CASES
from gate.reading.parsing.names import places
from gate.reading.parsing.statistic import Chooser, Stated

_MAX_WARNINGS = 20
_MILLISECONDS_FROM = 1e11
"""As seconds since 1970 this would be the year 5138, so a larger time stamp counts milliseconds."""


class Results:
    """Collects one file's measurements into a Run. A name that comes again is a repetition, and adds samples."""

    def __init__(self, statistic: Statistic | None = None) -> None:
        self.harness = ""
        """Whose results are being added. One log may hold several harnesses'."""
        self.machine: str | None = None
        self.former_machine: str | None = None
        self.toolchain: str | None = None
        self.program: str | None = None
        self.commit: str | None = None
        self.time: datetime | None = None
        self.log: list[LogLine] = []
        self.skipped: dict[str, None] = {}
        self._statistic = statistic
        self._cases: dict[Key, list[tuple[Case, Stated]]] = {}
        self._failures: dict[str, Case] = {}
        self._harness_of: dict[str, str] = {}
        self._warnings: dict[str, None] = {}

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
        data = {"name": self._claim(name), "value": value, "unit": unit, "samples": samples, **more}
        if data.get("full_name") == name:
            del data["full_name"]
        # A secondary metric is found, and run again, as its benchmark is.
        if more.get("metric") and (data["name"], None) in self._cases:
            main, _ = self._cases[data["name"], None][0]
            data |= {"version": main.version, "full_name": main.full_name, "former_names": main.former_names}
            handle = main.handle
        case = Case.from_dict(data, handle=handle)
        if mean is not None and mean != value:
            case = replace(case, mean=_stated(unit, {"mean": mean})["mean"])
        repeats = self._cases.setdefault(case.key, [])
        if repeats and units.factor(case.unit, repeats[0][0].unit) is None:
            both = f"{quote(repeats[0][0].unit)} and in {quote(case.unit)}"
            raise GateError(f"{quote(label(*case.key))} is given in {both}; give each measurement its own name")
        keeps_its_value = case.value and not self._statistic
        stated = {} if keeps_its_value else _stated(unit, {"median": median, "mean": mean, "min": best})
        repeats.append((case, stated))
        check_count(len(self._cases) + len(self._failures))

    def secondary(self, name: str, metric: str, value: object, unit: str, **more: Any) -> None:
        """A further metric. Counters may be NaN or negative by design, so that is a warning, and the case is absent."""
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < fields.MAX_VALUE:
            self.add(name, value, unit, metric=metric, **more)
        elif value is not None:
            self.warn(f"{quote(label(name, metric))} is left out: {quote(value)} is not a measurement")

    def fail(self, name: str, error: str, params: Mapping[str, Any] | None = None) -> None:
        """A benchmark that failed. That outweighs any repetition of it that did not."""
        case = Case.from_dict({"name": self._claim(name), "error": error.strip() or "failed", "params": params})
        self._failures.setdefault(case.name, case)
        check_count(len(self._cases) + len(self._failures))

    def skip(self, name: str) -> None:
        """A benchmark that the harness left out on purpose."""
        self.skipped[name] = None

    def warn(self, message: str) -> None:
        """Something that the user should know."""
        if len(self._warnings) < _MAX_WARNINGS:
            self._warnings[message[: fields.MAX_NAME]] = None

    def note_open_end(self, text: str) -> None:
        """For a format with no end mark. A harness ends its last line, but an editor may not: this only warns."""
        if not text.endswith("\n"):
            self.warn("The file does not end with a newline, so it may be cut off")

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
        return (self._own_name(name), None) in self._cases

    def on(self, model: str, count: str = "", system: str = "") -> None:
        """Name the machine by its processor, which outlasts a host name."""
        if not (name := " ".join(model.split())[:200]):
            return
        if count.isdecimal():
            name += ", 1 CPU" if count == "1" else f", {count[:10]} CPUs"
        self.machine = f"{name}, {system[:40]}" if system else name
        # The first release left the system out.
        self.former_machine = name if system else None

    def built_with(self, *words: str) -> None:
        """Name the interpreter or compiler, if the last word, its version, is known."""
        if words[-1]:
            self.toolchain = " ".join(filter(None, words))[:200]

    def at(self, time: object) -> None:
        """Note when the run was made: ISO 8601, or seconds or milliseconds since 1970. Other forms are left out."""
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(time, str):
                self.time = fields.moment(time.replace("/", "-"), "the time")
            elif isinstance(time, int | float):
                self.time = datetime.fromtimestamp(time / 1000 if time > _MILLISECONDS_FROM else time, UTC)

    def run(self) -> Run:
        """All of it, checked."""
        chooser = Chooser(self._statistic)
        measured = [_one_case(repeats, chooser) for key, repeats in self._cases.items() if key[0] not in self._failures]
        # When a twin comes or goes, a number may stand for another benchmark, so the values are not comparable.
        twins = places(self._harness_of)
        measured = [replace(case, version=twins[case.name]) if case.name in twins else case for case in measured]
        skipped = [name for name in self.skipped if not self.has(name) and name not in self._failures]
        run = Run.from_dict(
            {
                "cases": [*measured, *self._failures.values()],
                "skipped": skipped,
                "warnings": [*self._warnings, *chooser.warnings()],
                "machine": self.machine,
                "former_machine": self.former_machine,
                "toolchain": self.toolchain,
                "commit": self.commit,
                "time": self.time,
            }
        )
        harness, *others = dict.fromkeys(self._harness_of.values())
        return replace(run, log=tuple(self.log), program=self.program, harness=None if others else harness or None)

    def _own_name(self, name: str) -> str:
        """Two harnesses that use one name do not measure one thing."""
        return name if self._harness_of.get(name, self.harness) == self.harness else f"{name} ({self.harness})"

    def _claim(self, name: str) -> str:
        name = self._own_name(name)
        self._harness_of[name] = self.harness
        return name


def check_count(cases: int) -> None:
    """Refuse a file as soon as it is known to have too many cases."""
    if cases > MAX_CASES:
        raise GateError(f"there are more cases than the limit of {MAX_CASES:,}; split them into suites")


def _stated(unit: str, given: Mapping[Statistic, float | None]) -> Stated:
    _, scale = units.spelling(unit)
    return {key: fields.number(value, f"the {key}") * scale for key, value in given.items() if value is not None}


def _one_case(repeats: list[tuple[Case, Stated]], chooser: Chooser) -> Case:
    settled = [chooser.settle(case, stated) for case, stated in repeats]
    return settled[0] if len(settled) == 1 else chooser.settle(_merged(settled), {})


def _merged(repeats: list[Case]) -> Case:
    first = repeats[0]
    samples: list[float] = []
    references: list[float] = []
    for case in repeats:
        scale = units.factor(case.unit, first.unit) or 1.0
        samples += [value * scale for value in case.samples or (case.value or 0.0,)]
        if case.reference:
            references.append(case.reference.value * scale)
    reference = first.reference and Side(median(references), tuple(references), first.reference.name)
    return replace(first, value=median(samples), samples=tuple(samples), reference=reference, printed=None, mean=None)

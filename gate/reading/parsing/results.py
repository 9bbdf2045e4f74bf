"""Where a reader puts what it finds."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median
from typing import Any

from gate.model import Case, GateError, Key, LogLine, Measurement, Run, fields, label, units
from gate.model.errors import quote
from gate.model.reading import Statistic
from gate.model.run import MAX_CASES
from gate.reading.parsing.names import places
from gate.reading.parsing.statistic import Chooser, Stated

REPEATS = "repeats"
"""The `origin` for a format in which the same name always means the same benchmark, measured again."""

_MAX_WARNINGS = 20
_FAR_APART = 50
"""Noise does not make half of a benchmark's repetitions this many times slower than the others."""
_FEW_SAMPLES = 10
_MILLISECONDS_FROM = 1e11
"""As seconds since 1970 this would be the year 5138, so a larger time stamp counts milliseconds."""


class Results:
    """Collects one file's measurements into a Run.

    A name that comes again is another benchmark, and becomes `name #2`: as samples of one case, two benchmarks would
    hide each other's change. Only results with the same name and the same `origin` are repetitions, and add samples.
    """

    def __init__(self, statistic: Statistic | None = None) -> None:
        self.format = ""
        """The format that is being read. One log may hold several."""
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
        self._format_of: dict[str, str] = {}
        self._uses = Counter[str]()
        self._by_origin: dict[tuple[str, Hashable], str] = {}
        self._latest: dict[str, str] = {}
        """For each name as the reader gives it, the name of the last benchmark that had it."""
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
        origin: Hashable = None,
        quantiles: Sequence[float] = (),
        **more: Any,
    ) -> None:
        """A measurement, with the statistics that the harness states. `more` holds keys of a case in results.json.

        `quantiles` are single readings of the clock, such as the shortest and the longest. They show its resolution.
        """
        own_name = self._last_named(name) if more.get("metric") else self._claim(name, origin)
        self._format_of[own_name] = self.format
        data = {"name": own_name, "value": value, "unit": unit, "samples": samples, **more}
        if full_name := data.get("full_name"):
            data["full_name"] = None if full_name == name else full_name + own_name.removeprefix(self._own_name(name))
        # A secondary metric has the identity of its benchmark.
        if more.get("metric") and (own_name, None) in self._cases:
            main, _ = self._cases[own_name, None][0]
            data |= {"version": main.version, "full_name": main.full_name, "former_names": main.former_names}
            handle = main.handle
        case = Case.from_dict(data, handle=handle)
        repeats = self._cases.setdefault(case.key, [])
        if repeats and units.factor(case.unit, repeats[0][0].unit) is None:
            both = f"{quote(repeats[0][0].unit)} and in {quote(case.unit)}"
            raise GateError(f"{quote(label(*case.key))} is given in {both}; give each measurement its own name")
        repeats.append((case, Stated.of(unit, median, mean, best, quantiles)))
        check_count(len(self._cases) + len(self._failures))

    def secondary(self, name: str, metric: str, value: object, unit: str, **more: Any) -> None:
        """A further metric of the last benchmark of this name. A counter may be NaN or negative; it is left out."""
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < fields.MAX_VALUE:
            self.add(name, value, unit, metric=metric, **more)
        elif value is not None:
            self.warn(f"{quote(label(name, metric))} is left out: {quote(value)} is not a measurement")

    def fail(self, name: str, error: str, params: Mapping[str, Any] | None = None, *, origin: Hashable = None) -> None:
        """A benchmark that failed. It counts as failed even if other repetitions of it succeeded."""
        case = Case.from_dict({"name": self._claim(name, origin), "error": error.strip() or "failed", "params": params})
        self._format_of[case.name] = self.format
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
        return (self._last_named(name), None) in self._cases

    def on(self, model: str, count: str = "", system: str = "") -> None:
        """Name the machine by its processor. Host names change from job to job."""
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
        """Everything that was added, as a checked Run."""
        chooser = Chooser(self._statistic)
        measured = [_one_case(repeats, chooser) for key, repeats in self._cases.items() if key[0] not in self._failures]
        # When a benchmark of the same name comes or goes, `#2` may mean another one, so the values are not comparable.
        numbered = places(self._format_of)
        measured = [_with_place(case, numbered[case.name]) if case.name in numbered else case for case in measured]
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
        first, *others = dict.fromkeys(self._format_of.values())
        return replace(run, log=tuple(self.log), program=self.program, harness=None if others else first or None)

    def _own_name(self, name: str) -> str:
        """Two formats that use one name do not measure the same thing."""
        return name if self._format_of.get(name, self.format) == self.format else f"{name} ({self.format})"

    def _last_named(self, name: str) -> str:
        name = self._own_name(name)
        return self._latest.get(name, name)

    def _claim(self, name: str, origin: Hashable) -> str:
        """The name under which a benchmark's main result is kept."""
        name = self._own_name(name)
        claimed = self._by_origin.get((name, origin))
        while claimed is None:
            self._uses[name] += 1
            candidate = name if self._uses[name] == 1 else f"{name} #{self._uses[name]}"
            if (candidate, None) not in self._cases and candidate not in self._failures:
                claimed = candidate
        if origin is not None:
            self._by_origin[name, origin] = claimed
        self._latest[name] = claimed
        return claimed


def check_count(cases: int) -> None:
    """Refuse a file as soon as it is known to have too many cases."""
    if cases > MAX_CASES:
        raise GateError(f"there are more cases than the limit of {MAX_CASES:,}; split them into suites")


def check_one_benchmark(name: str, values: Sequence[float], unit: str) -> None:
    """Refuse repetitions that fall into two groups so far apart that they must be two benchmarks."""
    ordered = sorted(filter(None, values))
    quarter = -(-len(ordered) // 4)
    for low, high in pairwise(ordered[max(quarter - 1, 0) : len(ordered) - quarter + 1]):
        if high < _FAR_APART * low:
            continue
        # Many samples may mix quick and slow calls at random. Two benchmarks come one after the other, or in turns.
        switches = sum((first >= high) != (second >= high) for first, second in pairwise(values))
        if len(values) <= _FEW_SAMPLES or switches in (1, len(values) - 1):
            raise GateError(
                f"{quote(name)} is given as {f'{low:g} {unit}'.strip()} and as {f'{high:g} {unit}'.strip()}, too far "
                "apart for repetitions of one benchmark; give each benchmark its own name, and leave out any warm-up"
            )


def _with_place(case: Case, place: str) -> Case:
    return replace(case, version=f"{place}, {case.version}" if case.version else place)


def _one_case(repeats: list[tuple[Case, Stated]], chooser: Chooser) -> Case:
    settled = [chooser.settle(case, stated) for case, stated in repeats]
    return settled[0] if len(settled) == 1 else chooser.settle(_merged(settled), Stated())


def _merged(repeats: list[Case]) -> Case:
    first = repeats[0]
    samples: list[float] = []
    references: list[float] = []
    values: list[float] = []
    means: list[float] = []
    for case in repeats:
        scale = units.factor(case.unit, first.unit) or 1.0
        samples += [value * scale for value in case.samples or (case.value or 0.0,)]
        values.append((case.value or 0.0) * scale)
        means.append((case.mean or case.value or 0.0) * scale)
        if case.reference:
            references.append(case.reference.value * scale)
    if not first.metric:
        check_one_benchmark(first.name, values, first.unit)
    mean = sum(means) / len(means) if any(case.mean for case in repeats) else None
    reference = first.reference and Measurement(median(references), tuple(references), first.reference.name)
    merged = replace(first, value=median(samples), samples=tuple(samples), reference=reference, printed=None)
    return replace(merged, mean=mean, best=None)

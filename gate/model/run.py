"""One run of a harness: the native results.json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Self

from gate.model import fields
from gate.model.case import Case, Key, label
from gate.model.errors import GateError, quote
from gate.model.record import Record
from gate.model.rounds import Round

MAX_CASES = 200_000
_KEYS = ("cases", "suite", "machine", "commit", "time", "skipped", "warnings", "log")


@dataclass(frozen=True, slots=True)
class LogLine:
    """One line of the harness's output.

    If it can get a pass or fail mark, it also names the case and the number that it shows.
    """

    text: str
    name: str | None = None
    metric: str | None = None
    shows: Literal["value", "relative_speed"] | None = None


@dataclass(frozen=True)
class Run:
    """Every case at most once. Build it with `from_dict`, which checks it."""

    cases: tuple[Case, ...]
    suite: str | None = None
    machine: str | None = None
    commit: str | None = None
    time: datetime | None = None
    skipped: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """What the reader noticed and the user should know; the verdict repeats them."""
    log: tuple[LogLine, ...] = ()
    harness: str | None = field(default=None, compare=False)
    """The name of the harness that wrote it; None where several did."""
    program: str | None = field(default=None, compare=False)
    """The path of the benchmark's executable, where the results name it. It is untrusted."""
    shard: str | None = None
    """Which job of a matrix measured it, where the action knows."""
    toolchain: str | None = None
    """The interpreter or compiler, such as "CPython 3.12.1", where the results name it."""
    former_machine: str | None = None
    """What an earlier release called this machine. Runs that are stored under that name still count as its baseline."""
    repository: str | None = None
    """The web address of the repository, where an imported history names it. It is untrusted."""
    rounds: Mapping[Key, Sequence[Round]] = field(default_factory=dict, compare=False)
    """What a shard's job measured beside the base. Two shards may hold one case, each from its own machine."""

    @cached_property
    def record(self) -> Record:
        """The run as history keeps it. Cached, since one run is the history of many checks."""
        return Record.of(
            self.cases,
            suite=self.suite,
            machine=self.machine,
            commit=self.commit,
            time=self.time,
            toolchain=self.toolchain,
            former_machine=self.former_machine,
            repository=self.repository,
        )

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Check the contents of a results.json."""
        data = fields.mapping(data, "the results", _KEYS)
        if "cases" not in data:
            raise GateError("the key 'cases' is missing; it lists the benchmarks")
        skipped = fields.texts(data, "skipped")
        cases = _cases(fields.sequence(data["cases"], "'cases'"))
        if not cases:
            cause = "every benchmark was skipped" if skipped else "there is no benchmark in it"
            raise GateError(f"{cause}; check that the harness ran and measured something")
        return cls(
            cases,
            suite=fields.optional_text(data.get("suite"), "'suite'"),
            machine=fields.optional_text(data.get("machine"), "'machine'"),
            commit=fields.optional_text(data.get("commit"), "'commit'"),
            time=fields.moment(data.get("time"), "'time'"),
            skipped=skipped,
            warnings=fields.texts(data, "warnings"),
            log=tuple(_log_line(line) for line in fields.sequence(data.get("log"), "'log'")),
            toolchain=fields.text_if_any(data.get("toolchain")),
            former_machine=fields.text_if_any(data.get("former_machine")),
            shard=fields.text_if_any(data.get("shard")),
            repository=fields.text_if_any(data.get("repository")),
        )

    def to_dict(self) -> dict[str, Any]:
        """The run as results.json."""
        return fields.filled(
            suite=self.suite,
            machine=self.machine,
            former_machine=self.former_machine,
            toolchain=self.toolchain,
            shard=self.shard,
            repository=self.repository,
            commit=self.commit,
            time=fields.stamp(self.time),
            cases=[case.to_dict() for case in self.cases],
            skipped=list(self.skipped),
            warnings=list(self.warnings),
            log=[fields.filled(text=x.text, name=x.name, metric=x.metric, shows=x.shows) for x in self.log],
        )


def _cases(entries: list[Any]) -> tuple[Case, ...]:
    if len(entries) > MAX_CASES:
        raise GateError(f"there are {len(entries):,} cases and the limit is {MAX_CASES:,}; split them into suites")
    cases: dict[Key, Case] = {}
    for index, entry in enumerate(entries):
        try:
            case = entry if isinstance(entry, Case) else Case.from_dict(entry)
            if case.key in cases:
                raise GateError(f"{quote(label(*case.key))} is given twice; rename one, or list both as 'samples'")
        except GateError as error:
            raise GateError(f"cases[{index}]: {error}") from None
        cases[case.key] = case
    return tuple(cases.values())


def _log_line(data: object) -> LogLine:
    line = fields.mapping(data, "each line of 'log'")
    if (shows := line.get("shows")) not in (None, "value", "relative_speed"):
        raise GateError(f"'shows' in 'log' is {quote(shows)}; write 'value' or 'relative_speed'")
    name, metric = (fields.optional_text(line.get(key), f"{key!r} in 'log'") for key in ("name", "metric"))
    return LogLine(fields.text(line.get("text"), "'text' in 'log'", 2 * fields.MAX_NAME), name, metric, shows)

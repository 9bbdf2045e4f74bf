"""Results files as runs, completed with what the flags and thresholds.yaml say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gate import machine
from gate.inputs.paths import results_files
from gate.model import Case, Direction, Run, fields
from gate.model.errors import located
from gate.reading import check_name, parse, read
from gate.thresholds import Thresholds


@dataclass(frozen=True)
class Inputs:
    """`suite` and `machine` override what a file says; `better` applies only where a file does not say."""

    thresholds: Thresholds
    format: str | None = None
    suite: str | None = None
    machine: str | None = None
    better: Direction | None = None
    detect_machine: bool = True

    def __post_init__(self) -> None:
        if self.format is not None:
            check_name(self.format)
        fields.check_given_name(self.suite, "--suite")
        fields.check_given_name(self.machine, "--machine")

    def read(self, patterns: Sequence[str]) -> list[Run]:
        """A run for each file that the paths or globs name."""
        return [self.read_one(path) for path in results_files(patterns)]

    def read_one(self, path: Path) -> Run:
        """One file, or standard input for `-`."""
        run = read(path, format=self.format, reading=self.thresholds.reading)
        with located(str(path)):
            return self.stamp(run)

    def parse(self, data: bytes, source: str) -> Run:
        """What a harness printed."""
        run = parse(data, source, format=self.format, reading=self.thresholds.reading)
        with located(source):
            return self.stamp(run)

    def stamp(self, run: Run) -> Run:
        """Set the run's suite and machine, and each case's direction."""
        if self.suite:
            run = replace(run, suite=self.suite)
        if self.machine:
            run = replace(run, machine=self.machine, former_machine=None)
        elif not run.machine and self.detect_machine:
            run = replace(run, machine=machine.detect())
        return replace(run, cases=tuple(self._directed(case, run) for case in run.cases))

    def _directed(self, case: Case, run: Run) -> Case:
        if case.error:
            return case
        if self.better and not case.better and not case.metric:
            case = replace(case, better=self.better)
        better = self.thresholds.rule(*case.key, run.suite, run.machine).direction(case)
        return case if better == case.direction else replace(case, better=better)

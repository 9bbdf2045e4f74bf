"""The user's files as runs: found by path or glob, read, and stamped with what the flags say."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gate import harnesses, machine
from gate.model import Direction, GateError, Run
from gate.model.errors import located
from gate.parsing.text import decode
from gate.thresholds import Thresholds

DEFAULT_THRESHOLDS = "thresholds.yaml"


def load_thresholds(path: str | None) -> Thresholds:
    """The named file, which must exist, or else thresholds.yaml if there is one."""
    found = path or next((name for name in (DEFAULT_THRESHOLDS, "thresholds.yml") if Path(name).exists()), None)
    if found is None:
        return Thresholds()
    try:
        with Path(found).open("rb") as file:
            data = file.read(2**26)
    except OSError as error:
        raise GateError(f"{found}: {error.strerror}; check the path of the thresholds file") from None
    return Thresholds.from_yaml(decode(data, found), found)


def matching(pattern: str, folder: Path = Path()) -> list[Path]:
    """The file of that very name, brackets and all, or else the files that match it as a glob."""
    names = [pattern] if (folder / pattern).exists() else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in sorted(names) if not (folder / name).is_dir()]


@dataclass(frozen=True)
class Inputs:
    """`suite` and `machine` override what a file says; `better` only stands in where a file does not say."""

    thresholds: Thresholds
    format: str | None = None
    suite: str | None = None
    machine: str | None = None
    better: Direction | None = None
    detect_machine: bool = True

    def read(self, patterns: Sequence[str]) -> list[Run]:
        """A file that two patterns match is read once: it is not a second attempt."""
        if not patterns:
            raise GateError("no results were given; name the file that the harness wrote")
        paths: dict[Path, Path] = {}
        for pattern in patterns:
            if not (found := [Path("-")] if pattern == "-" else matching(pattern)):
                hint = f"name its files, as in '{pattern}/*.json'" if Path(pattern).is_dir() else "did the harness run?"
                raise GateError(f"{pattern}: no file matches; {hint}")
            paths |= {path.absolute(): path for path in found}
        return [self.read_one(path) for path in paths.values()]

    def read_one(self, path: Path) -> Run:
        """One file, or standard input for `-`."""
        run = harnesses.read(path, format=self.format, pattern=self.thresholds.pattern, own=self.thresholds.own)
        with located(str(path)):
            return self.stamp(run)

    def parse(self, data: bytes, source: str) -> Run:
        """What a harness printed."""
        run = harnesses.parse(
            data, source, format=self.format, pattern=self.thresholds.pattern, own=self.thresholds.own
        )
        with located(source):
            return self.stamp(run)

    def stamp(self, run: Run) -> Run:
        """Settle the run's suite and machine, and each case's direction."""
        suite = self.suite or run.suite
        where = self.machine or run.machine or (machine.detect() if self.detect_machine else None)
        cases = []
        for case in run.cases:
            if not case.error:
                if self.better and not case.better and not case.metric:
                    case = replace(case, better=self.better)
                if (better := self.thresholds.rule(*case.key, suite, where).direction(case)) != case.direction:
                    case = replace(case, better=better)
            cases.append(case)
        return replace(run, cases=tuple(cases), suite=suite, machine=where)

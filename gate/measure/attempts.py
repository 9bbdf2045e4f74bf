"""Measure, judge, and measure again while there is doubt."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from gate.git import Repository
from gate.inputs import Inputs, matching
from gate.measure import worktree
from gate.measure.plan import Plan
from gate.measure.process import execute, interruptible
from gate.model import CaseVerdict, GateError, Run, Verdict
from gate.model.group import Group, with_base
from gate.output.words import clean, count

T = TypeVar("T")
Judge = Callable[[Sequence[Run]], Verdict]


def measure(plan: Plan, inputs: Inputs, judge: Judge, repository: Repository | None) -> tuple[list[Run], Verdict]:
    """Every attempt's runs, and the verdict on all of them together."""
    with interruptible(), ExitStack() as stack:
        harness = _Harness(plan, inputs)
        if plan.against:
            if repository is None:
                raise GateError("against: this folder is not in a git repository; run it in the project's checkout")
            harness.base = stack.enter_context(
                worktree.checked_out(repository, worktree.resolve(repository, plan.against))
            )
        harness.set_up()
        runs: list[Run] = []
        most = plan.retries + 1
        for attempt in range(1, most + 1):
            _say(f"attempt {attempt} of at most {most}")
            runs += harness.attempt(base_first=attempt % 2 == 1)
            # One order alone favours one side, so the base is always measured in both.
            if harness.base and attempt == 1 < most:
                continue
            verdict = judge(runs)
            if verdict.outcome == "broken" or not (doubts := _doubts(verdict)):
                break
            if attempt < most:
                names = ", ".join(clean(case.label, 60) for case in doubts[:3])
                _say(f"{count(len(doubts), 'case')} in doubt ({names}); measuring again")
        return runs, replace(verdict, warnings=(*harness.warnings, *verdict.warnings))


def _doubts(verdict: Verdict) -> list[CaseVerdict]:
    doubtful = (case for case in verdict.cases if case.status in ("suspect", "slower", "over-limit"))
    return [case for case in doubtful if verdict.advisory or not case.advisory]


def _say(text: str) -> None:
    sys.stdout.flush()
    print(f"speed-gate: {text}", file=sys.stderr, flush=True)


class _Harness:
    def __init__(self, plan: Plan, inputs: Inputs) -> None:
        self.plan, self.inputs = plan, inputs
        self.base: Path | None = None
        self.warnings: list[str] = []

    def set_up(self) -> None:
        if setup := self.plan.setup:
            untimed = replace(self.plan, timeout=None)
            _say("setting up")
            self._on_base(lambda folder: execute(setup, folder, untimed))
            execute(setup, Path.cwd(), untimed)

    def attempt(self, base_first: bool) -> list[Run]:
        bases = self._on_base(self._run) if base_first else None
        if self.base:
            _say("in the head")
        heads = self._run(Path.cwd())
        for group in Group.all((bases if base_first else self._on_base(self._run)) or ()):
            heads = [with_base(run, group.merged()) if run.suite == group.suite else run for run in heads]
        return heads

    def _on_base(self, work: Callable[[Path], T]) -> T | None:
        """A base that fails must not stop the pull request that mends it, or the one that adds the benchmarks."""
        if self.base is None:
            return None
        _say("in the base")
        try:
            return work(self.base)
        except GateError as error:
            self.base = None
            self.warnings.append(f"The base could not be measured, so only limits and history apply: {error}")
            _say(clean(self.warnings[-1], 500))
            return None

    def _run(self, folder: Path) -> list[Run]:
        if not self.plan.results:
            return [self.inputs.parse(execute(self.plan.command, folder, self.plan, capture=True), "the output")]
        for name in self.plan.results:
            if (folder / name).is_file():
                (folder / name).unlink()
        # A glob may also match the user's older results, which are neither deleted nor judged.
        before = self._files(folder)
        try:
            execute(self.plan.command, folder, self.plan)
        except BaseException:
            for path in self._written(folder, before):
                path.unlink(missing_ok=True)
            raise
        written = self._written(folder, before)
        for name in self.plan.results:
            if not set(matching(name, folder)) & set(written):
                raise GateError(f"{name}: the command did not write it; name the file that the harness writes")
        runs = [self.inputs.read_one(path) for path in written]
        for path in written if folder == self.base else ():
            path.unlink()
        return runs

    def _files(self, folder: Path) -> dict[Path, tuple[int, int, int]]:
        found = {path: path.stat() for name in self.plan.results for path in matching(name, folder)}
        return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in found.items()}

    def _written(self, folder: Path, before: dict[Path, tuple[int, int, int]]) -> list[Path]:
        return [path for path, stamp in self._files(folder).items() if before.get(path) != stamp]

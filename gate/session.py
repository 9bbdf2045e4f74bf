"""Wires the parts together for the command line and the action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from gate.git import Lineage, Repository
from gate.git.command import GitError
from gate.history import DEFAULT, Store
from gate.inputs import Inputs, load_thresholds
from gate.judge import check
from gate.measure import Plan
from gate.model import Direction, GateError, Record, Run, Verdict
from gate.model.errors import quote
from gate.model.group import Group, with_base
from gate.parsing.text import decode
from gate.thresholds import Thresholds, loosened

STALE_DAYS = 30


@dataclass(frozen=True)
class Options:
    """The flags that every command shares."""

    thresholds: str | None = None
    history: str = DEFAULT
    format: str | None = None
    suite: str | None = None
    machine: str | None = None
    better: Direction | None = None
    partial: bool = False
    git_config: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Credentials for our own fetches and pushes, used where the checkout stores none."""
    base_branch: str | None = None
    """What to call the baseline's branch; left out, the repository's default branch."""
    offline: bool = False
    """Never ask the remote for its history."""


class Session:
    """Works in the current directory. Leaving the `with` block removes what is temporary."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.thresholds = load_thresholds(options.thresholds)
        self.inputs = Inputs(self.thresholds, options.format, options.suite, options.machine, options.better)
        self._lineages: dict[tuple[str | None, str | None], Lineage | None] = {}
        self._base_thresholds: dict[Lineage, Thresholds] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "store" in self.__dict__:
            self.store.close()

    @cached_property
    def repository(self) -> Repository | None:
        """The checkout around the current directory, if any."""
        return Repository.find(Path.cwd(), self.options.git_config)

    @cached_property
    def store(self) -> Store:
        """The history."""
        return Store.open(self.options.history, self.repository, online=not self.options.offline)

    def read(self, paths: Sequence[str]) -> list[Run]:
        """The runs in these files or globs."""
        return self.inputs.read(paths)

    def check(
        self,
        runs: Sequence[Run],
        *,
        commit: str | None = None,
        base: str | None = None,
        base_results: Sequence[str] = (),
    ) -> Verdict:
        """Judge against the runs at ancestors of `commit`, and of a pull request's `base`."""
        if base_results:
            runs = _beside(runs, self.read(base_results))
        commit = commit or next((run.commit for run in runs if run.commit), None)
        lineage = self._lineage(commit, base)
        verdict = check(runs, self._history(runs, lineage), self.thresholds, partial=self.options.partial)
        verdict = replace(verdict, commit=commit or self._head, warnings=(*verdict.warnings, *self.store.warnings))
        verdict = self._with_branch(verdict)
        if base and lineage:
            verdict = self._with_loosened(verdict, runs, lineage)
        return replace(verdict, warnings=(*verdict.warnings, *_staleness(verdict, runs)))

    def measure(self, plan: Plan, *, commit: str | None = None, base: str | None = None) -> tuple[list[Run], Verdict]:
        """Run the harness and judge it, measuring again before anything blocks."""
        from gate.measure.attempts import measure

        return measure(plan, self.inputs, lambda runs: self.check(runs, commit=commit, base=base), self.repository)

    def record(
        self, runs: Sequence[Run], *, commit: str | None = None, push: bool = False, pull: int | None = None
    ) -> int:
        """Add one run for each suite and machine, and count those that were new. Failed cases are left out."""
        records, verified = [], set()
        for group in Group.all(runs):
            record = group.merged().record
            if not record.columns:
                raise GateError("every benchmark failed, so there is nothing to record; mend the harness first")
            name = commit or record.commit
            known = self.repository.git.commit(name or "HEAD") if self.repository else None
            verified |= {known} if known else set()
            records.append(replace(record, commit=known or name))
        return self.store.add(records, verified, push=push, waiting=pull)

    def waiting_pulls(self) -> list[int]:
        """The pull requests whose runs wait for a merge, the last to run first."""
        return self.store.waiting_pulls()

    def admit(self, merged: Mapping[int, str], *, push: bool = False) -> int:
        """Let merged pull requests' last runs join the baseline, each at its merge commit."""
        return self.store.admit(merged, push=push)

    def records(self) -> list[Record]:
        """The whole history of this branch, oldest first, within the chosen suite and machine."""
        suite, machine = self.options.suite, self.options.machine
        everything = self.store.everything(self._lineage(None, None))
        return [r for r in everything if suite in (None, r.suite) and (not machine or r.machine in (machine, None))]

    def report(self, out: str, runs: Sequence[Run] = (), *, repository_url: str | None = None) -> Path:
        """Write the history as a static page, with `runs` drawn on top, and return its path."""
        from gate.report import page

        verdict = self.check(runs) if runs else None
        url = repository_url or (self.repository.web_url if self.repository else None)
        html = page(self.records(), self.thresholds, candidate=verdict, repository_url=url)
        path = Path(out, "index.html")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(html, encoding="utf-8")
        except OSError as error:
            raise GateError(f"{path}: cannot write the report ({error.strerror}); choose another folder") from None
        return path

    @cached_property
    def _head(self) -> str | None:
        return self.repository.git.commit("HEAD") if self.repository else None

    def _lineage(self, commit: str | None, base: str | None) -> Lineage | None:
        if (commit, base) not in self._lineages:
            here = self.repository and ((commit and self.repository.git.commit(commit)) or self._head)
            self._lineages[commit, base] = Lineage(self.repository, here, base) if self.repository and here else None
        return self._lineages[commit, base]

    def _history(self, runs: Sequence[Run], lineage: Lineage | None) -> list[Record]:
        from gate.stats import WINDOW

        parts = dict.fromkeys((run.suite, run.machine) for run in runs)
        found = {id(r): r for suite, machine in parts for r in self.store.baseline(suite, machine, lineage, WINDOW)}
        history = list(found.values())
        if len(parts) > 1:
            # Runs without a machine are shared, and must not come after the own runs of a machine that has many.
            history.sort(key=lambda record: record.machine is not None)
        if any(sum((r.suite, r.machine) == part for r in history) < WINDOW for part in parts):
            history += self.store.elsewhere(parts)
        return history

    def _with_branch(self, verdict: Verdict) -> Verdict:
        """Name the branch in "main missed this limit too"."""
        if not any(limit.base_missed for case in verdict.cases for limit in case.limits):
            return verdict
        branch = self.options.base_branch or (self.repository.default_branch if self.repository else None)
        cases = (replace(c, limits=tuple(replace(x, base_branch=branch) for x in c.limits)) for c in verdict.cases)
        return replace(verdict, cases=tuple(cases))

    def _with_loosened(self, verdict: Verdict, runs: Sequence[Run], lineage: Lineage) -> Verdict:
        path = Path(self.thresholds.source or "thresholds.yaml").resolve()
        if not path.is_relative_to(lineage.repository.root):
            return verdict
        if lineage not in self._base_thresholds:
            try:
                data = lineage.file_at_base(path.relative_to(lineage.repository.root).as_posix())
                self._base_thresholds[lineage] = Thresholds.from_yaml(decode(data or b"#", path.name), path.name)
            except GitError as error:
                warning = f"Changes to {path.name} are not listed, since the base's version is out of reach: {error}"
                return replace(verdict, warnings=(*verdict.warnings, warning)) if self.thresholds.source else verdict
            except GateError:
                return verdict  # The base's file is invalid, and this change mends it.
        return replace(verdict, loosened=loosened(self._base_thresholds[lineage], self.thresholds, runs))


def _beside(runs: Sequence[Run], bases: Sequence[Run]) -> list[Run]:
    """Pair files one to one where they are as many, as with alternating attempts; else pool the base's."""
    if len(bases) != len(runs) or any(run.suite != base.suite for run, base in zip(runs, bases, strict=True)):
        pooled = {group.suite: group.merged() for group in Group.all(bases)}
        bases = [pooled.get(run.suite, Run(())) for run in runs]
    paired = [with_base(run, base) for run, base in zip(runs, bases, strict=True)]
    if not any(case.base for run in paired for case in run.cases):
        raise GateError("--base: it shares no case with the results; give the same benchmarks' run of the base commit")
    return paired


def _staleness(verdict: Verdict, runs: Sequence[Run]) -> list[str]:
    now = max((run.time for run in runs if run.time), default=datetime.now(UTC))
    ages = {part.machine: (now - part.baseline.last_time).days for part in verdict.parts if part.baseline.last_time}
    return [
        f"The baseline on {quote(machine)} is stale: its last run is {days} days old. Check that runs are recorded."
        for machine, days in ages.items()
        if days > STALE_DAYS
    ]

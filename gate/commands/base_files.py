"""Pairs the results of a base commit with those of the head."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.model import GateError, Run
from gate.model.errors import quote
from gate.model.pairing import pair, with_base
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.thresholds import Thresholds


def base_only(runs: Sequence[Run], base_runs: Sequence[Run], thresholds: Thresholds) -> tuple[CaseId, ...]:
    """The cases that the base measured and the head lacks, even if it lacks their whole suite."""
    suites = {run.suite for run in runs}
    other_suites = (run for run in base_runs if run.suite not in suites)
    gone = dict.fromkeys(CaseId(run.suite, *case.key) for run in other_suites for case in run.cases)
    for scope, base in _scopes_with_bases(runs, base_runs):
        if base:
            head = scope.merged()
            keys = pair(head, base.merged(), thresholds.renames(head)).base_only
            gone |= dict.fromkeys(CaseId(scope.suite, *key) for key in keys)
    return tuple(gone)


def beside(runs: Sequence[Run], base_runs: Sequence[Run], thresholds: Thresholds) -> list[Run]:
    """The runs, each case with its value in the base's files."""
    paired: list[Run] = []
    for scope, base in _scopes_with_bases(runs, base_runs):
        paired += _scope_beside(scope, base, thresholds) if base else scope.runs
    if not any(case.base for run in paired for case in run.cases):
        raise GateError("--base: it shares no case with the results; give the same benchmarks' run of the base commit")
    return paired


def _scopes_with_bases(runs: Sequence[Run], base_runs: Sequence[Run]) -> Iterator[tuple[ScopeRuns, ScopeRuns | None]]:
    """Each scope with the base's files of its suite: those of its own machine, or else of the only one."""
    bases = ScopeRuns.all(base_runs)
    for scope in ScopeRuns.all(runs):
        of_suite = [base for base in bases if base.suite == scope.suite]
        fitting = [base for base in of_suite if base.machine == scope.machine or len(of_suite) == 1]
        yield scope, next(iter(fitting), None)


def _scope_beside(scope: ScopeRuns, base: ScopeRuns, thresholds: Thresholds) -> list[Run]:
    """Files pair one to one, as alternating attempts do, unless that leaves a case without its base."""
    pooled = base.merged()
    paired = [with_base(run, pooled, thresholds.renames(run)) for run in scope.runs]
    if len(scope.runs) == len(base.runs) > 1:
        in_order = [
            with_base(run, own, thresholds.renames(run)) for run, own in zip(scope.runs, base.runs, strict=True)
        ]
        if _what_was_found(in_order) == _what_was_found(paired):
            paired = in_order
    if base.machine == scope.machine:
        return paired
    warning = (
        f"The two sides ran on different machines ({quote(base.machine or '')} and {quote(scope.machine or '')}), "
        "which alone can move the numbers."
    )
    return [replace(run, warnings=(*run.warnings, warning)) for run in paired]


def _what_was_found(runs: Sequence[Run]) -> list[tuple[bool, str | None]]:
    return [(case.base is not None, case.base_obstacle) for run in runs for case in run.cases]

"""Pairs the results of a base commit with those of the head."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.model import GateError, Key, Run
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
        paired += _scope_with_base(scope, base, thresholds) if base else scope.runs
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


def _scope_with_base(scope: ScopeRuns, base: ScopeRuns, thresholds: Thresholds) -> list[Run]:
    """Pair the head's files with the base's in order, as for alternating attempts.

    If that leaves a case without a base, merge the base's files instead.
    """
    renames, merged = thresholds.renames, base.merged()
    paired = [with_base(run, merged, renames(run)) for run in scope.runs]
    in_order = [with_base(run, own, renames(run)) for run, own in zip(scope.runs, base.runs, strict=False)]
    if len(in_order) > 1 and _what_was_found(in_order) == _what_was_found(paired):
        paired = [*in_order, *scope.runs[len(in_order) :]]
    else:
        paired = _keep_base_on_median_attempt(paired, thresholds)
    if base.machine == scope.machine:
        return paired
    warning = (
        f"The two sides ran on different machines ({quote(base.machine or '')} and {quote(scope.machine or '')}), "
        "which alone can move the numbers."
    )
    return [replace(run, warnings=(*run.warnings, warning)) for run in paired]


def _what_was_found(runs: Sequence[Run]) -> set[tuple[Key, bool, str | None]]:
    return {(case.key, case.base is not None, case.base_obstacle) for run in runs for case in run.cases}


def _keep_base_on_median_attempt(runs: list[Run], thresholds: Thresholds) -> list[Run]:
    """Keep each case's base only on its median attempt.

    Attempts that share one base also share its noise, so they must not count as independent rounds.
    """
    if len(runs) == 1:
        return runs
    costs: dict[Key, list[tuple[float, int]]] = {}
    for index, run in enumerate(runs):
        for case in run.cases:
            if case.base and case.value is not None:
                better = thresholds.rule(*case.key, run.suite, run.machine).better or case.direction
                ratio = case.value / (case.base.value or 1)
                costs.setdefault(case.key, []).append((-ratio if better == "higher" else ratio, index))
    keeps = {key: sorted(own)[(len(own) - 1) // 2][1] for key, own in costs.items()}
    return [
        replace(run, cases=tuple(c if keeps.get(c.key) == index else replace(c, base=None) for c in run.cases))
        for index, run in enumerate(runs)
    ]

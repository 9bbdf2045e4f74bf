"""Compare two result files, two stored commits, or two commits measured now."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gate import judge, stats
from gate.baseline import StoredRun
from gate.baseline.table import CaseColumn, RunTable, level_starts
from gate.commands import stored
from gate.commands.base_files import base_only, beside
from gate.commands.history import resolve, runs_at, unknown_ref
from gate.commands.project import Project
from gate.inputs import matching
from gate.judge.replay import Series, all_series
from gate.measure.plan import Plan
from gate.model import Case, GateError, Measurement, Record, Run
from gate.model.comparison import Comparisons
from gate.model.errors import quote
from gate.model.listing import some
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import Verdict
from gate.thresholds import Thresholds
from gate.thresholds.rules import LIMIT_KEYS

_MOST_ATTEMPTS = 10
"""Of a commit that was recorded again and again, only the newest runs are compared."""


class _Pairing(NamedTuple):
    """The new side's runs, each case with the old side's value as its base."""

    runs: list[Run]
    gone: list[CaseId]
    warnings: list[str]
    noise: list[Record]


def without_limits(thresholds: Thresholds) -> Thresholds:
    """The settings without limits, which apply to today's code and not to the difference between two versions."""
    unwanted = {*LIMIT_KEYS, "max_drift"}
    entries = tuple(
        replace(entry, settings={key: value for key, value in entry.settings.items() if key not in unwanted})
        for entry in thresholds.entries
    )
    return replace(thresholds, entries=entries, max_drift=None)


def compare(project: Project, old: str, new: str) -> Verdict:
    """Two files or globs, or else two refs that the history has runs of."""
    is_file = [name == "-" or bool(matching(name)) for name in (old, new)]
    # A build may leave a file that is named like a branch.
    if all(is_file) or (any(is_file) and not (resolve(project, old) and resolve(project, new))):
        pairings = [_of_files(project, old, new)]
    else:
        pairings = _of_history(project, old, new)
    runs = [run for pairing in pairings for run in pairing.runs]
    if not any(case.base for run in runs for case in run.cases):
        raise _nothing_shared(old, new)
    context = judge.Context(
        warnings=tuple(text for pairing in pairings for text in pairing.warnings),
        base_only=tuple(case for pairing in pairings for case in pairing.gone),
    )
    noise = [record for pairing in pairings for record in pairing.noise]
    return judge.check(runs, noise, without_limits(project.thresholds), partial=True, context=context)


def compare_now(project: Project, plan: Plan, old: str, new: str) -> Verdict:
    """Measure two refs, each in a tree of its own."""
    from gate.commands.run import measure_commits

    for name in old, new:
        if matching(name) and not resolve(project, name):
            raise GateError(f"{quote(name)} is a file; compare takes two files, or two commits and a command")
    project.thresholds = without_limits(project.thresholds)
    runs, context = measure_commits(project, plan, old, new)
    return judge.check(runs, (), project.thresholds, partial=True, context=context)


def _of_files(project: Project, old: str, new: str) -> _Pairing:
    old_runs, new_runs = project.inputs.read([old]), project.inputs.read([new])
    warnings = [text for run in old_runs for text in run.warnings]
    if len({run.suite for run in old_runs}) == len({run.suite for run in new_runs}) == 1:
        old_runs = [replace(run, suite=new_runs[0].suite) for run in old_runs]
    gone = base_only(new_runs, old_runs, project.thresholds)
    try:
        runs = beside(new_runs, old_runs, project.thresholds)
    except GateError:
        raise _nothing_shared(old, new) from None
    if any(_is_bare_value(attempts) for scope in ScopeRuns.all(runs) for attempts in scope.attempts.values()):
        warnings.append(
            "Some cases have one value a side, so their intervals rest on the usual noise of a CI runner. "
            "Give files with samples, or several files a side, as in 'old-*.json'."
        )
    return _Pairing(runs, list(gone), warnings, [])


def _is_bare_value(attempts: Sequence[Case]) -> bool:
    """Whether a benchmark is compared by one value, with nothing to show its noise."""
    case, *more = attempts
    return not more and case.base is not None and case.metric is None and len(case.samples) < 2


def _nothing_shared(old: str, new: str) -> GateError:
    return GateError(f"{quote(old)} and {quote(new)} share no case; compare two runs of the same benchmarks")


def _of_history(project: Project, old: str, new: str) -> list[_Pairing]:
    records = stored.every_branch(project)
    old_ids, new_ids = ({record.id for record in _recorded(project, ref, records)} for ref in (old, new))
    pairings: dict[tuple[str, str], _Pairing] = {}
    for series in all_series(records, project.thresholds):
        old_rows, new_rows = _rows(series, old_ids), _rows(series, new_ids)
        if old_rows and new_rows:
            # Runs that name no machine are in every machine's series, and are compared once.
            key = series.runs[old_rows[-1]].shards[0].id, series.runs[new_rows[-1]].shards[0].id
            pairings.setdefault(key, _of_series(series, old_rows, new_rows))
    if not pairings:
        raise GateError(
            f"no suite ran on one machine at both {quote(old)} and {quote(new)}; measure both now, as in "
            "`speed-gate compare OLD NEW -- COMMAND`"
        )
    found = list(pairings.values())
    paired = {(run.suite, run.machine) for pairing in found for run in pairing.runs}
    for record in records:
        if record.id in old_ids ^ new_ids and record.machine and (record.suite, record.machine) not in paired:
            scope = " on ".join(filter(None, (record.suite, record.machine)))
            found[0].warnings.append(f"{quote(scope)} has a run of only one of the two, and is left out.")
    found[0].warnings.extend(project.store.warnings)
    return found


def _recorded(project: Project, ref: str, records: Sequence[Record]) -> list[Record]:
    commit = resolve(project, ref)
    if found := runs_at(ref, commit, records):
        return found
    if commit is None:
        raise GateError(f"no file matches {quote(ref)}, and {unknown_ref(project, ref)}")
    lineage, recorded = project.lineage(commit), {record.commit for record in records}
    nearest = next((each for each in (lineage and lineage.commits()) or () if each in recorded), None)
    other_commit = f"name {nearest[:10]}, its nearest ancestor that has one, or " if nearest else ""
    raise GateError(
        f"{project.store.name} has no run of {quote(ref)}; {other_commit}measure both now, as in "
        "`speed-gate compare OLD NEW -- COMMAND`"
    )


def _rows(series: Series, ids: set[str]) -> list[int]:
    rows = [row for row, run in enumerate(series.runs) if any(shard.id in ids for shard in run.shards)]
    return rows[-_MOST_ATTEMPTS:]


def _of_series(series: Series, old_rows: Sequence[int], new_rows: Sequence[int]) -> _Pairing:
    # Several runs of a commit count as one, at their median. The history is a better source for their noise.
    new = ScopeRuns.all(replace(series.results(row), toolchain=None) for row in new_rows)[0].merged()
    columns = [series.column(column) for column in new.record.columns]
    old_runs = [series.runs[row] for row in old_rows]
    old = RunTable.of_runs(old_runs, columns)
    bases = {
        (column.name, column.metric): Measurement(float(np.median(known)))
        for column, values in zip(columns, old.values.T, strict=True)
        if (known := values[np.isfinite(values)]).size
    }
    cases = tuple(replace(case, base=bases.get(case.key), comparison=None) for case in new.cases)
    first, last = sorted((old_rows[-1], new_rows[-1]))
    return _Pairing(
        [replace(new, cases=cases)],
        [CaseId(new.suite, *column.key) for column in old.unclaimed],
        _what_else_changed(series.runs[first : last + 1], columns),
        _steps(series, last, cases, old_runs[-1]),
    )


def _what_else_changed(runs: Sequence[StoredRun], columns: Sequence[CaseColumn]) -> list[str]:
    first, last = runs[0], runs[-1]
    warnings = []
    if (first.machine is None) != (last.machine is None):
        warnings.append("Only one of the two runs names its machine, so they may have run on different ones.")
    if first.toolchain and last.toolchain and first.toolchain != last.toolchain:
        warnings.append(f"The earlier run used {quote(first.toolchain)} and the later one {quote(last.toolchain)}.")
    began_anew = np.flatnonzero(level_starts(runs, columns).any(axis=0)).tolist()
    if names := list(dict.fromkeys(columns[index].name for index in began_anew)):
        warnings.append(f"Between the two, {some(names)} had a restart or an edit, and may not be comparable.")
    return warnings


def _steps(series: Series, last_row: int, cases: Sequence[Case], old: StoredRun) -> list[Record]:
    """How much each run differs from the one before it, as stored ratios at the old run's level.

    That is the form in which the test learns the noise of a comparison. A stored run has no samples to show its own.
    """
    paired = [replace(case, value=case.base.value, base=None, reference=None) for case in cases if case.base]
    suite, machine, _ = series.scope
    level = Record.of(paired, suite=suite, machine=machine, commit=old.commit, time=old.time)
    start = max(last_row - stats.WINDOW, 0)
    runs = series.runs[start : start + stats.WINDOW + 1]
    values = RunTable.of_runs(runs, [series.column(column) for column in level.columns]).values
    with np.errstate(all="ignore"):
        steps = np.where(values[:-1] == values[1:], 0.0, np.log(values[1:] / values[:-1]))
    nothing, ones = [None] * len(paired), [1] * len(paired)
    return [
        replace(level, comparisons=Comparisons(nothing, ones, row, [math.nan] * len(row), nothing))
        for index, row in enumerate(np.where(np.isfinite(steps), steps, np.nan).tolist(), start + 1)
        # The step into the later run may be the very change in question.
        if index != last_row
    ]

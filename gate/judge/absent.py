"""What thresholds.yaml or the history expects, and the results lack."""

from collections.abc import Iterator, Sequence

from gate.judge.case import unmeasured
from gate.model import Column, Key, label
from gate.model.errors import nearest, quote
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict
from gate.thresholds import Entry, Thresholds
from gate.thresholds.tree import place

# Looking for the nearest name compares with every case, so only the first few entries get a suggestion.
_SUGGESTIONS = 5


def audit_entries(
    scopes: Sequence[ScopeRuns], thresholds: Thresholds, *, partial: bool
) -> tuple[list[CaseVerdict], list[str]]:
    """The cases that have a limit under their full name and were not measured, and warnings of unused entries."""
    missing: dict[tuple[Key, str | None, str | None], CaseVerdict] = {}
    warnings: list[str] = []
    for number, (entry, scope) in enumerate(_unused_entries(scopes, thresholds)):
        key = entry.name, entry.metric
        where = place(thresholds.source or "thresholds", entry.line)
        hint = _hint(entry, scope) if number < _SUGGESTIONS else ""
        rule = thresholds.rule(*key, scope.suite, scope.machine)
        if not (entry.exact and entry.has_limit):
            warnings.append(f"{where}: {quote(label(*key))} matches no case.{hint}")
        elif not rule.ignore:
            note = f"It has a limit ({where}) and {_why_absent(entry.name, scope)}.{hint}"
            missing[key, scope.suite, scope.machine] = unmeasured(key, "missing", rule, scope, note, blocks=not partial)
    return list(missing.values()), warnings


def _unused_entries(scopes: Sequence[ScopeRuns], thresholds: Thresholds) -> Iterator[tuple[Entry, ScopeRuns]]:
    """Each entry that applies to no case, with the first scope that it is meant for."""
    if not thresholds.entries:
        return
    used: set[int] = set()
    for scope in scopes:
        for name, metric in scope.attempts:
            for entry in thresholds.entries_for(name, scope.suite, scope.machine):
                # A benchmark's entry also serves its secondary metrics, but its limits do not.
                if entry.addresses(metric) or (entry.metric is None and not entry.has_limit):
                    used.add(id(entry))
    for entry in thresholds.entries:
        covered = [scope for scope in scopes if entry.covers(scope.suite, scope.machine)]
        # To ignore a case is how one says that it is gone on purpose.
        if covered and id(entry) not in used and not entry.settings.get("ignore"):
            yield entry, covered[0]


def _hint(entry: Entry, scope: ScopeRuns) -> str:
    like = nearest(entry.name, {name for name, _ in scope.attempts} - {entry.name}, cutoff=0.8)
    return f" The nearest name is {quote(like)}." if like else ""


def dropped(
    columns: Sequence[Column], base_only: Sequence[CaseId], scope: ScopeRuns, thresholds: Thresholds
) -> Iterator[CaseVerdict]:
    """The cases that the base or the baseline's last run has, and this run lacks. They are shown, and do not block."""
    units = {(column.name, column.metric): column.unit for column in columns}
    sources = dict.fromkeys(units, "baseline")
    sources |= {(case.name, case.metric): "base" for case in base_only if case.suite == scope.suite}
    failed = {name for (name, _), attempts in scope.attempts.items() if any(case.error for case in attempts)}
    gone = {name for name, metric in sources if metric is None}
    for key, source in sources.items():
        name, metric = key
        if key in scope.attempts or name in failed or (metric is not None and name in gone):
            continue
        rule = thresholds.rule(name, metric, scope.suite, scope.machine)
        if not rule.ignore:
            note = f"It is in the {source} and {_why_absent(name, scope)}."
            yield unmeasured(key, "missing", rule, scope, note, unit=units.get(key, ""), blocks=False)


def dropped_suites(
    base_only: Sequence[CaseId], scopes: Sequence[ScopeRuns], thresholds: Thresholds
) -> Iterator[CaseVerdict]:
    """The cases of the suites that only the base has."""
    present = {scope.suite for scope in scopes}
    for suite in dict.fromkeys(case.suite for case in base_only if case.suite not in present):
        yield from dropped((), base_only, ScopeRuns(suite, scopes[0].machine, (), {}), thresholds)


def _why_absent(name: str, scope: ScopeRuns) -> str:
    return "was skipped" if any(name in run.skipped for run in scope.runs) else "is not in the results"

"""Cases that should have been checked and were not: they are gone, or can no longer be compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.judge.case import unmeasured
from gate.judge.context import Context
from gate.model import Column, Key, label
from gate.model.errors import nearest, quote
from gate.model.listing import some
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, ScopeSummary
from gate.thresholds import Entry, Thresholds
from gate.thresholds.tree import place

# Looking for the nearest name compares with every case, so only the first few entries get a suggestion.
_SUGGESTIONS = 5
_BASE_FAILED, _BASE_SKIPPED = "it failed on the base", "the base skipped it"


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
            case = unmeasured(key, "missing", rule, scope, note, blocks=not partial)
            missing[key, scope.suite, scope.machine] = replace(case, required=True)
    return list(missing.values()), warnings


def _unused_entries(scopes: Sequence[ScopeRuns], thresholds: Thresholds) -> Iterator[tuple[Entry, ScopeRuns]]:
    """Each entry that applies to no case, with the first scope that it is meant for."""
    if not thresholds.entries:
        return
    used: set[int] = set()
    for scope in scopes:
        for name, metric in scope.attempts:
            for entry in thresholds.entries_for(name, scope.suite, scope.machine):
                # A benchmark's entry also applies to its secondary metrics, but its limits do not.
                if entry.addresses(metric) or (entry.metric is None and not entry.has_limit):
                    used.add(id(entry))
    for entry in thresholds.entries:
        covered = [scope for scope in scopes if entry.covers(scope.suite, scope.machine)]
        # 'ignore' is the way to say that a case is gone on purpose.
        if covered and id(entry) not in used and not entry.settings.get("ignore"):
            yield entry, covered[0]


def _hint(entry: Entry, scope: ScopeRuns) -> str:
    like = nearest(entry.name, {name for name, _ in scope.attempts} - {entry.name}, cutoff=0.8)
    return f" The nearest name is {quote(like)}." if like else ""


def dropped(
    columns: Sequence[Column], base_only: Sequence[CaseId], scope: ScopeRuns, thresholds: Thresholds
) -> Iterator[CaseVerdict]:
    """The cases that the base or the baseline's last run has, and this run lacks. `decide` says which block."""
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


def decide(
    cases: Sequence[CaseVerdict], scopes: Sequence[ScopeRuns], context: Context, *, partial: bool
) -> list[CaseVerdict]:
    """The cases, with a block on each gating one that this change lost, or that failed on the base."""
    base_only, obstacles = set(context.base_only), _obstacles(scopes)
    measured_beside_base = {(case.suite, case.machine) for case in cases if case.against == "base"}
    # Shards land on other machines from run to run, so one machine's history may have another shard's cases.
    in_shards = {CaseId(s.suite, *case.key) for s in scopes for run in s.runs if run.shard for case in run.cases}
    elsewhere = context.retired | in_shards
    decided = []
    for case in cases:
        blocks = False
        if case.status == "missing" and not case.required:
            # The history may be older than the base. What the base lacks too was removed by an earlier change.
            is_explained = case.id in elsewhere or (case.suite, case.machine) in measured_beside_base
            if is_explained and case.id not in base_only:
                continue
            blocks = not partial or (context.lacks_shards and case.id in base_only)
        elif case.incomparable and not partial:
            blocks = obstacles.get((case.machine, case.id)) == _BASE_FAILED
        decided.append(replace(case, blocks=True) if blocks and not case.advisory else case)
    return decided


def redefined(
    cases: Sequence[CaseVerdict], scopes: Sequence[ScopeRuns], summaries: Sequence[ScopeSummary], context: Context
) -> Iterator[str]:
    """The reason to ask a person, if this change gave cases another unit or version and so avoided the comparison."""
    obstacles = _obstacles(scopes)
    # Where the history is behind the base, an earlier change may be the cause.
    caused_by_change = context.edited_benchmarks or not any(each.baseline.unrecorded for each in summaries)

    def was_redefined(case: CaseVerdict) -> bool:
        if obstacle := obstacles.get((case.machine, case.id)):
            return obstacle not in (_BASE_FAILED, _BASE_SKIPPED)
        return bool(caused_by_change) and not case.runs and "restarted" not in (case.note or "")

    if labels := [case.label for case in cases if case.incomparable and not case.advisory and was_redefined(case)]:
        yield f"This change alters what {some(labels)} measures, so a slowdown there would not show."


def _obstacles(scopes: Sequence[ScopeRuns]) -> dict[tuple[str | None, CaseId], str]:
    """By machine and case: why it has no value from the base."""
    return {
        (scope.machine, CaseId(scope.suite, *key)): attempts[0].base_obstacle
        for scope in scopes
        for key, attempts in scope.attempts.items()
        if attempts[0].base_obstacle
    }

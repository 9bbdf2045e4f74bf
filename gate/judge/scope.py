"""The verdict on one suite on one machine."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from gate import stats
from gate.baseline import Scope
from gate.baseline.table import CaseColumn, RunTable, baseline_table
from gate.judge import absent, remarks
from gate.judge.case import conclude, unmeasured
from gate.judge.context import Context
from gate.judge.findings import Finding, Subject
from gate.judge.marks import marked_logs
from gate.judge.past import against_history, drifts
from gate.judge.rounds import against_base, replayed
from gate.model import Case, Key, Record, units
from gate.model.rounds import CaseId, Round
from gate.model.scope import ScopeRuns
from gate.model.verdict import Baseline, CaseVerdict, ScopeSummary
from gate.stats.tuning import MEMORY_WEIGHT
from gate.thresholds import Thresholds


class JudgedScope(NamedTuple):
    """What one scope adds to the verdict."""

    summary: ScopeSummary
    cases: list[CaseVerdict]
    warnings: list[str]


def judge_scopes(
    scopes: Sequence[ScopeRuns], history: Sequence[Record], thresholds: Thresholds, context: Context
) -> list[JudgedScope]:
    """All scopes. This is the one place where `false_alarms` is split, over every gating case of every scope."""
    weights = [
        _weight(attempts[0])
        for scope in scopes
        for key, attempts in scope.attempts.items()
        if thresholds.rule(*key, scope.suite, scope.machine).gates
    ]
    chance = thresholds.false_alarms / max(sum(weights), 1)
    return [_judge_scope(scope, history, thresholds, context, chance) for scope in scopes]


def _weight(case: Case) -> float:
    return MEMORY_WEIGHT if case.metric and not units.is_timed(case.unit) else 1.0


def _judge_scope(
    scope: ScopeRuns, history: Sequence[Record], thresholds: Thresholds, context: Context, chance: float
) -> JudgedScope:
    subjects, verdicts = _subjects(scope, thresholds, context, chance)
    named = Scope.of(scope.runs)
    columns = [CaseColumn.of(subject.attempts[0], subject.rule.renamed_from) for subject in subjects]
    past = baseline_table(history, named, columns, stats.WINDOW)

    directed = [subject for subject in subjects if subject.better]
    found = _findings(directed, past, thresholds, context)
    drifted = drifts(directed, [_plain_value(subject, found[subject.column]) for subject in directed], past)
    for s in subjects:
        verdicts[s.attempts[0].key] = conclude(s, found.get(s.column), drifted.get(s.column), past, scope, context)

    summary = ScopeSummary(
        scope.suite,
        scope.machine,
        attempts=max(map(len, scope.attempts.values()), default=0),
        baseline=_baseline(past, [r for r in history if r.suite == scope.suite and not named.admits(r)], context),
        skipped=tuple(dict.fromkeys(name for run in scope.runs for name in run.skipped)),
        logs=marked_logs(scope, verdicts),
    )
    cases = [verdicts[key] for key in scope.attempts if key in verdicts]
    cases += absent.dropped(past.unclaimed, context.base_only, scope, thresholds)
    measured = [(subject, verdicts[subject.attempts[0].key]) for subject in subjects]
    warnings = [
        *remarks.on_mixed_commits(scope),
        *remarks.on_an_unused_base(measured),
        *remarks.on_an_implausible_base(measured, past),
        *remarks.on_the_toolchain(scope, past, cases),
        *remarks.on_renames(cases),
    ]
    return JudgedScope(summary, cases, warnings)


def _findings(
    subjects: Sequence[Subject], past: RunTable, thresholds: Thresholds, context: Context
) -> dict[int, Finding | int]:
    """Compare each case with its base if it has one, and otherwise with its history."""
    stored = {s.column: replayed(s, given) for s in subjects if (given := s.attempts[0].comparison) and given.result}
    new = [subject for subject in subjects if subject.column not in stored]
    # If the user chose a statistic, only that one is tested, and not the means as well.
    compared = against_base([s for s in new if s.rounds], past, context.shards, rare_costs=not thresholds.statistic)
    return {**stored, **compared, **against_history([s for s in new if not s.rounds], past, thresholds.false_alarms)}


def _plain_value(subject: Subject, found: Finding | int) -> float:
    """The value to compare with the stored values, which come from plain runs."""
    if isinstance(found, Finding) and found.against == "history":
        return found.value
    return median(case.value or 0.0 for case in subject.attempts)


def _subjects(
    scope: ScopeRuns, thresholds: Thresholds, context: Context, chance: float
) -> tuple[list[Subject], dict[Key, CaseVerdict]]:
    """The cases that have a value, and the verdicts on those that failed."""
    subjects: list[Subject] = []
    failed: dict[Key, CaseVerdict] = {}
    shards = {case.key: run.shard for run in scope.runs if run.shard for case in run.cases}
    of_shards = {key: rounds for run in scope.runs for key, rounds in run.rounds.items()}
    for key, attempts in scope.attempts.items():
        rule = thresholds.rule(*key, scope.suite, scope.machine)
        if rule.ignore:
            continue
        if error := next((case.error for case in attempts if case.error), None):
            failed[key] = unmeasured(key, "failed", rule, scope, error)
            continue
        first = attempts[0]
        rule = rule.for_case(first)
        if not rule.asked and (main := scope.attempts.get((first.name, None))):
            rule = rule.as_part_of(main[0], first)
        rounds = context.rounds.get(CaseId(scope.suite, *key)) or of_shards.get(key) or _pairs(attempts, context)
        own_chance = chance * _weight(first)
        subjects.append(
            Subject(attempts, rule, rule.direction(first), len(subjects), own_chance, rounds, shards.get(key))
        )
    return subjects, failed


def _pairs(attempts: Sequence[Case], context: Context) -> list[Round]:
    """Each attempt that has a `base` is a round. If the gate measured that base itself, it ran after the head."""
    return [
        Round(case.base, case.measurement(case.unit), "alternating" if context.base_commit else None)
        for case in attempts
        if case.base
    ]


def _baseline(past: RunTable, elsewhere: Sequence[Record], context: Context) -> Baseline:
    thin = len(past.rows) < stats.MIN_RUNS
    others = tuple(dict.fromkeys(record.machine for record in elsewhere if record.machine)) if thin else ()
    if not past.rows:
        return Baseline(other_machines=others)
    first, last = past.rows[0], past.rows[-1]
    recorded = {row.commit for row in past.rows}
    unrecorded = next((count for count, commit in enumerate(context.base_commits) if commit in recorded), 0)
    return Baseline(len(past.rows), first.commit, last.commit, first.time, last.time, others, unrecorded)

"""The verdict on one suite on one machine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gate import stats
from gate.baseline import Scope
from gate.baseline.table import CaseColumn, RunTable, baseline_table
from gate.judge import absent, remarks
from gate.judge.case import conclude, unmeasured
from gate.judge.compared import compared_findings
from gate.judge.context import Context
from gate.judge.evidence import Subject, findings
from gate.judge.marks import marked_logs
from gate.judge.rounds import compare
from gate.model import Key, Record
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import Baseline, CaseVerdict, ScopeSummary
from gate.thresholds import Thresholds


class JudgedScope(NamedTuple):
    """What one scope adds to the verdict."""

    summary: ScopeSummary
    cases: list[CaseVerdict]
    warnings: list[str]


def judge_scopes(
    scopes: Sequence[ScopeRuns], history: Sequence[Record], thresholds: Thresholds, context: Context
) -> list[JudgedScope]:
    """All scopes, within one budget of false alarms."""
    if context.rounds:
        context = replace(context, comparisons=compare(scopes, thresholds, context))
    budgets = _budgets(scopes, thresholds, context)
    return [judge_scope(s, history, thresholds, context, budget) for s, budget in zip(scopes, budgets, strict=True)]


def _budgets(scopes: Sequence[ScopeRuns], thresholds: Thresholds, context: Context) -> list[float]:
    """Every gating case has an equal share of `false_alarms`. Those compared in rounds have spent theirs."""
    gating = [
        [key for key in scope.attempts if thresholds.rule(*key, scope.suite, scope.machine).gates] for scope in scopes
    ]
    total = sum(map(len, gating))
    left = [
        sum(CaseId(scope.suite, *key) not in context.comparisons for key in keys)
        for scope, keys in zip(scopes, gating, strict=True)
    ]
    # A scope with no gating case left still tests those that only advise, which spend nothing.
    return [thresholds.false_alarms * (count / total if count else 1) for count in left]


def judge_scope(
    scope: ScopeRuns, history: Sequence[Record], thresholds: Thresholds, context: Context, budget: float
) -> JudgedScope:
    """`budget` is the chance of a false block that its cases may spend, those compared in rounds aside."""
    subjects, verdicts = _subjects(scope, thresholds)
    named = Scope.of(scope.runs)
    columns = [CaseColumn.of(subject.attempts[0], subject.rule.renamed_from) for subject in subjects]
    past = baseline_table(history, named, columns, stats.WINDOW)

    comparisons = {
        subject.column: comparison
        for subject in subjects
        if subject.better and (comparison := context.comparisons.get(CaseId(scope.suite, *subject.attempts[0].key)))
    }
    found = findings([s for s in subjects if s.column not in comparisons], past, budget)
    found |= compared_findings([s for s in subjects if s.column in comparisons], comparisons, past, budget)
    for subject in subjects:
        verdicts[subject.attempts[0].key] = conclude(subject, found.get(subject.column), past, scope, context)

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


def _subjects(scope: ScopeRuns, thresholds: Thresholds) -> tuple[list[Subject], dict[Key, CaseVerdict]]:
    """The cases that have a value, and the verdicts on those that failed."""
    subjects: list[Subject] = []
    failed: dict[Key, CaseVerdict] = {}
    for key, attempts in scope.attempts.items():
        rule = thresholds.rule(*key, scope.suite, scope.machine)
        if rule.ignore:
            continue
        if error := next((case.error for case in attempts if case.error), None):
            failed[key] = unmeasured(key, "failed", rule, scope, error)
            continue
        first = attempts[0]
        rule = rule.for_case(first)
        subjects.append(Subject(attempts, rule, rule.direction(first), len(subjects), rule.amount_in(first.unit)))
    return subjects, failed


def _baseline(past: RunTable, elsewhere: Sequence[Record], context: Context) -> Baseline:
    thin = len(past.rows) < stats.MIN_RUNS
    others = tuple(dict.fromkeys(record.machine for record in elsewhere if record.machine)) if thin else ()
    if not past.rows:
        return Baseline(other_machines=others)
    first, last = past.rows[0], past.rows[-1]
    recorded = {row.commit for row in past.rows}
    unrecorded = next((count for count, commit in enumerate(context.base_commits) if commit in recorded), 0)
    return Baseline(len(past.rows), first.commit, last.commit, first.time, last.time, others, unrecorded)

"""The verdict on a whole run. Each scope is judged separately, and all share one budget of false alarms."""

from collections.abc import Iterator, Sequence

from gate.judge import absent, remarks, unaffected
from gate.judge.acceptance import advise
from gate.judge.context import Context
from gate.judge.scope import judge_scopes
from gate.model import GateError, Record, Run
from gate.model.codec import MAX_TEXT
from gate.model.listing import some
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Verdict
from gate.thresholds import Thresholds


def judge(
    runs: Sequence[Run], history: Sequence[Record], thresholds: Thresholds, context: Context, *, partial: bool
) -> Verdict:
    """See `gate.check`."""
    scopes = ScopeRuns.all(runs)
    if not any(scope.attempts for scope in scopes) and not context.unaffected:
        raise GateError("there are no results to check; give at least one run with a case in it")
    thresholds = thresholds.under_present_names(runs)
    judged = judge_scopes(scopes, history, thresholds, context)
    summaries = tuple(scope.summary for scope in judged)

    required, unused_entries = absent.audit_entries(scopes, thresholds, partial=partial)
    found = [case for scope in judged for case in scope.cases]
    found += absent.dropped_suites(context.base_only, scopes, thresholds)
    # A case that the baseline has and that a limit requires is listed once, as required.
    by_identity = {(case.suite, case.machine, case.name, case.metric): case for case in (*found, *required)}
    cases = absent.decide(list(by_identity.values()), scopes, context, partial=partial)
    cases = unaffected.passed(cases, scopes, thresholds, context)
    has_all_cases = not partial and all(each.has_run for each in context.unaffected)

    problems = [*context.problems, *(_strict_problems(cases, context, partial=partial) if thresholds.strict else ())]
    warnings = [
        *remarks.on_the_change(context),
        *context.warnings,
        *(text for run in runs for text in run.warnings),
        *(unused_entries if has_all_cases else ()),
        *(() if cases else ["Every case is ignored, so nothing was judged."]),
        *(text for scope in judged for text in scope.warnings),
        *remarks.on_stale_baselines(summaries, runs, context),
    ]

    needs_person = list(context.needs_person)
    if context.shared_dependencies:
        needs_person.append("This change edits its dependencies, and their effect on speed was not measured.")
    if not partial:
        needs_person += absent.redefined(cases, scopes, summaries, context)
    verdict = Verdict(
        tuple(cases),
        summaries,
        commit=context.commit or next((run.commit for run in runs if run.commit), None),
        problems=tuple(text[:MAX_TEXT] for text in problems),
        warnings=tuple(dict.fromkeys(text[:MAX_TEXT] for text in warnings)),
        thresholds_file=thresholds.source,
        partial=partial,
        command=context.command if len(context.command or "") <= MAX_TEXT else None,
        base_commit=context.base_commit,
        base_failure=context.base_failure and context.base_failure[:MAX_TEXT],
        shared_dependencies=context.shared_dependencies,
        base_excuse="new-benchmarks" if context.adds_benchmarks and context.base_failure is not None else None,
        needs_person=tuple(needs_person),
    )
    return advise(verdict) if thresholds.advisory or context.advisory else verdict


def _strict_problems(cases: Sequence[CaseVerdict], context: Context, *, partial: bool) -> Iterator[str]:
    """What `strict` turns into a failure of the run itself, which no label accepts."""
    if context.base_failure is not None:
        yield "The base could not be measured, and 'strict' is set. Fix the base's build, or its 'setup'."
    missing = [case for case in cases if case.status == "missing" and not case.advisory and not case.required]
    if missing and not partial:
        yield (
            f"The results lack {some([case.label for case in missing])}, and 'strict' is set. "
            "Give a case that is gone on purpose 'ignore: true'."
        )
    gating = [case for case in cases if not case.advisory]
    if not any(case.checked for case in gating or cases):
        yield (
            "Nothing was checked, and 'strict' is set. "
            "Record a baseline, set limits, or measure the base with 'against: base'."
        )

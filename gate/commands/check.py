"""Judge results against limits and history."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from gate import judge
from gate.commands import stored
from gate.commands.base_files import base_only, beside
from gate.commands.change import adds_first_benchmarks, describe_change, thresholds_before, uses_the_gate
from gate.commands.project import Project
from gate.git.command import GitError
from gate.judge.context import Context
from gate.model import GateError, Run
from gate.model.rounds import CaseId
from gate.model.verdict import Verdict
from gate.redaction import Redactor
from gate.thresholds import Thresholds
from gate.thresholds.loosened import loosened, reads_differently, with_renames


def check(
    project: Project,
    runs: Sequence[Run],
    *,
    commit: str | None = None,
    base: str | None = None,
    base_runs: Sequence[Run] = (),
    context: Context | None = None,
) -> Verdict:
    """Judge against the runs at ancestors of `commit`, and of a pull request's `base`.

    `base_runs` are the base commit's results from the same job.
    `context` holds what only the caller knows. What git and the history know is added here.
    """
    context = context or Context()
    if context.outside_paths and not runs:
        return judge.check(runs, context=replace(context, commit=context.commit or commit or project.head))
    runs = Redactor.from_environment().with_stored_names(runs)
    if base_runs:
        context = replace(context, base_only=base_only(runs, base_runs, project.thresholds))
        runs = beside(runs, base_runs, project.thresholds)
    commit = commit or next((run.commit for run in runs if run.commit), None)
    lineage = project.lineage(commit, base)
    history = stored.for_runs(project, runs, lineage)
    if history or base_runs or context.base_commit:
        context = describe_change(project, runs, context, commit=commit, base=base)
    if context.base_failure is not None and context.base_commit and project.repository and not history:
        is_first = adds_first_benchmarks(project.repository, context.base_commit, runs, context.command)
        context = replace(context, adds_benchmarks=is_first)
    context = replace(
        context,
        commit=context.commit or commit or project.head,
        warnings=(*context.warnings, *project.store.warnings),
        now=datetime.now(UTC),
    )

    def judged(thresholds: Thresholds) -> Verdict:
        return judge.check(runs, history, thresholds, partial=project.options.partial, context=context)

    verdict = judged(project.thresholds)
    if verdict.unrecorded and (retired := _retired(project, verdict)):
        context = replace(context, retired=retired)
        verdict = judged(project.thresholds)
    try:
        before = thresholds_before(project, context, commit=commit, base=base)
    except GitError as error:
        if project.thresholds.source is None or context.advisory:
            return verdict
        return _needing_a_person(verdict, f"The base's thresholds could not be read, and may be stricter: {error}")
    if before is None or before == project.thresholds:
        return verdict
    # A project that only now starts to use the gate has no earlier settings that it could loosen.
    in_use = bool(before.source or history) or bool(
        project.repository and context.base_commit and uses_the_gate(project.repository, context.base_commit)
    )
    now = project.thresholds
    verdict = _with_earlier_thresholds(verdict, before, now, runs, judged, in_use=in_use, final=context.final)
    return replace(verdict, needs_person=()) if context.advisory else verdict


def _retired(project: Project, verdict: Verdict) -> frozenset[CaseId]:
    """The missing cases that an earlier change removed. Some machine measured them once, but not in its newest run."""
    missing = {case.id for case in verdict.cases if case.blocks and case.status == "missing" and not case.required}
    if not missing:
        return frozenset()
    ever: dict[str | None, set[CaseId]] = {}
    by_commit: dict[tuple[str | None, str | None], set[CaseId]] = {}
    newest: dict[tuple[str | None, str | None], str | None] = {}
    for record in project.store.everything(project.lineage()):
        found = missing.intersection(CaseId(record.suite, *column.key) for column in record.columns)
        ever.setdefault(record.machine, set()).update(found)
        by_commit.setdefault((record.machine, record.commit), set()).update(found)
        newest[record.machine, record.suite] = record.commit
    return frozenset(
        case
        for machine, cases in ever.items()
        for case in cases
        if case not in by_commit[machine, newest[machine, case.suite]]
    )


def _with_earlier_thresholds(
    verdict: Verdict,
    before: Thresholds,
    now: Thresholds,
    runs: Sequence[Run],
    judged: Callable[[Thresholds], Verdict],
    *,
    in_use: bool,
    final: bool,
) -> Verdict:
    """Judge again by the base's settings. If only the change's own settings let it pass, it needs a person."""
    try:
        earlier = judged(with_renames(before, now, runs))
    except GateError:
        earlier = None  # The old settings do not fit the new results.
    gone = [case.id for case in earlier.cases if case.status == "missing"] if earlier else []
    verdict = replace(verdict, loosened=loosened(before, now, runs, gone))
    if earlier and not final:
        # Measuring continues while a case is unsettled under the old or the new settings.
        still_open = {(case.machine, case.id): case for case in earlier.expected if not case.settled}
        others = [case for case in verdict.cases if (case.machine, case.id) not in still_open]
        return replace(verdict, cases=(*others, *still_open.values()))
    if before.advisory or not verdict.loosened:
        return verdict
    name = now.source or before.source or "thresholds.yaml"
    if earlier and (earlier.stops_merge or earlier.needs_person or _suspects(earlier) - _suspects(verdict)):
        return _needing_a_person(verdict, f"This change passes only because it loosens {name}.")
    if in_use and (earlier is None or reads_differently(before, now)):
        return _needing_a_person(verdict, f"This change edits {name} so that the base's version cannot judge it.")
    return verdict


def _suspects(verdict: Verdict) -> set[CaseId]:
    cases = [] if verdict.advisory else verdict.expected
    return {case.id for case in cases if case.status == "suspect"}


def _needing_a_person(verdict: Verdict, reason: str) -> Verdict:
    return verdict if verdict.stops_merge else replace(verdict, needs_person=(reason, *verdict.needs_person))

"""Add results to the history."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gate.commands.project import Project
from gate.model import GateError, Run
from gate.model.comparison import ERRORS_IN_INTERVAL, Comparison, Result
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, Verdict
from gate.redaction import Redactor


def record(
    project: Project,
    runs: Sequence[Run],
    *,
    commit: str | None = None,
    push: bool = False,
    pull: int | None = None,
    verdict: Verdict | None = None,
) -> int:
    """Add one run for each suite and machine, and count those that were new. Failed cases are left out.

    With the `verdict` on these runs, each case's comparison with its base is stored too.
    """
    redactor = Redactor.from_environment()
    runs, verdict = redactor.hide(runs), redactor.hide(verdict)
    records, verified = [], set()
    for given in ScopeRuns.all(runs):
        record = with_comparisons(given.merged(), verdict).record
        if not record.columns:
            raise GateError("every benchmark failed, so there is nothing to record; fix the harness first")
        name = commit or record.commit
        known = project.repository.git.commit(name or "HEAD") if project.repository else None
        verified |= {known} if known else set()
        records.append(replace(record, commit=known or name))
    return project.store.add(records, verified, push=push, waiting=pull)


def with_comparisons(run: Run, verdict: Verdict | None) -> Run:
    """The run, in which each case carries what the verdict says of it and its base."""
    found = {
        (case.name, case.metric): _comparison(case)
        for case in (verdict.cases if verdict else ())
        if case.against == "base" and (case.suite, case.machine) == (run.suite, run.machine)
    }
    return replace(run, cases=tuple(replace(c, comparison=found.get(c.key)) for c in run.cases)) if found else run


def _comparison(case: CaseVerdict) -> Comparison:
    result: Result = "faster" if case.status == "faster" else "suspect" if case.status == "suspect" else "ok"
    result = "slower" if case.regressed else "undecided" if case.undecided else result
    log_ratio, low, high = (
        math.nan if share is None or share <= -1 else math.log1p(share)
        for share in (case.change, *(case.interval or (None, None)))
    )
    error = (high - low) / (2 * ERRORS_IN_INTERVAL)
    return Comparison(case.method, case.rounds or 1, round(log_ratio, 6), round(error, 6), result)

"""Add results to the history."""

from collections.abc import Sequence
from dataclasses import replace

from gate.commands.project import Project
from gate.model import GateError, Run
from gate.model.scope import ScopeRuns


def record(
    project: Project, runs: Sequence[Run], *, commit: str | None = None, push: bool = False, pull: int | None = None
) -> int:
    """Add one run for each suite and machine, and count those that were new. Failed cases are left out."""
    records, verified = [], set()
    for given in ScopeRuns.all(runs):
        record = given.merged().record
        if not record.columns:
            raise GateError("every benchmark failed, so there is nothing to record; mend the harness first")
        name = commit or record.commit
        known = project.repository.git.commit(name or "HEAD") if project.repository else None
        verified |= {known} if known else set()
        records.append(replace(record, commit=known or name))
    return project.store.add(records, verified, push=push, waiting=pull)

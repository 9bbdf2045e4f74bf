"""The stored runs that a command works on."""

from collections.abc import Sequence

from gate.commands.project import Project
from gate.git import Lineage
from gate.model import Record, Run


def for_runs(project: Project, runs: Sequence[Run], lineage: Lineage | None) -> list[Record]:
    """The history to judge these runs against, oldest first."""
    from gate.stats import WINDOW

    parts = dict.fromkeys((run.suite, run.machine) for run in runs)
    found = {id(r): r for suite, machine in parts for r in project.store.baseline(suite, machine, lineage, WINDOW)}
    history = list(found.values())
    if len(parts) > 1:
        # Runs without a machine are shared, and must not come after the own runs of a machine that has many.
        history.sort(key=lambda record: record.machine is not None)
    if any(sum((r.suite, r.machine) == part for r in history) < WINDOW for part in parts):
        history += project.store.elsewhere(parts)
    return history


def everything(project: Project) -> list[Record]:
    """The whole history of this branch, oldest first, within the chosen suite and machine."""
    suite, machine = project.options.suite, project.options.machine
    records = project.store.everything(project.lineage())
    return [r for r in records if suite in (None, r.suite) and (not machine or r.machine in (machine, None))]

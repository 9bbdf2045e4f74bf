"""A change that edits its benchmarks is compared a second time, with the head's benchmarks on the base's code."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from gate import trees
from gate.affected.edits import Edits
from gate.commands.comparing import AgainstBase, Findings, is_fault_of_base
from gate.commands.project import Project
from gate.measure.first_runs import FirstRuns
from gate.measure.schedule import Allowance
from gate.model import GateError, Run
from gate.model.listing import some
from gate.model.rounds import CaseId
from gate.model.verdict import Verdict
from gate.status import note


def compare_again(
    project: Project,
    found: Findings,
    first: FirstRuns,
    plain: AgainstBase,
    edits: Edits,
    allowance: Allowance,
    stack: ExitStack,
) -> AgainstBase | None:
    """Judge by that comparison wherever it can be made. `plain` is the one with the base as it is."""
    before = found.verdict()
    if not (wanted := edits.cases_to_compare(first.head.cases, before)):
        return None
    note("this change edits its benchmarks; running the head's on the base's code")
    shared = [id_ for id_ in wanted if id_ in plain.base.cases]
    tree, tree_files = None, None
    for files, ids in _attempts(edits, list(first.head.cases), wanted, shared):
        again = Findings(found.judge, found.context, [_without_obstacles(run) for run in found.runs])
        again.forget_base()
        try:
            if files != tree_files:
                tree, tree_files = None, files
                change, plan = edits.change, first.head.launch.plan
                tree = stack.enter_context(trees.checked_out(change.repository, change.base, plan, files))
            if tree:
                comparison = AgainstBase(project, again, first.against(tree, ids), wanted)
                comparison.settle(allowance, files)
                tree.verify()
                _adopt(found, again, before, edits, shared)
                return comparison
        except GateError as error:
            # The head has shown that it runs, so if it fails here, the choice of cases is at fault.
            if not is_fault_of_base(error, None):
                raise
            note(f"the head's benchmarks did not run on the base's code: {error}")
    _adopt(found, Findings(found.judge, replace(found.context, rounds={}), found.runs), before, edits, shared)
    return None


def _attempts(
    edits: Edits, every: Sequence[CaseId], wanted: Sequence[CaseId], shared: Sequence[CaseId]
) -> Iterator[tuple[Mapping[str, Path | None], Sequence[CaseId]]]:
    """The files to replace and the cases to run, where none means all. A new case or file may need a new API."""
    if len(wanted) < len(every):
        yield edits.files, wanted
    yield edits.files, ()
    if shared and len(shared) < len(wanted):
        yield edits.files, shared
    if shared and edits.without_new_files and edits.without_new_files != edits.files:
        yield edits.without_new_files, shared


def _adopt(found: Findings, again: Findings, before: Verdict, edits: Edits, shared: Sequence[CaseId]) -> None:
    """Take over what the second comparison measured, and say what follows from it."""
    rounds = dict(again.context.rounds)
    uncompared = [id_.name for id_ in shared if id_ not in rounds and id_.metric is None]
    if rounds:
        # A slight doubt may be about code in a benchmark's file, which the second comparison cannot see.
        passing = {case.id for case in again.verdict().cases if case.passed}
        for case in before.cases:
            if case.status == "suspect" and not case.blocks and case.id in passing:
                rounds.pop(case.id, None)
    found.runs = [_merged(old, new, rounds) for old, new in zip(found.runs, again.runs, strict=True)]
    found.update(rounds={**found.context.rounds, **rounds}, warnings=again.context.warnings, explains_edits=True)
    files, after = some(edits.names), found.verdict()
    if uncompared or not again.context.rounds:
        which = f" for {some(uncompared)}" if uncompared else ""
        found.warn(
            f"This change edits its benchmarks ({files}), and the base's code cannot run the new version{which}. "
            "There, each side ran its own version, so the two may not have done the same work."
        )
        if uncompared and edits.alter_old_work:
            reason = (
                f"This change alters its benchmarks ({files}), and the base's code cannot run the new version. "
                "Check that they still do as much work as before."
            )
            found.update(needs_person=(*found.context.needs_person, reason))
    else:
        found.warn(f"This change edits its benchmarks ({files}), so the base's code was measured with the new version.")
    cleared = {case.id for case in before.cases if case.blocks} - {case.id for case in after.cases if case.blocks}
    if cleared or (before.needs_person and not after.needs_person and not after.stops_merge):
        reason = (
            f"This change passes only because its edits to {files} were applied to the base too. "
            "Check that they change the benchmarks alone, and not the code that is timed."
        )
        found.update(needs_person=(*found.context.needs_person, reason))


def _merged(old: Run, new: Run, ids: Mapping[CaseId, object]) -> Run:
    pairs = zip(old.cases, new.cases, strict=True)
    return replace(old, cases=tuple(second if CaseId(old.suite, *own.key) in ids else own for own, second in pairs))


def _without_obstacles(run: Run) -> Run:
    return replace(run, cases=tuple(replace(case, base_obstacle=None) for case in run.cases))

"""Run the harness and judge it, measuring again before anything blocks."""

from contextlib import ExitStack
from dataclasses import replace

from gate.commands.check import check
from gate.commands.project import Project
from gate.judge.context import Context
from gate.measure import Plan, trees
from gate.measure.harness import run_harness, set_up
from gate.measure.process import interruptible
from gate.model import GateError, Run, Verdict
from gate.model.group import Group, with_base


def run(
    project: Project, plan: Plan, *, commit: str | None = None, base: str | None = None, context: Context | None = None
) -> tuple[list[Run], Verdict]:
    """Every attempt's runs, and the verdict on all of them together."""
    context = context or Context()
    repository = project.repository
    with interruptible(), ExitStack() as stack:
        head, other = stack.enter_context(trees.working_tree(repository, plan)), None
        if plan.against:
            if repository is None:
                raise GateError("against: this folder is not in a git repository; run it in the project's checkout")
            other = stack.enter_context(
                trees.checked_out(repository, trees.resolve_base(repository, plan.against), plan)
            )
            context = replace(context, base_commit=other.commit)
        set_up(plan, head)
        runs: list[Run] = []
        most = 3 if plan.retries is None else plan.retries + 1
        for attempt in range(1, most + 1):
            heads = run_harness(plan, project.inputs, head)
            if other:
                try:
                    if attempt == 1:
                        set_up(plan, other)
                    for group in Group.all(run_harness(plan, project.inputs, other)):
                        heads = [with_base(each, group.merged()) for each in heads]
                    other.verify()
                except trees.WrongCodeError:
                    raise
                except GateError as error:
                    other, context = None, replace(context, base_failure=str(error))
            runs += heads
            if other and attempt == 1 < most:
                continue
            verdict = check(project, runs, commit=commit, base=base, context=context)
            if not any(case.status in ("suspect", "slower", "over-limit") for case in verdict.cases):
                break
        return runs, verdict

"""Runs of the harness that measure only some cases."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gate.harnesses import shell
from gate.harnesses.protocol import Selection
from gate.inputs import Inputs
from gate.measure.harness import run_harness
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.model import Case, GateError, Run
from gate.model.rounds import CaseId
from gate.trees import WrongCodeError

CASES = "SPEED_GATE_CASES"


@contextmanager
def cases_file(cases: Sequence[Case]) -> Iterator[dict[str, str]]:
    """The variable that names a file of these cases' names."""
    with tempfile.TemporaryDirectory(prefix="speed-gate-") as folder:
        path = Path(folder, "cases.txt")
        path.write_text("".join(f"{case.name}\n" for case in cases), encoding="utf-8")
        yield {CASES: str(path)}


@contextmanager
def narrowed(plan: Plan, side: Side, ids: Sequence[CaseId]) -> Iterator[tuple[Plan, dict[str, str]]]:
    """The plan and the variables that run these cases: by the harness's own filter, and through SPEED_GATE_CASES."""
    cases = side.main_cases(ids)
    command, added = plan.command, {}
    if side.harness and side.harness.select:
        simple = shell.simple(command)
        # An opaque command stands as one word, for the harnesses that the environment can narrow.
        words = simple.words if simple else [str(command)]
        selection = side.harness.select(words, cases) or Selection(words)
        if simple and list(selection.words) != list(words):
            command = simple._replace(words=selection.words).command()
        command = shell.keeping(selection.additions, command)
        added = shell.variables(selection.additions, side.tree.env)
    with cases_file(cases) as variable:
        yield replace(plan, command=command), added | variable


class Rerunner:
    """Runs the harness again for some cases, and whole from then on if narrowing it ever goes wrong."""

    def __init__(self, plan: Plan, inputs: Inputs) -> None:
        self._plan, self._inputs = plan, inputs
        self.narrows = True

    def run(self, side: Side, ids: Sequence[CaseId], *, quiet: bool = True) -> list[Run]:
        """Results that hold these cases, and perhaps others."""
        plan = replace(self._plan, timeout=side.patience(self._plan))
        if not self.narrows or (side.is_whole and len(side.main_cases(ids)) == len(side.main_cases(side.cases))):
            return run_harness(plan, self._inputs, side.tree, quiet=quiet)
        try:
            with narrowed(plan, side, ids) as (narrow, variables):
                runs = run_harness(narrow, self._inputs, side.tree, env=variables, quiet=quiet)
            if side.recognise(runs).keys() >= set(ids):
                return runs
        except WrongCodeError:
            raise
        except GateError:
            pass  # If the fault is not the filter's, the whole run will show it too.
        runs = run_harness(plan, self._inputs, side.tree, quiet=quiet)
        self.narrows = False
        return runs

"""One run of the user's command in one tree: for all cases or for some, alone or beside the other side."""

import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gate.harnesses import shell
from gate.harnesses.protocol import Addition, Harness, Selection
from gate.inputs import Inputs
from gate.measure import tuning
from gate.measure.plan import Plan
from gate.model import Case, GateError, Run
from gate.process import Command, Process, Program, started
from gate.trees import Tree, WrongCodeError
from gate.trees.results import result_files

_PAGE_BYTES = 4096


class SideError(GateError):
    """The harness failed in one of the two trees."""

    def __init__(self, tree: Tree, error: GateError) -> None:
        super().__init__(str(error))
        self.tree = tree


class Output(NamedTuple):
    """What one run of the command gave."""

    runs: list[Run]
    seconds: float
    """Its own time, without the waits for the other side."""
    busy: float = 1.0
    """Its CPU time as a share of `seconds`, if it ran alone."""


class Running(NamedTuple):
    """A command that has been started."""

    process: Process
    results: Callable[[], list[Run]]
    """Waits for its end, and reads what it measured."""


@dataclass(frozen=True)
class Launch:
    """How to start the command."""

    plan: Plan
    inputs: Inputs
    tree: Tree
    harness: Harness
    timeout_seconds: float | None
    cases: Sequence[Case] = ()
    """Those to run; none means all. More may run."""
    affected: Sequence[str] = ()
    """The names of the only cases that the change can affect, where those are known before the first run."""
    additions: Sequence[Addition] = ()
    """More variables, for a plug-in of the harness."""
    command_in: Callable[[Tree], Command] | None = None
    """Gives a tree's command, if that is a shorter form of the user's."""
    expected: Sequence[Case] = ()
    """All of the head's benchmarks in their order, once they are known."""
    slice_seconds: float = tuning.SLICE_SECONDS
    """If it runs in time slices."""
    first: bool = False
    """It is the tree's first run, whose results stay for the user."""
    quiet: bool = True
    """Its output is shown only if it fails."""
    compared: bool = False
    """It is only for a round, so its code and its stack may be placed anew."""
    wrap: Callable[[Program], Program] | None = None
    """A last change to the program, such as putting it under a profiler."""

    @property
    def command(self) -> Command:
        """Before it is narrowed to `cases`."""
        return self.command_in(self.tree) if self.command_in else self.plan.command

    def run(self) -> Output:
        """Run it alone, to its end."""
        start, used = time.monotonic(), _children_seconds()
        with self.started() as running:
            runs = running.results()
        seconds = time.monotonic() - start
        return Output(runs, seconds, (_children_seconds() - used) / seconds)

    @contextmanager
    def started(self, turns: Path | None = None) -> Iterator[Running]:
        """Start it. Given a folder with the pipes for turns, it gets the harness's plug-in that waits for them."""
        plan, tree = self.plan, self.tree
        with ExitStack() as stack:
            folder = turns or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="speed-gate-")))
            with self._blamed():
                others = shell.outputs(plan.command)
                files = stack.enter_context(result_files(tree, plan.results, first=self.first, others=others))
                program, echo = self.program(folder, waits=bool(turns)), None if self.quiet else plan.log
                process = stack.enter_context(started(program, echo=echo, capture=not plan.results))

            def results() -> list[Run]:
                with self._blamed():
                    output = process.wait(self.timeout_seconds)
                    written = files.written() if plan.results else {"the output": output}
                    return [self.inputs.parse(tree.as_in_checkout(data), source) for source, data in written.items()]

            yield Running(process, results)

    def program(self, folder: Path, *, waits: bool = False) -> Program:
        """The command with all that this run adds to it. `folder` must be empty, and last as long as the run."""
        command, additions = self._narrowed(folder)
        additions += self.additions if self.harness.hook else ()
        if self.harness.hook and (waits or not self.first or additions):
            additions += [*self.harness.hook(folder), Addition("SPEED_GATE_TURNS", str(folder))]
            if self.first:
                (folder / "first").touch()
        if self.compared:
            # The size of the environment decides where the stack lies. A random size favours neither side.
            additions.append(Addition("SPEED_GATE_PADDING", "x" * random.randrange(_PAGE_BYTES)))
            if self.harness.for_rounds:
                additions += self.harness.for_rounds(self.tree.program(command), folder)
        program = self.tree.program(shell.keeping(additions, command), shell.variables(additions, self.tree.env))
        return self.wrap(program) if self.wrap else program

    def _narrowed(self, folder: Path) -> tuple[Command, list[Addition]]:
        """By the harness's own filter, and by a file of names for a plug-in or a home-made harness."""
        command = self.command
        if not (wanted := [case.name for case in self.cases] or self.affected):
            return command, []
        names = folder / "cases.txt"
        # A name may hold the checkout's path, which is another in this tree.
        names.write_text("".join(f"{name}\n" for name in self.tree.own(wanted)), encoding="utf-8")
        simple = shell.simple(command)
        # A line that needs a shell stands as one word. Some harnesses can still be narrowed by a variable.
        words = simple.words if simple else [str(command)]
        # A filter needs to know how the harness itself names a case, which only its results tell.
        select = self.harness.select if self.cases else None
        selection = (select and select(words, self.cases)) or Selection(words)
        if simple and list(selection.words) != list(words):
            command = simple._replace(words=selection.words).command()
        return command, [*selection.additions, Addition("SPEED_GATE_CASES", str(names))]

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except WrongCodeError:
            raise
        except GateError as error:
            raise SideError(self.tree, error) from None


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system

"""One run of the user's harness in one tree."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, TextIO

from gate.inputs import Inputs
from gate.measure.plan import Plan
from gate.measure.process import Process, started
from gate.measure.results import ResultFiles
from gate.measure.trees import Tree, WrongCodeError
from gate.model import GateError, Run


class Running(NamedTuple):
    """A harness that has been started."""

    process: Process
    results: Callable[[], list[Run]]
    """Waits for its end, and reads what it measured."""


def set_up(plan: Plan, tree: Tree) -> None:
    """Make a tree ready to be measured: run the plan's `setup`, and build what it leaves to the head's installation."""
    isolation = tree.isolation
    if isolation:
        isolation.before_setup()
    if plan.setup:
        # A database or a compiler's server that `setup` starts is there for the harness.
        with started(plan.setup, tree, echo=_echo(plan), spare_daemons=True) as process:
            process.wait(plan.timeout)
    if isolation is None:
        return
    isolation.after_setup()
    for command in isolation.python.installs(tree.folder) if isolation.python else ():
        try:
            with started(command, tree) as process:
                process.wait(plan.timeout)
        except GateError as error:
            raise WrongCodeError(
                "the base would run the head's build of the project; build each side with `setup`, "
                f"as in --setup 'python -m pip install -e .'. Without it, {error}"
            ) from None


def run_harness(
    plan: Plan, inputs: Inputs, tree: Tree, *, env: Mapping[str, str] | None = None, quiet: bool = False
) -> list[Run]:
    """Run the plan's command to its end, and read what it measured."""
    with started_harness(plan, inputs, tree, env=env, quiet=quiet) as running:
        return running.results()


@contextmanager
def started_harness(
    plan: Plan, inputs: Inputs, tree: Tree, *, env: Mapping[str, str] | None = None, quiet: bool = False
) -> Iterator[Running]:
    """Start the plan's command. With `quiet`, its output is shown only if it fails."""
    files = ResultFiles(tree.own(plan.results), tree.folder)
    echo = None if quiet else _echo(plan)
    with started(plan.command, tree, env=env, echo=echo, capture=not plan.results) as process:

        def results() -> list[Run]:
            try:
                output = process.wait(plan.timeout)
            except BaseException:
                files.discard()
                raise
            written = files.written() if plan.results else {"the output": output}
            return [inputs.parse(tree.as_in_checkout(data), source) for source, data in written.items()]

        yield Running(process, results)


def shares_results(plan: Plan, tree: Tree) -> bool:
    """Whether the results lie outside the tree, where two sides that ran at once would write the same file."""
    return any(not (tree.folder / name).resolve().is_relative_to(tree.root) for name in tree.own(plan.results))


def _echo(plan: Plan) -> TextIO:
    return sys.stderr if plan.keep_stdout_clean else sys.stdout

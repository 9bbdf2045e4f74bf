"""One run of the user's harness in one tree."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from gate.harnesses import shell
from gate.inputs import Inputs
from gate.measure.plan import Plan
from gate.model import Run
from gate.process import Process, started
from gate.trees import Tree
from gate.trees.results import result_files


class Running(NamedTuple):
    """A harness that has been started."""

    process: Process
    results: Callable[[], list[Run]]
    """Waits for its end, and reads what it measured."""


def run_harness(
    plan: Plan,
    inputs: Inputs,
    tree: Tree,
    *,
    env: Mapping[str, str] | None = None,
    quiet: bool = False,
    first: bool = False,
) -> list[Run]:
    """Run the plan's command to its end, and read what it measured."""
    with started_harness(plan, inputs, tree, env=env, quiet=quiet, first=first) as running:
        return running.results()


@contextmanager
def started_harness(
    plan: Plan,
    inputs: Inputs,
    tree: Tree,
    *,
    env: Mapping[str, str] | None = None,
    quiet: bool = False,
    first: bool = False,
) -> Iterator[Running]:
    """Start the plan's command. With `quiet`, its output is shown only if it fails."""
    others, echo = shell.outputs(plan.command), None if quiet else plan.log
    with (
        result_files(tree, plan.results, first=first, others=others) as files,
        started(tree.program(plan.command, env), echo=echo, capture=not plan.results) as process,
    ):

        def results() -> list[Run]:
            output = process.wait(plan.timeout)
            written = files.written() if plan.results else {"the output": output}
            return [inputs.parse(tree.as_in_checkout(data), source) for source, data in written.items()]

        yield Running(process, results)


def shares_results(plan: Plan, tree: Tree) -> bool:
    """Whether the results lie outside the tree, where two sides that ran at once would write the same file."""
    return any(not (tree.folder / name).resolve().is_relative_to(tree.root) for name in tree.own(plan.results))

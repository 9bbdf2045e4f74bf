"""One run of the user's harness in one tree."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from gate.inputs import Inputs, matching
from gate.measure.plan import Plan
from gate.measure.process import Process, started
from gate.measure.trees import Tree
from gate.model import GateError, Run


class Running(NamedTuple):
    """A harness that has been started."""

    process: Process
    results: Callable[[], list[Run]]
    """Waits for its end, and reads what it measured."""


def set_up(plan: Plan, tree: Tree) -> None:
    """Run the plan's `setup`, if it has one."""
    if plan.setup:
        with started(plan.setup, tree, echo=_echo(plan)) as process:
            process.wait(None)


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
    for name in plan.results:
        if (tree.folder / name).is_file():
            (tree.folder / name).unlink()
    # A glob may also match the user's older results, which are neither deleted nor judged.
    before = _stamps(plan, tree)
    with started(plan.command, tree, env=env, echo=None if quiet else _echo(plan), capture=not plan.results) as process:

        def results() -> list[Run]:
            try:
                output = process.wait(plan.timeout)
            except BaseException:
                for path in _written(plan, tree, before):
                    path.unlink(missing_ok=True)
                raise
            if not plan.results:
                return [inputs.parse(output, "the output")]
            written = _written(plan, tree, before)
            for name in plan.results:
                if not set(matching(name, tree.folder)) & set(written):
                    raise GateError(f"{name}: the command did not write it; name the file that the harness writes")
            return [inputs.read_one(path) for path in written]

        yield Running(process, results)


def _echo(plan: Plan) -> TextIO:
    return sys.stderr if plan.keep_stdout_clean else sys.stdout


def _stamps(plan: Plan, tree: Tree) -> dict[Path, tuple[int, int, int]]:
    found = {path: path.stat() for name in plan.results for path in matching(name, tree.folder)}
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in found.items()}


def _written(plan: Plan, tree: Tree, before: dict[Path, tuple[int, int, int]]) -> list[Path]:
    return [path for path, stamp in _stamps(plan, tree).items() if before.get(path) != stamp]

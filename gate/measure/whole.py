"""Rounds for any harness: each side runs the user's command once."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gate.inputs import Inputs
from gate.measure import cores
from gate.measure.harness import shares_results, started_harness
from gate.measure.narrowing import Rerunner, narrowed
from gate.measure.plan import Plan
from gate.measure.sides import Side, SideError
from gate.model import GateError, Run
from gate.model.rounds import CaseId, Method, Round
from gate.process import Process
from gate.trees import WrongCodeError

_SWAP_SECONDS = 0.004
_SWAPS_PER_SEARCH = 10


def alternating(rerunner: Rerunner, order: Sequence[Side], ids: Sequence[CaseId]) -> dict[Side, list[Run]]:
    """One side, then the other."""
    runs = {}
    for side in order:
        with _blamed_on(side):
            runs[side] = rerunner.run(side, ids)
    return runs


def check_together(plan: Plan, side: Side) -> None:
    """Refuse to run both sides at once where that cannot work."""
    if len(cores.allowed()) < 2:
        raise GateError("the method 'together' needs Linux and two cores; leave the method out")
    if shares_results(plan, side.tree):
        raise GateError("with the method 'together', both sides would write one results file; keep it in the checkout")


def together(plan: Plan, inputs: Inputs, order: Sequence[Side], ids: Sequence[CaseId]) -> dict[Side, list[Run]]:
    """Both at once, each on half of the cores. They swap halves every few milliseconds, and so share their luck."""
    with ExitStack() as stack:
        running = {}
        for side in order:
            narrow, variables = stack.enter_context(narrowed(plan, side, ids))
            running[side] = stack.enter_context(started_harness(narrow, inputs, side.tree, env=variables, quiet=True))
        _swap_until_done([each.process for each in running.values()], max(side.patience(plan) for side in order))
        return {side: each.results() for side, each in running.items()}


def paired(base: Side, head: Side, runs: dict[Side, list[Run]], method: Method) -> dict[CaseId, Round]:
    """The round of each case that both runs hold."""
    bases, heads = base.recognise(runs[base]), head.recognise(runs[head])
    return {id_: each for id_ in heads if id_ in bases and (each := Round.of(bases[id_], heads[id_], method))}


def _swap_until_done(processes: list[Process], patience: float) -> None:
    allowed = cores.allowed()
    half = len(allowed) // 2
    halves = [allowed[:half], allowed[half : 2 * half]]
    deadline = time.monotonic() + patience
    while late := [process for process in processes if process.running]:
        if time.monotonic() > deadline:
            raise late[0].overdue(patience)
        families = [_threads(process.pid) for process in processes]
        for _ in range(_SWAPS_PER_SEARCH):
            halves.reverse()
            # The side that moves first waits for a moment on the other's core.
            for side in random.sample((0, 1), 2):
                for thread in families[side]:
                    cores.confine(thread, halves[side])
            time.sleep(_SWAP_SECONDS)


def _threads(pid: int) -> list[int]:
    """Of a process and its descendants. psutil would read every process of the machine, and take a side's time."""
    found = []
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            found.append(int(task.name))
            for child in (task / "children").read_text().split():
                found += _threads(int(child))
    return found


@contextmanager
def _blamed_on(side: Side) -> Iterator[None]:
    try:
        yield
    except WrongCodeError:
        raise
    except GateError as error:
        raise SideError(side.tree, error) from None

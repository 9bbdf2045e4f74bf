"""Both sides at once, each on half of the cores. They swap halves every few milliseconds, and so share their luck."""

import math
import random
import time
from collections.abc import Sequence
from contextlib import ExitStack

from gate.measure.launch import Launch, Output, SideError
from gate.measure.methods import cores, threads
from gate.measure.methods.collisions import Collisions
from gate.measure.methods.protocol import Method
from gate.model import GateError

_SWAP_SECONDS = 0.004
_SWAPS_PER_SEARCH = 10


def _run(launches: Sequence[Launch]) -> list[Output]:
    allowed, start = cores.allowed(), time.monotonic()
    if not (half := len(allowed) // 2):
        raise GateError("the method 'together' needs Linux and two cores; leave the method out")
    halves = [allowed[:half], allowed[half : 2 * half]]
    timeout = max(launch.timeout_seconds or math.inf for launch in launches)
    with ExitStack() as stack:
        collisions = Collisions(launches)
        sides = [stack.enter_context(launch.started()) for launch in launches]
        while late := [index for index, side in enumerate(sides) if side.process.running]:
            if time.monotonic() - start > timeout:
                raise SideError(launches[late[0]].tree, sides[late[0]].process.overdue(timeout))
            families = [threads.of_family(side.process.pid) for side in sides]
            collisions.look([side.process for side in sides])
            for _ in range(_SWAPS_PER_SEARCH):
                halves.reverse()
                # The side that moves first waits for a moment on the other's core.
                for side in random.sample((0, 1), 2):
                    for thread in families[side]:
                        cores.confine(thread.id, halves[side])
                time.sleep(_SWAP_SECONDS)
        collisions.finish()
        return [Output(side.results(), time.monotonic() - start) for side in sides]


METHOD = Method("together", _run)

"""Starts a harness's executable directly, with none of the user's command around it."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO

from gate.harnesses.turns import Launcher, NoTurnsError, Program, Site
from gate.measure import cores
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.measure.site import TreeSite


@contextmanager
def launched(
    program: Program, core: int | None, output: IO[bytes] | int, *, confined: bool = False
) -> Iterator["subprocess.Popen[bytes]"]:
    """A turn's process, started with none of the delay that would part it from the other side's turn."""
    allowed = cores.allowed()
    if confined and core is not None:
        cores.confine(0, {core})  # Inherited, it holds for every thread from the start.
    try:
        child = subprocess.Popen(
            program.words,
            cwd=program.folder,
            env=program.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise NoTurnsError(f"its executable does not start ({error.strerror})") from None
    finally:
        if confined:
            cores.confine(0, allowed)
    with child:
        try:
            cores.nudge(child.pid, None if confined else core)
            yield child
        finally:
            send(child, signal.SIGKILL)


def send(child: "subprocess.Popen[bytes]", number: int) -> None:
    """Signal a launched process and all that it started."""
    with suppress(OSError):
        os.killpg(child.pid, number)


def padded(program: Program, length: int) -> Program:
    """The size of the environment decides where the stack lies. Drawn anew, that favours neither side."""
    return program._replace(environment={**program.environment, "SPEED_GATE_PADDING": "x" * length})


class Launchers:
    """Prepares each side once, or again on request."""

    def __init__(
        self, plan: Plan, prepare: Callable[[Site], Launcher], only_builds: Callable[[Site], bool] = lambda _: False
    ) -> None:
        self._plan, self._prepare, self._only_builds = plan, prepare, only_builds
        self._sites: dict[Side, TreeSite] = {}
        self._launchers: dict[Side, Launcher] = {}

    def of(self, sides: Sequence[Side], *, afresh: bool = False) -> dict[Side, Launcher]:
        """What launches each side's cases."""
        wanted = [side for side in sides if afresh or side not in self._launchers]
        for side in wanted:
            if side in self._sites:
                self._sites[side].close()
            self._sites[side] = TreeSite(self._plan, side)
        sites = [self._sites[side] for side in wanted]
        with ThreadPoolExecutor() as pool:
            prepared = (pool.map if all(map(self._only_builds, sites)) else map)(self._prepare, sites)
            self._launchers.update(zip(wanted, prepared, strict=True))
        return {side: self._launchers[side] for side in sides}

    def close(self) -> None:
        """Remove all that was captured."""
        for site in self._sites.values():
            site.close()

"""Both sides run the user's command, and a plug-in in each waits between two samples until it has its turn.

The waits are outside the timing, so the numbers are those of a plain run. Between cases, both sides run at once.
A side writes lines of JSON to the pipe `ask` in its folder. After each line but the first kind, it waits for one byte
on the pipe `go`:

- `{"names": [...]}` lists the cases that are to come.
- `{"name": ..., "progress": ..., "thread": ...}` asks for a turn. `progress`, from 0 to 1, is optional.
- `{"thread": ...}` says that it has finished its case.
"""

import json
import math
import os
import select
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gate.measure import tuning
from gate.measure.launch import Launch, Output, SideError
from gate.measure.methods import cores, threads
from gate.measure.methods.collisions import Collisions
from gate.measure.methods.order import Position, next_to_run
from gate.measure.methods.protocol import CollisionError, Method, UnsuitableError

_POLL_SECONDS = 0.01
# A side that does nothing for this much longer than the other side has run is taken to wait for that side.
_LOCKED_SECONDS = 5.0
# The system counts CPU time in hundredths of a second, so less than this says nothing.
_LEAST_WORK_SECONDS = 0.15


class NotLoadedError(UnsuitableError):
    """A side ran to its end without asking for a turn. If it ran alone, `output` is a plain run of it."""

    def __init__(self, output: Output | None) -> None:
        super().__init__("the command does not load the gate's plug-in; tox and `python -I` do not")
        self.output = output


def _run(launches: Sequence[Launch]) -> list[Output]:
    core, collisions = cores.draw(), Collisions(launches)
    with ExitStack() as stack:
        sides = [_Side(stack, launches[0], core)]
        if launches[0].first:
            # Until it asks, nothing shows that the two sides will take turns.
            _until_all_wait(sides)
        if not sides[0].position.ended:
            sides.append(_Side(stack, launches[1], core))
            with cores.away_from(core):
                _give_turns(sides, collisions)
        outputs = [side.output() for side in sides]
    if len(sides) == 1:
        raise NotLoadedError(outputs[0])
    collisions.finish()
    if launches[0].first and any(case.error for output in outputs for run in output.runs for case in run.cases):
        raise CollisionError("a benchmark fails while the other side is alive")
    if not all(side.has_asked for side in sides):
        raise NotLoadedError(None)
    return outputs


def _give_turns(sides: Sequence["_Side"], collisions: Collisions) -> None:
    while _until_all_wait(sides):
        if all(side.position.name for side in sides):
            # A fixture may start a server for just one case.
            case_begins = not any(side.position.begun for side in sides)
            collisions.look([side.running.process for side in sides], now=case_begins)
        for index in next_to_run([side.position for side in sides]):
            sides[index].go()


def _until_all_wait(sides: Sequence["_Side"]) -> bool:
    """False if all have ended."""
    while free := [side for side in sides if side.is_free]:
        ready, _, _ = select.select([side.ask for side in free], [], [], _POLL_SECONDS)
        for side in free:
            if side.ask in ready:
                side.read()
            else:
                side.check_alive(next((other for other in sides if other.is_waiting), None))
    return not all(side.position.ended for side in sides)


class _Side:
    """One side's process, and the gate's ends of its pipes."""

    def __init__(self, stack: ExitStack, launch: Launch, core: int | None) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="speed-gate-"))).resolve()
        self.ask, self._go = (_pipe(stack, folder / name) for name in ("ask", "go"))
        self.running = stack.enter_context(launch.started(folder))
        self._launch, self._core, self._unread, self._thread = launch, core, b"", 0
        self.position = Position()
        self.is_free, self.has_asked = True, False
        self._seconds, self._since = 0.0, time.perf_counter()
        self._last_work = self._since
        self._cpu_at_rest = self._waited = self._worked_meanwhile = 0.0

    def go(self) -> None:
        """Let it run until it asks again."""
        if self.position.begun:
            self._waited += time.perf_counter() - self._since
            self._worked_meanwhile += threads.cpu_seconds(self._thread) - self._cpu_at_rest
        self.is_free = True
        self._since = self._last_work = time.perf_counter()
        self.position.begun = self.position.name is not None
        with cores.waking_on(self._core, self._thread if self.position.begun else 0):
            os.write(self._go, b".")

    def read(self) -> None:
        """Take in what it has written."""
        *lines, self._unread = (self._unread + os.read(self.ask, 2**16)).split(b"\n")
        for line in lines:
            try:
                self._take(json.loads(self._launch.tree.as_in_checkout(line)))
            except (TypeError, ValueError) as error:
                raise UnsuitableError("several of its processes measure at the same time") from error

    @property
    def is_waiting(self) -> bool:
        """Whether it waits for the gate."""
        return not self.is_free and not self.position.ended

    def check_alive(self, waiting: "_Side | None") -> None:
        """Notice that it has ended or hangs, perhaps on a lock that the `waiting` side holds."""
        timeout, now = self._launch.timeout_seconds or math.inf, time.perf_counter()
        if waiting is None or (now - self._last_work > _LOCKED_SECONDS / 10 and self._is_working):
            self._last_work = now
        elif now - self._last_work > _LOCKED_SECONDS + waiting._seconds:
            raise CollisionError("a side hangs while the other is alive")
        if not self.running.process.running:
            self._stop_clock()
            self.position.ended, self.position.name = True, None
        elif self._seconds + now - self._since > timeout:
            raise SideError(self._launch.tree, self.running.process.overdue(timeout))

    def output(self) -> Output:
        """What it measured."""
        return Output(self.running.results(), self._seconds)

    @property
    def _is_working(self) -> bool:
        return any(thread.runnable for thread in threads.of_family(self.running.process.pid))

    def _take(self, message: dict[str, Any]) -> None:
        if "names" in message:
            self.position.coming = set(message["names"])
            return
        thread, name = int(message["thread"]), message.get("name")
        if not self.is_free:
            raise ValueError("two processes wait")
        self.position.seconds += self._stop_clock()
        self.has_asked, self._thread, self._cpu_at_rest = True, thread, threads.cpu_seconds(thread)
        if name and self.position.name == name:
            self.position.progress = message.get("progress")
        elif name:
            self.position.arrive(name)
            self._waited = self._worked_meanwhile = 0.0
        else:
            self.position.name, self.position.begun = None, False
            if self._worked_meanwhile > max(tuning.MOST_WORK_WHILE_WAITING * self._waited, _LEAST_WORK_SECONDS):
                raise UnsuitableError("its other threads work on while it waits")

    def _stop_clock(self) -> float:
        seconds = time.perf_counter() - self._since
        self._seconds, self._since, self.is_free = self._seconds + seconds, self._since + seconds, False
        return seconds


def _pipe(stack: ExitStack, path: Path) -> int:
    os.mkfifo(path, 0o600)
    # Opened for both directions, it does not wait for the other end, and stays open between that side's processes.
    pipe = os.open(path, os.O_RDWR)
    stack.callback(os.close, pipe)
    return pipe


METHOD = Method("lockstep", _run)

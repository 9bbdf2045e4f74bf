"""Both sides run the user's command, and signals let only one of them run at a time, for a few milliseconds.

It needs nothing from the harness. A stopped side's clock runs on, so both sides' numbers are about doubled, and only
their ratio is used. That holds only for work on the processor: a sleep or a disk goes on while its side is stopped.
"""

import math
import os
import random
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from gate.measure import tuning
from gate.measure.launch import Launch, Output, Running, SideError
from gate.measure.methods import cores, threads
from gate.measure.methods.collisions import Collisions
from gate.measure.methods.protocol import MaybeUnsuitableError, Method, UnsuitableError
from gate.measure.methods.shared_core import SharedCore
from gate.process import killed_with_the_gate

WAITS = "it spends time waiting, as for a sleep or a disk"
_LONGEST_IDLE_HOLD_SECONDS = 0.25
_IDLE_BY_CHANCE_SECONDS = 0.015


def _run(launches: Sequence[Launch]) -> list[Output]:
    core, least = cores.draw(), launches[0].slice_seconds
    with ExitStack() as stack:
        collisions, watch = Collisions(launches), stack.enter_context(killed_with_the_gate())
        sides: list[_Side] = []
        for launch in launches:
            running = stack.enter_context(launch.started())
            sides.append(stack.enter_context(closing(_Side(launch, running, core, watch))))
        processes = [side.running.process for side in sides]
        with cores.away_from(core):
            while any(process.running for process in processes):
                seconds = max(least, *(side.thread_count * tuning.SLICE_SECONDS_PER_THREAD for side in sides))
                # A varying length keeps the slices from falling into step with the benchmark's calls.
                target = max(side.given for side in sides) + seconds * random.uniform(0.6, 1.4)
                for side, other in zip(sides, reversed(sides), strict=True):
                    side.run_until(target, other)
                collisions.look(processes)
        collisions.finish()
        outputs = [Output(side.running.results(), side.alive) for side in sides]
    # Waits that both sides share, as at start-up, leave the ratio alone.
    margin = max(3 * least, _IDLE_BY_CHANCE_SECONDS)
    unequal = abs(sides[0].idle - sides[1].idle) > tuning.MOST_IDLE_DIFFERENCE * sides[0].alive + margin
    if unequal or any(side.idle > tuning.MOST_IDLE_SHARE * side.alive for side in sides):
        is_brief = max(side.idle for side in sides) < tuning.LONGEST_STALL_SECONDS
        raise (MaybeUnsuitableError if is_brief else UnsuitableError)(WAITS)
    return outputs


class _Side:
    """One side's processes, which are stopped except during their slices."""

    def __init__(self, launch: Launch, running: Running, core: int | None, watch: Callable[[int], None]) -> None:
        from gate.measure.methods.pacing import Pacer  # It needs a module that Windows lacks.

        self._launch, self.running, self._core, self._watch = launch, running, SharedCore(core), watch
        self._groups: set[int] = set()
        self._threads: list[threads.Thread] = []
        self._is_held, self._is_idle, self._others_idle = False, False, 0.0
        self.given = self.alive = self.idle = 0.0
        """Seconds of slices: all of them, those in which it could run, and those in which it had nothing to run."""
        self._stop()
        self._pacer = Pacer(running.process, launch.expected)

    def close(self) -> None:
        """Let it run freely, or it would not see a request to end."""
        self._pacer.close()
        self.send(signal.SIGCONT)

    def run_until(self, target: float, other: "_Side") -> None:
        """Give it a slice. A side that has ended or is held lets it pass, so the other's share stays the same."""
        start = time.perf_counter()
        end = start + target - self.given
        if self._is_held:
            # The other side may wait for a lock that this one holds.
            self._is_held = self._is_ahead_of(other) and other.idle - self._others_idle < _LONGEST_IDLE_HOLD_SECONDS
        if self._is_held or not self.running.process.running:
            time.sleep(max(end - time.perf_counter(), 0))
            self.given += time.perf_counter() - start
            return
        self._core.wake_stray()
        self.send(signal.SIGCONT)
        position = self._pacer.printed.position
        while not self._is_held and self._pacer.has_written.wait(max(end - time.perf_counter(), 0)):
            self._pacer.has_written.clear()
            has_come_on = self._pacer.printed.position > position
            self._is_held = has_come_on and self._is_ahead_of(other) and self._pacer.can_hold()
            self._others_idle = other.idle
            if not self._is_held:
                self.send(signal.SIGCONT)
            if time.perf_counter() > end:
                break
        self._stop()
        seconds = time.perf_counter() - start
        self.given, self.alive = self.given + seconds, self.alive + seconds
        if self._is_idle and not self._is_held and self.running.process.running and not self._waits_in_a_build_tool:
            self.idle += seconds
        if self.alive > (timeout := self._launch.timeout_seconds or math.inf):
            raise SideError(self._launch.tree, self.running.process.overdue(timeout))

    @property
    def thread_count(self) -> int:
        """At the end of its last slice."""
        return len(self._threads)

    @property
    def _waits_in_a_build_tool(self) -> bool:
        """Such a tool may wait for the other side's lock on its cache. Criterion starts cargo too, before it times."""
        last = {thread.process for thread in self._threads} - {thread.parent for thread in self._threads}
        return {thread.name for thread in self._threads if thread.id in last} in ({"cargo"}, {"go"})

    def _is_ahead_of(self, other: "_Side") -> bool:
        return other.running.process.running and self._pacer.printed.position > other._pacer.printed.position

    def send(self, number: int) -> None:
        """Signal all of its processes."""
        for group in self._groups:
            with suppress(OSError):
                os.killpg(group, number)

    def _stop(self) -> None:
        pid = self.running.process.pid
        # One look may miss the moment in which a process ends and wakes its parent, so a wait must show twice.
        for _ in range(2):
            self._threads = threads.of_family(pid)
            self._is_idle = bool(self._threads) and not any(each.runnable or each.stopped for each in self._threads)
            if not self._is_idle:
                break
        groups = {pid, *(thread.group for thread in self._threads)} - {0}
        for group in groups - self._groups:
            self._watch(group)
        self._groups = groups
        # A group's signal goes to each main thread. If that one sleeps, the others work on until it gets a core.
        for thread in self._threads:
            if thread.runnable and thread.id != thread.process:
                with suppress(OSError):
                    os.kill(thread.id, signal.SIGSTOP)
        self.send(signal.SIGSTOP)
        self._core.see(self._threads)


METHOD = Method("lockstep", _run, pauses_clock=True)

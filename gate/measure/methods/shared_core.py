"""Brings a side's working thread back to the core that both sides share, when its time slice begins.

The thread is tied to that core while it wakes. A program that starts in this moment would count only one core, and
run with fewer threads than on the other side. So only a process that is neither starting nor starting others is moved.
"""

import os
import signal
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from gate.measure.methods import cores
from gate.measure.methods.threads import Thread

# A build tool or a script starts its next program soon after the last one has ended.
_SLICES_AFTER_A_CHILD = 100
# A program that starts more often is itself what is timed. It is moved at once: it may last only a few slices, and one
# start with too few threads is one sample of many.
_FEW_STARTS = 3


class SharedCore:
    """For one side."""

    def __init__(self, core: int | None) -> None:
        self._core, self._slices = core, 0
        self._threads: Sequence[Thread] = ()
        self._movable_from: dict[int, int] = {}
        """For each process, the first slice in which it may be moved."""
        self._starts: Counter[str] = Counter()
        self._cores_of_moved: set[int] = set()

    def see(self, threads: Sequence[Thread]) -> None:
        """Take in the side's threads at the end of a slice."""
        known = {thread.id for thread in self._threads}
        self._threads, self._slices = threads, self._slices + 1
        for thread in threads:
            if thread.process not in self._movable_from:
                self._starts[thread.name] += 1
                self._movable_from[thread.process] = self._slices + (self._starts[thread.name] <= _FEW_STARTS)
            self._movable_from[thread.parent] = self._slices + _SLICES_AFTER_A_CHILD
            # A thread that was started in the moment of the move has inherited the one core.
            if self._cores_of_moved and thread.id not in known and cores.allowed_for(thread.id) == {self._core}:
                cores.confine(thread.id, self._cores_of_moved)

    def stray(self) -> int:
        """The thread to move, or 0. Several working threads stay where they are, so parallel work stays parallel."""
        working = [thread for thread in self._threads if thread.runnable]
        if len(working) != 1 or working[0].core == self._core:
            return 0
        return working[0].id if self._movable_from[working[0].process] <= self._slices else 0

    def wake_stray(self) -> None:
        """Call this before the rest of the side is woken, which could keep the gate from freeing the thread at once."""
        with cores.waking_on(self._core, stray := self.stray()) as self._cores_of_moved, suppress(OSError):
            if stray:
                os.kill(stray, signal.SIGCONT)

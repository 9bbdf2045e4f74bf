"""Keeps two sides on the same case during time slices, by holding the one that prints a case's result first.

Each side calibrates by itself, so without this they drift apart and meet the machine in different states. The kernel
stops a side inside its own `write`, which is outside the timing. A signal from the gate would come too late.
"""

import fcntl
import os
import re
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.measure.methods import threads
from gate.model import Case
from gate.process import Process

# A harness that writes this often without naming a case may do so inside its timing, where each stop would count.
_MOST_OTHER_WRITES = 50
_LONGEST_LINE = 4096


class Printed:
    """How far a side's output has come through the cases."""

    def __init__(self, cases: Sequence[Case]) -> None:
        # A handle may have the package before the name that is printed, or be only a position.
        names = (
            case.handle.split()[-1] if case.handle and not case.handle.isdecimal() else case.name for case in cases
        )
        self._index = {name.encode(): index for index, name in enumerate(names)}
        longest_first = sorted(self._index, key=len, reverse=True)
        self._name = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(map(re.escape, longest_first)))
        self._unfinished = b""
        self.position = -1, 0
        """The index of the last case that a line has named, and how many lines have named it."""
        self.other_writes = 0
        """Since the last line that named a case."""

    def add(self, output: bytes) -> None:
        """Take in what the side has written."""
        *lines, rest = (self._unfinished + output).split(b"\n")
        self._unfinished, self.other_writes = rest[:_LONGEST_LINE], self.other_writes + 1
        # Go prints a benchmark's name before it runs, and the rest of that line afterwards.
        for line, is_finished in (*((line, 1) for line in lines), (rest, 0)):
            if (named := self._name.search(line[:_LONGEST_LINE])) and (index := self._index.get(named[0], -1)) >= 0:
                last, count = self.position
                reached = index, (count if index == last else 0) + is_finished
                self.position, self.other_writes = max(self.position, reached), 0


class Pacer:
    """Makes the kernel stop one side whenever it writes to its standard output."""

    def __init__(self, process: Process, cases: Sequence[Case]) -> None:
        self._process, self.printed = process, Printed(cases)
        self.has_written = threading.Event()
        self._pipe, self._stops = process.watch_output(self._on_output), False
        self._pipe_name = f"pipe:[{os.fstat(self._pipe).st_ino}]"
        fcntl.fcntl(self._pipe, fcntl.F_SETOWN, -process.pid)
        fcntl.fcntl(self._pipe, fcntl.F_SETSIG, signal.SIGSTOP)
        self._stop_on_write(wanted=bool(cases))

    def can_hold(self) -> bool:
        """Whether the harness wrote the line itself. If another process passed it on, the harness is timing again."""
        family = threads.of_family(self._process.pid)
        if not self._stops or any(thread.group != self._process.pid for thread in family):
            return False
        outputs = set()
        for pid in {thread.process for thread in family}:
            with suppress(OSError):
                outputs.add(str(Path(f"/proc/{pid}/fd/1").readlink()))
        return not any(output.startswith(("pipe:", "socket:")) for output in outputs - {self._pipe_name})

    def close(self) -> None:
        """Let it write freely again."""
        self._stop_on_write(wanted=False)

    def _on_output(self, output: bytes) -> None:
        self.printed.add(output)
        if self.printed.other_writes > _MOST_OTHER_WRITES and self._stops:
            self._stop_on_write(wanted=False)
        self.has_written.set()

    def _stop_on_write(self, *, wanted: bool) -> None:
        self._stops = wanted
        with suppress(OSError):
            flags = fcntl.fcntl(self._pipe, fcntl.F_GETFL)
            fcntl.fcntl(self._pipe, fcntl.F_SETFL, flags | os.O_ASYNC if wanted else flags & ~os.O_ASYNC)

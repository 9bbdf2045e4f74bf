"""A benchmark process's side of taking turns. gate/measure/methods/waiting.py describes the messages."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# pyperf starts its workers without our variables, so the gate also copies this file into the folder.
_FOLDER = Path(os.environ.get("SPEED_GATE_TURNS") or Path(__file__).parent)
# A benchmark may replace the clock, as freezegun does.
_now = time.perf_counter
TURN_SECONDS = 0.003


def chosen() -> set[str] | None:
    """The names of the cases to run; None for all."""
    path = _FOLDER / "cases.txt"
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else None


def is_first_run() -> bool:
    """Whether the user keeps the results of this run."""
    return (_FOLDER / "first").exists()


class _Turns:
    def __init__(self) -> None:
        self.waited = 0.0
        self._name: str | None = None
        self._turn_ends = 0.0
        self._pipes: tuple[int, int] | None = None
        self._takes_turns = (_FOLDER / "ask").exists()

    def announce(self, names: list[str]) -> None:
        """Tell the gate which cases are to come."""
        self._send({"names": names})

    @contextmanager
    def case(self, name: str) -> Iterator[None]:
        """Measure one case, which both sides begin together."""
        _hide_from_children()
        self._name = name
        self._wait({"name": name})
        sys.audit("speed_gate.case", name)  # A profiler listens for the start and the end of each case.
        try:
            yield
        finally:
            sys.audit("speed_gate.case", None)
            self._name = None
            self._wait({})

    def pause(self, progress: float | None = None) -> None:
        """Call this between two samples. `progress` is the share of the case's samples that has been taken."""
        if self._name is not None and _now() >= self._turn_ends:
            self._wait({"name": self._name, "progress": progress})

    def without_waits(self, clock: Callable[[], float]) -> Callable[[], float]:
        """A clock in seconds that stands still while this side waits."""
        return lambda: clock() - self.waited

    def _wait(self, message: dict[str, object]) -> None:
        start = _now()
        self._send({**message, "thread": threading.get_native_id()})
        if self._pipes and not os.read(self._pipes[1], 1):
            os._exit(1)  # The gate is gone.
        self.waited += _now() - start
        self._turn_ends = _now() + TURN_SECONDS

    def _send(self, message: dict[str, object]) -> None:
        if self._takes_turns and not self._pipes:
            self._pipes = _open("ask", os.O_WRONLY), _open("go", os.O_RDONLY)
        if self._pipes:
            os.write(self._pipes[0], json.dumps(message).encode() + b"\n")


def _open(name: str, mode: int) -> int:
    """Opening a pipe in the usual way would hang if the gate is gone."""
    pipe = os.open(_FOLDER / name, mode | os.O_NONBLOCK)
    os.set_blocking(pipe, True)
    return pipe


def _hide_from_children() -> None:
    """A program that a benchmark starts is part of what is timed, so it must not load our plug-ins."""
    os.environ.pop("SPEED_GATE_TURNS", None)
    entries = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    if others := os.pathsep.join(entry for entry in entries if entry != str(_FOLDER)):
        os.environ["PYTHONPATH"] = others


turns = _Turns()

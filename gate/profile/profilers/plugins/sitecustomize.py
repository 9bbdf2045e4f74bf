"""Python imports this at start-up. It runs cProfile, and saves each recording beside this file.

It runs in the user's Python, from 3.9 on, so it imports nothing of speed-gate.
"""

from __future__ import annotations

import _lsprof  # The core of cProfile, which is much quicker to import.
import _thread
import atexit
import os
import sys

# Importing pathlib or typing here would hide their cost from a profile of start-up.
# ruff: noqa: PTH100, PTH110, PTH118, PTH120, PTH123

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))


class _Recorder:
    """Records one case at a time, or the whole process."""

    def __init__(self) -> None:
        self._profiler: Any = None
        self._case: str | None = None

    def start(self, case: str | None) -> None:
        self._case = case
        # Time in built-ins counts towards their caller, which has a line to point at.
        self._profiler = _lsprof.Profiler()
        try:
            self._profiler.enable(subcalls=True, builtins=False)
        except ValueError:  # The benchmark runs a profiler of its own.
            self._profiler = None
            return
        _ignore_other_threads()

    def save(self) -> None:
        profiler, self._profiler = self._profiler, None
        if profiler is None:
            return
        profiler.disable()
        import json

        entries = [entry for entry in profiler.getstats() if not isinstance(entry.code, str)]
        numbers = {id(entry.code): number for number, entry in enumerate(entries)}
        functions = [
            {
                "name": getattr(entry.code, "co_qualname", entry.code.co_name),
                "file": os.path.abspath(entry.code.co_filename),
                "first_line": entry.code.co_firstlineno,
                "last_line": _last_line(entry.code),
                "own": entry.inlinetime,
                "total": entry.totaltime,
                "calls": [(numbers[id(c.code)], c.totaltime) for c in entry.calls or () if id(c.code) in numbers],
            }
            for entry in entries
        ]
        path = os.path.join(_FOLDER, os.urandom(8).hex())
        with open(path, "w", encoding="utf-8") as file:
            file.write(json.dumps({"case": self._case, "functions": functions}))
        os.rename(path, path + ".json")  # noqa: PTH104

    def discard(self) -> None:
        """A forked child inherits its parent's recording, which must not count twice."""
        if self._profiler:
            self._profiler.disable()
        self._profiler = None

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The harness's plug-in raises this event with a name when a case starts, and with None when it ends."""
        if event == "speed_gate.case":
            self.save()
            if arguments[0] is not None:
                self.start(arguments[0])

    def on_signal(self, number: int, _: object) -> None:
        """The gate stops a long run by this signal."""
        _signal.signal(number, _signal.SIG_IGN)  # perf passes it on too, which would cut the saving short.
        self.save()
        _signal.signal(number, _signal.SIG_DFL)
        os.kill(os.getpid(), number)


def _last_line(code: Any) -> int:
    if hasattr(code, "co_lines"):
        return max((line for _, _, line in code.co_lines() if line), default=0)
    return 0


def _ignore_other_threads() -> None:
    """From Python 3.12, cProfile gets the calls of all threads, and takes them for one thread's."""
    if sys.version_info >= (3, 12):
        monitoring, thread, current = sys.monitoring, _thread.get_ident(), _thread.get_ident

        def filtered(callback: Any) -> Any:
            return lambda *arguments: callback(*arguments) if current() == thread else None

        for name in ("PY_START", "PY_RESUME", "PY_THROW", "PY_RETURN", "PY_YIELD", "PY_UNWIND"):
            event = getattr(monitoring.events, name)
            if callback := monitoring.register_callback(monitoring.PROFILER_ID, event, None):
                monitoring.register_callback(monitoring.PROFILER_ID, event, filtered(callback))


def _install() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != _FOLDER]
    knows_cases = any(os.path.exists(os.path.join(entry, "speed_gate_turns.py")) for entry in sys.path)
    # This file hides any other sitecustomize, so it imports that one.
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
        sys.modules["sitecustomize"] = ours
    recorder = _Recorder()
    atexit.register(recorder.save)
    _signal.signal(_signal.SIGTERM, recorder.on_signal)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=recorder.discard)
    # pytest-benchmark switches off any profiler that it can see while it measures.
    sys.getprofile = lambda: None
    if knows_cases:
        sys.addaudithook(recorder.on_event)
    else:
        recorder.start(None)


_signal: Any = __import__("_signal")
_install()

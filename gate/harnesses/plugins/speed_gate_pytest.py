"""A pytest plug-in that runs only the chosen benchmarks, and only when speed-gate gives it a turn.

It runs in the user's Python, from 3.9 on, and so imports nothing of speed-gate. Messages are lines of JSON: it names
each benchmark that it reaches, and answers a number of calls with the seconds that one took. Zero calls mean "go on".
"""

from __future__ import annotations

import json
import os
import socket
import statistics
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import pytest

# A pytest that a benchmark starts must not load this plug-in too.
os.environ["PYTEST_PLUGINS"] = ",".join(x for x in os.environ.get("PYTEST_PLUGINS", "").split(",") if x != __name__)
_ADDRESS = os.environ.pop("SPEED_GATE_TURNS", None)
_names: dict[str, str] = {}
"""What speed-gate calls each chosen test, by its node id."""


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    """Keep the chosen tests, in the order given, which is the same for both sides."""
    chosen = Path(os.environ["SPEED_GATE_CASES"]).read_text(encoding="utf-8").splitlines()
    order = {name: position for position, name in enumerate(chosen)}
    for item in items:
        # pytest-benchmark's table names a test without its file.
        if name := next((name for name in (item.nodeid, item.name) if name in order), None):
            _names[item.nodeid] = name
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid not in _names])
    items[:] = sorted((item for item in items if item.nodeid in _names), key=lambda item: order[_names[item.nodeid]])


def pytest_sessionstart(session: Any) -> None:
    """Take over the `benchmark` fixture's two ways of measuring."""
    if not _ADDRESS:
        return
    from pytest_benchmark import fixture  # type: ignore[import-untyped,unused-ignore]

    # Turns are no results to save or show, and describing the machine alone takes a second.
    results = session.config._benchmarksession
    results.finish = results.display = lambda *_: None
    # One benchmark that cannot share the machine with the other side must not end the rest.
    session.config.option.maxfail = 0
    gate = _Gate(_ADDRESS)
    untraced = getattr(fixture, "PauseInstrumentation", nullcontext)
    benchmark: Any = fixture.BenchmarkFixture
    pedantic = benchmark._raw_pedantic

    def call(self: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        timed = self._make_runner(function, args, kwargs)
        stats = self._make_stats(1)
        # The first call may import, compile or fill a cache. A plain run spends it on calibrating.
        result = function(*args, **kwargs)
        with untraced():
            _warm_up(timed, self._warmup, self._max_time)
        calls = gate.ask(name=_names[self.fullname])
        while calls:
            with untraced():
                seconds = timed(range(calls)) / calls
            stats.update(seconds)
            calls = gate.ask(seconds=seconds)
        return result

    def call_pedantically(self: Any, target: Any, **options: Any) -> Any:
        rounds = _PedanticRounds(gate, self, options)
        self._make_runner = rounds.make_runner
        result = pedantic(self, target, **{**options, "setup": options["setup"] and rounds.setup})
        rounds.finish()
        return result

    benchmark._raw, benchmark._raw_pedantic = call, call_pedantically


def pytest_sessionfinish(session: Any) -> None:
    """A command may start pytest several times, and must go on after one that has none of the chosen tests."""
    if _ADDRESS or session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK


def _warm_up(timed: Any, calls: int, seconds: float) -> None:
    """The warm-up that the benchmark's marker or options ask for."""
    deadline = time.monotonic() + seconds
    for _ in range(calls):
        timed(None)
        if time.monotonic() > deadline:
            break


class _Gate:
    """The connection to speed-gate."""

    def __init__(self, address: str) -> None:
        port, secret = address.split(":")
        connection = socket.create_connection(("127.0.0.1", int(port)))
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = connection.makefile("rw", encoding="utf-8")
        self._stream.write(f"{secret}\n")
        self._stream.flush()

    def ask(self, **message: object) -> int:
        """Send a message, and wait for the number of calls to make."""
        self._stream.write(json.dumps(message) + "\n")
        self._stream.flush()
        if not (line := self._stream.readline()):
            pytest.exit("speed-gate has ended")
        order = json.loads(line)
        if order["core"] is not None:
            _move_to(order["core"])
        return int(order["calls"])


def _move_to(core: int) -> None:
    """Go to the core that the other side used, and stay free to use them all."""
    with suppress(OSError):
        allowed = os.sched_getaffinity(0)
        if core in allowed:
            os.sched_setaffinity(0, {core})
            os.sched_setaffinity(0, allowed)


class _PedanticRounds:
    """Lets `pedantic` make exactly the calls that its arguments ask for, a few in each turn."""

    def __init__(self, gate: _Gate, fixture: Any, options: dict[str, Any]) -> None:
        self._gate, self._name, self._options = gate, _names[fixture.fullname], options
        self._make_runner = fixture._make_runner
        self._begun = 0
        self._calls: int | None = None
        self._samples: list[float] = []

    def setup(self) -> Any:
        """The test's own `setup`, which belongs to the same turn as the call that it prepares."""
        self._begin_round()
        return self._options["setup"]()

    def make_runner(self, *arguments: Any) -> Any:
        """The fixture's own runner, with its time noted."""
        if not self._options["setup"]:
            self._begin_round()
        timed = self._make_runner(*arguments)

        def runner(loops: range | None) -> Any:
            outcome = timed(loops)
            if self._calls:
                self._samples.append(outcome / len(loops) if loops else outcome[0])
            return outcome

        return runner

    def finish(self) -> None:
        """Report the last turn."""
        if self._samples:
            self._gate.ask(seconds=statistics.median(self._samples), last=True)

    def _begin_round(self) -> None:
        self._begun += 1
        if not 0 < self._begun - self._options["warmup_rounds"] <= self._options["rounds"]:
            return
        if self._calls is None:
            self._calls = self._gate.ask(name=self._name, counted=True)
        elif self._calls and len(self._samples) * self._options["iterations"] >= self._calls:
            self._calls = self._gate.ask(seconds=statistics.median(self._samples))
            self._samples.clear()

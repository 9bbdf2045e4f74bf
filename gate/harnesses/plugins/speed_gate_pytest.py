"""Runs only the chosen tests, and makes pytest-benchmark and pytest-codspeed wait between their samples."""

from __future__ import annotations

import math
import sys
import time
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gate.harnesses.plugins import speed_gate_paths
    from gate.harnesses.plugins.speed_gate_turns import chosen, is_first_run, turns
else:
    import speed_gate_paths
    from speed_gate_turns import chosen, is_first_run, turns


def patch(config: Any) -> None:
    """Register the plug-in with each pytest session. `config` is the module `_pytest.config`."""

    class Plugin:
        def pytest_sessionstart(self, session: Any) -> None:
            # Only the first run belongs among the results that the user saves.
            if not is_first_run() and (benchmarks := getattr(session.config, "_benchmarksession", None)):
                benchmarks.save = benchmarks.autosave = None
            _patch_pytest_benchmark()

        def pytest_collection_finish(self, session: Any) -> None:
            _patch_codspeed()
            turns.announce([item.nodeid for item in session.items])

        @config.hookimpl(trylast=True)  # type: ignore[untyped-decorator]
        def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
            if (names := chosen()) is not None:
                # pytest-benchmark's table names a test without its file, and pytest-codspeed from the repository's top.
                ends = {name[start + 1 :] for name in names for start, char in enumerate(f"/{name}", -1) if char == "/"}
                config.hook.pytest_deselected(items=[item for item in items if not {item.nodeid, item.name} & ends])
                items[:] = [item for item in items if {item.nodeid, item.name} & ends]

        def pytest_sessionfinish(self, session: Any) -> None:
            # A command may start pytest several times, and must go on after one that has none of the chosen tests.
            if chosen() is not None and session.exitstatus == config.ExitCode.NO_TESTS_COLLECTED:
                session.exitstatus = config.ExitCode.OK

    consider_env = config.PytestPluginManager.consider_env

    def consider_env_and_register(manager: Any) -> None:
        consider_env(manager)
        manager.register(Plugin())
        manager.register(speed_gate_paths)

    config.PytestPluginManager.consider_env = consider_env_and_register


def _patch_pytest_benchmark() -> None:
    module: Any = sys.modules.get("pytest_benchmark.fixture")
    if not module or isinstance(module.time, _TimeWithoutWaits):
        return
    module.time = _TimeWithoutWaits()
    if not is_first_run():
        # Describing the processor takes a second.
        sys.modules["pytest_benchmark.plugin"].get_cpu_info = dict  # type: ignore[attr-defined]
    fixture = module.BenchmarkFixture
    call, pedantic, calibrate, make_runner = (
        getattr(fixture, name) for name in ("_raw", "_raw_pedantic", "_calibrate_timer", "_make_runner")
    )
    samples = _Samples()

    def call_in_turns(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        samples.expect(0)
        with turns.case(self.fullname):
            return call(self, *args, **kwargs)

    def pedantic_in_turns(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        samples.expect(kwargs.get("rounds", 1) + kwargs.get("warmup_rounds", 0))
        with turns.case(self.fullname):
            return pedantic(self, *args, **kwargs)

    def calibrate_and_count(self: Any, runner: Any) -> Any:
        duration, iterations, _ = found = calibrate(self, runner)
        rounds = max(math.ceil(self._max_time / duration), self._min_rounds)
        samples.expect(rounds + (min(rounds, max(1, self._warmup // iterations)) if self._warmup else 0))
        return found

    def make_waiting_runner(self: Any, *args: Any) -> Any:
        runner = make_runner(self, *args)

        def waiting_runner(*loops: Any, **options: Any) -> Any:
            turns.pause(samples.next())
            return runner(*loops, **options)

        return waiting_runner

    fixture._raw, fixture._raw_pedantic = call_in_turns, pedantic_in_turns
    fixture._calibrate_timer, fixture._make_runner = calibrate_and_count, make_waiting_runner


class _Samples:
    """Each side calibrates its own number of samples. Their progress lets the gate spread both over the same time."""

    _taken = _expected = 0

    def expect(self, count: int) -> None:
        self._taken, self._expected = 0, count

    def next(self) -> float:
        self._taken += 1
        return self._taken / self._expected if self._expected else 0.0


class _TimeWithoutWaits:
    """Stands in for the module `time`, by which pytest-benchmark ends its warm-up."""

    def __getattr__(self, name: str) -> Any:
        return turns.without_waits(time.time) if name == "time" else getattr(time, name)


def _patch_codspeed() -> None:
    module: Any = sys.modules.get("pytest_codspeed.instruments.walltime")
    if not module:
        return
    clock, instrument = module.perf_counter_ns, module.WallTimeInstrument

    # It has no hook between two samples, so its clock waits, and leaves that time out.
    def waiting_clock() -> int:
        turns.pause()
        now: int = clock()
        return now - round(turns.waited * 1e9)

    def in_turns(measure: Any) -> Any:
        def measure_in_turns(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            with turns.case(next(text for text in args if isinstance(text, str) and "::" in text)):
                return measure(self, *args, **kwargs)

        return measure_in_turns

    module.perf_counter_ns = waiting_clock
    for name in ("measure", "measure_pedantic"):
        if hasattr(instrument, name):
            setattr(instrument, name, in_turns(getattr(instrument, name)))

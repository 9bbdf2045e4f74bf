"""Makes asv wait between its samples."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gate.harnesses.plugins.speed_gate_turns import turns
else:
    from speed_gate_turns import turns


def patch(module: Any) -> None:
    """`module` is `asv_runner.benchmarks.time`."""
    timing = module.TimeBenchmark.benchmark_timing
    # asv ends its warm-up and its sampling by this clock.
    module.wall_timer = turns.without_waits(module.wall_timer)

    def timing_in_turns(self: Any, timer: Any, *args: Any, **kwargs: Any) -> Any:
        def timeit(number: int) -> Any:
            turns.pause()
            return timer.timeit(number)

        with turns.case(self.name):
            return timing(self, SimpleNamespace(timeit=timeit), *args, **kwargs)

    module.TimeBenchmark.benchmark_timing = timing_in_turns

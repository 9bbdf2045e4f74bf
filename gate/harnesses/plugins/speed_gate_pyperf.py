"""Runs only the chosen benchmarks of pyperf, and makes its workers wait between their values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gate.harnesses.plugins.speed_gate_turns import TURN_SECONDS, chosen, turns
else:
    from speed_gate_turns import TURN_SECONDS, chosen, turns


def patch(module: Any) -> None:
    """`module` is `pyperf._runner`."""
    main = module.Runner._main

    def main_in_turns(runner: Any, task: Any) -> Any:
        names = chosen()
        if names is not None and task.name not in names:
            runner._worker_task += 1
            return None
        if runner.parse_args().worker or getattr(runner.args, "in_process", False):
            compute, task.task_func = task._compute_values, _waiting(task.task_func)

            def compute_in_turns(*args: Any, **kwargs: Any) -> None:
                with turns.case(task.name):
                    compute(*args, **kwargs)

            task._compute_values = compute_in_turns
        return main(runner, task)

    module.Runner._main = main_in_turns


def _waiting(timed: Any) -> Any:
    """A value is the time of many calls. Only `bench_func` does nothing else, so only its loop can pause."""
    can_pause = ".bench_func." in getattr(timed, "__qualname__", "")
    calls_per_turn = 1

    def timed_in_turns(task: Any, loops: int) -> float:
        nonlocal calls_per_turn
        total = 0.0
        while loops:
            turns.pause()
            calls = min(loops, calls_per_turn) if can_pause else loops
            seconds = timed(task, calls)
            calls_per_turn *= 2 if calls == calls_per_turn and seconds < TURN_SECONDS / 2 else 1
            total, loops = total + seconds, loops - calls
        return total

    return timed_in_turns

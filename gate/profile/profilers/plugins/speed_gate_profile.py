"""A pytest plug-in that runs every other round of a benchmark under cProfile, and saves what that found.

It runs in the user's Python, from 3.9 on, and so imports nothing of speed-gate.
"""

from __future__ import annotations

import cProfile
import dis
import json
import os
import re
import statistics
from pathlib import Path
from types import CodeType
from typing import Any

os.environ["PYTEST_PLUGINS"] = ",".join(x for x in os.environ.get("PYTEST_PLUGINS", "").split(",") if x != __name__)
# Built-ins count towards their caller, which has a line to point at.
_first, _later = cProfile.Profile(builtins=False), cProfile.Profile(builtins=False)
_seconds: list[float] = []
"""For one call in each round. The first round is profiled, the second is not, and so on."""


def pytest_sessionstart(session: Any) -> None:
    """Wrap what the `benchmark` fixture times."""
    from pytest_benchmark.fixture import BenchmarkFixture  # type: ignore[import-untyped,unused-ignore]

    results = session.config._benchmarksession
    results.finish = results.display = lambda *_: None
    fixture: Any = BenchmarkFixture
    make_runner = fixture._make_runner

    def make_profiled_runner(self: Any, *arguments: Any) -> Any:
        timed = make_runner(self, *arguments)

        def runner(loops: range | None) -> Any:
            # A first call may import or compile, so it counts only if it is the only one.
            profile = _later if _seconds else _first
            outcome = timed(loops) if len(_seconds) % 2 else profile.runcall(timed, loops)
            _seconds.append(outcome / len(loops) if loops else outcome[0])
            return outcome

        return runner

    fixture._make_runner = make_profiled_runner


def pytest_sessionfinish() -> None:
    """Save each function's own time, under its costliest chain of callers: cProfile keeps no whole stacks."""
    if not _seconds:
        return
    entries = [entry for entry in _later.getstats() or _first.getstats() if _is_benchmarked(entry.code)]
    calls = [(call.totaltime, call.code, entry.code) for entry in entries for call in entry.calls or ()]
    callers = {callee: caller for _, callee, caller in sorted(calls, key=lambda call: call[0]) if callee != caller}
    places = {entry.code: _place(entry.code) for entry in entries}
    stacks = []
    for entry in entries:
        chain = [entry.code]
        while chain[-1] in callers and callers[chain[-1]] not in chain:
            chain.append(callers[chain[-1]])
        stacks.append(([places[code] for code in reversed(chain)], entry.inlinetime))
    pairs = [profiled / plain for profiled, plain in zip(_seconds[2::2], _seconds[1::2]) if plain]  # noqa: B905
    found = {"stacks": stacks, "overhead": statistics.median(pairs or [1.0])}
    Path(os.environ["SPEED_GATE_PROFILE"]).write_text(json.dumps(found), encoding="utf-8")


def _is_benchmarked(code: object) -> bool:
    return isinstance(code, CodeType) and Path(code.co_filename).parent.name != "pytest_benchmark"


def _place(code: Any) -> tuple[str, str, int, int]:
    # Before Python 3.12 a comprehension is a function of its own. Its time belongs to the one that it stands in.
    name = re.sub(
        r"(\.<locals>)?(\.<(listcomp|setcomp|dictcomp|genexpr)>)+$", "", getattr(code, "co_qualname", code.co_name)
    )
    lines = [line for _, line in dis.findlinestarts(code) if line]
    return name, code.co_filename, code.co_firstlineno, max(lines, default=code.co_firstlineno)

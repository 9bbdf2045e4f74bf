"""How a harness is profiled, and `perf`, which serves every native one."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gate.harnesses.turns import Launcher, Site, Turn
from gate.model import Case, GateError

_PERF_HERTZ = 1999
_PERF_FRAME = re.compile(r"^\s+[0-9a-f]+ (.+)\n(?:  (?:(/.+):([1-9]\d*)|\S).*)?", re.MULTILINE)


class NoProfileError(GateError):
    """The profiler is missing, or failed."""


class Place(NamedTuple):
    """A function, and the lines that are known to be its own."""

    function: str
    file: str | None = None
    first_line: int = 0
    last_line: int = 0


Stack = tuple[Place, ...]
"""Outermost first."""


class Recording(NamedTuple):
    """One process's profile of one case."""

    weights: Mapping[Stack, float]
    """The time spent in the innermost function of each stack, in any unit."""
    samples: float = float("inf")
    """How many samples that rests on, if the profiler takes samples."""
    overhead: float = 1.0
    """How many times slower the case ran under the profiler."""


Recorder = Callable[[Case, Turn], Recording]
Profiler = Callable[[Site], Recorder]


def with_perf(prepare: Callable[[Site], Launcher], *, passing_over: str = "") -> Profiler:
    """Profiles what a harness launches for a long turn, less any process of the name `passing_over`."""

    def profiler(site: Site) -> Recorder:
        if not (perf := shutil.which("perf", path=site.command.environment.get("PATH"))):
            raise NoProfileError("perf is not installed")
        launch = prepare(site)

        def record(case: Case, turn: Turn) -> Recording:
            program, data = launch(case, turn).program, str(turn.scratch / "perf.data")
            # Hosted runners have no hardware counters.
            options = ["-e", "cpu-clock", "-F", str(_PERF_HERTZ), "-g", "--no-buildid-cache", "-o", data]
            if program._replace(words=[perf, "record", *options, "--", *program.words]).answer() is None:
                raise NoProfileError("perf could not record; `sysctl kernel.perf_event_paranoid=1` may allow it")
            script = [perf, "script", "-i", data, "-F", "comm,ip,sym,srcline", "--full-source-path", "--no-inline"]
            stacks = _perf_stacks(program._replace(words=script).answer() or "", passing_over)
            return Recording(stacks, stacks.total())

        return record

    return profiler


def _perf_stacks(script: str, passing_over: str) -> Counter[Stack]:
    """Each sample is a line with its process's name, and then its frames, innermost first."""
    stacks: Counter[Stack] = Counter()
    for sample in script.split("\n\n"):
        process, _, frames = sample.strip("\n").partition("\n")
        if process.strip() != passing_over:
            places = [
                Place(function.strip(), file or None, int(line or 0), int(line or 0))
                for function, file, line in _PERF_FRAME.findall(frames + "\n")
            ]
            # Without frame pointers, callers are guesses, and mostly unknown.
            if known := [*places[:1], *(place for place in places[1:] if place.function != "[unknown]")]:
                stacks[tuple(reversed(known))] += 1
    return stacks

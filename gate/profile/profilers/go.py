"""Go's own profiler, read through `go tool pprof`."""

import re
import time
from collections import Counter
from pathlib import Path

from gate.model import Case
from gate.profile.profilers.go_launch import module_of, prepare
from gate.profile.profilers.perf import NoProfileError, Place, Recorder, Recording, Stack
from gate.profile.profilers.protocol import Program, Site, Turn

# On a busy machine many samples fall here. They belong to the function that was interrupted.
_PREEMPTION = "runtime.asyncPreempt"
_SAMPLE = re.compile(r"^ +(\d+) +\d+: ([\d ]+)$", re.MULTILINE)
_LOCATION = re.compile(r"^ +(?:(\d+): 0x\w+ (?:M=\d+ )?)?(\S.*?) (\S+?):(\d+)(?::\d+)? s=(\d+)", re.MULTILINE)


def profiler(site: Site) -> Recorder:
    """Runs the test binary for one benchmark with -cpuprofile."""
    launch = prepare(site)

    def record(case: Case, turn: Turn) -> Recording:
        binary, saved = launch(case, turn).program, turn.scratch / "cpu.pprof"
        start = time.monotonic()
        if binary.given(f"-test.cpuprofile={saved}", *binary.words[1:]).answer() is None:
            raise NoProfileError("the benchmark failed under Go's profiler")
        seconds = time.monotonic() - start
        # Go builds pprof on first use, and would want a C compiler for that.
        environment = {**binary.environment, "CGO_ENABLED": "0"}
        if (raw := Program(["go", "tool", "pprof", "-raw", str(saved)], binary.folder, environment).answer()) is None:
            raise NoProfileError("`go tool pprof` failed")
        stacks = _stacks(raw, *module_of(binary.folder))
        return Recording(stacks, stacks.total(), busy=stacks.total() / seconds)

    return record


def _stacks(raw: str, module: str, root: Path) -> Counter[Stack]:
    """A sample lists its locations, and a location the functions inlined into it, both innermost first."""
    samples, _, locations = raw.partition("\nLocations\n")
    places: dict[str, list[Place]] = {}
    current: list[Place] = []
    for number, function, file, line, first_line in _LOCATION.findall(locations):
        if number:
            current = places.setdefault(number, [])
        # With -trimpath, a file's path starts with its module.
        path = str(root / file.removeprefix(f"{module}/")) if file.startswith(f"{module}/") else file
        current.append(Place(function.rpartition("/")[2], path, int(first_line) or int(line), int(line)))
    stacks: Counter[Stack] = Counter()
    for count, numbers in _SAMPLE.findall(samples):
        frames = (place for number in numbers.split() for place in places.get(number, []))
        if stack := [place for place in frames if place.function != _PREEMPTION]:
            stacks[tuple(reversed(stack))] += int(count)
    return stacks

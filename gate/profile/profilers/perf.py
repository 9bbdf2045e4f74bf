"""How a harness is profiled, and `perf`, which serves every native one."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gate.model import Case, GateError
from gate.profile.profilers.protocol import Launcher, Program, Site, Turn

_PERF_HERTZ = 1999
_PERF_FRAME = re.compile(r"^\s+[0-9a-f]+ (.+?)(?:\+0x([0-9a-f]+))? \(([/\[].*)\)$", re.MULTILINE)
_SYMBOL = re.compile(r"^([0-9a-f]+) [tTwW] (.+)$", re.MULTILINE)
# An address, the lines of any inlined functions, and last that of the function which holds them.
_OUTERMOST_LINE = re.compile(r"^(0x[0-9a-f]+)\n(?:(?!0x).*\n)*([^?\n].*):([1-9]\d*).*\n(?=0x|\Z)", re.MULTILINE)
_NOT_THE_PROJECTS = ("[", "/usr/lib", "/lib", "/usr/bin", "/bin")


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
    busy: float = 1.0
    """Samples for each second, from a profiler that sees no waiting."""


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
            script = program._replace(words=[perf, "script", "-i", data])
            stacks = _perf_stacks(script, passing_over)
            return Recording(stacks, stacks.total(), busy=stacks.total() / _seconds(script))

        return record

    return profiler


class _Frame(NamedTuple):
    """Where a sample was, as perf prints it."""

    symbol: str
    offset: int
    binary: str


def _seconds(script: Program) -> float:
    """From the first sample to the last, which leaves out perf's own start."""
    printed = script._replace(words=[*script.words, "--hide-call-graph", "-F", "time"]).answer() or ""
    times = [float(time) for time in re.findall(r"\d+\.\d+", printed)]
    return max(times, default=0.0) - min(times, default=0.0) + 1 / _PERF_HERTZ


def _perf_stacks(script: Program, passing_over: str) -> Counter[Stack]:
    """perf can add source lines itself, but takes minutes to, since it asks addr2line for each frame of each sample."""
    readable, raw = (_samples(script, flag, passing_over) for flag in ("--demangle", "--no-demangle"))
    lines = _source_lines(script, {frames[0] for frames in raw})
    stacks: Counter[Stack] = Counter()
    for (innermost, *callers), (as_linked, *_) in zip(readable, raw, strict=True):
        place = lines.get(as_linked, Place(""))._replace(function=innermost.symbol)
        # Without frame pointers, callers are guesses, and mostly unknown.
        known = [Place(caller.symbol) for caller in reversed(callers) if caller.symbol != "[unknown]"]
        stacks[(*known, place)] += 1
    return stacks


def _samples(script: Program, flag: str, passing_over: str) -> list[list[_Frame]]:
    """Each sample is a line with its process's name, and then its frames, innermost first."""
    words = [*script.words, flag, "--no-inline", "-F", "comm,ip,sym,symoff,dso"]
    samples = []
    for sample in (script._replace(words=words).answer() or "").split("\n\n"):
        process, _, rest = sample.strip("\n").partition("\n")
        frames = [_Frame(symbol, int(offset or "0", 16), file) for symbol, offset, file in _PERF_FRAME.findall(rest)]
        if frames and process.strip() != passing_over:
            samples.append(frames)
    return samples


def _source_lines(tool: Program, frames: set[_Frame]) -> dict[_Frame, Place]:
    """For each frame, the lines from its function's start to itself. Inlined code counts where it was called."""
    places = {}
    for binary in {frame.binary for frame in frames if not frame.binary.startswith(_NOT_THE_PROJECTS)}:
        symbols = tool._replace(words=["nm", "--defined-only", binary]).answer() or ""
        starts = {name: int(address, 16) for address, name in _SYMBOL.findall(symbols)}
        spans = {
            frame: (starts[frame.symbol], starts[frame.symbol] + frame.offset)
            for frame in frames
            if frame.binary == binary and frame.symbol in starts
        }
        addresses = {hex(address) for span in spans.values() for address in span}
        answer = tool._replace(words=["addr2line", "--addresses", "--inlines", "-e", binary, *addresses]).answer()
        lines = {int(address, 16): (file, int(line)) for address, file, line in _OUTERMOST_LINE.findall(answer or "")}
        for frame, (start, address) in spans.items():
            if start in lines:
                file, first = lines[start]
                other_file, last = lines.get(address, lines[start])
                places[frame] = Place("", file, first, max(first, last) if other_file == file else first)
    return places

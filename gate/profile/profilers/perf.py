"""Linux's perf, for the project's native executables and libraries."""

import mmap
import re
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.process import Program
from gate.profile.profilers.protocol import NoProfileError, Place, Profiler, Recording, Session, Stack
from gate.profile.sources import Sources

_HERTZ = 499
# Hosted runners have no hardware counters. Usual builds have no frame pointers, so perf copies the top of the stack.
_SAMPLING = "--event=cpu-clock", f"--freq={_HERTZ}", "--call-graph=dwarf,8192"
# Watching for BPF programs would add a second to each run.
_RECORD = "perf", "record", "--quiet", *_SAMPLING, "--no-buildid", "--no-buildid-cache", "--no-bpf-event"
_HEADER = re.compile(r"\s*(\d+\.\d+):")
_FRAME = re.compile(r"^\s+[0-9a-f]+ (.+?)(?:\+0x([0-9a-f]+))? \((/.*)\)$", re.MULTILINE)
_SYMBOL = re.compile(r"^([0-9a-f]+) [tTwW] (.+)$", re.MULTILINE)
_FUNCTION_AND_LINE = re.compile(r"^(.+)\n(.*):(\d+|\?).*$", re.MULTILINE)
# A tool may install an interpreter inside the tree.
_INTERPRETER = re.compile(r"/(?:(?:lib)?python[\d.]*t?(?:\.so.*)?|node|java|libjvm\.so)$|/lib-dynload/")
_STANDARD_NAMESPACES = frozenset({"std", "core", "alloc", "test", "__gnu_cxx", "benchmark", "Catch"})
_LOCKED_CRATE = re.compile(r'name = "([^"]+)"\nversion = .*\nsource = ')
# Criterion's statistics and plots take seconds, in the benchmark's own process.
_ANALYSIS = re.compile(r"criterion::(?:stats|kde|plot|html)::")
# The layout of perf.data, from Linux's perf_event.h and perf.data-file-format.txt.
_DATA_SECTION, _RECORD_START, _MMAP2_RANGE = 40, struct.Struct("IHHI"), 16
_COMM, _MMAP2, _COMM_EXEC = 3, 10, 1 << 13


class Frame(NamedTuple):
    """Where a sample was, as perf prints it."""

    symbol: str
    offset: int
    binary: str


def _attach(program: Program, session: Session) -> Program:
    if sys.platform != "linux":
        raise NoProfileError("native code is profiled with perf, which needs Linux")
    try:
        session.tool(*_RECORD, "-o", str(session.folder / "trial.data"), "--", "true")
    except NoProfileError:
        raise NoProfileError(
            "perf could not record native code; install it, and allow it with `sysctl kernel.perf_event_paranoid=1`"
        ) from None
    return program.under(*_RECORD, "-o", str(session.folder / "perf.data"), "--")


def _read(session: Session) -> list[Recording]:
    data = session.folder / "perf.data"
    script = "perf", "script", "-i", str(data)
    # Unwinding stacks is slow, so it is done only for the processes that ran the project's binaries.
    listed = session.tool(*script, "--hide-call-graph", "-F", "pid,ip,dso")
    seen = set(re.findall(r"(?m)^ *(\d+) +[0-9a-f]+ \((/.*)\)$", listed))
    binaries = {binary for binary in {binary for _, binary in seen} if _is_own(binary, session.sources)}
    if not binaries:
        return []
    with data.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        forget_mappings_at_exec(content)
    pids = ",".join({pid for pid, binary in seen if binary in binaries})
    fields = "time,ip,sym,symoff,dso"
    printed = session.tool(*script, f"--pid={pids}", "--no-demangle", "--no-inline", "--max-stack=48", "-F", fields)
    samples, elapsed = samples_of(printed)
    places = _places(session, {frame for frames in samples for frame in frames}, binaries)
    seconds: dict[Stack, float] = defaultdict(float)
    for frames, count in samples.items():
        stack = stack_of([places[frame] for frame in reversed(frames)])
        if not any(_ANALYSIS.search(place.function) for place in stack):
            seconds[stack] += count / _HERTZ
    return [Recording(seconds, samples.total(), elapsed, advice=_advice(seconds, session.sources))]


def forget_mappings_at_exec(data: mmap.mmap | bytearray) -> None:
    """Mend perf.data, so that stacks can be unwound through shared libraries.

    perf keeps a process's old mappings after an exec, and unwinds with the lower of two copies of a library, which is
    often the old one. The first new mapping is the stack. Widened to all addresses, it replaces the old ones.
    """
    position, size = struct.unpack_from("QQ", data, _DATA_SECTION)
    end, after_exec = min(position + size, len(data) - _RECORD_START.size), set()
    while position < end:
        kind, flags, length, pid = _RECORD_START.unpack_from(data, position)
        if kind == _COMM and flags & _COMM_EXEC:
            after_exec.add(pid)
        elif kind == _MMAP2 and pid in after_exec:
            after_exec.remove(pid)
            if b"[stack]\0" in data[position : position + length]:
                struct.pack_into("QQ", data, position + _MMAP2_RANGE, 0, 2**56)
        position += length or end


def _is_own(binary: str, sources: Sources) -> bool:
    path, env = Path(binary), sources.tree.env
    targets = (env[name] for name in env if name.startswith("CARGO_") and name.endswith("_DIR") and env[name])
    built_here = sources.inside(path) or any(path.is_relative_to(target) for target in targets)
    return bool(built_here) and path.is_file() and not _INTERPRETER.search(binary)


def samples_of(printed: str) -> tuple[Counter[tuple[Frame, ...]], float]:
    """How often `perf script` shows each stack, innermost frame first, and the seconds from the first to the last.

    The kernel's frames are left out, so its time counts towards the function that made the system call.
    """
    samples: Counter[tuple[Frame, ...]] = Counter()
    times = []
    for sample in printed.split("\n\n"):
        if header := _HEADER.match(sample):
            times.append(float(header[1]))
            frames = (Frame(symbol, int(offset or "0", 16), file) for symbol, offset, file in _FRAME.findall(sample))
            samples[tuple(frames)] += 1
    return samples, max(times, default=0) - min(times, default=0)


def stack_of(frames: Sequence[Sequence[Place]]) -> Stack:
    """Each frame is a function with those inlined there, all outermost first.

    Library code that is inlined into the project's, such as the iterator of a loop, counts as the project's.
    """
    innermost = list(frames[-1]) if frames else []
    while any(place.is_own for place in innermost) and not innermost[-1].is_own:
        innermost.pop()
    return (*(place for frame in frames[:-1] for place in frame), *innermost)


def _places(session: Session, frames: Collection[Frame], binaries: Collection[str]) -> dict[Frame, list[Place]]:
    """For each frame, its function and those inlined there, outermost first."""
    places = {
        frame: [Place(Path(frame.binary).name if frame.symbol == "[unknown]" else frame.symbol)] for frame in frames
    }
    with_lines: dict[Frame, list[Place]] = {}
    for binary in binaries:
        with_lines |= _source_lines(session, binary, [frame for frame in frames if frame.binary == binary])
    places |= with_lines
    # A binary may have lines for the standard library only.
    has_lines = {frame.binary for frame, chain in with_lines.items() if any(place.file for place in chain)}
    linked = sorted({place.function for chain in places.values() for place in chain})
    readable = session.tool("c++filt", "--no-params", _argument_file(session, linked)).splitlines() if linked else []
    names = {old: re.sub(r"::h[0-9a-f]{16}\b.*|@.*", "", new) for old, new in zip(linked, readable, strict=True)}
    libraries = _library_namespaces(session.sources)

    def named(place: Place, binary: str) -> Place:
        name = names[place.function]
        # Without lines, only its name tells the project's code from a library that is linked into it.
        is_own = binary in binaries and binary not in has_lines and is_projects(name, libraries)
        return place._replace(function=name, own_binary=is_own and "@" not in place.function)

    return {frame: [named(place, frame.binary) for place in chain] for frame, chain in places.items()}


def _source_lines(session: Session, binary: str, frames: Iterable[Frame]) -> dict[Frame, list[Place]]:
    """perf can add lines itself, but takes minutes, since it asks addr2line for each frame of each sample."""
    starts = {name: int(start, 16) for start, name in _SYMBOL.findall(session.tool("nm", "--defined-only", binary))}
    addresses = {frame: hex(starts[frame.symbol] + frame.offset) for frame in frames if frame.symbol in starts}
    if not addresses:
        return {}
    options = "--addresses", "--functions", "--inlines", "-e", binary
    printed = session.tool("addr2line", *options, _argument_file(session, addresses.values()))
    places = {}
    for frame, answer in zip(addresses, re.split(r"(?m)^0x[0-9a-f]+\n", printed)[1:], strict=True):
        chain = [
            Place(function, session.sources.find(file), int(line)) if line.strip("?0") else Place(function)
            for function, file, line in reversed(_FUNCTION_AND_LINE.findall(answer))
        ]
        places[frame] = [(chain or [Place("")])[0]._replace(function=frame.symbol), *chain[1:]]
    return places


def _argument_file(session: Session, arguments: Iterable[str]) -> str:
    """binutils reads arguments from a file, which may be longer than a command line."""
    path = session.folder / "arguments"
    path.write_text("".join(re.sub(r"""[\s"'\\]""", r"\\\g<0>", word) + "\n" for word in arguments), encoding="utf-8")
    return f"@{path}"


def _library_namespaces(sources: Sources) -> frozenset[str]:
    lock_files = [sources.tree.folder / "Cargo.lock", *sources.ending_with("Cargo.lock")]
    crates = (name for file in lock_files for name in _LOCKED_CRATE.findall(sources.text(str(file))))
    return _STANDARD_NAMESPACES | {name.replace("-", "_") for name in crates}


def is_projects(function: str, libraries: Collection[str]) -> bool:
    """Whether a function of the project's binary seems to be the project's own code."""
    namespace = re.match(r"[<&]*(?:mut )?(\w+)::", function)
    # Rust often inlines the whole benchmark into its harness's loop.
    return not function.startswith("_") and ("::Bencher" in function or not namespace or namespace[1] not in libraries)


def _advice(stacks: Iterable[Stack], sources: Sources) -> str | None:
    if not any(place.own_binary for stack in stacks for place in stack):
        return None
    if sources.ending_with("Cargo.toml"):
        return "set CARGO_PROFILE_RELEASE_DEBUG=true to get files and lines."
    return "compile with -g to get files and lines."


PROFILER = Profiler(_attach, _read)

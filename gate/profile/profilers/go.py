"""Go's own profiler, in every test binary that `go test` starts."""

import gzip
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gate.harnesses import go
from gate.harnesses.protocol import Addition
from gate.process import Program
from gate.profile.profilers.protocol import Place, Profiler, Recording, Session, Stack, with_variables
from gate.profile.sources import Sources

# `go test -cpuprofile` takes only one package, and leaves the binary in the user's folder. `go run` uses -exec too.
# The profiler takes only a hundred samples a second, so the user's -benchtime may be too short.
_WRAPPER = """#!/bin/sh
binary=$1
shift
case $binary in *.test)
  exec "$binary" -test.cpuprofile={folder}/$$.pprof "$@" '-test.run=^$' -test.count=1 -test.benchtime=1.5s {bench}
esac
exec "$binary" "$@"
"""
# On a busy machine many samples fall here. They belong to the function that was interrupted.
_PREEMPTION = "runtime.asyncPreempt"


def _attach(program: Program, session: Session) -> Program:
    if os.name != "posix":
        return program
    selection = go.select(["go", "test"], [session.case])
    bench = selection.words[-1].replace("-", "-test.", 1) if selection else "-test.bench=."
    wrapper = session.folder / "go-exec"
    script = _WRAPPER.format(folder=shlex.quote(str(session.folder)), bench=shlex.quote(bench))
    wrapper.write_text(script, encoding="utf-8")
    wrapper.chmod(0o700)
    flags = f"'-exec=\"{wrapper}\"'"
    if not program.env.get("GOFLAGS") and session.sources.ending_with("go.mod"):
        # Go ignores what `go env -w` has saved once the variable is set.
        flags += " " + session.tool("go", "env", "GOFLAGS")
    return with_variables(program, Addition("GOFLAGS", flags.strip(), " "))


def _read(session: Session) -> list[Recording]:
    saved = (path.read_bytes() for path in session.folder.glob("*.pprof"))
    return [recording_of(gzip.decompress(data), session.sources) for data in saved if data]


def recording_of(data: bytes, sources: Sources) -> Recording:
    """From pprof's format; the numbers are those of the fields in its profile.proto.

    `go tool pprof` could read it, but Go compiles that tool on first use, which can take more than all the time left.
    """
    profile = _message(data)
    strings = [text.decode(errors="replace") for text in profile[6]]
    modules = _modules(sources)
    functions = {}
    for function in map(_message, profile[5]):
        name, path = strings[_number(function[2])], strings[_number(function[4])]
        # With -trimpath, a file's path starts with its module and not with the module's folder.
        module = max((module for module in modules if path.startswith(module)), key=len, default="")
        file = sources.find(modules.get(module, "") + path.removeprefix(module))
        functions[_number(function[1])] = Place(name.rpartition("/")[2], file, first_line=_number(function[5]))
    # A sample lists its locations, and a location the functions inlined there, both innermost first.
    locations = {
        _number(location[1]): [
            functions[_number(line[1])]._replace(line=_number(line[2])) for line in map(_message, location[4])
        ]
        for location in map(_message, profile[4])
    }
    seconds: dict[Stack, float] = defaultdict(float)
    samples = 0
    for sample in map(_message, profile[2]):
        count, nanoseconds = _numbers(sample[2])
        frames = [place for id_ in _numbers(sample[1]) for place in locations[id_] if place.function != _PREEMPTION]
        seconds[tuple(reversed(frames))] += nanoseconds / 1e9
        samples += count
    return Recording(seconds, samples, _number(profile[10]) / 1e9)


def _modules(sources: Sources) -> dict[str, str]:
    """The folder of each module in the tree, by the module's path. Both end with a slash."""
    found = (
        (file, re.search(r'(?m)^module\s+"?([^\s"]+)', sources.text(file))) for file in sources.ending_with("go.mod")
    )
    return {f"{module[1]}/": f"{(sources.tree.root / file).parent}/" for file, module in found if module}


def _message(data: bytes) -> dict[int, list[Any]]:
    """The values of each field of a protocol buffer. pprof uses only integers and byte strings."""
    fields: dict[int, list[Any]] = defaultdict(list)
    stream = iter(data)
    integers = _integers(stream)
    for key in integers:
        value = next(integers)
        fields[key >> 3].append(bytes(next(stream) for _ in range(value)) if key & 7 == 2 else value)
    return fields


def _integers(stream: Iterator[int]) -> Iterator[int]:
    """Each byte holds seven bits, lowest first. Its top bit says that more follow."""
    value = shift = 0
    for byte in stream:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield value
            value = shift = 0


def _numbers(values: list[Any]) -> list[int]:
    """A repeated field may be packed into a byte string."""
    return [number for value in values for number in (_integers(iter(value)) if isinstance(value, bytes) else [value])]


def _number(values: list[int]) -> int:
    return values[0] if values else 0


PROFILER = Profiler(_attach, _read)

"""The threads of a process and its descendants, from /proc. psutil would read every process, which takes too long."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil


class Thread(NamedTuple):
    """One thread at one moment."""

    id: int
    process: int
    parent: int
    """The process that started its process."""
    group: int
    runnable: bool
    stopped: bool
    core: int
    """Where it ran last."""
    name: str
    """That of its program, unless it has set its own."""


@cache
def are_visible() -> bool:
    """Whether this system shows a process's children."""
    return Path("/proc/thread-self/children").exists()


def of_family(pid: int) -> list[Thread]:
    """Those that exist now."""
    found: list[Thread] = []
    with suppress(OSError):
        for id_ in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208, since Path is several times slower
            with suppress(OSError, IndexError):
                # The fields follow the program's name, which may hold any character.
                start, _, rest = _read(f"/proc/{pid}/task/{id_}/stat").rpartition(b")")
                fields, name = rest.split(), start.partition(b"(")[2].decode(errors="replace")
                state, parent, group, core = fields[0], int(fields[1]), int(fields[2]), int(fields[36])
                found.append(Thread(int(id_), pid, parent, group, state == b"R", state == b"T", core, name))
                for child in _read(f"/proc/{pid}/task/{id_}/children").split():
                    found += of_family(int(child))
    return found


def processes(pid: int) -> list[int]:
    """A process and its descendants, on any system."""
    if are_visible():
        return list(dict.fromkeys(thread.process for thread in of_family(pid)))
    with suppress(psutil.Error):
        return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    return []


def cpu_seconds(thread: int) -> float:
    """The CPU time so far of the whole process that a thread belongs to; zero where that is unknown."""
    with suppress(OSError, IndexError):
        fields = _read(f"/proc/{thread}/stat").rpartition(b")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return 0.0


def _read(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 2**14)
    finally:
        os.close(file)

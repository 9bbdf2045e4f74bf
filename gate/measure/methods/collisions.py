"""Finds out whether two sides that are alive at once share something: a port, a server, a GPU or a file."""

import math
import os
import re
import stat
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from string import Template

import psutil

from gate.harnesses import known, shell
from gate.measure.launch import Launch
from gate.measure.methods import threads
from gate.measure.methods.protocol import CollisionError
from gate.process import Process

_GPU = re.compile(r"/dev/(?:nvidia|dri/|kfd|dxg|accel)")
_PATH_OUTSIDE = re.compile(r"(?<![\w./:}-])(?:~|\.\.)?(?:/[\w.+@-]+)+")
_NOT_FILES = ("/dev/", "/proc/", "/sys/")
# Build tools' own locks, caches and logs, which are made for several users. npm names a log by the time alone.
_TOOL_FILE = re.compile(r"(?i)(?<![a-z])lock|\.package-cache|\.global-cache|/go/telemetry/|/go-build/|/_logs/")
_LOOK_SECONDS = 0.25
_MOST_FILES_IN_FOLDER = 200


@dataclass
class _Seen:
    """What one side's processes have had open."""

    listening: set[int] = field(default_factory=set)
    most_servers: int = 0
    """How many ports it has listened on at one time."""
    own_ports: set[int] = field(default_factory=set)
    peers: set[tuple[int, int]] = field(default_factory=set)
    """The local and the remote port of each connection."""
    written: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)

    @property
    def uses_a_server(self) -> bool:
        """Whether it has connected to a server that is not its own, such as a database."""
        return any(local not in self.listening and remote not in self.own_ports for local, remote in self.peers)


class Collisions:
    """Make it before the sides start. Each of its methods may raise CollisionError."""

    def __init__(self, launches: Sequence[Launch]) -> None:
        self._start, self._last_look, self._look_seconds = time.time(), -math.inf, 0.0
        self._seen = [_Seen() for _ in launches]
        plan, tree = launches[0].plan, launches[0].tree
        if any(not (tree.folder / name).resolve().is_relative_to(tree.root) for name in tree.own(plan.results)):
            raise CollisionError("both sides write one results file, outside the checkout")
        self._named = set.intersection(*map(_named_paths, launches))
        self._stamps = _stamps(self._named)

    def look(self, processes: Sequence[Process], *, now: bool = False) -> None:
        """Note what the sides have open now. Call it often: without `now`, it looks a few times a second."""
        start = time.monotonic()
        # Looking must stay a small share of the time, also with hundreds of very quick cases.
        if start >= self._last_look + (10 * self._look_seconds if now else max(_LOOK_SECONDS, 50 * self._look_seconds)):
            for process, seen in zip(processes, self._seen, strict=True):
                _note(process, seen)
            self._last_look = time.monotonic()
            self._look_seconds = self._last_look - start

    def finish(self) -> None:
        """Check all that was seen."""
        first, second = self._seen
        # A second server on one port may fail quietly, and then both sides measure the first.
        same_port = first.listening & second.listening or first.most_servers != second.most_servers
        if same_port or first.uses_a_server or second.uses_a_server:
            raise CollisionError("both sides use the same port or server")
        rebuilt = any(_changed_since(Path(program), self._start) for program in first.programs & second.programs)
        if rebuilt or first.written & second.written or _stamps(self._named) != self._stamps:
            raise CollisionError("both sides write the same file, outside the checkout")


def _note(process: Process, seen: _Seen) -> None:
    listening: set[int] = set()
    for pid in threads.processes(process.pid):
        with suppress(psutil.Error, OSError):
            member, files = psutil.Process(pid), _open_files(pid)
            seen.programs.add(member.exe())
            if any(map(_GPU.match, files)):
                raise CollisionError("it uses a GPU, which works on while a side waits")
            seen.written.update(name for name, is_written in files.items() if is_written and _is_data_file(name))
            if not threads.are_visible() or any(name.startswith("socket:") for name in files):
                for each in member.net_connections("tcp"):
                    listening |= {each.laddr.port} if each.status == psutil.CONN_LISTEN else set()
                    seen.own_ports.add(each.laddr.port)
                    seen.peers |= {(each.laddr.port, each.raddr.port)} if each.raddr else set()
    seen.listening |= listening
    seen.most_servers = max(seen.most_servers, len(listening))


def _is_data_file(name: str) -> bool:
    # A file without a name is shown by its number, which the other side may get next.
    has_name = name.startswith("/") and not name.endswith(" (deleted)")
    return has_name and not name.startswith(_NOT_FILES) and not _TOOL_FILE.search(name)


def _open_files(pid: int) -> dict[str, bool]:
    """What each descriptor leads to, and whether it is open for writing. Only Linux shows this."""
    found = {}
    for link in Path(f"/proc/{pid}/fd").glob("*"):
        # Both sides inherit the job's log as their standard error.
        if int(link.name) > 2:
            with suppress(OSError):
                found[str(link.readlink())] = bool(link.lstat().st_mode & stat.S_IWUSR)
    return found


def _named_paths(launch: Launch) -> set[Path]:
    """The paths outside the tree that the command or its scripts spell out."""
    tree = launch.tree
    words = shell.words_of(tree.own(launch.plan.command))
    text = Template(f"{' '.join(words)}\n{known.scripts(words, tree.folder)}").safe_substitute(tree.env)
    paths = {(tree.folder / os.path.expanduser(name)).resolve() for name in _PATH_OUTSIDE.findall(text)}  # noqa: PTH111
    return {path for path in paths if not path.is_relative_to(tree.root) and not str(path).startswith(_NOT_FILES)}


def _stamps(paths: set[Path]) -> dict[Path, int]:
    """When each file was last changed. A folder stands for its first few files, unless it is a shared one."""
    found: dict[Path, int] = {}
    for path in paths - {Path(tempfile.gettempdir()), Path.home()}:
        with suppress(OSError):
            files = islice(path.iterdir(), _MOST_FILES_IN_FOLDER) if path.is_dir() else [path]
            found |= {file: file.stat().st_ctime_ns for file in files if file.is_file()}
    return found


def _changed_since(path: Path, moment: float) -> bool:
    with suppress(OSError):
        return path.stat().st_ctime >= moment
    return False

"""Refuses a run in which one server, with one side's code in it, would answer both sides."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from gate.process import marked
from gate.trees.errors import WrongCodeError

_INTERPRETER = re.compile(r"(?:python|pypy|node|nodejs|bun|deno|ruby|php|perl|lua|R)[\d.t]*(?:\.exe)?")
_INSTALLED = re.compile(r"[/\\](?:node_modules|site-packages|\.[^/\\]+|venv)[/\\]")


class SetupServers:
    """The daemons that one tree's `setup` has left running."""

    def __init__(self, mark: str, root: Path) -> None:
        self.daemons, self._root = marked(mark, psutil.pids()), root

    def addresses(self) -> set[str]:
        """Where those that may hold the tree's code listen now. A database or a compiler's cache does not count."""
        found: set[str] = set()
        for process in self._family():
            with suppress(psutil.Error, OSError):
                if _INTERPRETER.fullmatch(Path(process.exe()).name) or _runs_code_of(process, self._root):
                    found |= set(self._listening(process))
        return found

    def check_against(self, other: "SetupServers") -> None:
        """Each side needs as many servers as the other, at addresses of its own."""
        ours, theirs = self.addresses(), other.addresses()
        if ours & theirs or len(ours) != len(theirs):
            _refuse(min(ours & theirs or ours | theirs), "`setup` starts")

    def _family(self) -> list[psutil.Process]:
        family = list(self.daemons)
        for daemon in self.daemons:
            with suppress(psutil.Error):
                family += daemon.children(recursive=True)
        return family

    def _listening(self, process: psutil.Process) -> Iterator[str]:
        for each in process.net_connections("all"):
            if isinstance(each.laddr, str):
                # A Unix socket. A relative one lies in the process's own folder.
                yield from [str(Path(process.cwd(), each.laddr.replace("\0", "@")))] if each.laddr else ()
            elif each.laddr and not each.raddr:
                yield f"port {each.laddr.port}"


class EarlierServers:
    """The servers that were started from the checkout's code before the gate. Make it before the sides run."""

    def __init__(self, checkout: Path) -> None:
        self._ports: set[int] = set()
        gate = psutil.Process()
        for pid in set(psutil.pids()) - {gate.pid, *(parent.pid for parent in gate.parents())}:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if Path(process.cwd()).is_relative_to(checkout) and _runs_code_of(process, checkout):
                    listening = (each for each in process.net_connections("tcp") if not each.raddr)
                    self._ports |= {each.laddr.port for each in listening if each.laddr}
        self._earlier = self._connections()

    def check_unused(self) -> None:
        """The system lists a connection for a minute after it was closed, so this sees short ones too."""
        if new := self._connections() - self._earlier:
            _refuse(f"port {min(new)[0]}", "was started from the checkout before the gate")

    def _connections(self) -> set[tuple[int, int]]:
        """The server's port and the client's."""
        found = set()
        with suppress(psutil.Error):
            for each in psutil.net_connections("tcp") if self._ports else ():
                if each.laddr and each.raddr:
                    found |= {(each.laddr.port, each.raddr.port), (each.raddr.port, each.laddr.port)}
        return {ports for ports in found if ports[0] in self._ports}


def _runs_code_of(process: psutil.Process, root: Path) -> bool:
    """Whether its program, or a script, class path or module that it was given, lies in the tree."""
    folder = Path(process.environ().get("PWD") or process.cwd())
    candidates = [Path(process.exe())]
    if _INTERPRETER.fullmatch(candidates[0].name) or candidates[0].stem in ("java", "dotnet"):
        for word in filter(None, ":".join(process.cmdline()[1:]).split(":")):
            module = word.replace(".", "/") + ".py"
            candidates += [folder / word, folder / module, folder / "src" / module]
    paths = (Path(os.path.normpath(path)) for path in candidates if os.path.exists(path))  # noqa: PTH110  (Path.exists can raise)
    return any(root in path.parents and not _INSTALLED.search(str(path)[len(str(root)) :]) for path in paths)


def _refuse(address: str, origin: str) -> NoReturn:
    raise WrongCodeError(
        f"one server would answer both sides: the one on {address}, which {origin}; "
        "start and stop it in the benchmark command, or have `setup` start it on a free port"
    )

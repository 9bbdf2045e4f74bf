"""One child process, which leaves none of its own behind."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn, TextIO

from gate.measure.plan import Command
from gate.measure.trees import Tree
from gate.model import GateError
from gate.model.errors import quote

_GRACE = 2
_MAX_OUTPUT = 512 * 2**20


@contextmanager
def interruptible() -> Iterator[None]:
    """Make a cancelled job or a closed terminal unwind like Ctrl-C, so that cleaning up happens."""

    def interrupt(*_: object) -> NoReturn:
        raise KeyboardInterrupt

    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class Process:
    """A running command. Its output is passed on to `echo` or, without one, kept for an error message."""

    def __init__(self, child: "subprocess.Popen[bytes]", shown: str, echo: TextIO | None, capture: bool) -> None:
        self.pid, self.shown = child.pid, shown
        self._child, self._echoed = child, echo is not None
        self._chunks: list[bytes] = []
        kept = self._chunks if capture or echo is None else None
        self._copier = threading.Thread(target=_copy, args=(child.stdout, echo, kept), daemon=True)

    @property
    def running(self) -> bool:
        """Whether it has not ended yet."""
        return self._child.poll() is None

    def wait(self, timeout: float | None) -> bytes:
        """What it printed, if that was kept. Raises GateError if it fails or takes too long."""
        try:
            code = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            raise self.overdue(timeout or 0) from None
        finally:
            self.end()
        output = b"".join(self._chunks)
        if code:
            how = f"was killed by signal {-code}" if code < 0 else f"failed with exit code {code}"
            last = output[-300:].decode(errors="replace").strip()
            why = "its output above should say why" if self._echoed else f"its last output: {last}"
            raise GateError(f"{self.shown} {how}; {why}")
        return output

    def overdue(self, timeout: float) -> GateError:
        """The error for a command that took too long."""
        return GateError(f"{self.shown} ran for more than {timeout:g} seconds; raise the timeout, or fix it")

    def end(self) -> None:
        """Stop it, and all that it started."""
        _end(self._child)
        if self._copier.is_alive():  # An interrupt may have come before it started.
            self._copier.join(5 * _GRACE)


@contextmanager
def started(
    command: Command,
    tree: Tree,
    *,
    env: Mapping[str, str] | None = None,
    echo: TextIO | None = None,
    capture: bool = False,
) -> Iterator[Process]:
    """Start a command in a tree, with `env` added to the tree's. Leaving the block ends it."""
    shown = quote(command if isinstance(command, str) else shlex.join(command))
    try:
        child = subprocess.Popen(
            _arguments(tree.own(command)),
            cwd=tree.folder,
            env={**tree.env, **(env or {}), "PWD": str(tree.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if echo else subprocess.STDOUT,
            start_new_session=True,
            shell=isinstance(command, str) and _shell() is None,
        )
    except OSError as error:
        raise GateError(f"cannot start {shown}: {error.strerror}; check the command and the PATH") from None
    process = Process(child, shown, echo, capture)
    try:
        process._copier.start()
        yield process
    finally:
        process.end()


def _shell() -> str | None:
    if sys.platform != "win32":
        return shutil.which("bash")
    # The bash on a Windows PATH is often WSL's, which sees another system. Git's own is what runners use.
    git = shutil.which("git")
    return next((str(b) for up in Path(git or ".").parents if (b := up / "bin/bash.exe").exists()), None)


def _arguments(command: str | Sequence[str]) -> str | list[str]:
    if not isinstance(command, str):
        # Windows finds npx.cmd and its like only through `which`.
        return [(sys.platform == "win32" and shutil.which(command[0])) or command[0], *command[1:]]
    # As in a workflow step: a failure in the middle of a script or a pipe is a failure.
    return [bash, "-eo", "pipefail", "-c", command] if (bash := _shell()) else command


def _copy(source: IO[bytes], echo: TextIO | None, chunks: list[bytes] | None) -> None:
    size = 0
    with source:
        while chunk := os.read(source.fileno(), 2**16):
            # Past the readers' limit the output is refused anyway.
            if chunks is not None and size <= _MAX_OUTPUT:
                chunks.append(chunk)
                size += len(chunk)
            if echo:
                with suppress(OSError, ValueError):
                    echo.buffer.write(chunk)
                    echo.buffer.flush()


def _end(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(child.pid)], capture_output=True)
    else:
        groups = _groups(child.pid) if child.poll() is None else {child.pid}
        try:
            _signal(groups, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE)
        finally:
            _signal(groups, signal.SIGKILL)
    child.wait()


def _signal(groups: set[int], number: int) -> None:
    for group in groups:
        with suppress(OSError):
            os.killpg(group, number)


def _groups(root: int) -> set[int]:
    """The process groups of a live process's descendants: launchers often give each worker its own."""
    children: dict[int, list[tuple[int, int]]] = {}
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        for line in subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,pgid="], timeout=_GRACE).splitlines():
            pid, parent, group = map(int, line.split())
            children.setdefault(parent, []).append((pid, group))
    family = [(root, root)]
    for pid, _ in family:
        family += children.pop(pid, [])
    return {group for _, group in family}

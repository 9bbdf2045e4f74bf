"""Starts, bounds and ends the user's programs. Nothing else in the gate starts one."""

import os
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, NoReturn, TextIO

import psutil

from gate.model import GateError
from gate.model.fields import MAX_BYTES

Command = str | Sequence[str]
"""One string runs in the shell."""
MARK = "SPEED_GATE_PROCESS"
"""A variable that every process of a tree inherits, even one that has left its session."""
_GRACE = 2
"""Seconds between asking a process to end and killing it."""
_LAST_WORDS = 4000
"""How many bytes of a failed command's output go to the log."""


class Program(NamedTuple):
    """A command, with the folder and the variables that it starts with."""

    command: Command
    folder: Path
    env: Mapping[str, str]
    name: str = "the benchmark command"
    """What errors call it. They never quote the command or its output, since either may hold a secret."""

    def with_command(self, *words: str) -> "Program":
        """Another command in the same folder, with the same variables."""
        return self._replace(command=words, name=Path(words[0]).name)

    def under(self, *words: str) -> "Program":
        """The same command, started by a wrapper such as `perf record --`. Not for Windows."""
        arguments = _arguments(self.command)
        return self._replace(command=[*words, *(["sh", "-c", arguments] if isinstance(arguments, str) else arguments)])


class ProgramError(GateError):
    """A program did not start, failed or took too long. `output` may hold secrets, and is for the log only."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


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


class _Output(threading.Thread):
    """Drains one pipe: passes it on to `echo`, and keeps its end or, with `keep`, as much as can be read."""

    def __init__(
        self, pipe: IO[bytes], echo: TextIO | None, keep: bool, on_overflow: Callable[[], None] | None
    ) -> None:
        super().__init__(daemon=True)
        self.kept, self.last, self.overflowed = bytearray(), b"", False
        self.watcher: Callable[[bytes], None] | None = None
        self._pipe, self._echo, self._keep, self._on_overflow = pipe, echo, keep, on_overflow

    def run(self) -> None:
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), 2**16):
                self.last = (self.last + chunk[-_LAST_WORDS:])[-_LAST_WORDS:]
                if self.watcher:
                    self.watcher(chunk)
                if self._keep and not self.overflowed:
                    self._add(chunk)
                if self._echo:
                    with suppress(OSError, ValueError):
                        self._echo.buffer.write(chunk)
                        self._echo.buffer.flush()

    def _add(self, chunk: bytes) -> None:
        if len(self.kept) + len(chunk) <= MAX_BYTES:
            self.kept += chunk
            return
        self.kept, self.overflowed = bytearray(), True
        if self._on_overflow:
            self._on_overflow()


class Process:
    """A running command. Its output is passed on to `echo` or, without one, kept for an error message."""

    def __init__(
        self,
        child: "subprocess.Popen[bytes]",
        program: Program,
        echo: TextIO | None,
        capture: bool,
        daemons: "_Daemons | None",
    ) -> None:
        self.pid, self.shown, self._command = child.pid, program.name, program.command
        self._child, self._echoed, self._capture, self._daemons = child, echo is not None, capture, daemons
        self._ended = False
        assert child.stdout
        # A copy, since the thread that reads the pipe closes its own at any time.
        self._pipe = os.dup(child.stdout.fileno())
        self._stdout = _Output(child.stdout, echo, capture or echo is None, child.kill if capture else None)
        self._outputs = [self._stdout, *([_Output(child.stderr, None, False, None)] if child.stderr else [])]

    @property
    def running(self) -> bool:
        """Whether it has not ended yet."""
        return self._child.poll() is None

    def watch_output(self, watcher: Callable[[bytes], None]) -> int:
        """Have another thread call `watcher` with all further standard output. Gives the descriptor of that pipe."""
        self._stdout.watcher = watcher
        return self._pipe

    def wait(self, timeout: float | None, *, log: bool = True) -> bytes:
        """What it printed, if that was kept. If it fails, `log` says whether its last output goes to the log."""
        try:
            code = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            raise self.overdue(timeout or 0) from None
        finally:
            self.end()
        if self._capture and self._stdout.overflowed:
            raise GateError(
                f"{self.shown} printed more than the limit of {MAX_BYTES >> 20} MiB; "
                "make it write its results to a file, and name that with --results"
            )
        if code:
            how = f"was killed by signal {-code}" if code < 0 else f"failed with exit code {code}"
            last = b"".join(output.last for output in self._outputs).decode(errors="replace").strip()
            if log:
                _log(f"{how}: {_line(self._command)}" + ("" if self._echoed else f"\n{last}"))
            raise ProgramError(f"{self.shown} {how}; its output in the log should say why", last)
        return bytes(self._stdout.kept)

    def overdue(self, timeout: float) -> GateError:
        """The error for a command that took too long."""
        return ProgramError(f"{self.shown} ran for more than {timeout:g} seconds; raise the timeout, or fix it")

    def end(self) -> None:
        """Stop it, and all that it started."""
        if self._ended:
            return
        family = []
        try:
            if self.running:
                # Launchers often give each worker a process group of its own.
                with suppress(psutil.Error):
                    family = psutil.Process(self.pid).children(recursive=True)
                self._ask_to_end(family)
        finally:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(self.pid, signal.SIGKILL)
            kill([*family, *(self._daemons.find() if self._daemons else [])])
            self._child.kill()
            self._child.wait()
        self._ended = True
        os.close(self._pipe)
        for output in self._outputs:
            if output.is_alive():  # An interrupt may have come before it started.
                # A daemon that was spared may hold the pipe for as long as it lives.
                output.join(5 * _GRACE if self._daemons else _GRACE / 4)

    def _ask_to_end(self, family: list[psutil.Process]) -> None:
        self._child.terminate()
        for process in family:
            with suppress(psutil.Error):
                process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE)


class _Daemons:
    """Finds what a command has started, even in another session. Made before it starts."""

    def __init__(self, mark: str) -> None:
        self._mark, self._older = mark, set(psutil.pids())

    def find(self) -> list[psutil.Process]:
        return marked(self._mark, set(psutil.pids()) - self._older)


@contextmanager
def started(
    program: Program,
    *,
    echo: TextIO | None = None,
    capture: bool = False,
    spare_daemons: bool = False,
) -> Iterator[Process]:
    """Start a program. Leaving the block ends it.

    With `capture`, standard output is kept apart from standard error. Spared daemons end with the tree.
    """
    command = program.command
    mark = program.env.get(MARK, "") + secrets.token_hex(4)
    daemons = None if spare_daemons else _Daemons(mark)
    try:
        child = subprocess.Popen(
            _arguments(command),
            cwd=program.folder,
            env={**program.env, "PWD": str(program.folder), MARK: mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if echo else subprocess.PIPE if capture else subprocess.STDOUT,
            start_new_session=True,
            shell=isinstance(command, str) and _shell() is None,
        )
    except OSError as error:
        _log(f"cannot start: {_line(command)}")
        raise ProgramError(f"cannot start {program.name}: {error.strerror}; check the command and the PATH") from None
    process = Process(child, program, echo, capture, daemons)
    try:
        for output in process._outputs:
            output.start()
        yield process
    finally:
        process.end()


def output_of(program: Program, timeout: float | None) -> str:
    """What a helper program prints. If it fails, this raises ProgramError and logs nothing."""
    with started(program, capture=True) as process:
        return process.wait(timeout, log=False).decode(errors="replace")


@contextmanager
def killed_with_the_gate() -> Iterator[Callable[[int], None]]:
    """Gives a function that takes a process group. If the gate is killed inside the block, that group is too.

    A stopped process cannot notice that the gate is gone, so a small process of our own watches for that.
    """
    script = 'while read -r group; do groups="$groups -$group"; done; kill -9 $groups'
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", script], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True, bufsize=0
    ) as watcher:

        def add(group: int) -> None:
            assert watcher.stdin
            watcher.stdin.write(b"%d\n" % group)

        try:
            yield add
        finally:
            watcher.kill()


def marked(mark: str, pids: Iterable[int]) -> list[psutil.Process]:
    """Those of the processes whose mark begins with `mark`."""
    found = []
    for pid in pids:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK, "").startswith(mark):
                found.append(process)
    return found


def kill(processes: Iterable[psutil.Process]) -> None:
    """Kill those that still run."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _line(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(command)


def _log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _shell() -> str | None:
    if sys.platform != "win32":
        return shutil.which("bash")
    # The bash on a Windows PATH is often WSL's, which sees another system. Git's own is what runners use.
    beside_git = (folder / "bin/bash.exe" for folder in Path(shutil.which("git") or ".").parents)
    return next((str(bash) for bash in beside_git if bash.exists()), None)


def _arguments(command: str | Sequence[str]) -> str | list[str]:
    if not isinstance(command, str):
        # Windows finds npx.cmd and its like only through `which`.
        return [(sys.platform == "win32" and shutil.which(command[0])) or command[0], *command[1:]]
    # As in a workflow step: a failure in the middle of a script or a pipe is a failure.
    return [bash, "-eo", "pipefail", "-c", command] if (bash := _shell()) else command

"""One child process, which leaves none of its own behind."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

from gate.measure.plan import Plan
from gate.model import GateError
from gate.model.errors import quote

_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN")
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


def execute(command: str | Sequence[str], folder: Path, plan: Plan, *, capture: bool = False) -> bytes:
    """Run a command to its end, passing its output through; with `capture`, return that too."""
    shown = quote(command if isinstance(command, str) else shlex.join(command))
    env = {k: v for k, v in os.environ.items() if k not in _TOKENS} if plan.env is None else dict(plan.env)
    chunks: list[bytes] = []
    copier = None
    try:
        child = subprocess.Popen(
            _arguments(command),
            cwd=folder,
            env=env | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            start_new_session=True,
            shell=isinstance(command, str) and _shell() is None,
        )
    except OSError as error:
        raise GateError(f"cannot start {shown}: {error.strerror}; check the command and the PATH") from None
    try:
        copier = threading.Thread(target=_copy, args=(child.stdout, plan, chunks if capture else None), daemon=True)
        copier.start()
        code = child.wait(plan.timeout)
    except subprocess.TimeoutExpired:
        raise GateError(f"{shown} ran for more than {plan.timeout:g} seconds; raise the timeout, or fix it") from None
    finally:
        _end(child)
        if copier and copier.is_alive():  # An interrupt may have come before it started.
            copier.join(5 * _GRACE)
    if code:
        how = f"was killed by signal {-code}" if code < 0 else f"failed with exit code {code}"
        raise GateError(f"{shown} {how}; its output above should say why")
    return b"".join(chunks)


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


def _copy(source: IO[bytes], plan: Plan, chunks: list[bytes] | None) -> None:
    stream = sys.stderr if plan.keep_stdout_clean else sys.stdout
    size = 0
    with source:
        while chunk := os.read(source.fileno(), 2**16):
            # Past the readers' limit the output is refused anyway.
            if chunks is not None and size <= _MAX_OUTPUT:
                chunks.append(chunk)
                size += len(chunk)
            with suppress(OSError, ValueError):
                stream.buffer.write(chunk)
                stream.buffer.flush()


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

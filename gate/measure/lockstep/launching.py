"""Finds out what the user's command starts, and starts that directly."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gate.harnesses.protocol import Addition
from gate.harnesses.turns import Launcher, NoTurnsError, Program, Site
from gate.measure import cores, shell
from gate.measure.plan import Plan
from gate.measure.process import started
from gate.measure.sides import Side
from gate.model import GateError


class Prepared:
    """One side, ready to launch its cases. What it has captured lasts as long as it does."""

    def __init__(self, plan: Plan, side: Side, prepare: Callable[[Site], Launcher]) -> None:
        if os.name != "posix":
            raise NoTurnsError("this harness takes turns on Linux and macOS only")
        self._plan, self._side = plan, side
        self._scratch = tempfile.TemporaryDirectory(prefix="speed-gate-")
        self._folder = Path(self._scratch.name)
        command = side.tree.own(plan.command)
        self.command = Program(shell.words_of(command), side.tree.folder, side.tree.env)
        self.is_simple = (simple := shell.simple(command)) is not None and not simple.redirection
        self.runs = side.runs
        self.launch = prepare(self)

    def close(self) -> None:
        """Remove what it captured."""
        self._scratch.cleanup()

    def stand_in(self, name: str) -> Path:
        """See `Site`."""
        words = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stand_in.py")), str(self._folder)]
        path = self._folder / name
        path.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', encoding="utf-8")
        path.chmod(0o700)
        return path

    def capture(self, additions: Sequence[Addition], *, keep_executable: bool = False) -> list[Program]:
        """See `Site`."""
        tree = self._side.tree
        env = shell.variables(additions, tree.env) | {"SPEED_GATE_KEEP_EXECUTABLE": "1" if keep_executable else ""}
        # A script may well fail after the stand-in has measured nothing.
        with started(shell.keeping(additions, self._plan.command), tree, env=env) as process, suppress(GateError):
            process.wait(self._side.patience(self._plan))
        programs = []
        for note in sorted(self._folder.glob("call-*/call.json"), key=lambda path: path.stat().st_mtime_ns):
            call = json.loads(note.read_bytes())
            note.unlink()
            # A benchmark that calls the toolchain itself must get the real one.
            environment = {name: value for name, value in call["environment"].items() if name not in env}
            environment |= {name: tree.env[name] for name in env if name in tree.env}
            programs.append(Program(call["words"], Path(call["folder"]), environment))
        return programs


@contextmanager
def launched(program: Program, core: int | None, output: IO[bytes] | int) -> Iterator["subprocess.Popen[bytes]"]:
    """A turn's process, started with none of the delay that would part it from the other side's turn."""
    try:
        child = subprocess.Popen(
            program.words,
            cwd=program.folder,
            env=program.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise NoTurnsError(f"its executable does not start ({error.strerror})") from None
    with child:
        try:
            cores.nudge(child.pid, core)
            yield child
        finally:
            send(child, signal.SIGKILL)


def send(child: "subprocess.Popen[bytes]", number: int) -> None:
    """Signal a launched process and all that it started."""
    with suppress(OSError):
        os.killpg(child.pid, number)


def padded(program: Program, length: int) -> Program:
    """The size of the environment decides where the stack lies. Drawn anew, that favours neither side."""
    return program._replace(environment={**program.environment, "SPEED_GATE_PADDING": "x" * length})


class Launchers:
    """Prepares each side once, or again on request."""

    def __init__(self, plan: Plan, prepare: Callable[[Site], Launcher]) -> None:
        self._plan, self._prepare = plan, prepare
        self._prepared: dict[Side, Prepared] = {}

    def of(self, side: Side, *, afresh: bool = False) -> Launcher:
        """What launches this side's cases."""
        if afresh and side in self._prepared:
            self._prepared.pop(side).close()
        if side not in self._prepared:
            self._prepared[side] = Prepared(self._plan, side, self._prepare)
        return self._prepared[side].launch

    def close(self) -> None:
        """Remove all that was captured."""
        while self._prepared:
            self._prepared.popitem()[1].close()

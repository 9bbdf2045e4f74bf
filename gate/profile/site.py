"""One side as a harness sees it: the user's command, and ways to find out what that starts."""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gate.harnesses import shell
from gate.harnesses.protocol import Addition
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.model import Case, GateError
from gate.process import started
from gate.profile.profilers.protocol import NoTurnsError, Program


class TreeSite:
    """See `gate.profile.profilers.protocol.Site`. What it has captured lasts until it is closed."""

    def __init__(self, plan: Plan, side: Side) -> None:
        self._plan, self._side = plan, side
        self._scratch = tempfile.TemporaryDirectory(prefix="speed-gate-")
        self._folder = Path(self._scratch.name)
        command = side.tree.own(plan.command)
        self.command = Program(
            shell.words_of(command), side.tree.folder, {**side.tree.env, "PWD": str(side.tree.folder)}
        )
        self.is_simple = (simple := shell.simple(command)) is not None and not simple.redirection
        self.root = side.tree.root
        # Results are read with the checkout's paths in them, which would lead the base to the head's executable.
        self.runs = [replace(run, program=run.program and side.tree.own([run.program])[0]) for run in side.runs]

    def close(self) -> None:
        """Remove what it captured."""
        self._scratch.cleanup()

    def stand_in(self, name: str) -> Path:
        """See `Site`."""
        if os.name != "posix":
            raise NoTurnsError("this harness can be started case by case on Linux and macOS only")
        words = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stand_in.py")), str(self._folder)]
        path = self._folder / name
        path.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', encoding="utf-8")
        path.chmod(0o700)
        return path

    def run(self, additions: Sequence[Addition], cases: Sequence[Case] = ()) -> None:
        """See `Site`."""
        with tempfile.TemporaryDirectory(prefix="speed-gate-") as folder:
            program = replace(self._side.launch, cases=cases).program(Path(folder))
            env = {**program.env, **shell.variables(additions, program.env)}
            program = program._replace(command=shell.keeping(additions, program.command), env=env)
            with started(program) as process, suppress(GateError):
                process.wait(self._side.launch.timeout_seconds, log=False)

    def capture(self, additions: Sequence[Addition], *, keep_executable: bool = False) -> list[Program]:
        """See `Site`."""
        tree = self._side.tree
        additions = [*additions, Addition("SPEED_GATE_KEEP_EXECUTABLE", "1" if keep_executable else "")]
        self.run(additions)
        added = {addition.name for addition in additions}
        programs = []
        for note in sorted(self._folder.glob("call-*/call.json"), key=lambda path: path.stat().st_mtime_ns):
            call = json.loads(note.read_bytes())
            note.unlink()
            # A benchmark that calls the toolchain itself must get the real one.
            environment = {name: value for name, value in call["environment"].items() if name not in added}
            environment |= {name: tree.env[name] for name in added if name in tree.env}
            programs.append(Program(call["words"], Path(call["folder"]), environment))
        return programs

"""One run of the user's own command, narrowed to a case, under several profilers at once."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from gate.harnesses import shell
from gate.measure.launch import Launch
from gate.measure.sides import Side
from gate.model import Case, GateError
from gate.model.rounds import CaseId
from gate.process import Process, Program, ProgramError
from gate.profile.profilers.protocol import NoProfileError, Profiler, Recording, Session, Stack
from gate.profile.sources import Sources

_POLL_SECONDS = 0.02
_SAVING_SECONDS = 4
"""How long profilers get to save their recordings when a run is stopped."""


class Recorded(NamedTuple):
    """What one run gave."""

    recordings: dict[Profiler, Recording]
    """Of each profiler that saw the project's code, with only the stacks that pass through it."""
    problems: list[str]
    """Why profilers could not be used."""
    was_stopped: bool


class _StoppedError(Exception):
    """Leaving a launch by an exception takes back the results files that the run had begun to write."""


def is_narrowed(side: Side, id_: CaseId) -> bool:
    """Whether the run is known beforehand to start with this case, so that it may be stopped early."""
    launch = side.launch_for([id_])
    select, simple = launch.harness.select, shell.simple(launch.plan.command)
    is_filtered = select and select(simple.words if simple else [str(launch.plan.command)], launch.cases)
    return _has_one_benchmark(side) or bool(launch.harness.hook or is_filtered)


def record(
    side: Side, id_: CaseId, sources: Sources, profilers: Sequence[Profiler], seconds: float, deadline: float
) -> Recorded:
    """The command is stopped after `seconds`. Saving and reading the recordings end by the `deadline`."""
    launch, problems = side.launch_for([id_]), []
    with tempfile.TemporaryDirectory(prefix="speed-gate-", ignore_cleanup_errors=True) as folder:
        sessions: dict[Profiler, Session] = {}

        def attach(program: Program) -> Program:
            for profiler in profilers:
                session = Session(launch.cases[0], sources, Path(tempfile.mkdtemp(dir=folder)), deadline)
                try:
                    program, sessions[profiler] = profiler.attach(program, session), session
                except NoProfileError as error:
                    problems.append(str(error))
            return program

        try:
            alone = _run(replace(launch, wrap=attach), seconds, deadline) or _has_one_benchmark(side)
            was_stopped = False
        except _StoppedError:
            # It may have been stopped before the case began.
            alone, was_stopped = False, True
        recordings: dict[Profiler, Recording] = {}
        for profiler, session in sessions.items():
            try:
                recording = merged(profiler.read(session), session.case, alone=alone)
            except NoProfileError as error:
                problems.insert(0, str(error))
            else:
                recordings |= {profiler: recording} if recording.seconds else {}
    return Recorded(recordings, problems, was_stopped)


def merged(recordings: Iterable[Recording], case: Case, *, alone: bool) -> Recording:
    """The project's work in all processes. `alone` says that the run had this benchmark and no other."""
    own = [each for each in map(_only_own, recordings) if each.seconds]
    # A harness may name a case without its file, its group or its parameters.
    of_a_case = [each for each in own if each.case is not None]
    of_this_case = [each for each in of_a_case if each.case in (case.name, case.handle)] or [
        each for each in of_a_case if (each.case or "") in case.name or case.name in (each.case or "")
    ]
    chosen = of_this_case or of_a_case or own
    seconds: dict[Stack, float] = defaultdict(float)
    for each in chosen:
        for stack, spent in each.seconds.items():
            seconds[stack] += spent
    return Recording(
        seconds,
        sum(each.samples for each in chosen),
        sum(each.elapsed for each in chosen),
        case.name if alone or of_this_case else None,
        next((each.advice for each in chosen if each.advice), None),
    )


def _only_own(recording: Recording) -> Recording:
    """Leaves out the start-up and the bookkeeping of the harness and the runtime."""
    own = {stack: spent for stack, spent in recording.seconds.items() if spent and any(p.is_own for p in stack)}
    share = sum(own.values()) / sum(recording.seconds.values()) if own else 0.0
    return recording._replace(seconds=own, samples=recording.samples * share)


def _has_one_benchmark(side: Side) -> bool:
    return len({case.name for run in side.runs for case in run.cases}) == 1


def _run(launch: Launch, seconds: float, deadline: float) -> bool:
    """Whether the results show that only one benchmark ran."""
    with launch.started() as running:
        end = time.monotonic() + seconds
        while running.process.running:
            if time.monotonic() >= end:
                _stop(running.process, min(_SAVING_SECONDS, max(deadline - time.monotonic(), 0)))
                raise _StoppedError
            time.sleep(_POLL_SECONDS)
        try:
            running.process.wait(None)
        except ProgramError:
            raise NoProfileError("the command failed under the profiler") from None
        # A profiler may print into the results, as the JVM's does.
        with suppress(GateError):
            return len({case.name for run in running.results() for case in run.cases}) == 1
    return False


def _stop(process: Process, seconds: float) -> None:
    """Ask every process of the command to end, and wait for all. `Process.end` waits only for the first."""
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        first = psutil.Process(process.pid)
        family = [first, *first.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.terminate()
    end = time.monotonic() + seconds
    while any(map(_is_alive, family)) and time.monotonic() < end:
        time.sleep(_POLL_SECONDS)
    process.end()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False

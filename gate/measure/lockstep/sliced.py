"""Both sides measure one case whole, while signals let only one of them run at a time.

A side's clock runs on while it is stopped, so its times are scaled by the share of the time in which it ran.
"""

import random
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import numpy as np

from gate.harnesses.turns import Launcher, NoTurnsError, Sliced, Turn
from gate.measure import cores
from gate.measure.lockstep.launching import Launchers, launched, send
from gate.measure.lockstep.turns import Outcomes, calls_in
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.model import Case, units
from gate.model.rounds import CaseId, Round
from gate.stats import tuning

# The wait for the other side to begin may fall into a first sample.
_FIRST_SAMPLES = 0.2


class SlicedRounds:
    """The sides begin their samples together, and only the time in which both were sampling counts."""

    def __init__(self, sliced: Sliced, plan: Plan) -> None:
        self._sliced, self._plan = sliced, plan
        self._launchers = Launchers(plan, sliced.prepare)

    def round(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> Outcomes:
        """Measure each case in turn."""
        launchers = self._launchers.of(random.sample((base, head), 2))
        outcomes: Outcomes = {}
        for id_ in ids:
            try:
                times = self._times(id_, launchers, max(seconds, tuning.SLICED_SECONDS))
                unit = head.cases[id_].unit
                values = [units.convert(times[side], "s", unit) for side in (base, head)]
                if values[0] is None or values[1] is None:
                    raise NoTurnsError("it measures no time")
                outcomes[id_] = Round(values[0], values[1])
                if (rate := id_._replace(metric="throughput")) in base.cases and rate in head.cases:
                    outcomes[rate] = Round(*(_throughput(rate, side, head, times[side]) for side in (base, head)))
            except NoTurnsError as error:
                outcomes[id_] = error
        return outcomes

    def close(self) -> None:
        """Remove what is temporary."""
        self._launchers.close()

    def _times(self, id_: CaseId, launchers: dict[Side, Launcher], seconds: float) -> dict[Side, float]:
        """Each side's seconds for one call."""
        core = cores.draw()
        with ExitStack() as stack:
            runners = {
                side: _Runner(stack, launcher, side.cases[id_], seconds, core, side.patience(self._plan))
                for side, launcher in launchers.items()
            }
            both = list(runners.values())
            _share_until(both, self._sliced.begins)
            spans = _share_until(both, self._sliced.ends)
            overlap = min(wall for wall, _ in spans.values())
            times = {}
            for side, runner in runners.items():
                runner.finish()
                wall, running = spans[runner]
                samples = self._sliced.samples(runner.folder)
                times[side] = _mean_time(samples, overlap / wall) * running / wall
            return times


def _throughput(rate: CaseId, side: Side, head: Side, seconds: float) -> float:
    """The work of one call is fixed, so the rate follows from its time."""
    plain_time, plain_rate = side.cases[rate._replace(metric=None)], side.cases[rate]
    plain_seconds = units.convert(plain_time.value or 0.0, plain_time.unit, "s") or 0.0
    per_second = units.convert(plain_rate.value or 0.0, plain_rate.unit, head.cases[rate].unit) or 0.0
    return per_second * plain_seconds / seconds


def _share_until(runners: Sequence["_Runner"], sign: bytes) -> dict["_Runner", tuple[float, float]]:
    """Give slices in turn until each has printed the sign. For each: the seconds until then, and those it ran."""
    start = time.perf_counter()
    running = dict.fromkeys(runners, 0.0)
    spans: dict[_Runner, tuple[float, float]] = {}
    for runner in cycle(runners):
        if len(spans) == len(runners):
            break
        if runner in spans:
            time.sleep(tuning.SLICE_SECONDS)  # The other side's share of the time must stay the same.
            continue
        running[runner] += runner.run_for(tuning.SLICE_SECONDS)
        if runner.has_printed(sign):
            spans[runner] = time.perf_counter() - start, running[runner]
    return spans


def _mean_time(samples: Sequence[tuple[float, float]], share: float) -> float:
    """The time for one call, over the first `share` of the samples' time."""
    calls, seconds = np.cumsum([(0.0, 0.0), *samples[int(len(samples) * _FIRST_SAMPLES) :]], axis=0).T
    kept = seconds[-1] * share
    return float(kept / np.interp(kept, seconds, calls))


class _Runner:
    """One side's process, which is stopped except during its slices."""

    def __init__(
        self, stack: ExitStack, launcher: Launcher, case: Case, seconds: float, core: int | None, patience: float
    ) -> None:
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="speed-gate-")))
        program = launcher(case, Turn(seconds, calls_in(seconds, case), self.folder)).program
        log = self.folder / "output"
        self._child = stack.enter_context(launched(program, core, stack.enter_context(log.open("wb"))))
        send(self._child, signal.SIGSTOP)
        self._output = stack.enter_context(log.open("rb", buffering=0))
        self._printed = b""
        self._core, self._patience = core, patience

    def run_for(self, seconds: float) -> float:
        """Let it run for a slice, and give the time that this really was."""
        if self._core is not None:
            cores.confine(self._child.pid, {self._core})
        start = time.perf_counter()
        send(self._child, signal.SIGCONT)
        if self._core is not None:
            cores.confine(self._child.pid, cores.allowed())
        time.sleep(seconds)
        send(self._child, signal.SIGSTOP)
        ran = time.perf_counter() - start
        self._patience -= ran
        if self._patience < 0:
            raise NoTurnsError("it hangs while the other side is alive")
        return ran

    def has_printed(self, sign: bytes) -> bool:
        """Whether its output so far holds the sign."""
        ended = self._child.poll() is not None
        self._printed = self._printed[-(2**16) :] + self._output.read()
        if ended and sign not in self._printed:
            raise NoTurnsError("it fails while the other side is alive")
        return sign in self._printed

    def finish(self) -> None:
        """Let it save its samples."""
        send(self._child, signal.SIGCONT)
        try:
            self._child.wait(self._patience)
        except subprocess.TimeoutExpired:
            raise NoTurnsError("it hangs while the other side is alive") from None

"""Each turn is a new process that measures one case for a few milliseconds."""

import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gate import harnesses
from gate.harnesses.turns import Launch, Launcher, NoTurnsError, Relaunched, Turn
from gate.inputs import Inputs
from gate.measure import cores
from gate.measure.lockstep.launching import Launchers, launched, padded
from gate.measure.lockstep.turns import Outcomes, Values, calls_in, take_turns
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.model import GateError, units
from gate.model.rounds import CaseId, Round
from gate.stats import tuning

_PAGE = 4096


class RelaunchedRounds:
    """Turns are as short as they can be while they still measure what a plain run does."""

    def __init__(self, relaunched: Relaunched, plan: Plan, inputs: Inputs) -> None:
        self._plan, self._inputs, self._afresh = plan, inputs, relaunched.each_round
        self._launchers = Launchers(plan, relaunched.prepare, relaunched.only_builds)
        self._shortest: dict[CaseId, float] = {}
        self._serial: dict[tuple[CaseId, Side, Side], bool] = {}

    def round(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> Outcomes:
        """Measure each case in turn."""
        launchers = self._launchers.of((base, head), afresh=self._afresh)
        outcomes: Outcomes = {}
        for id_ in ids:
            try:
                outcomes |= self._case(id_, base, head, launchers, seconds)
            except NoTurnsError as error:
                outcomes[id_] = error
        return outcomes

    def close(self) -> None:
        """Remove what is temporary."""
        self._launchers.close()

    def _case(
        self, id_: CaseId, base: Side, head: Side, launchers: dict[Side, Launcher], seconds: float
    ) -> dict[CaseId, Round]:
        if (id_, base, head) not in self._serial:
            self._serial[id_, base, head] = self._is_serial(id_, base, head, launchers)
        place = _Place(cores.draw(), self._serial[id_, base, head])
        shortest = self._shortest.get(id_, 0.0)

        def turn(side: Side, length: float) -> Values:
            with _launch(launchers[side], id_, side, head, length) as launch:
                return self._values(self._output(launch, side, place), id_, side, head)

        for length in (length for length in tuning.LAUNCHED_TURN_SECONDS if length >= shortest):
            rounds = take_turns(id_, partial(turn, base, length), partial(turn, head, length), bool, seconds)
            values = {base: rounds[id_].base, head: rounds[id_].head}
            # Checked once, since a later round that is off has met a slow moment.
            if shortest or all(_resembles(value, id_, side, head) for side, value in values.items()):
                self._shortest[id_] = length
                return rounds
        raise NoTurnsError("short turns do not measure what a plain run does")

    def _is_serial(self, id_: CaseId, base: Side, head: Side, launchers: dict[Side, Launcher]) -> bool:
        """Whether both sides use about one core and equally much, so that one core hides no lost parallelism."""
        used: dict[Side, list[float]] = {base: [], head: []}
        deadline = time.monotonic() + tuning.CASE_SECONDS[1]
        for side in (base, head) * tuning.SERIAL_PROBES:
            with _launch(launchers[side], id_, side, head, tuning.LAUNCHED_TURN_SECONDS[0]) as launch:
                if launch.on_one_core is None or not cores.allowed():
                    return False
                start, before = time.monotonic(), _children_seconds()
                self._output(launch, side, _Place(None, confined=False))
                used[side].append((_children_seconds() - before) / (time.monotonic() - start))
            if side is head and time.monotonic() > deadline:
                break
        fewer, more = sorted(map(statistics.median, used.values()))
        least, most = tuning.SERIAL_CORES
        return least < fewer and more < min(most, fewer * (1 + tuning.SERIAL_DIFFERENCE))

    def _output(self, launch: Launch, side: Side, place: "_Place") -> bytes:
        program = launch.on_one_core if place.confined and launch.on_one_core else launch.program
        program = padded(program, random.randrange(_PAGE))
        with launched(program, place.core, subprocess.PIPE, confined=place.confined) as child:
            try:
                output, _ = child.communicate(timeout=side.patience(self._plan))
            except subprocess.TimeoutExpired:
                raise NoTurnsError("it hangs when it runs alone") from None
        if child.returncode or (launch.results and not launch.results.is_file()):
            raise NoTurnsError("it fails when it runs alone")
        return launch.results.read_bytes() if launch.results else output

    def _values(self, output: bytes, id_: CaseId, side: Side, head: Side) -> Values:
        try:
            run = harnesses.parse(
                output, "a turn", format=head.runs[0].harness, reading=self._inputs.thresholds.reading
            )
        except GateError:
            raise NoTurnsError("it gives no result when it runs alone") from None
        # Alone, a case may get another name than among the rest.
        names = {case.full_name or case.name: case.name for case in run.cases if case.metric is None}
        plain = side.cases[id_]
        name = next(iter(names.values())) if len(names) == 1 else names.get(plain.full_name or plain.name)
        values = {}
        for case in run.cases:
            known = head.cases.get(id_._replace(metric=case.metric))
            if case.name == name and known and case.value is not None:
                values[case.metric] = case.value * (units.factor(case.unit, known.unit) or 1.0)
        if id_.metric not in values:
            raise NoTurnsError("it gives no result when it runs alone")
        return values


class _Place(NamedTuple):
    """The core on which both sides' turns begin, and whether they must stay there."""

    core: int | None
    confined: bool


@contextmanager
def _launch(launcher: Launcher, id_: CaseId, side: Side, head: Side, seconds: float) -> Iterator[Launch]:
    with tempfile.TemporaryDirectory(prefix="speed-gate-") as scratch:
        yield launcher(side.cases[id_], Turn(seconds, calls_in(seconds, head.cases[id_]), Path(scratch)))


def _children_seconds() -> float:
    """The CPU time of our ended processes. `os.times` counts in hundredths, which is a whole turn."""
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _resembles(value: float, id_: CaseId, side: Side, head: Side) -> bool:
    """A short turn misses a cost that comes only now and then, and is swamped by one that comes only at first."""
    plain = units.convert(side.cases[id_].value or 0.0, side.cases[id_].unit, head.cases[id_].unit) or 0.0
    return plain / tuning.RESEMBLANCE <= value <= plain * tuning.RESEMBLANCE

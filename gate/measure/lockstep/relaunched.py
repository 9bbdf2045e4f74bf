"""Each turn is a new process that measures one case for a few milliseconds."""

import random
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gate import harnesses
from gate.harnesses.turns import Launcher, NoTurnsError, Relaunched, Turn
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
        self._launchers = Launchers(plan, relaunched.prepare)
        self._shortest: dict[CaseId, float] = {}

    def round(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> Outcomes:
        """Measure each case in turn."""
        launchers = {side: self._launchers.of(side, afresh=self._afresh) for side in (base, head)}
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
        core, shortest = cores.draw(), self._shortest.get(id_, 0.0)
        for length in (length for length in tuning.LAUNCHED_TURN_SECONDS if length >= shortest):
            calls = calls_in(length, head.cases[id_])
            turns = [
                partial(self._turn, id_, side, head, launchers[side], length, calls, core) for side in (base, head)
            ]
            rounds = take_turns(id_, turns[0], turns[1], bool, seconds)
            # Checked once, since a later round that is off has met a slow moment.
            if shortest or (
                _resembles(rounds[id_].base, id_, base, head) and _resembles(rounds[id_].head, id_, head, head)
            ):
                self._shortest[id_] = length
                return rounds
        raise NoTurnsError("short turns do not measure what a plain run does")

    def _turn(
        self, id_: CaseId, side: Side, head: Side, launcher: Launcher, seconds: float, calls: int, core: int | None
    ) -> Values:
        with tempfile.TemporaryDirectory(prefix="speed-gate-") as scratch:
            program, results = launcher(side.cases[id_], Turn(seconds, calls, Path(scratch)))
            with launched(padded(program, random.randrange(_PAGE)), core, subprocess.PIPE) as child:
                try:
                    output, _ = child.communicate(timeout=side.patience(self._plan))
                except subprocess.TimeoutExpired:
                    raise NoTurnsError("it hangs when it runs alone") from None
            if child.returncode or (results and not results.is_file()):
                raise NoTurnsError("it fails when it runs alone")
            return self._values(results.read_bytes() if results else output, id_, side, head)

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


def _resembles(value: float, id_: CaseId, side: Side, head: Side) -> bool:
    """A short turn misses a cost that comes only now and then, and is swamped by one that comes only at first."""
    plain = units.convert(side.cases[id_].value or 0.0, side.cases[id_].unit, head.cases[id_].unit) or 0.0
    return plain / tuning.RESEMBLANCE <= value <= plain * tuning.RESEMBLANCE

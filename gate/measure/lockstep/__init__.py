"""Base and head take short turns on one case at a time, so that both meet the same state of the machine."""

from gate.harnesses.turns import Live, Relaunched, Turns
from gate.inputs import Inputs
from gate.measure.lockstep.live import LiveRounds
from gate.measure.lockstep.relaunched import RelaunchedRounds
from gate.measure.lockstep.sliced import SlicedRounds
from gate.measure.lockstep.turns import Outcomes, Rounds
from gate.measure.plan import Plan

__all__ = ["Outcomes", "Rounds", "rounds_for"]


def rounds_for(turns: Turns, plan: Plan, inputs: Inputs) -> Rounds:
    """What measures a harness that takes turns in this way."""
    if isinstance(turns, Live):
        return LiveRounds(turns, plan)
    if isinstance(turns, Relaunched):
        return RelaunchedRounds(turns, plan, inputs)
    return SlicedRounds(turns, plan)

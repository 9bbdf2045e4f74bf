"""Takes rounds of two sides, each case by the best method that works for it."""

import random
from collections.abc import Sequence

from gate.inputs import Inputs
from gate.measure import whole
from gate.measure.narrowing import Rerunner
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.model.rounds import CaseId, Round


class Meter:
    """Takes rounds by the method that the plan asks for."""

    def __init__(self, plan: Plan, inputs: Inputs) -> None:
        self._plan, self._inputs = plan, inputs
        self.rerunner = Rerunner(plan, inputs)

    def round(self, base: Side, head: Side, ids: Sequence[CaseId]) -> dict[CaseId, Round]:
        """One round of these cases, which both sides have. Others may come along."""
        order = random.sample((base, head), 2)
        if self._plan.method == "together":
            whole.check_together(self._plan, head)
            return whole.paired(base, head, whole.together(self._plan, self._inputs, order, ids), "together")
        return whole.paired(base, head, whole.alternating(self.rerunner, order, ids), "alternating")

"""Takes rounds of two sides, each case by the best method that works for it."""

import math
import random
from collections.abc import Sequence
from typing import Self

from gate.harnesses.turns import NoTurnsError
from gate.inputs import Inputs
from gate.measure import lockstep, whole
from gate.measure.narrowing import Rerunner
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.measure.trees import WrongCodeError
from gate.model import GateError
from gate.model.rounds import CaseId, Method, Round


class Meter:
    """A case that cannot be measured by the chosen method falls back to alternating, and stays there."""

    def __init__(self, plan: Plan, inputs: Inputs, head: Side) -> None:
        self._plan, self._inputs = plan, inputs
        self.rerunner = Rerunner(plan, inputs)
        self.fallbacks: dict[CaseId, str] = {}
        """The cases that fell back, and why."""
        self.starts_left = math.inf if plan.retries is None else plan.retries
        """How often the harness may yet be started on each side."""
        self._base_first = True
        turns = head.harness.turns() if head.harness and head.harness.turns else None
        self._lockstep = lockstep.rounds_for(turns, plan, inputs) if turns else None
        self.method: Method = plan.method or ("lockstep" if turns else "alternating")
        if self.method == "together":
            whole.check_together(plan, head)
        elif self.method == "lockstep" and not turns:
            self.fallbacks = dict.fromkeys(head.cases, "its harness cannot take turns")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._lockstep:
            self._lockstep.close()

    def method_of(self, id_: CaseId) -> Method:
        """How the case's next round would be taken."""
        return "alternating" if id_ in self.fallbacks else self.method

    def round(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> dict[CaseId, Round]:
        """One round of these cases, which both sides have. Others may come along, and one that falls back is absent.

        In lockstep each takes about `seconds`. Raises SideError if a side fails when it runs by itself.
        """
        rounds: dict[CaseId, Round] = {}
        alternating = [id_ for id_ in ids if self.method_of(id_) == "alternating"]
        if others := [id_ for id_ in ids if self.method_of(id_) != "alternating"]:
            self.starts_left -= 1
            found = self._by_chosen_method(base, head, others, seconds)
            rounds |= {id_: each for id_, each in found.items() if id_ not in self.fallbacks}
        if alternating and self.starts_left > 0:
            self.starts_left -= 1
            order = (base, head) if self._base_first else (head, base)
            self._base_first = not self._base_first
            found = whole.paired(base, head, whole.alternating(self.rerunner, order, alternating))
            rounds |= {id_: each for id_, each in found.items() if self.method_of(id_) == "alternating"}
        return rounds

    def _by_chosen_method(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> dict[CaseId, Round]:
        outcomes: lockstep.Outcomes
        try:
            if self.method == "lockstep" and self._lockstep:
                mains = dict.fromkeys(id_._replace(metric=None) for id_ in ids)
                both = [id_ for id_ in mains if id_ in base.cases and id_ in head.cases]
                outcomes = self._lockstep.round(base, head, both, seconds)
            else:
                runs = whole.together(self._plan, self._inputs, random.sample((base, head), 2), ids)
                outcomes = dict(whole.paired(base, head, runs))
        except WrongCodeError:
            raise
        except GateError as error:
            outcomes = dict.fromkeys(ids, NoTurnsError(str(error)))
        for id_ in ids:
            if not isinstance(outcomes.get(id_), Round):
                why = outcomes.get(id_) or outcomes.get(id_._replace(metric=None))
                self.fallbacks[id_] = str(why) if isinstance(why, NoTurnsError) else "only a plain run measures it"
        return {id_: outcome for id_, outcome in outcomes.items() if isinstance(outcome, Round)}

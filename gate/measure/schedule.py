"""Takes rounds until the caller has no case in doubt, or the time is up."""

import time
from collections.abc import Callable, Mapping, Sequence

from gate.measure.meter import Meter
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.measure.whole import paired
from gate.model.rounds import CaseId, Round
from gate.stats import tuning

Rounds = Mapping[CaseId, Sequence[Round]]


def take_rounds(
    meter: Meter, plan: Plan, base: Side, head: Side, in_doubt: Callable[[Rounds], Sequence[CaseId]]
) -> Rounds:
    """The two plain runs are the first round."""
    first = paired(base, head, {base: list(base.runs), head: list(head.runs)}, "alternating")
    rounds = {id_: [each] for id_, each in first.items()}
    seconds = plan.max_time or max(tuning.LEAST_SECONDS, tuning.PLAIN_RUNS * head.seconds)
    deadline = time.monotonic() + seconds - base.seconds
    for _ in range(tuning.MOST_ROUNDS if plan.retries is None else plan.retries):
        if time.monotonic() > deadline or not (ids := in_doubt(rounds)):
            break
        for id_, each in meter.round(base, head, ids).items():
            rounds.setdefault(id_, []).append(each)
    return rounds

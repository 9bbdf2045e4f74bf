"""What was accepted on other pull requests, for a commit that holds several of them."""

import math
from collections.abc import Mapping, Sequence

from gate import judge
from gate.ci.comment import marked_comments, new_marker
from gate.ci.forge.pull import Pull
from gate.ci.step import Step
from gate.model.verdict import CaseVerdict, Verdict

Ceilings = Mapping[str, float]


def ceilings_of(step: Step, verdict: Verdict, number: int) -> Ceilings:
    """What the accepting label covers on a pull request, in the verdict's suite. Raises ApiError."""
    pull = Pull(step.api, number)
    if not pull.state().label(step.inputs.accept_label):
        return {}
    wanted = new_marker(step, verdict, step.origin)
    markers = [found.marker for found in marked_comments(pull) if wanted.same_suite(found.marker)]
    return max(markers, key=lambda marker: marker.step == wanted.step).ceilings if markers else {}


def combined(case: CaseVerdict, ceilings: Sequence[Ceilings]) -> Ceilings:
    """A blocking case's ceiling when all of these pull requests are in, or nothing if none of them accepted it."""
    for key in judge.ceilings(Verdict((case,))):
        if values := [each[key] for each in ceilings if key in each]:
            # With a baseline they are ratios, and without one they are costs.
            return {key: max(values) if case.change is None else math.prod(values)}
    return {}

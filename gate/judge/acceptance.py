"""Ways in which a case keeps its status and does not block: it was accepted, or the suite is advisory.

A label can be put on after a verdict was saved, so these apply to a finished Verdict.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from gate.model import units
from gate.model.verdict import CaseVerdict, Verdict

# How much worse than the accepted value a case may measure when nothing is known of its noise.
_UNKNOWN_NOISE = 0.10
# Both measurements are noisy, so their difference gets three standard deviations of √2 each.
_DEVIATIONS = 4.2
# Among the ceilings, this key says that a base which failed was accepted.
_FAILED_BASE = "base"


def advise(verdict: Verdict) -> Verdict:
    """The verdict for an advisory suite. The statuses stay the same, but nothing stops the merge."""
    return replace(verdict, cases=tuple(map(_as_advice, verdict.cases)), advisory=True, needs_person=())


def _as_advice(case: CaseVerdict) -> CaseVerdict:
    return replace(case, blocks=False, advisory=True) if case.blocks else case


def ceilings(verdict: Verdict) -> dict[str, float]:
    """The cost of each blocking or accepted case.

    On a later push, `accept` takes these as the highest costs that the label covers.
    """
    stopping = (case for case in verdict.cases if (case.blocks or case.accepted) and case.status != "failed")
    base = {_FAILED_BASE: 0.0} if verdict.base_blocks or verdict.base_excuse == "accepted" else {}
    return base | {_key(case): _cost(case) for case in stopping}


def accept(verdict: Verdict, ceilings: Mapping[str, float] | None) -> Verdict:
    """Accept what is slower or could not be checked: all of it, or only what `ceilings` cover."""
    if verdict.base_blocks and (ceilings is None or _FAILED_BASE in ceilings):
        verdict = replace(verdict, base_excuse="accepted")
    return replace(verdict, cases=tuple(accept_case(case, ceilings) for case in verdict.cases))


def accept_case(case: CaseVerdict, ceilings: Mapping[str, float] | None) -> CaseVerdict:
    """`accept`, for one case."""
    if not case.blocks or case.status == "failed":
        return case
    if ceilings is None or _under(case, ceilings.get(_key(case))):
        return replace(case, blocks=False, accepted=True)
    why = "It is clearly worse than what was accepted" if _key(case) in ceilings else "It was not accepted"
    remedy = f"{why} earlier: take the label off and put it on again to accept this too."
    return replace(case, note=" ".join(filter(None, [case.note, remedy])))


def withdraw(verdict: Verdict) -> Verdict:
    """The verdict as it was before anything was accepted or approved."""
    cases = tuple(replace(case, blocks=True, accepted=False) if case.accepted else case for case in verdict.cases)
    excuse = None if verdict.base_excuse == "accepted" else verdict.base_excuse
    return replace(verdict, cases=cases, base_excuse=excuse, approved=False)


def _key(case: CaseVerdict) -> str:
    # The machine is left out, because hosted runners change CPU from push to push.
    return hashlib.sha256(repr((case.suite, case.name, case.metric, case.against)).encode()).hexdigest()[:10]


def _cost(case: CaseVerdict) -> float:
    """The ratio to the baseline, which is the same on another runner. Without a baseline, the cost itself."""
    if case.change is not None:
        return 1 + case.change
    return units.as_cost(case.value or 0.0, case.unit, case.better)


def _under(case: CaseVerdict, ceiling: float | None) -> bool:
    noise = _UNKNOWN_NOISE if case.spread is None else _DEVIATIONS * case.spread
    margin = max(min(noise, case.detectable or noise), case.min_change or 0.0)
    return ceiling is not None and _cost(case) <= ceiling * (1 + margin)

"""Finds the cases whose verdict could change with more measuring."""

from gate.model.rounds import CaseId, Doubt
from gate.model.verdict import CaseVerdict, Verdict

# A slowdown that looks this large gets the most time. An undecided one must be larger still to stop a merge.
_LARGE = 0.25
_NEAR_SHARE = 0.5
WHEN_BLOCKED = {Doubt.LARGE: Doubt.SUSPECT, Doubt.SUSPECT: Doubt.BLOCKED}
"""Once the change is blocked anyway, only the cases that could be blamed wrongly get time, and less of it."""


def for_rounds(verdict: Verdict) -> dict[CaseId, Doubt]:
    """The cases that need more rounds against the base."""
    cases = asked(verdict)
    found = {case.id: of(case) for case in cases if not case.settled}
    if any(case.blocks and case.regressed and case.settled for case in cases):
        return {id_: WHEN_BLOCKED[doubt] for id_, doubt in found.items() if doubt in WHEN_BLOCKED}
    return found


def for_attempts(verdict: Verdict) -> list[CaseVerdict]:
    """The cases that miss a limit, or look slower than their history, and need another run of the head."""
    return [
        case
        for case in asked(verdict)
        if any(not limit.passed for limit in case.limits)
        or (case.status in ("suspect", "slower") and case.against != "base")
    ]


def asked(verdict: Verdict) -> list[CaseVerdict]:
    """The cases that are worth more measuring."""
    return [case for case in verdict.cases if not case.advisory or (verdict.advisory and not case.metric)]


def of(case: CaseVerdict) -> Doubt:
    """How much time a case that is not settled deserves."""
    return of_change(case.change, case.min_change or 0, suspect=case.status == "suspect")


def of_change(change: float | None, min_change: float, *, suspect: bool) -> Doubt:
    """The same, from its figures."""
    if change is None or change > _LARGE:
        return Doubt.LARGE
    if suspect or change > min_change:
        return Doubt.SUSPECT
    return Doubt.NEAR if change > _NEAR_SHARE * min_change else Doubt.SLIGHT

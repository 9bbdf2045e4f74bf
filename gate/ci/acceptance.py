"""The label that accepts a slowdown: what it excuses now, and what our comment must remember for later pushes."""

from dataclasses import replace

from gate.ci.forge.marker import Marker
from gate.judge import accept, ceilings
from gate.model.verdict import Verdict


def settle(
    verdict: Verdict, marker: Marker, earlier: Marker | None, labelled: int | None, *, may_start: bool = True
) -> tuple[Verdict, Marker]:
    """The verdict with accepted cases excused, and `marker` with what the next run needs.

    `labelled` is the event that put the label on, or None while it is off. Without `may_start`, only what was accepted
    before is excused.
    """
    if earlier and labelled is not None and earlier.accepted == labelled:
        # The ceilings never move, or each push could be a little slower than the last.
        return accept(verdict, earlier.ceilings), replace(marker, ceilings=earlier.ceilings, accepted=labelled)
    if verdict.outcome == "broken":
        # It shows nothing that could be accepted, so what the reader saw last still counts.
        return verdict, replace(marker, head=earlier.head, ceilings=earlier.ceilings) if earlier else marker
    if labelled is None or not may_start:
        return verdict, replace(marker, ceilings=ceilings(verdict))
    if earlier and earlier.ceilings and earlier.head != marker.head:
        # The label was given for what the comment showed, and this is a later push.
        return accept(verdict, earlier.ceilings), replace(marker, ceilings=earlier.ceilings, accepted=labelled)
    return accept(verdict, None), replace(marker, ceilings=ceilings(verdict), accepted=labelled)

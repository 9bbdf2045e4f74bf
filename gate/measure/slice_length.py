"""Chooses how long a time slice is.

Short slices suit a mean. A median jumps to twice its size when about half of its samples hold a pause, so it needs
slices that are much longer or much shorter than its samples.
"""

from collections.abc import Iterable, Mapping

from gate.harnesses import known
from gate.measure import tuning
from gate.measure.sides import Side
from gate.model import Case, units
from gate.model.rounds import CaseId, Round


class SliceLength:
    """A known harness says whether it gives medians. A home-made one shows it by a jump."""

    def __init__(self, head: Side) -> None:
        harness = head.launch.harness
        has_room = (
            head.seconds >= len(head.main_cases(head.cases)) * tuning.LEAST_LONG_SLICES * tuning.LONG_SLICE_SECONDS
        )
        calls = {id_: seconds for id_, case in head.cases.items() if (seconds := _bare_call_seconds(case)) and has_room}
        longest = tuning.LONG_SLICE_SECONDS / tuning.SAMPLES_IN_LONG_SLICE
        sample_of = harness.sample_seconds
        self._long = {id_ for id_, call in calls.items() if sample_of and sample_of(call) <= longest}
        self._may_jump = {id_ for id_, call in calls.items() if call <= longest and not known.is_known(harness)}

    def seconds(self, ids: Iterable[CaseId]) -> float:
        """For a round of these cases."""
        return tuning.SLICE_SECONDS if self._long.isdisjoint(ids) else tuning.LONG_SLICE_SECONDS

    def note(self, rounds: Mapping[CaseId, Round]) -> None:
        """Look for jumps in a round."""
        sliced = ((id_, rounds[id_]) for id_ in self._may_jump & rounds.keys() if rounds[id_].paused)
        self._long |= {id_ for id_, each in sliced if abs(each.log_ratio) > tuning.JUMP}


def _bare_call_seconds(case: Case) -> float | None:
    """The time of one call; None if the results also give a mean or samples, which serve better than any median."""
    if case.metric or case.mean or case.samples or not case.value:
        return None
    rate = units.convert(case.value, case.unit, "ops/s")
    return 1 / rate if rate else units.convert(case.value, case.unit, "s")

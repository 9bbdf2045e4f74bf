"""Profiles slower cases on both sides. Whatever goes wrong here becomes a note, and never changes a verdict."""

import math
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from gate.git import Repository
from gate.harnesses.profiling import NoProfileError, Recorder, Recording
from gate.harnesses.turns import Turn
from gate.measure.difference import Difference, Slowdown
from gate.measure.lockstep.turns import calls_in
from gate.measure.plan import Plan
from gate.measure.sides import Side
from gate.measure.site import TreeSite
from gate.model.profile import Profile
from gate.model.rounds import CaseId
from gate.stats import tuning
from gate.status import note

MOST_CASES = 3


def profiles(
    repository: Repository, plan: Plan, base: Side, head: Side, slower: Mapping[CaseId, Slowdown]
) -> dict[CaseId, Profile]:
    """The profile of the few cases whose time grew most."""
    timed = [id_ for id_ in slower if id_.metric is None and 0 < slower[id_].change < math.inf]
    worst = sorted(timed, key=lambda id_: -slower[id_].change)[:MOST_CASES]
    found = {}
    with ExitStack() as stack:
        recorders: dict[Side, Recorder] = {}
        for id_ in worst:
            note(f"profiling {id_.name}")
            try:
                if not (head.harness and head.harness.profiler):
                    raise NoProfileError("no profiler is known for this harness")
                for side in {base, head} - recorders.keys():
                    recorders[side] = head.harness.profiler()(stack.enter_context(closing(TreeSite(plan, side))))
                found[id_] = _profile(repository, id_, base, head, recorders, slower[id_])
            except Exception as error:  # A profiler's output is a stranger's, and any fault in it may show here.
                found[id_] = Profile(note=f"none was taken, as {error}.")
    return found


def _profile(
    repository: Repository, id_: CaseId, base: Side, head: Side, recorders: Mapping[Side, Recorder], slower: Slowdown
) -> Profile:
    """Record both sides until a function stands out, or long enough to say that none does."""
    difference = Difference(repository, base.tree, head.tree, slower)
    for recordings in range(1, tuning.RECORDINGS[1] + 1):
        difference.add(*(_record(recorders[side], side, id_) for side in (base, head)))
        if recordings >= tuning.RECORDINGS[0] and difference.is_explained():
            break
    return difference.profile()


def _record(recorder: Recorder, side: Side, id_: CaseId) -> Recording:
    case, seconds = side.cases[id_], tuning.RECORDING_SECONDS
    with tempfile.TemporaryDirectory(prefix="speed-gate-") as scratch:
        recording = recorder(case, Turn(seconds, calls_in(seconds, case), Path(scratch)))
    if not sum(recording.weights.values()):
        raise NoProfileError("the profiler saw no time spent in any function")
    return recording

"""Profiles slower cases on both sides. Whatever goes wrong here becomes a note, and never changes a verdict."""

import math
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from gate.git import Repository
from gate.measure.sides import Side
from gate.model import Case, units
from gate.model.profile import Profile
from gate.model.rounds import CaseId
from gate.profile import tuning
from gate.profile.difference import Difference, Slowdown
from gate.profile.profilers import criterion_launch, go, google_benchmark_launch, hyperfine_launch, pytest_benchmark
from gate.profile.profilers.perf import NoProfileError, Recorder, Recording, with_perf
from gate.profile.profilers.protocol import Turn
from gate.profile.site import TreeSite
from gate.status import note

MOST_CASES = 3
_PROFILERS = {
    "pytest-benchmark": pytest_benchmark.profiler,
    "go": go.profiler,
    "criterion": with_perf(criterion_launch.prepare),
    "google-benchmark": with_perf(google_benchmark_launch.prepare),
    "hyperfine": with_perf(hyperfine_launch.prepare, passing_over="hyperfine"),
}


def profiles(
    repository: Repository, base: Side, head: Side, slower: Mapping[CaseId, Slowdown], seconds: float | None
) -> dict[CaseId, Profile]:
    """The profile of the few cases whose time grew most. `seconds` is the time that is left for this."""
    timed = [id_ for id_ in slower if id_.metric is None and 0 < slower[id_].change < math.inf]
    worst = sorted(timed, key=lambda id_: -slower[id_].change)[:MOST_CASES]
    found = {}
    with ExitStack() as stack:
        recorders: dict[Side, Recorder] = {}
        for id_ in worst:
            note(f"profiling {id_.name}")
            try:
                if not (profiler := _PROFILERS.get(head.runs[0].harness or "")):
                    raise NoProfileError("no profiler is known for this harness")
                for side in {base, head} - recorders.keys():
                    recorders[side] = profiler(stack.enter_context(closing(TreeSite(side.launch.plan, side))))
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


def calls_in(seconds: float, case: Case) -> int:
    """How many calls of the case take about that long."""
    one_call = units.convert(case.value or 0.0, case.unit, "s")
    return max(1, round(seconds / max(one_call, 1e-10))) if one_call else 1

"""Profiles slower cases on both sides. Whatever goes wrong here becomes a note, and never changes a verdict."""

import math
import time
from collections.abc import Mapping, Sequence

from gate.git import Repository
from gate.measure.sides import Side
from gate.model.profile import Profile
from gate.model.rounds import CaseId
from gate.profile import run, tuning
from gate.profile.difference import Difference, Slowdown
from gate.profile.profilers import go, jvm, node, perf, python
from gate.profile.profilers.protocol import NoProfileError, Profiler
from gate.profile.sources import Sources
from gate.status import note

# Where two find a cause, the earlier one counts: a script often only starts or calls the code that does the work.
_PROFILERS = (go.PROFILER, perf.PROFILER, jvm.PROFILER, node.PROFILER, python.PROFILER)
_NO_TIME = "too little time was left; raise --max-time"
_NOTHING_SEEN = "no profiler saw the project's own code run"
_RUN_SHARE = 0.35
"""Of the time that is left, the most for one run. The rest is for the other side, and for reading both."""
_LEAST_SECONDS = 1.0


class _StoppedTooEarlyError(NoProfileError):
    """A run was stopped before any profiler had seen the project's code."""


def profiles(
    repository: Repository, base: Side, head: Side, slower: Mapping[CaseId, Slowdown], seconds: float | None
) -> dict[CaseId, Profile]:
    """The profiles of the few cases whose time grew most. `seconds` is the time that is left for this."""
    timed = [id_ for id_ in slower if id_.metric is None and 0 < slower[id_].change < math.inf]
    worst = sorted(timed, key=lambda id_: -slower[id_].change)[: tuning.MOST_CASES]
    deadline = time.monotonic() + (tuning.DEFAULT_SECONDS if seconds is None else seconds)
    sources = {side: Sources(side.tree) for side in (base, head)}
    found = {}
    for index, id_ in enumerate(worst):
        note(f"profiling {id_.name}")
        fair_seconds = (deadline - time.monotonic()) / (len(worst) - index)
        try:
            found[id_] = _Case(repository, base, head, sources, id_, slower[id_], deadline).profile(fair_seconds)
        except NoProfileError as error:
            found[id_] = Profile(note=f"none was taken, as {error}.")
        except Exception as error:
            # The user's code can write anything into a recording, so the error's text may hold a secret.
            found[id_] = Profile(note=f"none was taken, as profiling failed with {type(error).__name__}.")
    return found


class _Case:
    """Records one case on both sides in turn."""

    def __init__(
        self,
        repository: Repository,
        base: Side,
        head: Side,
        sources: Mapping[Side, Sources],
        id_: CaseId,
        slower: Slowdown,
        deadline: float,
    ) -> None:
        self._base, self._head, self._sources, self._id, self._deadline = base, head, sources, id_, deadline
        self._differences = {each: Difference(repository, sources[base], sources[head], slower) for each in _PROFILERS}
        self._recorded: list[Profiler] = []
        """Those that have recordings of both sides, the one that saw most work first."""
        self._run_seconds = tuning.RUN_SECONDS if run.is_narrowed(head, id_) else math.inf

    def profile(self, fair_seconds: float) -> Profile:
        """Record until a function stands out. The first pair may take more than the case's fair share of the time."""
        start = time.monotonic()
        try:
            self._first_pair()
        except _StoppedTooEarlyError:
            if self._run_seconds >= self._seconds_for_a_run():
                raise
            # The command starts slowly, or its profiler saves only at a normal end.
            self._run_seconds = math.inf
            self._first_pair()
        for pairs in range(1, tuning.RECORDINGS[1]):
            taken = time.monotonic() - start
            enough = pairs >= tuning.RECORDINGS[0] or (pairs > 1 and taken > tuning.QUICK_SECONDS)
            if (enough and self._best().is_explained) or taken * (pairs + 1) / pairs > fair_seconds:
                break
            try:
                self._add(self._record(self._head, self._recorded))
            except NoProfileError:
                break
        return self._best().profile()

    def _first_pair(self) -> None:
        """The head runs under all profilers, which shows the runtimes that do the project's work."""
        head = self._record(self._head, _PROFILERS)
        work = {profiler: sum(recording.seconds.values()) for profiler, recording in head.recordings.items()}
        self._recorded = [each for each in work if work[each] >= tuning.LEAST_WORK * max(work.values())]
        self._recorded.sort(key=lambda each: -work[each])
        self._add(head)

    def _add(self, head: run.Recorded) -> None:
        """Record the base too, and compare the two."""
        base = self._record(self._base, self._recorded) if head.recordings else head
        both = [each for each in self._recorded if each in head.recordings and each in base.recordings]
        if not both and base.was_stopped:
            raise _StoppedTooEarlyError(_NO_TIME)
        if not both:
            raise NoProfileError(next(iter(base.problems), _NOTHING_SEEN))
        self._recorded = both
        for each in both:
            self._differences[each].add(base.recordings[each], head.recordings[each])

    def _record(self, side: Side, profilers: Sequence[Profiler]) -> run.Recorded:
        seconds = self._seconds_for_a_run()
        if seconds < _LEAST_SECONDS:
            raise NoProfileError(_NO_TIME)
        if side is self._head:
            # Both sides get the same time, so that they are stopped at the same point.
            self._run_seconds = min(self._run_seconds, seconds)
        limit = min(self._run_seconds, 2 * seconds)
        return run.record(side, self._id, self._sources[side], profilers, limit, self._deadline)

    def _seconds_for_a_run(self) -> float:
        return (self._deadline - time.monotonic()) * _RUN_SHARE

    def _best(self) -> Difference:
        candidates = (self._differences[each] for each in _PROFILERS if each in self._recorded)
        return next((each for each in candidates if each.is_specific), self._differences[self._recorded[0]])

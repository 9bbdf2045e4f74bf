"""From both sides' recordings to the functions that gained time, and a flame graph."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gate.git import Repository
from gate.git.command import GitError
from gate.git.diff import changed_lines
from gate.model.profile import Frame, Function, Profile
from gate.profile import shares, tuning
from gate.profile.profilers.protocol import Place, Recording, Stack
from gate.profile.sources import Sources

_MOST_FUNCTIONS = 5
_MOST_DEPTH = 40
_MOST_FRAMES = 300
_LONGEST_NAME = 200
# A narrower box could not be seen.
_NARROWEST_FRAME = 0.004
_WITHIN_NOISE = "the difference is within the profile's noise, so no function is named."
_WAITING = "the head waits more or runs less in parallel, which this profiler cannot see, so no function is named."
_NOT_ONLY_THE_CASE = "the profiled run had other benchmarks too, or was stopped early, so a name is less certain."


class Slowdown(NamedTuple):
    """What measuring showed, which the profiles are to explain."""

    change: float
    interval: tuple[float, float] | None


class _Key(NamedTuple):
    """What time is counted towards. It has no lines, since they may differ between the sides."""

    function: str
    file: str | None
    library: str | None
    """The library function that this function of the project calls. None for the function's own time."""


class _Finding(NamedTuple):
    """What the recordings so far show."""

    added: dict[_Key, float]
    """For every function."""
    named: list[_Key]
    """Most added time first."""
    is_specific: bool
    """The names rest on more than the functions' size: their share grew, or the change edited them."""


class _Recorded:
    """One side's recordings, as shares of their whole. Each stack has a frame of the project's."""

    def __init__(self) -> None:
        self.rows: list[dict[_Key, float]] = []
        self.stacks: dict[_Key, dict[Stack, float]] = defaultdict(lambda: defaultdict(float))
        self.samples = 0.0
        self.busy: list[float] = []
        """How many processors each recording kept busy, if the profiler does not see waiting."""

    def add(self, recording: Recording) -> None:
        whole = sum(recording.seconds.values())
        row: dict[_Key, float] = defaultdict(float)
        for stack, seconds in recording.seconds.items():
            depth = _innermost_own(stack)
            library = stack[depth + 1].function if stack[depth + 1 :] else None
            key = _Key(stack[depth].function, stack[depth].file, library)
            row[key] += seconds / whole
            self.stacks[key][stack] += seconds / whole
        self.rows.append(row)
        self.samples += recording.samples
        self.busy += [whole / recording.elapsed] if recording.elapsed else []

    def shares(self, keys: list[_Key]) -> shares.Shares:
        return shares.Shares(np.array([[row.get(key, 0.0) for key in keys] for row in self.rows]), self.samples)

    def share(self, key: _Key) -> float:
        return statistics.fmean(row.get(key, 0.0) for row in self.rows)

    def busiest_place(self, key: _Key) -> Place:
        """Where most of the key's time is. Several functions of a file may have one name, as anonymous ones do."""
        places: dict[Place, float] = defaultdict(float)
        for stack, share in self.stacks[key].items():
            places[stack[_innermost_own(stack)]] += share
        return max(places, key=places.__getitem__)


class Difference:
    """One case's recordings by one profiler on both sides."""

    def __init__(self, repository: Repository, base: Sources, head: Sources, slower: Slowdown) -> None:
        self._repository, self._sources, self._slower = repository, head, slower
        self._base, self._head = _Recorded(), _Recorded()
        self._commits = base.tree.commit or "", None if head.tree.root == repository.root else head.tree.commit
        self._edits: dict[str, list[range]] = {}
        self._only_the_case = True
        self._advice: str | None = None
        self._finding = _Finding({}, [], False)

    def add(self, base: Recording, head: Recording) -> None:
        """Note one more recording of each side."""
        self._base.add(base)
        self._head.add(head)
        self._only_the_case &= base.case is not None and head.case is not None
        self._advice = head.advice
        self._finding = self._find()

    @property
    def is_specific(self) -> bool:
        """Whether a named function's share grew, or the change edited it."""
        return self._finding.is_specific

    @property
    def is_explained(self) -> bool:
        """Whether the named functions account for most of the slowdown."""
        return sum(self._finding.added[key] for key in self._finding.named) > tuning.EXPLAINED * self._slower.change

    def profile(self) -> Profile:
        """The functions that stand out, and the flame graph."""
        functions = tuple(map(self._function, self._finding.named[:_MOST_FUNCTIONS]))
        if functions:
            note = self._advice or (None if self._only_the_case else _NOT_ONLY_THE_CASE)
        else:
            note = _WAITING if self._is_waiting else _WITHIN_NOISE
        return Profile(functions, tuple(self._frames()), note)

    @property
    def _is_waiting(self) -> bool:
        """Whether the head left the processors idle for most of its added time, in every recording."""
        base, head = self._base.busy, self._head.busy
        if not (base and head):
            return False
        halfway = statistics.median(base) / math.sqrt(1 + self._slower.change)
        return max(head) < min(base) and statistics.median(head) < halfway

    def _find(self) -> _Finding:
        keys = list(dict.fromkeys([*self._head.stacks, *self._base.stacks]))
        base, head, change = self._base.shares(keys), self._head.shares(keys), self._slower.change
        # Start-up and unchanged functions never get a larger share, whether the harness runs for a time or a count.
        grew = shares.gained(base, head, 1.0)
        # Scaled by the slowdown, start-up seems to gain too. So these need a second reason to be named.
        least_change = max(self._slower.interval[0], 0.0) if self._slower.interval else change
        may_have_gained = grew | shares.gained(base, head, 1 + least_change)
        edited = np.array(
            [bool(maybe) and self._is_touched(key) for key, maybe in zip(keys, may_have_gained, strict=True)]
        )
        suspects = grew & edited if self._is_waiting else grew | edited
        added = shares.added_time(base.mean, head.mean, change, grew & suspects, suspects)
        if self._is_waiting and not suspects.any():
            return _Finding(dict(zip(keys, (head.mean - base.mean).tolist(), strict=True)), [], False)
        worth_a_look = added > tuning.LEAST_GAIN * change
        is_specific = bool((suspects & worth_a_look).any())
        if not is_specific and self._only_the_case:
            # No share grew, so everything became slower alike, or one function takes nearly all the time.
            added, suspects = head.mean * (1 + change) - base.mean, may_have_gained
            worth_a_look = added > tuning.LEAST_GAIN * change
        named = [keys[index] for index in np.argsort(-added) if suspects[index] and worth_a_look[index]]
        return _Finding(dict(zip(keys, added.tolist(), strict=True)), named, is_specific)

    def _lines(self, place: Place) -> range:
        """Those of the function in the head; none if they are not known."""
        if not place.file or not (place.first_line or place.line):
            return range(0)
        first = place.first_line or self._sources.definition(place.file, place.function, place.line)
        return range(first, max(place.last_line or self._sources.end(place.file, first), place.line) + 1)

    def _is_touched(self, key: _Key) -> bool:
        lines = self._lines(self._head.busiest_place(key))
        if not key.file or not lines:
            return False
        if key.file not in self._edits:
            self._edits[key.file] = []
            with suppress(GitError):
                self._edits[key.file] = changed_lines(self._repository, key.file, *self._commits)
        return any(edit.start < lines.stop and lines.start < edit.stop for edit in self._edits[key.file])

    def _function(self, key: _Key) -> Function:
        place, gain = self._head.busiest_place(key), round(self._finding.added[key], 6)
        lines = self._lines(place)
        line = lines[0] if lines else None
        if key.library and key.file:
            line = place.line or self._sources.call(key.file, lines, key.library) or line
        own = Function(key.function[:_LONGEST_NAME], key.file, line, gain, self._is_touched(key))
        return Function(key.library[:_LONGEST_NAME], None, None, gain, caller=own) if key.library else own

    def _frames(self) -> Iterator[Frame]:
        """The head's stacks are sized so that the graph shows the same gains as the list of functions."""
        widths: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0, 0.0])
        for column, side in enumerate((self._base, self._head)):
            for key, stacks in side.stacks.items():
                width = max(self._base.share(key) + column * self._finding.added[key], 0.0)
                whole = sum(stacks.values())
                for stack, share in stacks.items():
                    outermost = next(depth for depth, place in enumerate(stack) if place.is_own)
                    path = tuple(place.function[:_LONGEST_NAME] for place in stack[outermost:][:_MOST_DEPTH])
                    for depth in range(len(path)):
                        widths[path[: depth + 1]][column] += width * share / whole
        # A caller is at least as wide as what it calls, so the widest frames form a tree.
        widest = sorted(widths, key=lambda path: (-max(widths[path]), len(path)))[:_MOST_FRAMES]
        for path in sorted(path for path in widest if max(widths[path]) >= _NARROWEST_FRAME):
            yield Frame(path[-1], len(path) - 1, round(widths[path][0], 6), round(widths[path][1], 6))


def _innermost_own(stack: Stack) -> int:
    return max(depth for depth, place in enumerate(stack) if place.is_own)

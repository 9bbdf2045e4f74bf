"""From both sides' recordings to the functions that gained time, and a flame graph."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gate.git import Repository
from gate.git.command import GitError
from gate.git.diff import changed_lines
from gate.model.profile import Frame, Function, Profile
from gate.profile import shares, tuning
from gate.profile.profilers.perf import Place, Recording
from gate.trees import Tree

_MOST_FUNCTIONS = 5
_MOST_DEPTH = 40
_MOST_FRAMES = 300
_LONGEST_NAME = 200
# A narrower box could not be seen.
_NARROWEST_FRAME = 0.004
_INSTALLED = {"site-packages", "node_modules", "vendor"}
_WITHIN_NOISE = "the difference is within the profile's noise, so no function is named."
_WAITING = "the head waits more or runs less in parallel, which this profiler cannot see, so no function is named."


class Slowdown(NamedTuple):
    """What measuring showed, which the profiles are to explain."""

    change: float
    interval: tuple[float, float] | None


class _Name(NamedTuple):
    """What makes a function the same on both sides, wherever its lines have moved."""

    function: str
    file: str


class _Recorded:
    """One side's recordings, as shares of their whole."""

    def __init__(self, tree: Tree) -> None:
        self._file = cache(lambda file: _in_repository(file, tree))
        self.own: list[Counter[_Name]] = []
        self.paths: Counter[tuple[str, ...]] = Counter()
        """The summed shares of each chain of callers, with all that it calls."""
        self.places: dict[_Name, set[Place]] = {}
        self.samples = 0.0
        self.overheads: list[float] = []
        self.busy: list[float] = []

    def add(self, recording: Recording) -> None:
        whole = sum(recording.weights.values())
        own: Counter[_Name] = Counter()
        for stack, weight in recording.weights.items():
            place = stack[-1]._replace(file=self._file(stack[-1].file))
            name = _Name(place.function[:_LONGEST_NAME], place.file or Path(stack[-1].file or "").name)
            own.update({name: weight / whole})
            self.places.setdefault(name, set()).add(place)
            path = tuple(each.function[:_LONGEST_NAME] for each in stack[:_MOST_DEPTH])
            self.paths.update(dict.fromkeys((path[:depth] for depth in range(1, len(path) + 1)), weight / whole))
        self.own.append(own)
        self.samples += recording.samples
        self.overheads.append(recording.overhead)
        self.busy.append(recording.busy)


class Difference:
    """One case's recordings on both sides."""

    def __init__(self, repository: Repository, base: Tree, head: Tree, slower: Slowdown) -> None:
        self._repository, self._slower = repository, slower
        self._base, self._head = _Recorded(base), _Recorded(head)
        self._commits = base.commit or "", None if head.root == repository.root else head.commit

    def add(self, base: Recording, head: Recording) -> None:
        """Note one more recording of each side."""
        self._base.add(base)
        self._head.add(head)

    def is_explained(self) -> bool:
        """Whether the functions that stand out account for most of the slowdown."""
        return sum(self._gains().values()) > tuning.EXPLAINED * self._slower.change

    def profile(self) -> Profile:
        """The functions that stand out, and the flame graph."""
        gains = Counter(self._gains()).most_common(_MOST_FUNCTIONS)
        note = None if gains else _WAITING if self._is_waiting else _WITHIN_NOISE
        return Profile(tuple(self._function(name, gain) for name, gain in gains), tuple(self._frames()), note)

    @property
    def _is_waiting(self) -> bool:
        """Whether the head left the processors idle for most of its added time, in every recording."""
        half_of_it = statistics.median(self._base.busy) / math.sqrt(1 + self._slower.change)
        return max(self._head.busy) < min(self._base.busy) and statistics.median(self._head.busy) < half_of_it

    @property
    def _scale(self) -> float:
        """The head's whole time over the base's, as the profiler saw them."""
        overheads = [statistics.median(side.overheads) for side in (self._base, self._head)]
        busy = statistics.median(self._head.busy) / statistics.median(self._base.busy) if self._is_waiting else 1.0
        return (1 + self._slower.change) * busy * overheads[1] / overheads[0]

    @property
    def _least_scale(self) -> float:
        """The low end of the scale's interval. A scale that is too large makes every function seem to gain."""
        low = self._slower.interval[0] if self._slower.interval else self._slower.change
        of_change = math.log1p(self._slower.change) - math.log1p(max(low, 0.0))
        variances = [np.var(np.log(side.overheads), ddof=1) / len(side.own) for side in (self._base, self._head)]
        # A 95% interval is two standard errors wide on each side.
        of_overheads = 2 * math.sqrt(sum(variances))
        return self._scale * math.exp(-math.hypot(of_change, of_overheads))

    def _gains(self) -> dict[_Name, float]:
        # Scaled up by the slowdown, the shares would blame whichever function does the most work.
        if self._is_waiting:
            return {}
        names = list(self._head.places.keys() | self._base.places.keys())
        base, head = (
            np.array([[own[name] for name in names] for own in side.own]) for side in (self._base, self._head)
        )
        found = shares.gains(base, head, (self._base.samples, self._head.samples), self._scale, self._least_scale)
        seen = {name: float(added) for name, added, clear in zip(names, *found, strict=True) if clear}
        return self._without_overhead(seen) if seen else {}

    def _without_overhead(self, gains: dict[_Name, float]) -> dict[_Name, float]:
        """Resizes all gains alike, from the slowdown that the profiler saw to the one that was measured."""
        seen, measured = self._scale - 1, self._slower.change
        if seen >= measured:
            factor = measured / seen
        else:
            # The profiler slowed the base more than the head. That shrinks a gain by the base's overhead at most.
            most = min(statistics.median(self._base.overheads), measured / max(seen, sum(gains.values())))
            factor = max(most, 1.0)
        return {name: gain * factor for name, gain in gains.items()}

    def _function(self, name: _Name, gain: float) -> Function:
        places = self._head.places[name]
        file = next(iter(places)).file
        first = min((place.first_line for place in places if place.first_line), default=0)
        touched = False
        if file and first:
            last = max(place.last_line for place in places)
            with suppress(GitError):
                edits = changed_lines(self._repository, file, *self._commits)
                touched = any(edit.start <= last and first < edit.stop for edit in edits)
        return Function(name.function, file, (file and first) or None, round(gain, 6), touched)

    def _frames(self) -> Iterator[Frame]:
        def widths(path: Sequence[str]) -> tuple[float, float]:
            base, head = (side.paths[tuple(path)] / len(side.own) for side in (self._base, self._head))
            return round(base, 6), round(head * self._scale, 6)

        # A caller is at least as wide as what it calls, so the widest frames form a tree.
        paths = sorted({*self._base.paths, *self._head.paths}, key=lambda path: (-max(widths(path)), len(path)))
        for path in sorted(path for path in paths[:_MOST_FRAMES] if max(widths(path)) >= _NARROWEST_FRAME):
            yield Frame(path[-1], len(path) - 1, *widths(path))


def _in_repository(file: str | None, tree: Tree) -> str | None:
    """The file's path from the repository's root; None for a dependency's."""
    if file is None or not (path := (tree.folder / file).resolve()).is_relative_to(tree.root) or not path.is_file():
        return None
    relative = path.relative_to(tree.root)
    return None if _INSTALLED & set(relative.parts) else relative.as_posix()

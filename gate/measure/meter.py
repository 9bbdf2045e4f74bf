"""Takes one round of two sides. Each case gets the best method that works for it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from gate.measure import tuning
from gate.measure.launch import Launch, Output, SideError
from gate.measure.methods import alternating, slices, threads, together, waiting
from gate.measure.methods.protocol import CollisionError, MaybeUnsuitableError, Method, UnsuitableError
from gate.measure.ratios import rounds_of
from gate.measure.sides import Side
from gate.measure.slice_length import SliceLength
from gate.model import Run, units
from gate.model.rounds import CaseId, Round


class Taken(NamedTuple):
    """The rounds that one start of both sides gave."""

    rounds: Mapping[CaseId, Round]
    whole: bool
    """The harness ran all its cases."""


class Meter:
    """Remembers which methods have failed, and for which cases."""

    def __init__(self, head: Side, failed: Mapping[Method, UnsuitableError] | None = None) -> None:
        self._head = head
        self._failed: dict[CaseId, dict[Method, UnsuitableError]] = {id_: dict(failed or {}) for id_ in head.cases}
        # The head had the first run, so the base begins the next round.
        self._base_first = False
        self._benchmarks = head.main_cases(head.cases)
        self.slice_length = SliceLength(head)
        self._last_plain: dict[Side, list[Run]] = {}
        self._has_stalled = False
        self.can_narrow = True
        self.lost: set[CaseId] = set()
        """The cases that a later plain run did not give again, so that more rounds are of no use."""
        if head.busy < tuning.LEAST_BUSY_SHARE and not self._is_brief:
            self.rule_out(slices.METHOD, list(head.cases), UnsuitableError(slices.WAITS))

    def method_of(self, id_: CaseId) -> Method:
        """How the case's next round would be taken."""
        failed = self._failed[id_]
        if not any(isinstance(error, CollisionError) for error in failed.values()):
            return next((method for method in self._methods(id_) if method not in failed), alternating.METHOD)
        return alternating.METHOD

    def why_alternating(self, id_: CaseId) -> str | None:
        """Why a case does not take turns, where that is worth telling."""
        if self.method_of(id_) is not alternating.METHOD:
            return None
        asked_for_turns = self._head.launch.plan.method == "lockstep"
        no_turns = "it is too brief for time slices" if threads.are_visible() else "time slices need Linux"
        return next(map(str, reversed(self._failed[id_].values())), no_turns if asked_for_turns else None)

    def has_ruled_out(self, method: Method, id_: CaseId) -> bool:
        """Whether the method has turned out not to suit the case."""
        return method in self._failed[id_]

    def rule_out(self, method: Method, ids: Sequence[CaseId], why: UnsuitableError) -> None:
        """Use the method no more for these cases."""
        for id_ in ids:
            self._failed[id_][method] = why

    def round(
        self, base: Side, head: Side, ids: Sequence[CaseId], *, whole: bool, method: Method | None = None
    ) -> Taken:
        """Start each side once, for those of the cases that share the first one's method, or for all by `method`.

        If that method or the narrowing fails, there are no rounds, and the next call tries another way.
        """
        imposed, method = method is not None, method or self.method_of(ids[0])
        chosen = [id_ for id_ in ids if imposed or self.method_of(id_) is method]
        whole = whole or not self.can_narrow
        # One order alone would favour one side.
        self._base_first = not self._base_first
        sides = (base, head) if self._base_first else (head, base)
        launches = [replace(side.launch if whole else side.launch_for(chosen), compared=True) for side in sides]
        try:
            outputs = dict(zip(sides, self.run(method, launches, chosen), strict=True))
        except UnsuitableError:
            return Taken({}, whole)
        except SideError:
            if whole:
                raise
            self.can_narrow = False
            return Taken({}, whole)
        bases, heads = (side.recognise(outputs[side].runs) for side in (base, head))
        rounds = rounds_of(bases, heads, method)
        self.slice_length.note(rounds)
        if method is alternating.METHOD:
            self._last_plain[base] = outputs[base].runs
        lacking = [id_ for id_ in chosen if id_ not in rounds]
        ran_all = whole or (len(heads) >= len(self._head.cases) and not head.launch.harness.keeps_old_results)
        if not whole and (lacking or ran_all):
            self.can_narrow = len(head.main_cases(chosen)) == len(self._benchmarks) and not lacking
        elif method is alternating.METHOD:
            self.lost.update(lacking)
        else:
            self.rule_out(method, lacking, CollisionError("it fails while the other side is alive"))
        names = {id_._replace(metric=None) for id_ in chosen}
        kept = (
            id_
            for id_ in rounds
            if (imposed or self.method_of(id_) is method) and (ran_all or id_._replace(metric=None) in names)
        )
        return Taken({id_: rounds[id_] for id_ in kept}, ran_all)

    def alone(self, side: Side, ids: Sequence[CaseId], *, quiet: bool = True) -> list[Run]:
        """Run one side by itself. The results hold these cases, and perhaps others."""
        if self.can_narrow and len(side.main_cases(ids)) < len(
            side.main_cases(self._failed.keys() & side.cases.keys())
        ):
            # If the fault is not the filter's, the whole run will show it too.
            with suppress(SideError):
                runs = replace(side.launch_for(ids), quiet=quiet).run().runs
                if side.recognise(runs).keys() >= set(ids):
                    return runs
            self.can_narrow = False
        return replace(side.launch, quiet=quiet).run().runs

    def plain_runs(self, base: Side, ids: Sequence[CaseId]) -> list[Run]:
        """The base's results for these cases without pauses: of its last such round, or else of a new run."""
        runs = self._last_plain.get(base, [])
        return runs if base.recognise(runs).keys() >= set(ids) else self.alone(base, ids)

    def run(self, method: Method, launches: Sequence[Launch], ids: Sequence[CaseId]) -> Sequence[Output]:
        """Run both sides by one method, for these cases. If that is unsuitable, it is ruled out for all that ran."""
        seconds = self.slice_length.seconds(ids)
        try:
            return method.run([replace(each, expected=self._benchmarks, slice_seconds=seconds) for each in launches])
        except UnsuitableError as error:
            if isinstance(error, MaybeUnsuitableError) and not self._has_stalled:
                self._has_stalled = True
                raise
            ran = ids if launches[0].cases else [id_ for id_ in self._failed if self.method_of(id_) is method]
            self.rule_out(method, list(self._failed) if isinstance(error, CollisionError) else ran, error)
            raise
        except SideError as error:
            if method is alternating.METHOD or launches[0].cases:
                raise
            collision = CollisionError("a side fails or hangs while the other is alive")
            self.rule_out(method, list(self._failed), collision)
            raise collision from error

    def _methods(self, id_: CaseId) -> list[Method]:
        """Best first. Alternating comes after all of them."""
        launch = self._head.launch
        if launch.plan.method in ("alternating", "together"):
            return [together.METHOD] if launch.plan.method == "together" else []
        methods = [waiting.METHOD] if can_wait(launch) else []
        if threads.are_visible() and not self._is_brief:
            # A side can wait only between two calls, so long calls make long turns.
            case = self._head.cases.get(id_._replace(metric=None))
            is_long = case and (units.convert(case.value or 0.0, case.unit, "s") or 0.0) > tuning.LONGEST_TURN_SECONDS
            methods.insert(0 if is_long else len(methods), slices.METHOD)
        return methods

    @cached_property
    def _is_brief(self) -> bool:
        """Whether a case lasts only a few slices, so that one slice more or less would decide its time."""
        return self._head.seconds < max(
            tuning.LEAST_SLICED_SECONDS, len(self._benchmarks) * tuning.LEAST_SLICED_CASE_SECONDS
        )


def can_wait(launch: Launch) -> bool:
    """Whether this harness has a plug-in that waits for its turns, and the user allows it."""
    return launch.harness.hook is not None and hasattr(os, "mkfifo") and launch.plan.method in (None, "lockstep")

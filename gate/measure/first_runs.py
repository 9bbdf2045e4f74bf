"""A base and a head, from their first runs to the rounds that settle each case."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self

from gate.harnesses import known, shell
from gate.harnesses.command_line import program
from gate.harnesses.protocol import Harness
from gate.inputs import Inputs
from gate.measure import tuning
from gate.measure.evidence import Evidence
from gate.measure.launch import Launch, Output, SideError
from gate.measure.meter import Meter, Taken, can_wait
from gate.measure.methods import alternating, slices, waiting
from gate.measure.methods.protocol import CollisionError, Method, UnsuitableError
from gate.measure.plan import Plan
from gate.measure.ratios import rounds_of
from gate.measure.sides import Side
from gate.model.rounds import CaseId
from gate.process import Command, ProgramError, output_of
from gate.trees import Tree
from gate.trees.results import repeated_without_old_results

# The base's first run may include a build from nothing, where the head's was cached.
BUILD_SECONDS = 1800
# While the head's first run goes on beside it, nothing shows how long the base may take.
_LONGEST_SECONDS = 2 * BUILD_SECONDS
_BUILD_TOOLS = {"bazel", "cargo", "cmake", "dotnet", "go", "gradle", "gradlew", "make", "mvn", "mvnw", "ninja", "uv"}


def first_launch(plan: Plan, inputs: Inputs, tree: Tree, *, quiet: bool = False) -> Launch:
    """How to start the command in a tree, before any results show which harness it is."""
    harness = known.guess(plan.command, tree.folder) or Harness("")
    plan = replace(plan, results=plan.results or known.results(plan.command, tree.folder))
    return Launch(plan, inputs, tree, harness, plan.timeout, first=True, quiet=quiet)


def plain_side(launch: Launch) -> Side:
    """Run the whole command alone."""
    return Side.of(launch, repeated_without_old_results(launch.tree, launch.run))


class FirstRuns:
    """Runs each side's whole command for the first time. Where that can be a round as well, it is.

    The head's first numbers are for limits and the history, so they are never those of time slices.
    """

    def __init__(self, launch: Launch, base_tree: Tree) -> None:
        self._base_launch = replace(launch, tree=base_tree)
        self._base_output: Output | None = None
        failed: dict[Method, UnsuitableError] = {}
        output = None
        if can_wait(launch):
            try:
                base = replace(self._base_launch, quiet=True, timeout_seconds=launch.plan.timeout or _LONGEST_SECONDS)
                in_turns = partial(waiting.METHOD.run, [launch, base])
                output, self._base_output = repeated_without_old_results(launch.tree, in_turns)
            except UnsuitableError as error:
                failed[waiting.METHOD] = error
                output = error.output if isinstance(error, waiting.NotLoadedError) else None
            except SideError:
                failed[waiting.METHOD] = CollisionError("a side fails or hangs while the other is alive")
        self.head = Side.of(launch, output) if output else plain_side(launch)
        if self.head.launch.harness.hook is not launch.harness.hook:
            failed = {method: why for method, why in failed.items() if not isinstance(why, waiting.NotLoadedError)}
        self._failed, self._is_repeat = failed, False
        self.meter = Meter(self.head, failed)
        self.evidence = Evidence()
        self.base_is_paused = False
        """The base's first numbers are those of time slices."""

    def compare_by(self, command_in: Callable[[Tree], Command] | None) -> None:
        """Use another form of the command from now on, on both sides."""
        self.head = replace(self.head, launch=replace(self.head.launch, command_in=command_in))

    def against(self, base_tree: Tree, ids: Sequence[CaseId] = ()) -> Self:
        """The same head with another base, for these cases or else for all."""
        other = copy(self)
        other.head = replace(self.head, launch=self.head.launch_for(ids))
        other._base_launch = replace(self._base_launch, tree=base_tree, cases=other.head.launch.cases)
        other._base_output, other._is_repeat, other.base_is_paused = None, True, False
        other.meter, other.evidence = Meter(other.head, self._failed), Evidence()
        return other

    def base(self, named: Callable[[Side], Side]) -> Side:
        """Run the base, unless it has run already. `named` gives its cases the head's names."""
        head, plan = self.head, self.head.launch.plan
        limit = plan.timeout or (head.launch.timeout_seconds or 0) + BUILD_SECONDS
        launch = replace(
            self._base_launch, harness=head.launch.harness, command_in=head.launch.command_in, timeout_seconds=limit
        )
        method, heads, output = waiting.METHOD, head.cases, self._base_output
        if output is None and (with_head := self._method_with_head(launch)):
            launches = [replace(each, compared=True, quiet=True) for each in (launch, head.launch)]
            with suppress(UnsuitableError):
                output, again = self.meter.run(with_head, launches, list(head.cases))
                method, heads, self.base_is_paused = with_head, head.recognise(again.runs), with_head.pauses_clock
        if output is None:
            method, output = alternating.METHOD, repeated_without_old_results(launch.tree, launch.run)
        base = named(Side.of(launch, output))
        rounds = rounds_of(base.cases, heads, method)
        self.meter.slice_length.note(rounds)
        self.evidence.add(Taken(rounds, whole=True))
        return base

    def _method_with_head(self, base: Launch) -> Method | None:
        """How the head runs again beside the base's first run; None if its own first run serves as well."""
        if self._is_repeat and any(self.meter.method_of(id_) is waiting.METHOD for id_ in self.head.cases):
            return waiting.METHOD
        if self._can_begin_in_slices() and _build(base):
            return slices.METHOD
        # A case may be faster or slower without the others, so a narrowed run is not compared with a whole one.
        return alternating.METHOD if self.head.launch.cases else None

    def _can_begin_in_slices(self) -> bool:
        """Not if a plain run costs little."""
        is_cheap = self.head.seconds < tuning.CHEAP_RUN_SECONDS or self.head.launch.plan.retries is not None
        return not is_cheap and all(self.meter.method_of(id_) is slices.METHOD for id_ in self.head.cases)


def _build(launch: Launch) -> bool:
    """Build a side ahead of its first run, since a build within time slices would part the two sides.

    False if its command may still have to build.
    """
    command, only_build = launch.command, launch.harness.only_build
    if launch.plan.setup or (not only_build and _BUILD_TOOLS.isdisjoint(map(program, shell.words_of(command)))):
        return True
    simple = shell.simple(command)
    if words := simple and only_build and only_build(simple.words):
        # If this fails, the user's own command will show why.
        with suppress(ProgramError):
            output_of(launch.tree.program(words), launch.timeout_seconds or BUILD_SECONDS)
            return True
    return False

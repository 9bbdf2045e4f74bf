"""What a method provides."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gate.measure.launch import Launch, Output
from gate.model import GateError
from gate.model.rounds import Method as MethodName


class UnsuitableError(GateError):
    """This method would give misleading numbers for these cases. The message says why; another method may work."""


class CollisionError(UnsuitableError):
    """The two sides cannot be alive at the same time."""


class MaybeUnsuitableError(UnsuitableError):
    """One stall of the machine would look the same, so the method is given up only if this happens again."""


class Method(NamedTuple):
    """A way of running both sides once."""

    name: MethodName
    run: Callable[[Sequence[Launch]], Sequence[Output]]
    """Gives each side's output, in the order of the launches."""
    pauses_clock: bool = False
    """A side's clock runs on while the other has its turn, so its numbers are too large."""

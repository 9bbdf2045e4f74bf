"""Where a slower case spends its added time. Shares are of the base's whole time for one operation."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Function:
    """A function that gained time: the project's in its own lines, or a library's with all that it calls."""

    function: str
    file: str | None
    """From the repository's root; None for code outside it."""
    line: int | None
    change: float
    touched: bool = False
    """The change edited its lines."""
    caller: "Function | None" = None
    """For a library's function or a built-in: the project's own function that calls it, with the line of the call.

    Its `change` is the part of this function's gain that came through that call.
    """


@dataclass(frozen=True, slots=True)
class Frame:
    """One box of a differential flame graph. Its shares include its callees, which follow it one deeper."""

    function: str
    depth: int
    base: float
    head: float


@dataclass(frozen=True, slots=True)
class Profile:
    """What profiling one case on both sides showed."""

    functions: tuple[Function, ...] = ()
    """Most added time first."""
    frames: tuple[Frame, ...] = ()
    """Depth first."""
    note: str | None = None
    """Why no function is named, or else what to know about those that are."""

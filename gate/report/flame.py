"""A case's profile: the functions that gained time, and the boxes of its differential flame graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gate.model.fields import filled
from gate.model.profile import Frame
from gate.model.verdict import CaseVerdict
from gate.output.changes import web_address
from gate.output.numbers import share, signed
from gate.output.profile import address, place
from gate.report.values import Json, short

# A box narrower than this share of the graph cannot be seen or hit.
_NARROWEST = 0.002


@dataclass
class _Box:
    """A frame's place in the graph, in shares of the base's time."""

    frame: Frame
    depth: int
    left: float
    width: float
    own_change: float
    """The time that it gained, less what its callees gained."""
    used: float = 0.0
    """How much of its width its callees have taken so far."""


def profile(verdict: CaseVerdict, repository_url: str | None, commit: str | None) -> Json | None:
    """None for a case that was not profiled."""
    if not (verdict.profile or verdict.frames or verdict.profile_note):
        return None
    functions = [
        filled(
            name=function.function,
            words=signed(function.change),
            place=place(function),
            link=address(function, web_address(repository_url), commit),
            touched=function.touched,
        )
        for function in verdict.profile
    ]
    # Where no function is named, the difference is within the profile's noise, and colour would blame one anyway.
    frames = list(_drawn(_boxes(verdict.frames), coloured=bool(verdict.profile)))
    return {"note": verdict.profile_note, "functions": functions, "frames": frames}


def _boxes(frames: Sequence[Frame]) -> list[_Box]:
    """A saved verdict is untrusted, so each box is kept directly under a caller and within its width."""
    whole = sum(max(frame.head, 0) for frame in frames if frame.depth <= 0)
    callers = [_Box(Frame("", -1, 0, 0), depth=-1, left=0, width=whole, own_change=0)]
    boxes = []
    for frame in frames:
        del callers[max(frame.depth, 0) + 1 :]
        caller, change = callers[-1], frame.head - frame.base
        width = max(min(frame.head, caller.width - caller.used), 0)
        box = _Box(frame, caller.depth + 1, caller.left + caller.used, width, change)
        caller.used += width
        caller.own_change -= change
        callers.append(box)
        boxes.append(box)
    return boxes


def _drawn(boxes: Sequence[_Box], *, coloured: bool) -> Iterator[Json]:
    whole = sum(box.width for box in boxes if box.depth == 0)
    visible = [box for box in boxes if box.width > _NARROWEST * whole]
    largest_change = max((abs(box.own_change) for box in visible), default=0)
    for box in visible:
        frame = box.frame
        with_callees = f"{share(frame.base)} → {share(frame.head)}"
        yield {
            "name": frame.function,
            "depth": box.depth,
            "left": short(box.left / whole),
            "width": short(box.width / whole),
            "tone": "gained" if box.own_change > 0 else "lost",
            "heat": round(abs(box.own_change) / largest_change, 2) if coloured and largest_change else 0,
            "words": f"{with_callees} of the base's time with its callees; its own time {signed(box.own_change)}",
        }

"""A case's profile: the functions that gained time, and the boxes of its differential flame graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gate.model.fields import filled
from gate.model.profile import Frame, Function
from gate.model.verdict import CaseVerdict
from gate.output.changes import web_address
from gate.output.numbers import share, signed
from gate.output.profile import address, place
from gate.report.values import Json, short


@dataclass
class _Box:
    """A frame's place in the graph, in shares of the base's time."""

    frame: Frame
    depth: int
    left: float
    width: float
    self_change: float
    """The time that it gained, minus what its callees gained."""
    used: float = 0.0
    """How much of its width its callees have taken so far."""


def profile(verdict: CaseVerdict, repository_url: str | None, commit: str | None) -> Json | None:
    """None for a case that was not profiled."""
    if not (verdict.profile or verdict.frames or verdict.profile_note):
        return None

    def described(function: Function) -> Json:
        return filled(
            name=function.function,
            words=signed(function.change),
            kind=_kind(function),
            place=place(function),
            link=address(function, web_address(repository_url), commit),
            touched=function.touched,
            caller=function.caller and described(function.caller),
        )

    return {
        "note": verdict.profile_note,
        "functions": [described(function) for function in verdict.profile],
        "frames": list(_drawn(_boxes(verdict.frames), verdict.profile)),
    }


def _boxes(frames: Sequence[Frame]) -> list[_Box]:
    """A saved verdict is untrusted, so each box is kept directly under a caller and within its width."""
    whole = sum(max(frame.head, 0) for frame in frames if frame.depth <= 0)
    callers = [_Box(Frame("", -1, 0, 0), depth=-1, left=0, width=whole, self_change=0)]
    boxes = []
    for frame in frames:
        del callers[max(frame.depth, 0) + 1 :]
        caller, change = callers[-1], frame.head - frame.base
        width = max(min(frame.head, caller.width - caller.used), 0)
        box = _Box(frame, caller.depth + 1, caller.left + caller.used, width, change)
        caller.used += width
        caller.self_change -= change
        callers.append(box)
        boxes.append(box)
    return boxes


def _drawn(boxes: Sequence[_Box], functions: Sequence[Function]) -> Iterator[Json]:
    whole = sum(box.width for box in boxes if box.depth == 0)
    # If no function is named, the differences are only noise, and a colour would blame a function anyway.
    largest_change = max((abs(box.self_change) for box in boxes), default=0) if functions else 0
    for box in boxes if whole else ():
        yield {
            "name": box.frame.function,
            "depth": box.depth,
            "left": short(box.left / whole),
            "width": short(box.width / whole),
            "tone": "gained" if box.self_change > 0 else "lost",
            "heat": round(abs(box.self_change) / largest_change, 2) if largest_change else 0,
            "words": _figures(box, functions),
        }


def _kind(function: Function) -> str:
    """What a function's figure counts. For a call into a library, that is all the time inside the call."""
    return "total time" if function.caller else "self time"


def _figures(box: _Box, functions: Sequence[Function]) -> str:
    """The table counts every call of a function, and a box only those from one caller. If they differ, give both."""
    frame = box.frame
    own = {"self time": signed(box.self_change), "total time": signed(frame.head - frame.base)}
    text = f"self time {own['self time']}, total time {own['total time']} ({share(frame.base)} → {share(frame.head)})."
    listed = [(_kind(each), signed(each.change)) for each in functions if each.function == frame.function]
    if listed and not any(own[kind] == figure for kind, figure in listed):
        figures = " and ".join(f"{kind} {figure}" for kind, figure in listed)
        text += f" This box holds only the calls from one caller. The table counts all calls: {figures}."
    return text

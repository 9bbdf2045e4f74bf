"""Which core a process runs on. A shared runner's cores each change speed by themselves. Linux only."""

import os
import random
from collections.abc import Collection
from contextlib import suppress


def allowed() -> list[int]:
    """The cores that we may use; none on a system that cannot say."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def draw() -> int | None:
    """One of them, for both sides to share."""
    return random.choice(cores) if (cores := allowed()) else None


def confine(thread: int, cores: Collection[int]) -> None:
    """Keep a thread to these cores, unless it has ended."""
    with suppress(OSError):
        os.sched_setaffinity(thread, cores)


def nudge(thread: int, core: int | None) -> None:
    """Move a running thread to a core and free it again. It tends to stay, and a parallel benchmark stays parallel."""
    if core is not None:
        confine(thread, {core})
        confine(thread, allowed())

"""Which core a process runs on. A shared runner's cores each change speed by themselves. Linux only."""

import os
import random
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress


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


def allowed_for(thread: int) -> set[int]:
    """The cores that a thread may use; none if it has ended."""
    with suppress(OSError):
        return os.sched_getaffinity(thread)
    return set()


@contextmanager
def waking_on(core: int | None, thread: int) -> Iterator[set[int]]:
    """A thread that is woken inside this block begins on that core, and is then free again. Gives its own cores.

    It tends to stay there, and a parallel benchmark stays parallel.
    """
    own = allowed_for(thread) if core is not None and thread else set()
    if core not in own or core is None:
        yield own
        return
    confine(thread, {core})
    try:
        yield own
    finally:
        confine(thread, own)


@contextmanager
def away_from(core: int | None) -> Iterator[None]:
    """Keep the gate's own thread off the core on which the sides run. Start them first, or they inherit this."""
    everywhere = allowed()
    if others := set(everywhere) - {core}:
        confine(0, others)
    try:
        yield
    finally:
        if others:
            confine(0, everywhere)

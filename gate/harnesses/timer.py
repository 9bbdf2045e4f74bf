"""The gate's own harness, for `--time`."""

import sys
from collections.abc import Sequence

from gate.harnesses.hooks import PLUGINS
from gate.harnesses.protocol import Harness


def command(timed: Sequence[str]) -> list[str]:
    """The benchmark command that times these shell lines."""
    return [sys.executable, "-I", "-S", str(PLUGINS / "speed_gate_timer.py"), *timed]


# Its plug-in is built in, and needs only the variable that every run gets.
HARNESS = Harness("timer", hook=lambda _: (), sign=r"\bspeed_gate_timer\.py\b")

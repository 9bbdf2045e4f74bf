"""The gate's own harness, for `--time`."""

import sys
from collections.abc import Sequence
from pathlib import Path


def command(timed: Sequence[str]) -> list[str]:
    """The benchmark command that times these shell lines."""
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name("plugins") / "speed_gate_timer.py"), *timed]

"""pytest-benchmark runs chosen cases, and takes turns, through a plug-in that the environment loads."""

import os
from collections.abc import Sequence
from pathlib import Path

from gate.harnesses.protocol import Addition, Selection
from gate.harnesses.turns import Live
from gate.model import Case


def loading(plugin: str) -> list[Addition]:
    """The variables that make pytest load one of our plug-ins, with nothing installed."""
    folder = Path(__file__).with_name("plugins")
    return [Addition("PYTHONPATH", str(folder), os.pathsep), Addition("PYTEST_PLUGINS", plugin, ",")]


def select(words: Sequence[str], _: Sequence[Case]) -> Selection:
    """pytest's own filters are not exact. The plug-in reads the names from SPEED_GATE_CASES."""
    return Selection(words, loading("speed_gate_turns"))


TURNS = Live(loading("speed_gate_turns"))

"""pytest-benchmark runs chosen cases through a plug-in that the environment loads."""

import os
from collections.abc import Sequence
from pathlib import Path

from gate.harnesses.protocol import Addition, Harness, Selection
from gate.model import Case

_PLUGINS = Path(__file__).with_name("plugins")


def loading(plugin: str, folder: Path = _PLUGINS) -> list[Addition]:
    """The variables that make pytest load one of our plug-ins, with nothing installed."""
    return [Addition("PYTHONPATH", str(folder), os.pathsep), Addition("PYTEST_PLUGINS", plugin, ",")]


def select(words: Sequence[str], _: Sequence[Case]) -> Selection:
    """pytest's own filters are not exact. The plug-in reads the names from SPEED_GATE_CASES."""
    return Selection(words, loading("speed_gate_pytest"))


HARNESS = Harness("pytest-benchmark", select)

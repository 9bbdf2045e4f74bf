"""Loads our plug-ins into a harness through the environment, so that nothing is installed."""

import os
import shutil
from pathlib import Path

from gate.harnesses.protocol import Addition

PLUGINS = Path(__file__).with_name("plugins")


def python(folder: Path) -> list[Addition]:
    """Copies the plug-ins into this run's folder, which tells them where it is even if their variables are dropped."""
    for plugin in PLUGINS.glob("*.py"):
        shutil.copy(plugin, folder)
    # asv drops PYTHONPATH, and gives its benchmarks the other variable in its place.
    return [Addition(name, str(folder), os.pathsep) for name in ("PYTHONPATH", "ASV_PYTHONPATH")]


def tinybench(_: Path) -> list[Addition]:
    """For Vitest too, which measures with tinybench."""
    return [Addition("NODE_OPTIONS", f"--import={(PLUGINS / 'speed_gate_tinybench.mjs').as_uri()}", " ")]

"""pytest-benchmark, pytest-codspeed and pyperf. Their plug-ins choose the cases, since their filters are not exact."""

from collections.abc import Sequence
from pathlib import Path

from gate.harnesses import hooks
from gate.harnesses.command_line import option_values
from gate.harnesses.protocol import Harness


def _codspeed_results(words: Sequence[str], _: Path) -> list[str]:
    return [".codspeed/results_*.json"] if "--codspeed" in words else []


def _pyperf_results(words: Sequence[str], _: Path) -> list[str]:
    return option_values(words, "-o", "--output")


PYTEST_BENCHMARK = Harness("pytest-benchmark", hook=hooks.python, sign=r"\bpy\.?test\b")
PYTEST_CODSPEED = Harness("pytest-codspeed", hook=hooks.python, sign=r"--codspeed\b", results=_codspeed_results)
PYPERF = Harness("pyperf", hook=hooks.python, sign=r"\bpyperf\b", results=_pyperf_results)

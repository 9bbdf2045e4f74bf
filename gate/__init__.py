"""speed-gate: keeps slow pull requests from merging, without crying wolf."""

from importlib import import_module
from typing import TYPE_CHECKING

from gate.model import Case, GateError, Run
from gate.reading import read
from gate.thresholds import Thresholds

__version__ = "1.2.0"
__all__ = ["Case", "GateError", "Run", "Thresholds", "Verdict", "check", "read"]

if TYPE_CHECKING:
    from gate.judge import check
    from gate.model.verdict import Verdict
else:

    def __getattr__(name: str) -> object:
        """What only judging needs loads on first use, since it would be a fifth of the time of `read`."""
        if name not in __all__:
            raise AttributeError(f"module 'gate' has no attribute {name!r}")
        return getattr(import_module("gate.judge"), name)

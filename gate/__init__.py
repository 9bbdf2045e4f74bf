"""speed-gate: keeps slow pull requests from merging, without crying wolf."""

from gate.model import Case, GateError, Run, Verdict

__version__ = "1.0.0"
__all__ = ["Case", "GateError", "Run", "Verdict"]

"""speed-gate: keeps slow pull requests from merging, without crying wolf."""

from gate.harnesses import read
from gate.judge import check
from gate.model import Case, GateError, Run, Verdict
from gate.thresholds import Thresholds

__version__ = "1.1.0"
__all__ = ["Case", "GateError", "Run", "Thresholds", "Verdict", "check", "read"]

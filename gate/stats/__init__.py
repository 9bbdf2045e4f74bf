"""Arrays in, evidence out. docs/method.md explains the method."""

from gate.stats.drift import creep
from gate.stats.evidence import Evidence
from gate.stats.history import against_history
from gate.stats.paired import against_base
from gate.stats.steps import Shift, shifts
from gate.stats.tuning import MIN_RUNS, WINDOW

__all__ = ["MIN_RUNS", "WINDOW", "Evidence", "Shift", "against_base", "against_history", "creep", "shifts"]

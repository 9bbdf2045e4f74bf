"""The statistical tests, on arrays. docs/method.md explains the method, and tuning.py holds every tuned number."""

from gate.stats.band import Bands, bands
from gate.stats.evidence import HistoryAssessment
from gate.stats.history import against_history
from gate.stats.steps import Shift, shifts
from gate.stats.trend import drift
from gate.stats.tuning import MIN_RUNS, WINDOW

__all__ = [
    "MIN_RUNS",
    "WINDOW",
    "Bands",
    "HistoryAssessment",
    "Shift",
    "against_history",
    "bands",
    "drift",
    "shifts",
]

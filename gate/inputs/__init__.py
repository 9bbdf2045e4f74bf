"""Turns the user's files and flags into Runs and Thresholds."""

from gate.inputs.paths import matching
from gate.inputs.results import Inputs
from gate.inputs.settings import DEFAULT_THRESHOLDS, load_thresholds

__all__ = ["DEFAULT_THRESHOLDS", "Inputs", "load_thresholds", "matching"]

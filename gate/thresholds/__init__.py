"""Reads thresholds.yaml, and gives the rule for each case."""

from gate.thresholds.loosened import loosened
from gate.thresholds.rules import Entry, Limit, Rule
from gate.thresholds.settings import Thresholds

__all__ = ["Entry", "Limit", "Rule", "Thresholds", "loosened"]

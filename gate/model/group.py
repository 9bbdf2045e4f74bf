"""The former name of gate.model.scope."""

from gate.model.scope import ScopeRuns as Group
from gate.model.scope import converted, with_base

__all__ = ["Group", "converted", "with_base"]

"""The former name of gate.model.scope."""

from gate.model.pairing import with_base
from gate.model.scope import ScopeRuns as Group

__all__ = ["Group", "with_base"]

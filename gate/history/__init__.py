"""Stores runs, and picks the ones that are a fair baseline. docs/history.md describes the format."""

from gate.history.store import DEFAULT, Store

__all__ = ["DEFAULT", "Store"]

"""Chooses the stored runs that a new run is compared with, and builds their table. It does no I/O.

`table` needs numpy, so it is imported by name where it is used.
"""

from gate.baseline.rule import Scope, StoredRun, group_shards, needs_imports, pick, runs_of, scopes, without_own_record

__all__ = ["Scope", "StoredRun", "group_shards", "needs_imports", "pick", "runs_of", "scopes", "without_own_record"]

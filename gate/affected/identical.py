"""Finds the benchmarks that both sides build to the same bytes, by whichever way fits the command."""

import struct
from contextlib import suppress

from gate.affected.builds import Builds, Differences
from gate.affected.change import Change
from gate.affected.go import GoBuilds
from gate.affected.native import NativeBuilds
from gate.harnesses.go_packages import GoTest
from gate.measure.first_runs import BUILD_SECONDS
from gate.measure.plan import Plan
from gate.model import GateError
from gate.thresholds import Thresholds
from gate.trees import Tree


def builds(plan: Plan, thresholds: Thresholds, change: Change, head: Tree, base: Tree) -> Builds:
    """Call it after `setup` and before the first run, and close the result."""
    # A server that `setup` has started runs code which no benchmark's program holds.
    if head.isolation and head.isolation.any_side_has_daemons:
        return Builds()
    differences, seconds = Differences(change, head, base), plan.timeout or BUILD_SECONDS
    # Whatever fails here is measured, and the user's own command then shows the fault.
    with suppress(GateError, OSError, ValueError, struct.error):
        if test := GoTest.of(plan.command):
            return GoBuilds(test, differences, thresholds, seconds, whole=plan.recording is not None)
        return NativeBuilds(plan.command, differences, seconds)
    return Builds()

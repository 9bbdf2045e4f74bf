"""Which sides are prepared at once."""

import threading

import pytest

from gate.harnesses.go.turns import TURNS
from gate.measure.lockstep.launching import Launchers
from gate.measure.sides import Side
from tests.trees.support import change, sides


@pytest.mark.parametrize(
    ("command", "at_once"),
    [
        ("go test -bench . ./...", True),
        ("make bench", False),
        ("./start-database && go test -bench .", False),
        ("go test -bench . -exec sudo", False),
    ],
)
def test_sides_are_prepared_at_once_only_if_nothing_of_the_users_would_run(origin, command, at_once):
    change({"side.txt": "SIDE"})

    def prepare(site):
        return site.root, threading.current_thread() is not threading.main_thread()

    with sides(command) as (plan, *trees):
        both, launchers = [Side(tree, [], 1.0, {}) for tree in trees], Launchers(plan, prepare, TURNS.only_builds)
        prepared = launchers.of(both)
        launchers.close()
    assert prepared == {side: (side.tree.root, at_once) for side in both}

"""Which cases get long time slices."""

from types import SimpleNamespace

import pytest

from gate.harnesses import known
from gate.measure.methods import alternating, slices
from gate.measure.ratios import rounds_of
from gate.measure.sides import Side, measured
from gate.measure.slice_length import SliceLength
from gate.measure.tuning import LONG_SLICE_SECONDS
from gate.model import Case, Run


def side(harness, value, unit="ms", samples=(), seconds=1.0):
    runs = [Run((Case("a", None, unit, value, samples),))]
    return Side(SimpleNamespace(harness=known.of_format(harness)), runs, seconds, 1.0, measured(runs))


def is_long(head, base=None, method=slices.METHOD):
    length = SliceLength(head)
    if base:
        length.note(rounds_of(base.cases, head.cases, method))
    return length.seconds(head.cases) == LONG_SLICE_SECONDS


@pytest.mark.parametrize(("value", "unit", "expected"), [(18, "ns", True), (1, "ms", True), (3, "ms", False)])
def test_a_known_median_gets_long_slices_if_its_samples_are_short(value, unit, expected):
    assert is_long(side("libtest", value, unit)) is expected


@pytest.mark.parametrize(("head", "base", "unit"), [(2.4, 5, "ms"), (5, 2.4, "ms"), (400, 200, "ops/s")])
def test_a_home_made_harness_gets_long_slices_after_a_jump(head, base, unit):
    assert not is_long(side("csv", head, unit))
    assert is_long(side("csv", head, unit), side("csv", base, unit))


@pytest.mark.parametrize(
    "head",
    [side("csv", 2.5), side("csv", 50), side("go", 5), side("csv", 5, samples=(4, 5, 6)), side("csv", 5, seconds=0.1)],
    ids=["no jump", "long calls", "a known mean", "samples", "a brief case"],
)
def test_other_cases_keep_short_slices(head):
    assert not is_long(head, side("csv", 2.4))


def test_a_jump_between_plain_runs_is_no_fault_of_the_slices():
    assert not is_long(side("csv", 5), side("csv", 2.4), alternating.METHOD)

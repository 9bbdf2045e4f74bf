"""results.json and units."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate import GateError, Run, Verdict
from gate.model import units
from tests.support import check, run, steady

ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["value", "samples", "name"]), inner),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("ms", "µs", 1000),
        ("us", "μs", 1),
        ("ns/op", "ms", 1e-6),
        ("minutes", "s", 60),
        ("MiB", "B", 2**20),
        ("kB", "bytes", 1000),
        ("ops/ms", "ops/s", 1000),
        ("iter/sec", "Hz", 1),
        ("Gb/s", "MB/s", 125),
        ("ms", "bytes", None),
        ("req/s", "MB/s", None),
    ],
)
def test_units_convert_within_their_kind(source, target, factor):
    assert units.factor(source, target) == factor


@pytest.mark.parametrize(
    ("unit", "better"),
    [("ms", "lower"), ("MiB", "lower"), ("frames per second", "higher"), ("MS/s", "higher"), ("widgets", None)],
)
def test_the_unit_decides_the_direction(unit, better):
    assert run({"a": 1}, unit).cases[0].direction == better


def test_samples_alone_give_their_median_and_times_are_spelled_our_way():
    case = run({"a": {"samples": [3, 1, 10, 2]}}, "usec").to_dict()["cases"][0]
    assert (case["value"], case["unit"], case["better"]) == (2.5, "µs", "lower")


def test_a_run_survives_its_own_json():
    sides = {"samples": [1, 2], "base": {"samples": [3]}, "reference": {"name": "R", "value": 4}}
    original = run({"a": sides, "b": {"error": "timed out"}}, suite="s", time="2026-03-01T14:00+02:00", skipped=["c"])
    data = json.loads(json.dumps(original.to_dict()))
    assert data["time"] == "2026-03-01T12:00:00Z"
    assert Run.from_dict(data).to_dict() == data


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "no benchmark"),
        ([{"value": 1}], r"cases\[0\].*'name'"),
        ([{"name": "a"}], "'value', 'samples' or 'error'"),
        ([{"name": "a", "value": float("nan")}], "finite"),
        ([{"name": "a", "value": -1}], "not negative"),
        ([{"name": "a", "value": True}], "must be a number"),
        ([{"name": "a", "samples": [1, float("inf")]}], "finite"),
        ([{"name": "a", "value": 1, "better": "up"}], "'lower' or 'higher'"),
        ([{"name": "a", "value": 1, "units": "ms"}], "did you mean 'unit'"),
        ([{"name": "a", "value": 1}, {"name": "a", "value": 2}], r"cases\[1\].*twice"),
    ],
)
def test_bad_results_name_the_place(cases, message):
    with pytest.raises(GateError, match=message):
        Run.from_dict({"cases": cases})


@given(st.dictionaries(st.sampled_from(["value", "samples", "unit", "metric", "base", "reference", "error"]), ANY_JSON))
def test_any_case_is_refused_or_can_be_written_again(rest):
    try:
        parsed = Run.from_dict({"cases": [{"name": "a", **rest}]})
    except GateError as error:
        assert "cases[0]" in str(error)
    else:
        assert json.loads(json.dumps(parsed.to_dict(), allow_nan=False))["cases"][0]["name"] == "a"


def test_a_verdict_survives_its_own_json_and_cannot_contradict_its_cases():
    verdict = check(run({"a": 200}), steady({"a": 100}), cases={"a": {"max": "150ms"}})
    data = json.loads(json.dumps(verdict.to_dict()))
    assert Verdict.from_dict(data) == verdict
    with pytest.raises(GateError, match="does not follow"):
        Verdict.from_dict(data | {"outcome": "pass"})

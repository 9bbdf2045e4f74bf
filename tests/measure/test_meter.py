"""When a method is given up."""

import pytest

from gate.harnesses.protocol import Harness
from gate.measure.launch import Launch
from gate.measure.meter import Meter
from gate.measure.methods.protocol import MaybeUnsuitableError, Method, UnsuitableError
from gate.measure.sides import Side, measured
from tests.support import run


@pytest.mark.parametrize(
    ("error", "expected"), [(UnsuitableError, [True, True]), (MaybeUnsuitableError, [False, True])]
)
def test_what_may_be_one_stall_must_happen_twice(error, expected):
    def fail(_):
        raise error("it waits")

    runs, method, ruled_out = [run({"a": 1})], Method("lockstep", fail), []
    (id_,) = cases = measured(runs)
    launch = Launch(None, None, None, Harness(""), None, cases=[cases[id_]])
    meter = Meter(Side(launch, runs, 9.0, 1.0, cases))
    for _ in expected:
        with pytest.raises(UnsuitableError):
            meter.run(method, [launch, launch], [id_])
        ruled_out.append(meter.has_ruled_out(method, id_))
    assert ruled_out == expected

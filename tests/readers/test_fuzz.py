"""Any bytes give a run that results.json can hold, or one clear error."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate import importers, reading
from gate.model import GateError, Run
from gate.model.reading import LinePattern, Query, Reading
from tests.readers.support import SAMPLES, sample
from tests.readers.test_importers import HISTORY

ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e308,
    10**400,
    float("nan"),
    "",
    " ",
    "NaN",
    "\ud800",
    "x" * 3000,
    [],
    [[]],
    [None],
    {},
    {"": {}},
]
ODD_TEXT = [*"\n\t ,;:\"'()[]{}<>/-.0\x00\x1b\xff²", "NaN", "1e999", "9" * 5000, "FAIL", "\n\n", " x ", "time:   ["]
TEXTS = {name: sample(name) for name in SAMPLES} | {"history.json": json.dumps(HISTORY)}
LOOSE = Reading((LinePattern(r"(?P<name>\w*)(?: (?P<value>\S+))?"),), (Query("*"), Query("[].*", name="a")))


def check(data, **options):
    try:
        runs = list(importers.parse(data, "out.txt", **options))
    except GateError as error:
        assert str(error).startswith("out.txt: ")
        assert "\n" not in str(error)
        assert len(str(error)) < 3000
    else:
        for run in runs:
            saved = json.dumps(run.to_dict(), allow_nan=False, ensure_ascii=False).encode()
            assert [case.key for case in Run.from_dict(json.loads(saved)).cases] == [case.key for case in run.cases]


def with_odd_text(text, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        piece = rng.choice([rng.choice(ODD_TEXT), text[other : other + rng.randrange(80)], ""])
        text = text[:at] + piece + text[at + rng.choice([0, 1, 5, 40]) :]
    return text


def slots(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from slots(child)


def with_odd_value(text, rng):
    document = json.loads(text)
    parent, key = rng.choice(list(slots(document)))
    if rng.random() < 0.2:
        del parent[key]
    else:
        parent[key] = rng.choice(ODD_VALUES)
    return json.dumps(document)


@pytest.mark.parametrize("file", TEXTS)
def test_a_damaged_sample(file, rounds=60):
    rng = random.Random(file)
    for _ in range(rounds):
        check(with_odd_text(TEXTS[file], rng).encode())
        if file.endswith(".json"):
            check(with_odd_value(TEXTS[file], rng).encode())


@pytest.mark.parametrize("format", reading.FORMATS)
def test_every_reader_given_every_other_format(format):
    for text in TEXTS.values():
        check(text.encode(), format=format, reading=LOOSE)


@given(
    st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b'{"', b"<Catch ", b"name,value\n", b"goos: x\n", b"Speed stats:"]),
    st.binary(),
    st.sampled_from([None, *reading.FORMATS]),
)
def test_any_bytes(start, rest, format):
    check(start + rest, format=format)

"""docs/verdict.md and docs/thresholds.md name every key, and no other."""

import re
from dataclasses import fields
from typing import get_args

import pytest

import gate
from gate.model.profile import Frame, Function
from gate.model.verdict import Baseline, CaseVerdict, Drift, LimitCheck, MarkedLine, ScopeSummary, Status
from gate.thresholds.reading import READING_KEYS
from gate.thresholds.values import ENTRY_KEYS, TOP_KEYS
from tests.support import ROOT, run

NESTED = {
    "cases": CaseVerdict,
    "limits": LimitCheck,
    "drift": Drift,
    "profile": Function,
    "frames": Frame,
    "parts": ScopeSummary,
    "baseline": Baseline,
    "logs": MarkedLine,
}


def documented(page, heading):
    """The names in the first column of a section's tables."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    section = text.partition(f"# {heading}\n")[2].partition("\n#")[0]
    return set(re.findall(r"`([\w-]+)`", " ".join(re.findall(r"(?m)^\|[^|]*", section))))


@pytest.mark.parametrize("heading", NESTED)
def test_every_nested_key_of_the_json(heading):
    assert documented("verdict.md", heading) == {field.name for field in fields(NESTED[heading])}


def test_every_top_level_key_and_status():
    assert documented("verdict.md", "The top level") == gate.check(run({"a": 1})).to_dict().keys()
    assert documented("verdict.md", "A case") == set(get_args(Status))


def test_every_key_of_the_thresholds():
    assert documented("thresholds.md", "Top-level keys") == (TOP_KEYS | READING_KEYS).keys()
    assert documented("thresholds.md", "Keys of an entry") == ENTRY_KEYS.keys()

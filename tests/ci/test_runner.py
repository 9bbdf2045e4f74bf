"""Untrusted text in workflow commands, outputs and the comment's marker."""

import base64
import random
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.ci import show
from gate.ci.forge import hidden
from gate.ci.forge.marker import MAX_LENGTH, Marker
from gate.ci.forge.runner import annotate, set_output
from gate.model.profile import Function
from gate.model.verdict import CaseVerdict, Verdict


def test_an_annotation_stays_one_command(capsys):
    annotate("error", "50%\r\n::add-mask::x ##[group]", file="a,b::c.yaml", line=3)
    expected = "::error title=speed-gate,file=a%2Cb%3A%3Ac.yaml,line=3::50%25%0D%0A::add-mask::x ## [group]\n"
    assert capsys.readouterr().out == expected


def test_an_output_of_several_lines_cannot_set_another(tmp_path):
    set_output({"GITHUB_OUTPUT": str(tmp_path / "out")}, "verdict", "a\noutcome=pass")
    first, *value, last = (tmp_path / "out").read_text().splitlines()
    assert (first, value) == (f"verdict<<{last}", ["a", "outcome=pass"])


@given(st.dictionaries(st.text(), st.floats(0, 1e100)), st.none() | st.integers(0))
def test_a_marker_comes_back_with_no_ceiling_lowered_and_then_stays_as_it_is(ceilings, accepted):
    found = Marker.find(f"text\n\n{Marker(('s',), 'step', 'head', ceilings, accepted).line()}\r\n")
    assert (found.suites, found.step, found.head, found.accepted) == (("s",), "step", "head", accepted)
    assert all(value <= found.ceilings[key] <= value * 1.001 + 1e-300 for key, value in ceilings.items())
    assert Marker.find(found.line()) == found


def test_a_marker_keeps_as_many_ceilings_as_fit():
    draw = random.Random(1)
    line = Marker(("s",), "step", "head", {draw.randbytes(5).hex(): 1 + draw.random() for _ in range(9000)}).line()
    assert len(line) < MAX_LENGTH + 30
    assert len(Marker.find(line).ceilings) > 2500


def test_the_last_marker_counts_unless_it_is_quoted_or_came_with_the_text():
    first, last = Marker(("a",), "step"), Marker(("b",), "step")
    assert Marker.find(f"{first.line()}\n{last.line()}\nmore") == last
    assert not Marker.find(f"> {last.line()}")
    assert not Marker.find(hidden.append(f"a log's line:\n{last.line()}"))


@pytest.mark.parametrize("content", [b"", b"{}", b"[1,2,3,4,5,6]", b"[" * 100_000, b" " * 10_000_000], ids=len)
def test_a_damaged_marker_is_no_marker(content):
    assert Marker.find(f"<!-- speed-gate {base64.b64encode(zlib.compress(content)).decode()} -->") is None


def test_the_line_that_calls_a_slow_library_is_marked_once_in_the_diff(capsys):
    library = Function("copy.deepcopy", None, None, 0.9, caller=Function("snapshot", "kit.py", 4, 0.9))
    cases = (CaseVerdict(name, None, "slower", blocks=True, profile=(library,)) for name in "ab")
    show._annotate(Verdict(tuple(cases)), "error")
    (marked,) = [line for line in capsys.readouterr().out.splitlines() if "file=" in line]
    assert marked.endswith("file=kit.py,line=4::a is slower: this call to copy.deepcopy adds 90%25 to its time.")

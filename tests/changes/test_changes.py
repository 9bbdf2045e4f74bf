"""The list of shifts and drifts that have landed."""

import json
from dataclasses import replace

import pytest

from gate import Thresholds
from gate.changes import landed
from gate.output import changes as output
from tests.report.sample import URL, commit, each, history, noisy


def changes(columns, settings=None, **fields):
    return landed(history(columns, **fields), Thresholds.from_dict(settings))


def sizes(entries):
    return [{case.name: round(case.change, 1) for case in entry.cases} for entry in entries]


def test_noise_and_single_odd_runs_are_no_change():
    assert changes({"a": noisy(10, 60, 0.03), "b": [*noisy(10, 30), 30, *noisy(10, 28, seed=2), 30]}) == []


def test_a_slowdown_is_listed_from_its_second_run_with_its_commits():
    (entry,) = changes({"a": [*noisy(100, 58), 300, 301]})
    assert (entry.from_commit, entry.to_commit, entry.runs) == (commit(57), commit(58), 2)
    assert entry.cases[0].change == pytest.approx(2, abs=0.05)


def test_cases_that_moved_together_share_an_entry_and_the_newest_comes_first():
    columns = {
        "small": noisy(10, 40) + noisy(12, 20),
        "large": noisy(20, 40) + noisy(30, 20),
        "better": noisy(50, 40) + noisy(25, 20),
        "earlier": noisy(5, 20) + noisy(10, 40),
    }
    entries = changes(columns)
    assert sizes(entries) == [{"large": 0.5, "small": 0.2, "better": -0.5}, {"earlier": 1.0}]
    assert [case.name for case in entries[0].cases] == ["large", "small", "better"]


def test_one_commit_range_is_one_entry_on_every_machine():
    step = {"a": noisy(10, 20) + noisy(15, 20)}
    (entry,) = landed(history(step, machine="arm") + history(step, machine="x86"), Thresholds())
    assert sorted(case.machine for case in entry.cases) == ["arm", "x86"]


def test_less_throughput_is_a_slowdown():
    assert sizes(changes({"a": each(noisy(100, 20) + noisy(50, 20), unit="req/s")})) == [{"a": 1.0}]


@pytest.mark.parametrize(("settings", "listed"), [({}, 1), ({"min_change": "20%"}, 0), ({"min_change": "2ms"}, 0)])
def test_a_change_below_min_change_is_left_out(settings, listed):
    assert len(changes({"a": noisy(10, 30) + noisy(11, 30)}, settings)) == listed


@pytest.mark.parametrize(("last", "undone", "remaining"), [(100, True, 0), (180, False, 0.8), (70, True, -0.3)])
def test_a_slowdown_knows_what_is_left_of_it(last, undone, remaining):
    slowdown = changes({"a": noisy(100, 30) + noisy(200, 12) + noisy(last, 12, seed=2)})[-1]
    assert (slowdown.cases[0].undone, bool(slowdown.lasting_slowdowns)) == (undone, not undone)
    assert slowdown.cases[0].remaining == pytest.approx(remaining, abs=0.03)


def test_a_slowdown_that_was_mended_is_not_revived_by_the_next():
    again, _, first = changes({"a": noisy(10, 20) + noisy(20, 20) + noisy(10, 20, seed=2) + noisy(20, 20, seed=2)})
    assert (first.cases[0].undone, again.cases[0].undone) == (True, False)


def test_small_steps_are_one_drift():
    ramp = [value * 1.01**step for step, value in enumerate(noisy(10, 20, 0.001, seed=2), 1)]
    (entry,) = changes({"a": noisy(10, 40, 0.001) + ramp})
    assert (entry.kind, entry.to_commit) == ("drift", commit(59))
    assert entry.cases[0].change == pytest.approx(0.22, abs=0.04)


@pytest.mark.parametrize(("first_base", "listed"), [(10, 1), (14, 0)])
def test_a_shift_that_the_base_shares_is_the_machines(first_base, listed):
    values, bases = noisy(10, 30) + noisy(14, 10), [*noisy(10, 30), first_base, *noisy(14, 9)]
    runs = [{"value": value, "base": {"value": base}} for value, base in zip(values, bases, strict=True)]
    assert len(changes({"a": runs})) == listed


def test_the_step_from_imported_runs_to_the_machines_own_is_no_change():
    records = history({"a": noisy(10, 30)}) + history({"a": noisy(15, 10)}, start=30, machine="x86")
    assert landed(records, Thresholds()) == []


def test_an_edited_benchmark_starts_afresh():
    assert changes({"a": each(noisy(10, 20), version="1") + each(noisy(15, 20), version="2")}) == []


def test_a_rise_from_zero_has_words_and_valid_json():
    entries = changes({"a": each([0] * 20 + [3] * 10, unit="allocs", better="lower")})
    assert output.summary(entries[0]) == "Up from zero in 1 case"
    assert json.loads(json.dumps(output.as_json(entries), allow_nan=False))[0]["change"] is None


def test_the_json_has_an_object_for_each_case():
    step = [10] * 20 + [15] * 10
    first, second = output.as_json(changes({"a": step, "b": step}, suite="core", machine="x86"))
    assert second["name"] == "b"
    assert first == {
        "suite": "core",
        "machine": "x86",
        "name": "a",
        "metric": None,
        "change": 0.5,
        "from": commit(19),
        "to": commit(20),
        "time": "2026-01-19T13:30:00Z",
        "kind": "shift",
        "before": 10,
        "after": 15,
        "unit": "ms",
        "runs": 10,
        "undone": False,
    }


def test_the_terminal_gives_each_entry_a_paragraph():
    entries = changes({"parse": [10] * 20 + [15] * 10, "\x1b[2Jdraw": [8] * 20 + [4] * 10})
    assert output.terminal(entries, URL).splitlines() == [
        f"2026-01-19  {commit(19)[:7]}..{commit(20)[:7]}  50% slower in 1 case, and 1 improved (seen in 10 runs)",
        f"  {URL}/compare/{commit(19)}...{commit(20)}",
        "  parse        50% slower  10 → 15 ms",
        "  \\x1b[2Jdraw   2× faster  8 → 4 ms",
    ]
    assert output.terminal([]) == "No shift or drift has landed."


def test_an_imported_run_links_to_its_own_repository():
    records = [replace(record, repository=URL) for record in history({"a": [10] * 20 + [15] * 10})]
    (entry,) = landed(records, Thresholds())
    assert output.range_link(entry, "https://example.com/another").startswith(f"{URL}/compare/")

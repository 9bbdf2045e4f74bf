"""What Python tells the page about each case."""

import re

import pytest

from gate.report import boards
from tests.report.sample import clear_cut, commit, data, each, history, noisy, report, run


def cases(records, settings=None, candidate=()):
    return {case["name"]: case for case in data(report(records, settings, candidate))["cases"]}


def only(values, **settings):
    return cases(history({"a": values, "other": [1] * len(values)}), {"cases": {"a": settings}} if settings else None)[
        "a"
    ]


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (noisy(10, 40), "ok"),
        (noisy(10, 3), "new"),
        ([*noisy(10, 40), 20], "slower"),
        ([*noisy(10, 40), 5], "faster"),
        (each([*noisy(10, 40), 5], unit="req/s"), "slower"),
        (noisy(10, 40) + noisy(15, 18), "slowed"),
        (noisy(15, 40) + noisy(10, 18), "faster"),
        (noisy(10, 40) + noisy(15, 40), "ok"),
        (noisy(10, 40) + [None] * 3, "ok"),
        (noisy(10, 40) + [None] * 4, "retired"),
        ([10, *[None] * 6] * 10, "ok"),
        (each(noisy(10, 40), unit="widgets", metric="count"), "shown"),
    ],
)
def test_where_a_case_stands(values, status):
    assert only(values)["status"] == status


def test_trouble_comes_first_and_the_larger_before_the_smaller():
    ends = {"a": 10, "b": 15, "c": 30, "advisory": 90, "e": 5, "limited": 10}
    settings = {"cases": {"advisory": {"advisory": True}, "limited": {"max": "9ms"}}}
    found = cases(history({name: [*noisy(10, 30), end] for name, end in ends.items()}), settings)
    assert list(found) == ["limited", "c", "b", "advisory", "e", "a"]
    assert [name for name, case in found.items() if case["worrying"]] == ["limited", "c", "b"]


def test_what_blocks_the_candidate_comes_before_trouble_elsewhere():
    records = history({"a": noisy(10, 30)}, suite="one") + history({"b": noisy(10, 30)}, suite="two")
    found = cases(records, {"cases": {"b": {"max": "1ms"}}}, [run(30, {"a": 20}, suite="one")])
    assert [(case["status"], case["blocks"]) for case in found.values()] == [("slower", True), ("over-limit", False)]
    assert (found["a"]["attempts"], found["a"]["values"].count(",")) == ([20], 29)


def test_a_shift_has_its_row_levels_and_size():
    expected = {"row": 30, "before": 20, "after": 30, "change": 0.5}
    assert only(noisy(20, 30) + noisy(30, 30))["shifts"] == [pytest.approx(expected, rel=0.03)]


def test_small_steps_are_drift_and_no_level_shift():
    ramp = [value * 1.01**step for step, value in enumerate(noisy(10, 20, 0.001, seed=2), 1)]
    case = only(noisy(10, 40, 0.001) + ramp)
    assert 0.1 < case["drift"]["total"] < 0.3
    assert case["drift"]["commit"] == commit(case["drift"]["row"])
    assert "shifts" not in case


def test_the_noise_follows_the_history():
    spreads = only(noisy(10, 120, 0.005) + noisy(10, 120, 0.08))["spreads"]
    assert spreads[-1] > 4 * spreads[2] > 0


def test_values_and_limits_share_one_readable_unit_and_a_gap_is_empty():
    case = only([{"value": 0.02, "unit": "s"}, None, {"value": 3e7, "unit": "ns"}], max="0.04s")
    assert (case["unit"], case["values"], case["limits"][0]["limit"]) == ("ms", "20,,30", 40)


def test_a_limit_of_another_kind_is_left_out():
    assert "limits" not in only([1, 2], max="4MiB")


def test_a_renamed_case_keeps_its_history_and_an_ignored_one_is_hidden():
    records = history({"old": [1, 2, None], "new": [None, None, 3], "hidden": [1, 1, 1]})
    found = cases(records, {"cases": {"new": {"renamed_from": "old"}, "hidden": {"ignore": True}}})
    assert {name: case["values"] for name, case in found.items()} == {"new": "1,2,3"}


def test_suites_and_machines_are_kept_apart():
    found = [(board["suite"], board["machine"], len(board["commits"])) for board in data(clear_cut())["boards"]]
    assert found == [("core", "x86", 60), ("core", "arm", 20), ("cli", "x86", 20)]


def test_runs_without_a_machine_serve_every_machine():
    records = [*history({"a": [1]}), run(1, {"a": 2}, machine="x").record, run(1, {"a": 3}, machine="y").record]
    assert sorted(case["values"] for case in data(report(records))["cases"]) == ["1,2", "1,3"]


def test_a_machine_that_the_suite_left_long_ago_is_retired():
    records = history({"a": [1, 1]}, machine="old") + history({"a": [2, 2]}, start=200, machine="new")
    assert [(case["value"], case["status"]) for case in data(report(records))["cases"]] == [(2, "new"), (1, "retired")]


def test_a_very_long_history_is_cut_to_its_last_runs():
    (board,) = data(report(history({"a": [1] * (boards.MOST_RUNS + 1)})))["boards"]
    assert (board["commits"][0], board["full"]) == (commit(1), True)


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://user:secret@example.com/org/engine/", "https://example.com/org/engine"),
        ("javascript:alert(1)", None),
        ("/srv/git/engine", None),
    ],
)
def test_only_a_web_address_without_credentials_is_linked(url, link):
    assert data(report([], url=url))["repository"] == link


def test_no_name_can_end_the_data():
    name = "</script><!-- $script \u2028"
    assert list(cases(history({name: [1]}))) == [name]


def test_the_page_refers_to_no_other_file_and_forbids_loading_one():
    html = clear_cut()
    assert "default-src 'none'" in html
    assert not re.search(r'(src|href)="(?!data:)|url\(|@import', html)

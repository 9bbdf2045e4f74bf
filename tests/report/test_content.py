"""What Python tells the page about each case."""

import re

import pytest

import gate
from gate.changes.timeline import MOST_RUNS
from gate.model.verdict import CaseVerdict, Verdict
from gate.report import page
from gate.stats.tuning import MIN_RUNS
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
        (noisy(10, 40) + noisy(15, 40), "slowed"),
        (noisy(10, 40) + noisy(15, 110), "ok"),
        (noisy(15, 40) + noisy(10, 40), "ok"),
        (noisy(10, 30) + noisy(20, 12) + noisy(18, 1), "slowed"),
        (noisy(10, 30) + noisy(20, 12) + noisy(18, 15), "slowed"),
        (noisy(10, 30) + noisy(20, 12) + noisy(10, 8, seed=2), "ok"),
        (noisy(10, 30) + noisy(20, 12) + noisy(7, 8), "faster"),
        (noisy(10, 40) + [None] * 3, "ok"),
        (noisy(10, 40) + [None] * 4, "retired"),
        ([10, *[None] * 6] * 10, "ok"),
        (each(noisy(10, 40), unit="widgets", metric="count"), "shown"),
    ],
)
def test_the_status_of_a_case(values, status):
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
    assert [(case["status"], case["badge"]["tone"]) for case in found.values()] == [
        ("slower", "blocks"),
        ("over-limit", "bad"),
    ]
    assert (found["a"]["candidate"]["attempts"], found["a"]["values"].count(",")) == ([20], 29)


def test_a_tiny_change_that_blocks_is_not_called_no_change():
    case = CaseVerdict("a", None, "slower", True, 100_001, "B", 100_000, 1e-5, better="lower", regressed=True)
    (shown,) = data(page([], gate.Thresholds(), candidate=Verdict((case,))))["cases"]
    assert shown["change"]["words"] == "0.001% more"


def test_a_shift_has_its_rows_levels_and_size():
    (shift,) = only([20] * 30 + [30] * 30)["shifts"]
    assert (shift["fromRow"], shift["toRow"], shift["levels"], shift["words"]) == (29, 30, "20 → 30 ms", "50% slower")


def test_small_steps_are_drift_and_no_level_shift():
    ramp = [value * 1.01**step for step, value in enumerate(noisy(10, 20, 0.001, seed=2), 1)]
    case = only(noisy(10, 40, 0.001) + ramp)
    assert 0.1 < case["drift"]["size"] < 0.3
    assert f"since {commit(case['driftSpan']['row'])[:7]}" in " ".join(case["sentences"])
    assert "shifts" not in case


def band_at(case, row):
    numbers = [float(number) for number in case["band"].split(",")]
    steps = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
    return [(low, high) for start, low, high in steps if start <= row][-1]


@pytest.mark.parametrize("row", [15, 39, 41, 45, 79])
def test_the_band_is_what_check_held_each_run_against(row):
    values = noisy(10, 40, 0.01) + noisy(14, 40, 0.05)
    imported, own = history({"a": values[:20]}), history({"a": values[20:]}, start=20, machine="x86")
    records = imported + own
    (verdict,) = gate.check([run(row, {"a": values[row]}, machine="x86")], records[:row], gate.Thresholds()).cases
    low, high = band_at(cases(records)["a"], row)
    assert (low * high) ** 0.5 == pytest.approx(verdict.baseline, abs=0.11 * (high - low))
    assert (high - low) / verdict.baseline == pytest.approx(4 * verdict.spread, rel=0.3)


def test_a_run_whose_base_was_as_slow_is_not_slower():
    values = [{"value": value, "base": {"value": value}} for value in [*noisy(10, 30), 14]]
    content = data(report(history({"a": values})))
    assert (content["cases"][0]["status"], content["changes"]) == ("ok", [])


def test_values_and_limits_share_one_readable_unit_and_a_gap_is_empty():
    case = only([{"value": 0.02, "unit": "s"}, None, {"value": 3e7, "unit": "ns"}], max="0.04s")
    assert (case["unit"], case["values"], case["limits"][0]["limit"]) == ("ms", "20,,30", 40)


def test_a_limit_of_another_kind_is_explained_and_spares_the_other_cases():
    found = cases(history({"a": [1, 2], "b": [5, 5]}), {"cases": {"a": {"max": "4MiB"}, "b": {"max": "1ms"}}})
    assert (found["a"]["status"], found["b"]["status"], "limits" in found["a"]) == ("shown", "over-limit", False)
    assert "does not fit" in found["a"]["sentences"][0]


def test_a_renamed_case_keeps_its_history_and_an_ignored_one_is_hidden():
    records = history({"old": [1, 2, None], "new": [None, None, 3], "hidden": [1, 1, 1]})
    found = cases(records, {"cases": {"new": {"renamed_from": "old"}, "hidden": {"ignore": True}}})
    assert {name: case["values"] for name, case in found.items()} == {"new": "1,2,3"}


def test_suites_and_machines_are_kept_apart():
    found = [(scope["suite"], scope["machine"], len(scope["commits"])) for scope in data(clear_cut())["scopes"]]
    assert found == [("core", "x86", 60), ("core", "arm", 20), ("cli", "x86", 20)]


def test_runs_without_a_machine_serve_every_machine():
    records = [*history({"a": [1]}), run(1, {"a": 2}, machine="x").record, run(1, {"a": 3}, machine="y").record]
    assert sorted(case["values"] for case in data(report(records))["cases"]) == ["1,2", "1,3"]


def test_a_candidate_that_names_no_machine_is_shown_beside_those_that_do():
    content = data(report(history({"a": [1, 1]}, machine="x"), candidate=[run(2, {"a": 5})]))
    assert sorted((case["value"], "candidate" in case) for case in content["cases"]) == [(1, False), (5, True)]


def test_a_restart_is_drawn_and_is_no_shift():
    case = only(each(noisy(10, 20), version="1") + each(noisy(15, 20), version="2"))
    assert (case["restarts"], case["status"], "shifts" in case) == ([20], "ok", False)


def test_a_machine_that_the_suite_left_long_ago_is_retired():
    records = history({"a": [1, 1]}, machine="old") + history({"a": [2, 2]}, start=200, machine="new")
    assert [(case["value"], case["status"]) for case in data(report(records))["cases"]] == [(2, "new"), (1, "retired")]


def test_a_suite_that_always_pauses_for_long_is_not_retired():
    releases = [run(index, {"a": 1}, suite="release").record for index in (0, 250, 500)]
    assert cases(releases + history({"b": [1]}, start=700))["a"]["status"] == "new"


def test_a_very_long_history_is_cut_to_its_last_runs():
    (scope,) = data(report(history({"a": [1] * (MOST_RUNS + 1)})))["scopes"]
    assert (scope["commits"][0], scope["full"]) == (commit(1), True)


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://user:secret@example.com/org/engine/", "https://example.com/org/engine"),
        ("javascript:alert(1)", None),
        ("https://[broken", None),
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


def test_the_band_starts_again_after_an_edit_to_the_benchmark():
    case = only(each(noisy(10, 20), version="1") + each(noisy(15, 30), version="2"))
    assert (band_at(case, 19)[1] < 11, band_at(case, 49)[0] > 14) == (True, True)
    rows = [float(number) for number in case["band"].split(",")][::3]
    assert min(row for row in rows if row >= 20) == 20 + MIN_RUNS

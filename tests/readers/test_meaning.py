"""Files that could be read as something else: nothing is dropped or misread in silence."""

import json
from itertools import permutations

import pytest

from gate import Thresholds
from gate.inputs import Inputs
from gate.model import GateError, Run, units
from gate.model.reading import Reading
from gate.reading.parsing import results
from tests.readers.support import find, go, mains, parse, sample

ONE_LOG = ["go.txt", "criterion.txt", "catch2.txt", "divan.txt", "hyperfine.txt", "google-benchmark.txt", "jmh.json"]


@pytest.mark.parametrize(
    ("first", "second"), [*permutations(ONE_LOG, 2), ("go.txt", "plain.csv"), ("go.txt", "bmf.json")]
)
def test_two_harnesses_in_one_log_are_both_read(first, second):
    run = parse(f"{sample(first)}\n{sample(second)}")
    alone = [case.value for file in (first, second) for case in parse(sample(file)).cases]
    assert sorted(case.value or 0 for case in run.cases) == sorted(value or 0 for value in alone)
    assert run.harness is None


@pytest.mark.parametrize("file", ["hyperfine.json", "hyperfine.csv"])
def test_a_harnesss_file_outranks_its_table(file):
    assert parse(sample("hyperfine.txt") + sample(file)) == parse(sample(file))


def test_two_harnesses_never_share_a_case():
    run = parse("sort x 20 ops/sec ±1% (9 runs sampled)\nsort   time:   [1.0 ms 2.0 ms 3.0 ms]\n")
    assert mains(run) == {"sort": (20, "ops/s"), "sort (criterion)": (2, "ms")}


def test_results_beside_results_json_are_named():
    assert "'go' are left out" in parse(sample("go.txt") + sample("native.json")).warnings[-1]


def test_a_median_of_zero_gives_way_to_the_mean():
    entry = {"name": "pop", "mean": 0.02, "median": 0}
    vitest = parse({"files": [{"groups": [{"fullName": "a", "benchmarks": [entry]}]}]})
    own = parse({"cases": [{"name": "a > pop", "unit": "ms", "samples": [0, 0, 0.06]}]})
    for run in (vitest, own):
        assert mains(run) == {"a > pop": (0.02, "ms")}
        assert "coarse clock" in run.warnings[0]


def test_a_count_of_zero_stays():
    assert parse("name,value,unit\na,0,allocs\na,0,allocs\na,3,allocs\n").cases[0].value == 0


@pytest.mark.parametrize(("statistic", "value"), [(None, 2), ("median", 2), ("mean", 4), ("min", 1)])
@pytest.mark.parametrize(
    "content",
    [
        go(*(f"BenchmarkA-2 \t 9\t {time} ns/op" for time in (2, 9, 1))),
        "name,value,unit\na,2,s\na,9000,ms\na,1,s\n",
        "command,mean,stddev,median,min\na,4,1,2,1\n",
        {"cases": [{"name": "a", "unit": "s", "samples": [2, 9, 1]}]},
        {"benchmarks": [{"fullname": "a", "stats": {"median": 2, "mean": 4, "min": 1}}]},
        {"benchmarks": [{"name": "a", "run_type": "iteration", "real_time": time} for time in (2, 9, 1)]},
    ],
)
def test_the_statistic_chooses_the_value(content, statistic, value):
    run = parse(content, reading=Reading(statistic=statistic))
    assert (run.cases[0].value, run.warnings) == (value, ())


def test_the_statistic_holds_for_the_base_too_and_min_is_a_rates_best():
    case = {"name": "a", "unit": "req/s", "samples": [2, 9, 1], "base": {"samples": [5, 7, 6]}}
    (chosen,) = parse({"cases": [case]}, reading=Reading(statistic="min")).cases
    assert (chosen.value, chosen.base.value) == (9, 7)


def test_a_statistic_that_the_harness_lacks_is_named():
    run = parse(sample("catch2.xml"), reading=Reading(statistic="min"))
    assert run.cases == parse(sample("catch2.xml")).cases
    assert "gives no min" in run.warnings[-1]


@pytest.mark.parametrize(
    "second", [" BenchmarkB-4 \t 90\t 13 ns/op", "BenchmarkB-4 \t 90\t 13 ns/op", "\t 90\t 13 ns/op"]
)
def test_two_go_results_on_one_line_are_refused(second):
    with pytest.raises(GateError, match="line 3: two results stand on this line"):
        parse(go(f"BenchmarkA-4 \t 500\t 2400 ns/op\t 8 B/op{second}"))


def test_a_stated_direction_counts():
    run = parse(go("Unit hits assume=exact better=higher", "BenchmarkA \t 5\t 24 ns/op\t 0.9 hits"))
    assert find(run, "shop/db.BenchmarkA", "hits").direction == "higher"
    for stated in ({"better": "higher"}, {"biggerIsBetter": True}):
        assert parse([{"name": "free", "unit": "MB", "value": 9, **stated}]).cases[0].direction == "higher"
    assert "'more'" in parse([{"name": "free", "unit": "MB", "value": 9, "better": "more"}]).warnings[0]


@pytest.mark.parametrize(
    ("direction", "spellings"),
    [
        ("higher", "MB/s/core, MB/s (read), tokens/sec/gpu, bytes/cycle, TFLOPS, Mbps, IOPS, kHz, Rows Per Second"),
        ("lower", "p99-ns, peak-RSS-bytes, cycles, instructions, allocs/op, ms/token, s/it, B/elem"),
        (None, "hit-ratio, score, %, hits/op, loss-min"),
    ],
)
def test_a_direction_that_is_plain_from_the_unit(direction, spellings):
    assert dict.fromkeys(spellings.split(", "), direction) == {
        unit: units.parse(unit).better for unit in spellings.split(", ")
    }


def test_a_rate_and_a_time_of_one_operation_convert():
    assert units.convert(8, "iter/sec", "ms") == 125
    assert units.convert(250, "ns/op", "ops/ms") == 4000
    assert units.convert(2, "s", "ms") == 2000
    assert [units.convert(0, "ops/s", "s"), units.convert(8, "MB/s", "s")] == [None, None]


def jmh(*modes):
    return [{"benchmark": "A.m", "mode": mode, "primaryMetric": {"score": 1, "scoreUnit": "ns/op"}} for mode in modes]


def hyperfine(*sizes):
    return {"results": [{"command": "sort", "mean": 1, "parameters": {"n": size}} for size in sizes]}


def go_sizes(*sizes):
    return go(*(f"BenchmarkPut/size-{size} \t 9\t 5 ns/op\t 8 B/op" for size in sizes))


@pytest.mark.parametrize(("make", "old", "new"), [(jmh, "ss", "avgt"), (hyperfine, "8", "4"), (go_sizes, 64, 32)])
def test_a_case_that_gains_a_twin_keeps_its_full_name(make, old, new):
    alone, beside = parse(make(old)).cases[-1], parse(make(new, old)).cases[-1]
    assert alone.name != beside.name
    assert (alone.full_name or alone.name) == (beside.full_name or beside.name)


def test_twins_that_only_their_place_tells_apart_are_versioned_by_it():
    run = parse([{"name": name, "unit": "ms", "value": 1} for name in ("a", "b", "a", "c #2")])
    assert [case.version for case in run.cases] == ["1 of 2", None, "2 of 2", None]


@pytest.mark.parametrize("row", ["load,TIMEOUT", "load,12.8 ms", "load,1,5", "load,1,5,ms", '"load,1,ms\n"b",2,ms'])
def test_a_damaged_row_is_refused(row):
    with pytest.raises(GateError, match="line 3: "):
        parse(f"name,value,unit\nparse,41.2,ms\n{row}\n")


def test_a_row_may_look_like_logging():
    assert mains(parse("name,value\nERROR handling,12 ms\n")) == {"ERROR handling": (12, "ms")}


def test_a_line_between_rows_that_may_be_one_is_named():
    assert "Line 3 is left out" in parse("name,value,unit\na,1,ms\nload, timed out\nb,2,ms\n").warnings[0]
    assert not parse("name,value,unit\na,1,ms\nDone, thank you\n").warnings


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ("name;value;unit\na;1.840;ms\nb;12;ms\n", "'1.840'"),
        ("name;value;unit\na;1.840;ms\nb;12.5;ms\n", None),
        ("name\tvalue\tunit\na\t1.840\tms\nb\t12.000\tms\n", None),
        ("name,run,value,unit\nsort,1,1,ms\nsort,2,1.1,ms\n", None),
    ],
)
def test_a_table_that_may_mean_something_else_gets_a_warning(table, named):
    warnings = parse(table).warnings
    assert named in warnings[0] if named else not warnings


@pytest.mark.parametrize("stamp", ["", "2026-03-01T10:00:00.1234567Z "])
@pytest.mark.parametrize(
    "rows",
    [
        ["time\tname\tvalue\tunit", "2026-03-01T10:00:00Z\tparse\t41.2\tms"],
        ["name\tunit\ttime\tvalue", "parse\tms\t2026-03-01T10:00:00Z\t41.2"],
    ],
)
def test_a_column_of_times_is_no_time_stamp(rows, stamp):
    assert mains(parse("".join(f"{stamp}{row}\n" for row in rows))) == {"parse": (41.2, "ms")}


def test_valid_text_is_left_alone():
    assert mains(parse("name,value,unit\nresize ×½,41.2,µs\n")) == {"resize ×½": (41.2, "µs")}


@pytest.mark.parametrize("noise", [b"\xff\n", b"\x81\xff\n"])
def test_stray_bytes_do_not_spoil_an_ascii_log(noise):
    assert parse(noise + sample("go.txt").encode()) == parse(sample("go.txt"))


def test_a_table_with_too_many_cases_is_refused_before_its_end(monkeypatch):
    monkeypatch.setattr(results, "MAX_CASES", 2)
    with pytest.raises(GateError, match="line 4: there are more cases than the limit"):
        parse('name,value\na,1\nb,1\nc,1\n"never closed\n')


def test_two_systems_are_two_machines_with_one_former_name():
    for text in (sample("go.txt"), sample("pytest-benchmark.json")):
        linux, windows = parse(text), parse(text.replace("linux", "windows").replace("Linux", "Windows"))
        assert (linux.machine, windows.machine) == (
            f"{linux.former_machine}, Linux",
            f"{linux.former_machine}, Windows",
        )


def test_a_machine_that_the_user_names_has_no_former_name():
    assert Inputs(Thresholds(), machine="mine").parse(sample("go.txt").encode(), "out").former_machine is None


def test_the_toolchain_and_a_benchmarks_version_survive_results_json():
    asv = {"python": "3.12", "result_columns": ["result", "version"], "results": {"time_a": [[1.5], "9f2c"]}}
    run = Run.from_dict(json.loads(json.dumps(parse(asv).to_dict())))
    assert (run.toolchain, run.cases[0].version) == ("Python 3.12", "9f2c")


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ({"suite": "s" * 2001}, "--suite has 2,001 characters"),
        ({"suite": "caf\udce9"}, "--suite is .* not UTF-8"),
        ({"machine": "caf\udce9"}, "--machine is .* not UTF-8"),
        ({"format": "nonsense"}, "unknown format 'nonsense'"),
    ],
)
def test_a_bad_flag_is_refused_before_anything_is_read(flag, message):
    with pytest.raises(GateError, match=message):
        Inputs(Thresholds(), **flag)


def test_a_header_that_begins_with_benchmark_and_a_tab_is_not_gos():
    assert mains(parse("Benchmark\tValue\tUnit\nparse\t41.2\tms\n")) == {"parse": (41.2, "ms")}


def test_gos_events_may_have_their_keys_in_any_order():
    events = [dict(reversed(json.loads(line).items())) for line in sample("go-events.jsonl").splitlines()]
    log = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)
    assert parse(log) == parse(sample("go-events.jsonl"))


def test_an_export_of_a_history_is_not_one_run():
    with pytest.raises(GateError, match="`speed-gate import`"):
        parse("commit,name,value,unit,restart_cases\nc0ffee1,a,1,ms,\nc0ffee2,a,2,ms,\n")

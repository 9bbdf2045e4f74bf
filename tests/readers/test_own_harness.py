"""A home-made harness, read with `patterns` and `queries` of thresholds.yaml."""

import json
import re

import pytest

from gate import Thresholds
from gate.model import GateError
from tests.readers.support import FOLDER, find, mains, parse, sample

MANUAL = (FOLDER.parents[2] / "docs/harnesses.md").read_text(encoding="utf-8")
TRAINING = """\
model: resnet50
step 10 | loss 6.91 | 120.0 img/s | step_time 533.3 ms
step 20 | loss 6.80 | 812.4 img/s | step_time 78.8 ms
step 30 | loss 6.71 | 808.0 img/s | step_time 79.2 ms
saving a checkpoint
model: vit-b
step 10 | loss 7.02 | 40.1 img/s | step_time 1,596.0 ms
step 20 | loss nan | 301.0 img/s | step_time 212.6 ms
"""
WRK = """\
Running 10s test @ http://127.0.0.1:8080/
  2 threads and 10 connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency   612.40us    0.71ms  11.05ms   91.20%
    Req/Sec     8.20k   412.07     9.01k    86.54%
  Latency Distribution
     50%  240.00us
     75%  470.00us
     90%  820.00us
     99%    4.10ms
  163210 requests in 10.00s, 17.76MB read
Requests/sec:  16319.53
Transfer/sec:      1.78MB
"""
LIGHTHOUSE = {
    "lighthouseVersion": "12.2.1",
    "audits": {
        "is-on-https": {"id": "is-on-https", "score": 1},
        "largest-contentful-paint": {
            "id": "largest-contentful-paint",
            "numericValue": 2410.5,
            "numericUnit": "millisecond",
        },
        "total-blocking-time": {"id": "total-blocking-time", "numericValue": 0, "numericUnit": "millisecond"},
        "total-byte-weight": {"id": "total-byte-weight", "numericValue": 51200, "numericUnit": "byte"},
        "server-response-time": {"id": "server-response-time", "numericValue": 2, "numericUnit": "millisecond"},
    },
    "categories": {"performance": {"id": "performance", "score": 0.93}},
}
PERF_REPORT = "size,Triton,Torch\n4096.000000,9.600000,8.900000\n8192.000000,19.200000,17.100000\n"
PERF_ANALYZER = (
    "Concurrency,Inferences/Second,Client Send,Network+Server Send/Recv,Server Queue,Server Compute Input,"
    "Server Compute Infer,Server Compute Output,Client Recv,p50 latency,p90 latency,p95 latency,p99 latency\n"
    "1,71.5,210,2010,60,200,11400,20,0,13700,18100,19200,20800\n"
    "3,88.5,230,1800,20500,205,11500,18,0,33900,42000,45100,49600\n"
)


def read(content, settings, **options):
    return parse(content, reading=Thresholds.from_yaml(settings).reading, **options)


def recipe(heading):
    """The first thresholds.yaml below a heading of the manual."""
    return re.search(rf"# {heading}\n.*?```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_a_training_log_gives_each_model_its_cases_without_the_warm_up():
    run = read(TRAINING, recipe("Several kinds of line"))
    assert mains(run) == {"resnet50": (810.2, "img/s"), "vit-b": (301.0, "img/s")}
    assert find(run, "resnet50").direction == "higher"
    assert find(run, "resnet50", "step_time").samples == (78.8, 79.2)
    assert (run.harness, run.warnings) == ("pattern", ())


def test_the_recipe_for_wrk():
    run = read(WRK, recipe("wrk"))
    assert mains(run) == {"requests": (16319.53, "req/s"), "latency p50": (240, "µs"), "latency p99": (4.1, "ms")}


def test_the_recipe_for_lighthouse():
    run = read(LIGHTHOUSE, recipe("Lighthouse"))
    assert mains(run) == {
        "largest-contentful-paint": (2410.5, "ms"),
        "total-blocking-time": (0, "ms"),
        "total-byte-weight": (51200, "byte"),
        "performance score": (0.93, ""),
    }
    assert [case.direction for case in run.cases] == ["lower", "lower", "lower", "higher"]


def test_the_recipe_for_tritons_perf_report():
    run = read(PERF_REPORT, recipe("Triton's `perf_report`"))
    assert mains(run) == {"add 4096": (9.6, "GB/s"), "add 8192": (19.2, "GB/s")}


def test_the_recipe_for_tritons_perf_analyzer():
    run = read(PERF_ANALYZER, recipe("Triton's `perf_analyzer`"))
    assert mains(run) == {"concurrency 1": (71.5, "infer/s"), "concurrency 3": (88.5, "infer/s")}
    assert find(run, "concurrency 3", "p99").value == 49600


def test_a_heading_that_comes_again_has_its_own_warm_up():
    log = "model: a\n1 img/s\n800 img/s\nmodel: a\n2 img/s\n810 img/s\n"
    assert read(log, recipe("Several kinds of line")).cases[0].samples == (800, 810)


def test_a_case_that_is_all_warm_up_has_failed():
    assert "warm-up" in mains(read("model: a\n1 img/s\n", recipe("Several kinds of line")))["a"]


def test_a_result_above_every_heading_is_named():
    settings = recipe("Several kinds of line")
    assert "Line 1 is left out" in read("9 img/s\n" + TRAINING, settings).warnings[0]
    with pytest.raises(GateError, match=r"line 1: .* no line above it matches `under`"):
        read("9 img/s\n", settings)


def test_a_pattern_that_matches_nothing_is_named():
    assert "No line matches" in read("model: a\n1 img/s\n2 img/s\n", recipe("Several kinds of line")).warnings[0]


def test_a_bad_value_does_not_hide_its_line():
    with pytest.raises(GateError, match=r"line 3: .*cannot be read"):
        read(TRAINING.replace("812.4", "nan"), recipe("Several kinds of line"))


def test_an_overlong_result_is_named():
    run = parse(f"a took 1 ms\nb took 2 ms {'.' * 5000}\n", pattern=r"^(?P<name>\w+) took (?P<value>\d+) (?P<unit>\w+)")
    assert "Line 2 is left out" in run.warnings[0]


def test_a_pattern_that_would_hang_is_refused(monkeypatch):
    monkeypatch.setattr("gate.reading.formats.pattern.bounded._SECONDS_PER_LINE", 0.05)
    with pytest.raises(GateError, match=r"line 2: the pattern .* takes too long"):
        parse(f"a 1\n{'a' * 80}! 1\n", pattern=r"^(?P<name>(a|aa|\w)+) (?P<value>\d+)$")


def test_a_known_harness_beside_a_pattern_is_named_unless_the_format_is_given():
    log, pattern = sample("benchmarkjs.txt") + "boot took 5 ms\n", r"(?P<name>\w+) took (?P<value>\d+) (?P<unit>ms)"
    assert "'benchmarkjs' are left out" in parse(log, pattern=pattern).warnings[0]
    assert not parse(log, pattern=pattern, format="pattern").warnings


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("boot.ms", {"given": 5}),
        ("boot.text", {"given": 7.5}),
        ("boot.runs", {"given": 2}),
        ("pages", {"home": 10, "cart": 25}),
        ("rows[].{name: id, value: t}", {"a": 1, "a #2": 2, "3": 3}),
        ("{name: `crash`, error: failure}", {"crash": "out of memory"}),
    ],
)
def test_what_a_query_may_give(query, expected):
    document = {
        "boot": {"ms": 5, "text": "7.5", "runs": [1, 2, 9]},
        "pages": {"home": 10, "cart": [20, 30]},
        "rows": [{"id": "a", "t": 1}, {"id": "a", "t": 2}, {"id": 3, "t": 3}],
        "failure": "out of memory",
    }
    query = query.replace("`crash`", '`"crash"`')
    run = read(document, f"queries: [{{query: '{query}', name: given, unit: ms}}]")
    assert {case.name: case.error or case.value for case in run.cases} == expected


def test_each_line_of_json_is_a_sample_and_other_json_is_passed_over():
    log = '{"level": "info"}\n{"took": 3}\n{"took": 5}\n'
    assert read(log, "queries: [{query: took, name: step, unit: ms}]").cases[0].samples == (3, 5)


def test_a_query_leaves_other_files_to_their_readers():
    assert read(sample("hyperfine.json"), recipe("Lighthouse")) == parse(sample("hyperfine.json"))


def test_what_a_query_does_not_find_is_named():
    settings = "queries: [{query: 'rows[].{name: id, value: t}', unit: ms}, {query: gone, name: x}]"
    run = read({"rows": [{"id": "a", "t": 1}, {"id": "b"}]}, settings)
    assert run.warnings == ("The query 'gone' finds no value", "'b' is left out: the query finds no value for it")
    with pytest.raises(GateError, match=r"the query 'rows\[\].*finds no value"):
        read({"other": 1}, settings)


@pytest.mark.parametrize("value", [-1, float("nan"), True, "fast", {"a": 1}])
def test_a_query_that_gives_no_measurement_is_refused(value):
    with pytest.raises(GateError, match=r"out\.txt: the query"):
        read({"a": value}, "queries: [{query: '{value: a}', name: x}]")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("statistic: p99", "write median, mean or min"),
        ("patterns: ['(?P<value>.)']", "begin it with `- match:"),
        ("patterns: [{name: a}]", "has no 'match'"),
        ("patterns: [{match: '(', name: a}]", "not a regular expression"),
        ("patterns: [{match: a, name: a}]", "no group called value"),
        ("patterns: [{match: '(?P<value>.)'}]", "gives no name"),
        ("patterns: [{match: '(?P<value>.)', name: 'a {model}'}]", "needs a group called model"),
        ("patterns: [{match: '(?P<value>.)', name: {model}}]", "put it in single quotes"),
        ("patterns: [{match: '(?P<value>.)', name: a, skip: -1}]", "warm-up"),
        ("patterns: [{match: '(?P<value>.)', name: a, units: ms}]", "'unit'"),
        ("queries: [{name: a}]", "has no 'query'"),
        ("queries: [{query: audits.total-time}]", "not JMESPath"),
    ],
)
def test_a_mistake_in_the_settings_is_named_with_its_line(settings, message):
    with pytest.raises(GateError, match=rf"thresholds\.yaml:2: .*{re.escape(message)}"):
        Thresholds.from_yaml(f"own: me\n{settings}\n")


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("Starting\nboot took 5 ms\nfirst query took 1.5 s\n", [5, 1.5]),
        ("  encode: 812.5 MB/s\n  decode: 1,204.5 MB/s\n", [812.5, 1204.5]),
        (TRAINING, [301.0]),
        ("kernel;runtime\nsoftmax;12.5\nmatmul;40\n", [12.5, 40]),
        (json.dumps({"version": 2, "runs": [{"wall-time": 1.25}]}), [1.25]),
    ],
)
def test_the_setting_that_the_error_suggests_reads_the_file(content, values):
    with pytest.raises(GateError) as error:
        parse(content)
    run = read(content, re.search(r"put `(.*)` in thresholds", str(error.value))[1])
    assert [case.value for case in run.cases] == values
    assert all(case.direction for case in run.cases)


def test_output_without_numbers_is_quoted():
    with pytest.raises(GateError, match=r"ends with 'Wrote out/bench\.json'; if the harness writes a file, name that"):
        parse("Running\nWrote out/bench.json\n")
